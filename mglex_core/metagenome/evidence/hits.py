"""From alignments to the evidence of regions, so that a taxon gains nothing from having many references."""

import numpy as np

from mglex_core.arrays import Floats, Integers

NEAR_BEST = 0.9


def weigh_hits(queries: Integers, starts: Integers, ends: Integers, scores: Floats, taxa: Integers) -> Floats:
    """The weight of each hit. Queries and taxa are numbers, and a hit includes its end.

    A hit belongs to the best hit that covers its middle. That hit's score is shared equally among the taxa
    that come near it. Ties are settled by place and taxon, never by the order of the hits.
    """
    offsets = queries.astype(np.int64) << 32
    points, ranks = np.unique(
        np.concatenate([offsets + starts, offsets + (starts + ends) // 2, offsets + ends]),
        return_inverse=True,
    )
    first, middle, last = ranks.reshape(3, -1)
    best_at = np.zeros(len(points), np.int64)
    order = np.lexsort((taxa, ends, starts, scores))
    for hit, low, high in zip(order.tolist(), first[order].tolist(), last[order].tolist(), strict=True):
        best_at[low : high + 1] = hit
    leaders = best_at[middle]
    near = np.flatnonzero(scores >= NEAR_BEST * scores[leaders])
    _, distinct = np.unique((leaders[near] << 32) + taxa[near], return_index=True)
    kept = near[distinct]
    weights = np.zeros(len(scores))
    weights[kept] = scores[leaders[kept]] / np.bincount(leaders[kept])[leaders[kept]]
    return weights
