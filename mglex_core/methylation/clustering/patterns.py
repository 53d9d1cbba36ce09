"""A region's distinct reads, and sums over their calls."""

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.jit import lean_kernel
from mglex_core.methylation.clustering.reads import RegionReads
from mglex_core.methylation.clustering.search import Patterns
from mglex_core.runs import offsets_of, run_indices


def distinct_patterns(region: RegionReads, hashes: Integers) -> tuple[Patterns, Integers]:
    """The reads with distinct hashes, and each read's among them.

    Their order is one that the order of reads cannot change: along the region, and the commonest first.
    """
    _, examples, inverse, counts = np.unique(hashes, True, True, True)
    lengths = np.diff(region.offsets)[examples]
    first_sites = np.where(
        lengths, np.append(region.cells >> 1, 0)[region.offsets[examples]], len(region.sites)
    )
    order = np.lexsort((-counts, first_sites))
    patterns = take_patterns(region.offsets, region.cells, examples[order], counts[order])
    return patterns, np.argsort(order)[inverse]


def take_patterns(starts: Integers, cells: Integers, rows: Integers, counts: Integers) -> Patterns:
    lengths = starts[rows + 1] - starts[rows]
    return Patterns(offsets_of(lengths), cells[run_indices(starts[rows], lengths)], counts)


def tally(patterns: Patterns, labels: Integers, sites: int) -> Integers:
    """The reads of each cluster with each call, in shape (clusters, sites, 2). Negative labels are none."""
    tallies = np.zeros((labels.max() + 1, 2 * sites), np.int64)
    _tally(patterns, labels, tallies)
    return tallies.reshape(len(tallies), sites, 2)


def sum_over_calls(patterns: Patterns, values: Floats) -> Floats:
    """`values` has shape (..., sites, 2), and the result (patterns, ...)."""
    table = np.ascontiguousarray(values.reshape(-1, 2 * values.shape[-2]).T, np.float64)
    sums = np.zeros((len(patterns.counts), table.shape[1]))
    _sum_rows(patterns, table, sums)
    return sums.reshape(-1, *values.shape[:-2])


def site_levels(tallies: Integers) -> Floats:
    """The share of call 1 at each site, in all clusters together. It is never quite 0 or 1."""
    pooled = tallies.sum(0)
    return np.asarray((pooled[:, 1] + 0.5) / (pooled.sum(1) + 1))


def call_chances(tallies: Integers, levels: Floats, weight: float) -> Floats:
    """The chance of each call in each cluster, in shape (2, clusters, sites, 2).

    The first is for a read of another cluster. The second is for one of its own, whose call is taken out of
    the tally so that no read vouches for itself. The sites' `levels` count as `weight` reads.
    """
    prior = weight * np.stack([1 - levels, levels], axis=1)
    others = np.stack([tallies, np.maximum(tallies - 1, 0)])
    return np.asarray((others + prior) / (others + tallies[..., ::-1] + weight))


@lean_kernel
def _tally(patterns: Patterns, labels: Integers, tallies: Integers) -> None:
    for pattern, label in enumerate(labels):
        if label >= 0:
            for index in range(patterns.starts[pattern], patterns.starts[pattern + 1]):
                tallies[label, patterns.cells[index]] += patterns.counts[pattern]


@lean_kernel
def _sum_rows(patterns: Patterns, table: Floats, sums: Floats) -> None:
    for pattern in range(len(sums)):
        for index in range(patterns.starts[pattern], patterns.starts[pattern + 1]):
            cell = np.uint64(patterns.cells[index])
            for column in range(table.shape[1]):
                sums[pattern, column] += table[cell, column]
