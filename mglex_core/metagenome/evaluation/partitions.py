"""How well hard bins recover genomes, by the definitions of AMBER (Meyer et al. 2018)."""

from dataclasses import dataclass
from math import comb, nan

import numpy as np
from scipy.sparse import csr_array

from mglex_core.arrays import Floats, Integers

# A genome is recovered by a bin with more than this completeness and this purity.
QUALITY = {"near_complete": (0.9, 0.95), "medium": (0.5, 0.9)}


@dataclass(frozen=True)
class BinScores:
    """One entry for each bin that holds any bases."""

    bins: Integers
    genomes: Integers  # the genome with the most bases in the bin
    bases: Integers
    purity: Floats
    completeness: Floats


def confusion(bins: Integers, genomes: Integers, weights: Integers) -> csr_array:
    """The weight that each bin (row) has of each genome. Bin -1 is no bin."""
    binned = (bins >= 0) & (weights > 0)
    shape = (int(bins.max(initial=0)) + 1, int(genomes.max()) + 1)
    return csr_array((weights[binned], (bins[binned], genomes[binned])), shape)


def score_bins(bins: Integers, genomes: Integers, lengths: Integers) -> BinScores:
    table = confusion(bins, genomes, lengths)
    filled = np.flatnonzero(np.diff(table.indptr))
    main, held = largest_in_rows(table)
    bases, sizes = table.sum(axis=1)[filled], np.bincount(genomes, lengths)
    return BinScores(filled, main[filled], bases, held[filled] / bases, held[filled] / sizes[main[filled]])


def largest_in_rows(matrix: csr_array) -> tuple[Integers, Floats]:
    """Each row's column with the largest value, the first of equals, and that value; -1 and 0 if empty."""
    filled = np.flatnonzero(np.diff(matrix.indptr))
    starts = matrix.indptr[filled]
    columns, values = np.full(matrix.shape[0], -1), np.zeros(matrix.shape[0])
    values[filled] = np.maximum.reduceat(matrix.data, starts)
    is_largest = matrix.data == np.repeat(values, np.diff(matrix.indptr))
    columns[filled] = np.minimum.reduceat(np.where(is_largest, matrix.indices, matrix.shape[1]), starts)
    return columns, values


def adjusted_rand_index(table: csr_array) -> float:
    """Of what is binned. Pairs of bases outnumber what 64 bits hold, so Python's integers count them."""

    def pairs(counts: Integers) -> int:
        return sum(comb(count, 2) for count in counts.tolist())

    if not table.nnz:
        return nan
    both, in_bins, in_genomes = pairs(table.data), pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    every = comb(int(table.sum()), 2)
    span = (in_bins + in_genomes) * every - 2 * in_bins * in_genomes
    return 2 * (both * every - in_bins * in_genomes) / span if span else 1.0


def partition_metrics(bins: Integers, genomes: Integers, lengths: Integers) -> dict[str, float]:
    table, scores = confusion(bins, genomes, lengths), score_bins(bins, genomes, lengths)
    sizes = np.bincount(genomes, lengths)
    best = largest_in_rows(table.T.tocsr())[1]
    binned, pure = float(scores.bases.sum()), float(scores.bases @ scores.purity)
    return {
        "ari": adjusted_rand_index(table),
        "purity": float(scores.purity.mean()) if binned else nan,
        "completeness": float(np.mean(best[sizes > 0] / sizes[sizes > 0])),
        **{
            name: int(np.sum((scores.completeness > completeness) & (scores.purity > purity)))
            for name, (completeness, purity) in QUALITY.items()
        },
        "bins": len(scores.bins),
        "genomes": int(np.count_nonzero(sizes)),
        "binned": binned / sizes.sum(),
        "accuracy": pure / sizes.sum(),
        "purity_weighted": pure / binned if binned else nan,
        "completeness_weighted": best.sum() / sizes.sum(),
        "binned_contigs": float(np.mean(bins >= 0)),
        "ari_contigs": adjusted_rand_index(confusion(bins, genomes, np.ones_like(lengths))),
    }
