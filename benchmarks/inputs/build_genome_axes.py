"""Find the axes of tetranucleotide composition that tell public genomes apart, by discriminant analysis."""

import numpy as np
import polars as pl
import scipy.linalg

from inputs.public_genomes import one_of_each_genus
from mglex_core.io.fasta import Sequences
from mglex_core.metagenome.evidence.composition import DEFAULT_KMER, count_kmers, kmer_names
from mglex_core.metagenome.evidence.genome_axes import SIGNATURE_KMER, GenomeAxes, tetranucleotide_roots
from mglex_core.metagenome.formats.composition import AXES_FILE

AXES, PIECES = 32, 200
SHORT, LONG = 2_000, 20_000  # bases


def pieces_of(genome):
    """The roots of short and of long pieces, as (2, pieces, tetranucleotides)."""
    bases = b"".join(genome.sequences().bases)
    starts = np.linspace(0, len(bases) - LONG, PIECES).astype(int)
    pieces = [bases[start : start + length] for length in (SHORT, LONG) for start in starts]
    counts = count_kmers(Sequences([], [], pieces), DEFAULT_KMER).counts
    return tetranucleotide_roots(counts).reshape(2, PIECES, -1).astype(np.float64)


def fit_axes(pieces):
    """From the pieces of each genome. Long pieces of one genome get a variance of 1 on each axis."""
    centres = pieces.mean(axis=2, keepdims=True)
    short, long = (np.cov(np.concatenate((pieces - centres)[:, kind]).T) for kind in (0, 1))
    within = long + short * SHORT / LONG
    within += 0.01 * np.eye(len(within)) * within.diagonal().mean()
    loadings = scipy.linalg.eigh(np.cov(centres[:, 1, 0].T), within)[1][:, : -AXES - 1 : -1]
    loadings /= np.sqrt(np.diag(loadings.T @ long @ loadings))
    fading = (np.diag(loadings.T @ short @ loadings) - 1) / (1000 / SHORT - 1000 / LONG)
    return GenomeAxes(loadings, 1 - fading * 1000 / LONG, fading)


if __name__ == "__main__":
    axes = fit_axes(np.array([pieces_of(genome) for genome in one_of_each_genus().values()]))
    columns = {"lasting": axes.lasting, "fading": axes.fading}
    columns |= dict(zip(kmer_names(SIGNATURE_KMER), axes.loadings, strict=True))
    pl.DataFrame(columns).write_csv(AXES_FILE, separator="\t", float_precision=2)
