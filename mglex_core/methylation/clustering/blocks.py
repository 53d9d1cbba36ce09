"""Blocks of sites that no read joins, so that none says which cluster of one goes with which of the next."""

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.methylation.clustering.patterns import take_patterns, tally
from mglex_core.methylation.clustering.reads import UNASSIGNED
from mglex_core.methylation.clustering.search import Patterns


def pattern_blocks(patterns: Patterns, labels: Integers, differing: Flags) -> Integers:
    """The block of each assigned pattern, by its calls at the differing sites, and -1 for the others."""
    rows, sites = np.flatnonzero(labels != UNASSIGNED), np.flatnonzero(differing)
    firsts = np.searchsorted(sites, patterns.cells[patterns.starts[rows]] >> 1)
    lasts = np.searchsorted(sites, patterns.cells[patterns.starts[rows + 1] - 1] >> 1, "right") - 1
    order = np.argsort(firsts, kind="stable")
    reach = np.maximum.accumulate(np.append(-1, lasts[order]))
    blocks = np.full(len(labels), -1)
    blocks[rows[order]] = np.cumsum(firsts[order] > reach[:-1]) - 1
    return blocks


def match_blocks(patterns: Patterns, labels: Integers, differing: Flags) -> Integers:
    """Give each block's clusters the labels of the largest block's that are most alike in level and share."""
    blocks = pattern_blocks(patterns, labels, differing)
    if blocks.max() < 1:
        return labels
    from scipy.optimize import linear_sum_assignment  # slow to import

    clusters, labels = labels.max() + 1, labels.copy()

    def describe(rows: Integers) -> tuple[Floats, Floats, int]:
        own = take_patterns(patterns.starts, patterns.cells, rows, patterns.counts[rows])
        tallies = tally(own, labels[rows], len(differing))[:, differing]
        ones, calls = np.zeros((2, clusters))
        ones[: len(tallies)], calls[: len(tallies)] = tallies[:, :, 1].sum(1), tallies.sum((1, 2))
        sizes = np.asarray(np.bincount(labels[rows], own.counts, clusters), np.float64)
        return (ones + 0.5) / (calls + 1), sizes, int(tallies.any((0, 2)).sum())

    largest = np.bincount(blocks + 1, patterns.counts)[1:].argmax()
    known_levels, known_sizes, _ = describe(np.flatnonzero(blocks == largest))
    for block in np.delete(np.arange(blocks.max() + 1), largest):
        levels, sizes, sites = describe(rows := np.flatnonzero(blocks == block))
        costs = sites * (levels[:, None] - known_levels) ** 2 - sizes[:, None] * np.log(known_sizes + 1)
        labels[rows] = linear_sum_assignment(costs * (sizes > 0)[:, None])[1][labels[rows]]
    return labels
