"""Synthetic genomes, and close strains of any genome.

A genome's traits are standard normal numbers that set its GC content and its liking for amino acids, codons
and short words. Its genes are Markov chains of codons. Each kind of gene shifts the traits a little, and an
island has mostly another genome's. docs/methods/simulation.md compares the result with real genomes.
"""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Bytes, Floats, Integers
from mglex_core.jit import kernel
from mglex_core.metagenome.genetic_code import STANDARD_CODE

LETTERS = np.frombuffer(b"ACGT", np.uint8)

_PERCENT_IN_PROTEINS = {
    "A": 8.5, "C": 1.0, "D": 5.4, "E": 6.5, "F": 4.1, "G": 7.2, "H": 2.0, "I": 6.8, "K": 5.6, "L": 10.0,
    "M": 2.4, "N": 4.0, "P": 4.2, "Q": 3.6, "R": 5.2, "S": 6.0, "T": 5.4, "V": 7.0, "W": 1.2, "Y": 3.3,
    "*": 1.0,
}  # fmt: skip
_AMINO_ACID = np.array([list(_PERCENT_IN_PROTEINS).index(letter) for letter in STANDARD_CODE])
_SYNONYMS = np.equal.outer(_AMINO_ACID, _AMINO_ACID).astype(np.float64)
_USUAL_SHARE = np.array([_PERCENT_IN_PROTEINS[letter] for letter in STANDARD_CODE])
_IS_STOP = np.array([letter == "*" for letter in STANDARD_CODE])
_START, _STOP = STANDARD_CODE.index("M"), STANDARD_CODE.index("*")
_CODON_BASES = (np.arange(64)[:, None] >> np.array([4, 2, 0])) & 3
_CODON_GC = np.isin(_CODON_BASES, (1, 2)).sum(axis=1)
SPELLING = np.stack([LETTERS[_CODON_BASES], LETTERS[3 - _CODON_BASES[:, ::-1]]])  # forward, reverse

# The parts of a trait vector; for each, its spread between genomes and between one genome's kinds of gene.
_TRAIT_COUNTS = {"gc": 1, "amino acids": 21, "codons": 64, "pairs": 16, "words": 256}
_BETWEEN_GENOMES = np.repeat([1.5, 0.08, 0.28, 0.15, 0.15], list(_TRAIT_COUNTS.values()))
_BETWEEN_GENES = np.repeat([0.36, 0.28, 0.25, 0.06, 0.09], list(_TRAIT_COUNTS.values()))

_CONTEXTS, _QUANTILES = 16, 1024  # a codon depends on the two bases before it
_NATIVE_KINDS, _ISLAND_KINDS = 40, 7
_SPACER = _NATIVE_KINDS + _ISLAND_KINDS
_ISLAND_SHARE, _GENES_IN_ISLAND, _GENES_IN_OPERON = 0.06, 15, 3
_ACCESSORY_SHARE, _ACCESSORY_LENGTH = 0.05, 15_000


@dataclass(frozen=True)
class Genome:
    bases: Bytes  # upper-case letters of all replicons, end to end
    ends: Integers  # of the replicons


def related_traits(count: int, random: np.random.Generator) -> Floats:
    """Traits of genomes, shape (count, traits). Most take after an earlier one, a few of them closely."""
    traits = np.empty((count, len(_BETWEEN_GENOMES)))
    for genome in range(count):
        traits[genome] = random.standard_normal(traits.shape[1])
        if random.random() < genome / (genome + 5):
            likeness = random.uniform(0.3, 0.95)
            traits[genome] = _blend(traits[random.integers(genome)], traits[genome], likeness)
    return traits


