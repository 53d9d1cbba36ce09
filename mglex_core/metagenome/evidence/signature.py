"""The few directions of k-mer space in which the genomes of an assembly differ most. No labels are needed."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.evidence.composition import kmer_columns, kmer_size
from mglex_core.parallel import slices

DIMENSIONS = 40
_MOST_CONTIGS = 8_000
_LONG_ENOUGH = 30_000  # bases; longer contigs weigh no more
_PRIOR_BASES = 5e6
# Variance along words of 1, 2, ... bases, in units of the counting noise of 1 kb. These set only the
# proportions that the search for directions starts from: the model learns each bin's own covariance.
_WITHIN_GENOMES = (3.0, 1.2, 0.75, 0.75, 0.75, 0.75)
_BETWEEN_GENOMES = (30.0, 1.0, 0.25, 0.07, 0.02, 0.005)
_LONG_RANGE = (2.0, 0.3, 0.12, 0.03, 0.01, 0.01)  # falls only with the square root of the length


@dataclass(frozen=True)
class Projection:
    centre: Floats  # (k-mers,)
    directions: Floats  # (k-mers, dimensions); along each, a contig of 1 kb varies by about 1

    def signatures(self, counts: Integers) -> Floats:
        """(contigs, dimensions)"""
        result = np.empty((len(counts), self.directions.shape[1]), np.float32)
        for rows in slices(len(counts), 512):
            result[rows] = (_log_frequencies(counts[rows]) - self.centre) @ self.directions
        return result


def fit_projection(counts: Integers, order: Integers) -> Projection:
    """Principal components after whitening. `order` lists the rows to learn from, in a fixed order."""
    sizes = counts.sum(axis=1, dtype=np.int64)[order]
    longest = np.argsort(-sizes, kind="stable")[:_MOST_CONTIGS]
    weights = np.minimum(sizes[longest], _LONG_ENOUGH).astype(np.float32)
    points = _log_frequencies(counts[order[longest]])
    centre = weights @ points / np.maximum(weights.sum(), 1)
    points -= centre
    points *= np.sqrt(weights)[:, None]

    axes, word_sizes, counting = _word_axes(kmer_size(counts))
    within, between = (np.array(table)[word_sizes - 1] for table in (_WITHIN_GENOMES, _BETWEEN_GENOMES))
    whitening = axes / np.sqrt(counting * within)
    scatter = whitening.T @ (points.T @ points) @ whitening + _PRIOR_BASES * np.diag(between / within)
    directions = whitening @ np.linalg.eigh(scatter)[1][:, : -DIMENSIONS - 1 : -1]
    return Projection(centre.astype(np.float64).round(6), directions.round(6))


@cache
def usual_covariances(columns: int) -> tuple[Floats, Floats, Floats]:
    """Of k-mer frequencies: within genomes from counting 1 kb and at long range, and between genomes."""
    axes, word_sizes, counting = _word_axes(kmer_size(np.empty((0, columns))))
    within, long_range, between = (
        (axes * counting * np.array(table)[word_sizes - 1]) @ axes.T
        for table in (_WITHIN_GENOMES, _LONG_RANGE, _BETWEEN_GENOMES)
    )
    return within, long_range, between


def _log_frequencies(counts: Integers) -> Floats:
    """Linear for rare k-mers, whose noise is counting; logarithmic for common ones, whose noise is not."""
    values = counts.astype(np.float32)
    values *= (counts.shape[1] / np.maximum(counts.sum(axis=1), 1)).astype(np.float32)[:, None]
    values += 1
    return np.log(values, out=values)


@cache
def _word_axes(kmer: int) -> tuple[Floats, Integers, Floats]:
    """Orthonormal axes of k-mer space, the shortest words that explain each, and its noise in 1 kb."""
    words = np.unique(kmer_columns(kmer), return_index=True)[1]
    axes, sizes = np.full((len(words), 1), len(words) ** -0.5), [1]
    for size in range(1, kmer):
        columns = kmer_columns(size)
        content = np.zeros((len(words), columns.max() + 1))
        for shift in range(kmer - size + 1):
            np.add.at(content, (np.arange(len(words)), columns[(words >> 2 * shift) % 4**size]), 1)
        vectors, lengths, _ = np.linalg.svd(content - axes @ (axes.T @ content), full_matrices=False)
        axes = np.hstack([axes, vectors[:, lengths > 1e-6]])
        sizes += [size] * (axes.shape[1] - len(sizes))
    rest = np.linalg.qr(axes, mode="complete")[0][:, axes.shape[1] :]
    word_sizes = np.array(sizes + [kmer] * rest.shape[1])
    # A word of w bases lies in k - w + 1 overlapping k-mers, which all count it.
    return np.hstack([axes, rest]), word_sizes, len(words) / 4000 * (kmer - word_sizes + 1)
