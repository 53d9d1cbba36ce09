"""Marker genes for synthetic genomes: proteins drawn from the profiles, in codons that suit the genome."""

from collections.abc import Sequence

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.evidence.composition import BASE_CODES
from mglex_core.metagenome.genetic_code import STANDARD_CODE
from mglex_core.metagenome.markers.translation import AMINO_ACIDS
from mglex_core.metagenome.simulation.genomes import SPELLING, Genome

_MOST_OF_GENOME = 0.3  # a genome that the genes would fill further gets none, like a plasmid
_BASES_FOR_USAGE = 200_000
_MEANINGS = AMINO_ACIDS + "*"
_SYNONYMS = np.equal.outer(list(_MEANINGS), list(STANDARD_CODE))


def draw_protein(emissions: Floats, random: np.random.Generator, sharpness: float = 2) -> Integers:
    """A residue for each column of a profile. Real genes are closer to the consensus than plain draws are."""
    return _draw(emissions**sharpness, random)


def with_marker_genes(genome: Genome, profiles: Sequence[Floats], random: np.random.Generator) -> Genome:
    """Write a gene of each profile over the genome, each somewhere in an equal part of its own."""
    lengths = np.array([len(profile) + 2 for profile in profiles])  # with the start and the stop
    part = len(genome.bases) // len(profiles)
    if 3 * lengths.max() > _MOST_OF_GENOME * part:
        return genome
    proteins = np.full((len(profiles), lengths.max()), _MEANINGS.index("*"))
    for protein, profile in zip(proteins, profiles, strict=True):
        protein[: len(profile) + 1] = _MEANINGS.index("M"), *draw_protein(profile, random)
    usage, codons = _usage(genome), np.zeros_like(proteins)
    for place, acids in enumerate(proteins.T):
        codons[:, place] = _draw(usage[codons[:, place - 1] % 16] * _SYNONYMS[acids], random)
    starts = part * random.permutation(len(profiles)) + random.integers(part - 3 * lengths)
    bases = genome.bases.copy()
    for gene, length, start in zip(codons, lengths, starts, strict=True):
        letters = SPELLING[0, gene[:length]] if random.random() < 0.5 else SPELLING[1, gene[:length][::-1]]
        bases[start : start + 3 * length] = letters.ravel()
    return Genome(bases, genome.ends)


def _usage(genome: Genome) -> Floats:
    """How often each three bases follow each two."""
    words = np.convolve(BASE_CODES[genome.bases[:_BASES_FOR_USAGE]], 4 ** np.arange(5), "valid")
    return np.bincount(words, minlength=4**5).reshape(16, 64) + 1.0


def _draw(weights: Floats, random: np.random.Generator) -> Integers:
    """A column for each row."""
    sums = weights.cumsum(axis=1)
    drawn: Integers = (sums < sums[:, -1:] * random.random((len(sums), 1))).sum(axis=1)
    return drawn
