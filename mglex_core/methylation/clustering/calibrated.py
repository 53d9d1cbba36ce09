"""The default clustering: a prior learnt from the region, and only the clusters that are separate."""

from functools import cache, partial

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.methylation.clustering.blocks import match_blocks, pattern_blocks
from mglex_core.methylation.clustering.membership import Membership, assign
from mglex_core.methylation.clustering.mixture import MAX_CLUSTERS, best_partition, log_terms
from mglex_core.methylation.clustering.patterns import distinct_patterns, site_levels, sum_over_calls, tally
from mglex_core.methylation.clustering.reads import UNASSIGNED, Clustering, RegionReads, numbered_by_size
from mglex_core.methylation.clustering.search import LogTerms, Patterns, improved
from mglex_core.methylation.clustering.separation import merge_unseparated
from mglex_core.runs import run_hashes

_WEIGHTS = (0.25, 1.0, 4.0, 16.0)  # a + b of the prior
_FIRST_WEIGHT = 1.0
_LOGIT_STEP = 0.5  # levels are rounded to this, so that sites share tables
_ROUNDS = 4


def separate_clusters(region: RegionReads, alpha: float) -> Clustering:
    """The region needs a read."""
    sites, hashes = len(region.sites), run_hashes(region.cells, region.offsets[:-1], region.offsets[1:])
    patterns, pattern_of_read = distinct_patterns(region, hashes)
    together = np.zeros_like(patterns.counts)
    pooled = tally(patterns, together, sites)
    terms_of = cache(partial(_terms, alpha, pooled, len(region.reads)))
    terms = terms_of(_FIRST_WEIGHT)
    # Short reads are hard to link along a region, so one start parts them by their levels.
    excess = sum_over_calls(patterns, np.arange(2) - site_levels(pooled)[:, None])
    labels = best_partition(patterns, terms, (excess > 0).astype(np.int64))[1]
    if np.ptp(labels):
        counts = _counts(patterns, labels, sites)
        terms = max(map(terms_of, _WEIGHTS), key=lambda own: float(own.scores(*counts).sum()))
        labels = _separate(patterns, terms, labels)
    found = _members(patterns, labels, sites) if np.ptp(labels) else None
    if found is None:
        score = float(terms.scores(pooled, np.array([len(region.reads)]))[0])
        return Clustering(
            region, together[pattern_of_read], np.ones(len(region.reads)), pooled, np.ones(1), score, 1
        )

    score = float(terms.scores(*_counts(patterns, labels, sites)).sum())
    labels, order = numbered_by_size(found.labels, patterns.counts)
    return Clustering(
        region,
        labels[pattern_of_read],
        np.where(labels == UNASSIGNED, np.nan, found.probabilities)[pattern_of_read],
        tally(patterns, labels, sites),
        found.shares[order] / found.shares[order].sum(),
        score,
        int(pattern_blocks(patterns, labels, found.differing).max()) + 1,
    )


def _separate(patterns: Patterns, terms: LogTerms, labels: Integers) -> Integers:
    """After a merge, reads may fit another cluster better; they move, but open no new one."""
    room = MAX_CLUSTERS
    for _ in range(_ROUNDS):
        moved = improved(patterns, terms, labels, room)[1]
        if room < MAX_CLUSTERS and (moved == labels).all():
            break
        labels = merge_unseparated(patterns, terms, moved)
        room = int(labels.max()) + 1
    return labels


def _members(patterns: Patterns, labels: Integers, sites: int) -> Membership | None:
    """None unless two clusters get reads."""

    def is_split(found: Membership) -> bool:
        return len(np.unique(found.labels[found.labels != UNASSIGNED])) > 1

    found = assign(patterns, labels, sites)
    if (
        is_split(found)
        and ((matched := match_blocks(patterns, found.labels, found.differing)) != found.labels).any()
    ):
        found = assign(patterns, matched, sites)
    return found if is_split(found) else None


def _counts(patterns: Patterns, labels: Integers, sites: int) -> tuple[Integers, Integers]:
    return tally(patterns, labels, sites), np.bincount(labels, patterns.counts).astype(np.int64)


def _terms(alpha: float, pooled: Integers, reads: int, weight: float) -> LogTerms:
    """Each site's prior has the mean of all reads there."""
    levels = site_levels(pooled)
    odds: Floats = np.exp(np.rint(np.log(levels / (1 - levels)) / _LOGIT_STEP) * _LOGIT_STEP)
    priors = weight * np.stack([odds / (1 + odds), 1 / (1 + odds)], axis=1)
    return log_terms(alpha, priors, pooled[0].sum(1), reads)