def synthesize(traits: Floats, size: int, random: np.random.Generator) -> Genome:
    """One chromosome, which starts at its origin of replication."""
    genes = size // 700 + 30
    lengths = np.empty((genes, 2), np.int64)  # in codons, of each gene and the spacer after it
    lengths[:, 0] = np.maximum(random.lognormal(5.55, 0.65, genes), 40)
    lengths[:, 1] = random.geometric(1 / 40, genes)
    lengths[-1, 1] += max(0, size // 3 + 1 - lengths.sum())

    operon = _runs(genes, _GENES_IN_OPERON, random)
    region = _runs(genes, _GENES_IN_ISLAND, random)
    kinds = np.full((genes, 2), _SPACER)
    native = random.integers(_NATIVE_KINDS, size=(2, genes))
    kinds[:, 0] = np.where(random.random(genes) < 0.5, native[0][operon], native[1])
    in_island = (random.random(genes) < _ISLAND_SHARE)[region]
    kinds[in_island, 0] = random.integers(_NATIVE_KINDS, _SPACER, genes)[region][in_island]

    # Most operons point the way the replication fork moves.
    past_terminus = 3 * np.cumsum(lengths.sum(axis=1)) > size / 2
    reverse = (random.random(genes) > random.uniform(0.55, 0.8))[operon] ^ past_terminus

    used = 2 * (int(np.searchsorted(np.cumsum(lengths.sum(axis=1)), size // 3 + 1)) + 1)
    ends = np.cumsum(lengths.ravel()[:used])
    draws = random.integers(_QUANTILES, size=ends[-1], dtype=np.uint16)
    codons = np.empty((ends[-1], 3), np.uint8)
    strands = np.repeat(reverse, 2).astype(np.int64)
    _write_codons(_codon_tables(traits, random), kinds.ravel(), strands, ends, draws, SPELLING, codons)
    return Genome(codons.ravel()[:size], np.array([size]))


def make_strain(parent: Genome, identity: float, random: np.random.Generator) -> Genome:
    """A copy with substitutions, and with some stretches replaced by genes of its own."""
    bases, size = parent.bases.copy(), len(parent.bases)
    # New bases come from elsewhere in the genome, so that its GC content stays.
    sites = random.choice(size, random.binomial(size, 1 - identity), replace=False)
    for _ in range(20):
        bases[sites] = parent.bases[random.integers(size, size=len(sites))]
        sites = sites[bases[sites] == parent.bases[sites]]
    starts = random.integers(size, size=int(_ACCESSORY_SHARE * size / _ACCESSORY_LENGTH))
    for start in starts:
        stretch = bases[start : start + _ACCESSORY_LENGTH]
        stretch[:] = synthesize(related_traits(1, random)[0] / 2, len(stretch), random).bases
    return Genome(bases, parent.ends)


def _blend(first: Floats, second: Floats, likeness: float) -> Floats:
    blended: Floats = likeness * first + np.sqrt(1 - likeness**2) * second
    return blended


def _runs(count: int, mean_length: float, random: np.random.Generator) -> Integers:
    """Number consecutive items by the run that they fall in."""
    return np.cumsum(np.r_[False, random.random(count - 1) < 1 / mean_length])


def _codon_tables(traits: Floats, random: np.random.Generator) -> Bytes:
    """The codon at each quantile, shape (kinds, contexts, quantiles)."""
    own = np.tile(traits, (_SPACER + 1, 1))
    islands = slice(_NATIVE_KINDS, _SPACER)
    own[islands] = _blend(own[islands], random.standard_normal(own[islands].shape), 0.8)
    effects = own * _BETWEEN_GENOMES + random.standard_normal(own.shape) * _BETWEEN_GENES
    effects[_NATIVE_KINDS:, 0] -= 0.4  # islands and spacers are rich in A and T
    gc, amino_acids, codons, pairs, words = np.split(effects, np.cumsum(list(_TRAIT_COUNTS.values()))[:-1], 1)

    # GC pressure chooses freely among synonyms, and much less freely among amino acids.
    pressure = 2.2 * np.tanh(gc / 2.2) * _CODON_GC
    usage = np.exp(pressure + codons)
    family = usage @ _SYNONYMS
    weights = usage / family * _USUAL_SHARE * (family / _SYNONYMS.sum(axis=0)) ** 0.25
    weights *= np.exp(amino_acids[:, _AMINO_ACID]) * ~_IS_STOP
    weights[_SPACER] = np.exp(0.4 * pressure[_SPACER] - 0.1 * _CODON_GC)

    five_bases = np.arange(_CONTEXTS * 64).reshape(_CONTEXTS, 64)
    liking = np.zeros((len(effects), _CONTEXTS, 64))
    for liked, length, shifts in ((pairs, 2, (0, 2, 4)), (words, 4, (0, 2))):
        for shift in shifts:
            liking += _strandless(liked, length)[:, (five_bases >> shift) % 4**length]
    cumulative = np.cumsum(weights[:, None, :] * np.exp(liking), axis=2)
    edges = np.rint(cumulative / cumulative[:, :, -1:] * _QUANTILES).astype(np.int64)
    every_codon = np.tile(np.arange(64, dtype=np.uint8), edges.size // 64)
    return np.repeat(every_codon, np.diff(edges, prepend=0).ravel()).reshape(-1, _CONTEXTS, _QUANTILES)


def _strandless(effects: Floats, length: int) -> Floats:
    """Give each word the effect of its reverse complement too."""
    as_bases = effects.reshape(-1, *[4] * length)
    mirrored = np.flip(as_bases, tuple(range(1, length + 1))).transpose(0, *range(length, 0, -1))
    both: Floats = (effects + mirrored.reshape(effects.shape)) / np.sqrt(2)
    return both


@kernel
def _write_codons(
    tables: Bytes,
    kinds: Integers,
    strands: Integers,
    ends: Integers,
    draws: Integers,
    spelling: Bytes,
    codons: Bytes,
) -> None:
    start = 0
    for part in range(len(ends)):
        end, table, letters = ends[part], tables[kinds[part]], spelling[strands[part]]
        codon = 0
        for place in range(start, end):
            codon = table[codon & (_CONTEXTS - 1), draws[place]]
            if kinds[part] != _SPACER and (place == start or place == end - 1):
                codon = _START if place == start else _STOP
            target = start + end - 1 - place if strands[part] else place
            for base in range(3):
                codons[target, base] = letters[codon, base]
        start = end
