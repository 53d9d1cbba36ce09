"""Make test-data/marker-genes.fasta: random contigs with genes sampled from the default profiles.

Run it from the project's root: python tests/make_marker_genes.py > test-data/marker-genes.fasta
"""

import textwrap

import numpy as np
from Bio.Data.CodonTable import standard_dna_table
from Bio.Seq import reverse_complement

from mglex_core.metagenome.formats.profiles import read_default_profiles
from mglex_core.metagenome.markers.translation import AMINO_ACIDS
from mglex_core.metagenome.simulation.marker_genes import draw_protein

CODONS = {
    acid: sorted(codon for codon, meaning in standard_dna_table.forward_table.items() if meaning == acid)
    for acid in AMINO_ACIDS
}
STRANDS = {"contig_1": "++-", "contig_2": "--+", "contig_3": ""}


def sample_protein(hmm, random, sharpness=2):
    emissions = np.array(hmm.match_emissions, np.float64)[1:]
    return "".join(AMINO_ACIDS[acid] for acid in draw_protein(emissions, random, sharpness))


def gene_of(protein, random):
    return "ATG" + "".join(random.choice(CODONS[acid]) for acid in protein) + "TAA"


def spacer(length, random):
    """Random bases that close all six frames at both ends."""
    stops = "TTAATTAATTAA"
    return stops + "".join(random.choice(list("ACGT"), length - 2 * len(stops))) + stops


def marker_fasta():
    random = np.random.default_rng(1)
    hmms = (profile.hmm for profile in read_default_profiles())
    lines = []
    for name, strands in STRANDS.items():
        bases = spacer(1000, random)
        for strand in strands:
            gene = gene_of(sample_protein(next(hmms), random), random)
            bases += (gene if strand == "+" else reverse_complement(gene)) + spacer(300, random)
        lines += [f">{name}", *textwrap.wrap(bases, 80)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(marker_fasta(), end="")
