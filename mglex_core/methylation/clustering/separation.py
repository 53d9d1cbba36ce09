"""Whether two clusters are separate groups of reads, or two parts of one.

The calls of a read rise and fall together, so a mixture that takes them as independent cuts one varied
population into several clusters. Such parts have reads at every step between them. Real groups have few.
"""

from itertools import combinations

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.methylation.clustering.patterns import call_chances, site_levels, sum_over_calls, tally
from mglex_core.methylation.clustering.search import LogTerms, Patterns
from mglex_core.methylation.clustering.valley import mixture_evidence, valley_evidence

LEAST_EVIDENCE = 4.0  # a log likelihood ratio
_NEIGHBOURS = 8  # sites on each side
_STRONG = 0.6  # of the mean gap of the strongest stretch


def merge_unseparated(patterns: Patterns, terms: LogTerms, labels: Integers) -> Integers:
    """Merge the most similar pair of clusters that is not separate, until all pairs are."""
    labels = np.unique(labels, return_inverse=True)[1]
    tallies = tally(patterns, labels, len(terms.offsets))
    sizes = np.bincount(labels, patterns.counts).astype(np.int64)
    gains = np.stack([_merge_gains(terms, tallies, sizes, cluster) for cluster in range(len(sizes))])
    while np.isfinite(gains.max()):
        kept, other = divmod(int(gains.argmax()), len(sizes))
        if gains[kept, other] < 0 and are_separate(patterns, labels, tallies, kept, other):
            gains[kept, other] = gains[other, kept] = -np.inf
            continue
        labels[labels == other] = kept
        for counts in (tallies, sizes):
            counts[kept], counts[other] = counts[kept] + counts[other], 0
        gains[other] = gains[:, other] = -np.inf
        gains[kept] = gains[:, kept] = _merge_gains(terms, tallies, sizes, kept)
    return np.asarray(np.unique(labels, return_inverse=True)[1])


def _merge_gains(terms: LogTerms, tallies: Integers, sizes: Integers, cluster: int) -> Floats:
    """The change in log posterior when a cluster joins each of the others."""
    others = np.flatnonzero((sizes > 0) & (np.arange(len(sizes)) != cluster))
    joined = terms.scores(tallies[others] + tallies[cluster], sizes[others] + sizes[cluster])
    apart, gains = terms.scores(tallies, sizes), np.full(len(sizes), -np.inf)
    gains[others] = joined - apart[others] - apart[cluster]
    return gains


def are_separate(patterns: Patterns, labels: Integers, tallies: Integers, first: int, second: int) -> bool:
    """Whether few reads lie between two clusters, at the sites where those differ most."""
    pair = tallies[[first, second]]
    gaps = _sure_gaps(pair)
    chances = call_chances(pair, site_levels(pair), 1)
    # How much likelier each call is in the second cluster, for a read of the first and for one of the second.
    leads = np.stack([chances[0, 1] - chances[1, 0], chances[1, 1] - chances[0, 0]])
    leads *= _in_strong_stretch(gaps)[:, None]
    least = max(gaps.max() / 2, 0.1)
    sums = sum_over_calls(patterns, np.stack([leads >= least, np.abs(leads) >= least], axis=1))
    rows = np.flatnonzero((labels == first) | (labels == second))
    agreeing, calls = sums[rows, (labels[rows] == second).astype(np.int64)].T.astype(np.int64)
    weights = patterns.counts[rows] * (calls > 1)
    if not weights.any():
        return False
    is_long = 2 * calls >= np.average(calls, weights=weights)  # the others would fill any valley
    return (
        mixture_evidence(agreeing, calls, weights) > LEAST_EVIDENCE
        or valley_evidence(agreeing, calls, weights * is_long) > LEAST_EVIDENCE
    )


def differing_sites(tallies: Integers) -> Flags:
    """Where some pair of clusters differs by at least half as much as it does anywhere."""
    differing = np.zeros(tallies.shape[1], bool)
    for pair in combinations(range(len(tallies)), 2):
        gaps = _sure_gaps(tallies[list(pair)])
        differing |= (2 * gaps > gaps.max()) & _in_strong_stretch(gaps)
    return differing


def _sure_gaps(pair: Integers) -> Floats:
    """The difference between two clusters' levels at each site, less half of its standard error."""
    depths = pair.sum(2)
    levels = call_chances(pair, site_levels(pair), 1)[0, :, :, 1]
    errors = np.sqrt((levels * (1 - levels) / (depths + 1)).sum(0))
    return np.asarray(np.maximum(np.abs(levels[1] - levels[0]) - errors / 2, 0) * depths.all(0))


def _in_strong_stretch(gaps: Floats) -> Flags:
    """Reads that cover no true difference are sorted by their noise, which makes scattered sites differ."""
    window = np.ones(2 * _NEIGHBOURS + 1)
    sums, counts = (np.convolve(values, window)[_NEIGHBOURS:-_NEIGHBOURS] for values in (gaps, gaps >= 0))
    return np.asarray(sums / counts >= _STRONG * (sums / counts).max())
