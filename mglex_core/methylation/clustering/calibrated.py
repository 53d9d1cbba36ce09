"""The default clustering: a prior learnt from the region, and only the clusters that are separate."""

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.methylation.clustering.blocks import match_blocks, pattern_blocks
from mglex_core.methylation.clustering.membership import assign
from mglex_core.methylation.clustering.mixture import MAX_CLUSTERS, best_partition, log_terms
from mglex_core.methylation.clustering.patterns import distinct_patterns, site_levels, sum_over_calls, tally
from mglex_core.methylation.clustering.reads import UNASSIGNED, Clustering, RegionReads, numbered_by_size
from mglex_core.methylation.clustering.search import LogTerms, Patterns, improved
from mglex_core.methylation.clustering.separation import merge_unseparated
from mglex_core.runs import run_hashes

_WEIGHTS = (0.25, 1.0, 4.0, 16.0)  # a + b of the prior
_FIRST_WEIGHT = 1.0
_LOGIT_STEP = 0.5  # levels are rounded to this, so that sites share tables
_ROUNDS = 3


def separate_clusters(region: RegionReads, alpha: float) -> Clustering:
    """The region needs a read."""
    sites, hashes = len(region.sites), run_hashes(region.cells, region.offsets[:-1], region.offsets[1:])
    patterns, pattern_of_read = distinct_patterns(region, hashes)
    pooled = tally(patterns, np.zeros_like(patterns.counts), sites)
    terms_of = {weight: _terms(alpha, pooled, weight, len(region.reads)) for weight in _WEIGHTS}

    def fit(labels: Integers) -> tuple[float, float]:
        """The best log posterior of a partition, and the prior's weight that gives it."""
        used = labels != UNASSIGNED
        counts = tally(patterns, labels, sites), np.bincount(labels[used], patterns.counts[used]).astype(int)
        return max((float(terms.scores(*counts).sum()), weight) for weight, terms in terms_of.items())

    labels = _search(patterns, terms_of[_FIRST_WEIGHT], pooled)
    if labels.any() and (weight := fit(labels)[1]) != _FIRST_WEIGHT:
        labels = improved(patterns, terms_of[weight], labels, MAX_CLUSTERS)[1]
    weight = fit(labels)[1]
    for _ in range(_ROUNDS):
        labels = merge_unseparated(patterns, terms_of[weight], labels)
        moved = improved(patterns, terms_of[weight], labels, int(labels.max()) + 1)[1]
        if (moved == labels).all():
            break
        labels = moved
    else:
        labels = merge_unseparated(patterns, terms_of[weight], labels)

    score, weight = fit(labels)
    probabilities: Floats = np.ones(len(labels))
    shares: Floats = np.ones(1)
    blocks = 1
    if labels.any():
        found = assign(patterns, labels, sites)
        if (
            found.labels.max() > 0
            and ((matched := match_blocks(patterns, found.labels, found.differing)) != found.labels).any()
        ):
            found = assign(patterns, matched, sites)
        if len(np.unique(found.labels[found.labels != UNASSIGNED])) > 1:
            labels, probabilities, shares = found.labels, found.probabilities, found.shares
            blocks = int(pattern_blocks(patterns, labels, found.differing).max()) + 1
        else:
            labels = np.zeros_like(labels)
            score = fit(labels)[0]
    labels, order = numbered_by_size(labels, patterns.counts)
    return Clustering(
        region,
        labels[pattern_of_read],
        np.where(labels == UNASSIGNED, np.nan, probabilities)[pattern_of_read],
        tally(patterns, labels, sites),
        shares[order] / shares[order].sum(),
        score,
        blocks,
    )


def _terms(alpha: float, pooled: Integers, weight: float, reads: int) -> LogTerms:
    """Each site's prior has the mean of all reads there."""
    levels = site_levels(pooled)
    odds: Floats = np.exp(np.rint(np.log(levels / (1 - levels)) / _LOGIT_STEP) * _LOGIT_STEP)
    priors = weight * np.stack([odds / (1 + odds), 1 / (1 + odds)], axis=1)
    return log_terms(alpha, priors, pooled[0].sum(1), reads)


def _search(patterns: Patterns, terms: LogTerms, pooled: Integers) -> Integers:
    """Short reads are hard to link along a region, so one start parts them by their levels."""
    excess = sum_over_calls(patterns, np.arange(2) - site_levels(pooled)[:, None])
    return best_partition(patterns, terms, (excess > 0).astype(np.int64))[1]
