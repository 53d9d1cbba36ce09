"""Shares of contigs in groups, kept in order of group, and what the steps of the search do with them."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mglex_core.arrays import Floats, Integers, rows_of_groups
from mglex_core.metagenome.model.membership import Membership

_BLOCK = 8192  # members; few enough for the processor's cache, and to share among threads


def grouped(rows: Integers, groups: Integers, shares: Floats) -> Membership:
    """Groups without members are left out, and the others numbered in their order."""
    is_used = np.bincount(groups) > 0
    groups = (np.cumsum(is_used) - 1)[groups]
    order = np.argsort(groups.astype(np.min_scalar_type(len(is_used))), kind="stable")
    return Membership(rows[order], groups[order], shares[order].astype(np.float32), int(is_used.sum()))


def from_labels(labels: Integers) -> Membership:
    rows = np.flatnonzero(labels >= 0)
    return grouped(rows, labels[rows], np.ones(len(rows)))


def pooled(rows: Integers, groups: Integers, shares: Floats) -> tuple[Membership, Integers]:
    """A contig's shares in one group added up, and where each given share went."""
    count = rows.max(initial=0) + 1
    cells, places = np.unique(groups * count + rows, return_inverse=True)
    sums = np.bincount(places, shares).astype(np.float32)
    return Membership(cells % count, cells // count, sums, int(groups.max(initial=-1)) + 1), places


def best_groups(members: Membership, values: Floats, count: int) -> tuple[Integers, Floats]:
    """For each of `count` contigs, the group of its highest value or -1, and that value."""
    highest, labels = np.full(count, -np.inf, values.dtype), np.full(count, -1)
    np.maximum.at(highest, members.rows, values)
    is_best = values == highest[members.rows]
    labels[members.rows[is_best]] = members.bins[is_best]
    return labels, highest


def free_shares(rows: Integers, shares: Floats, count: int) -> Floats:
    """What each of `count` contigs' shares lack of 1, which is the background's."""
    return np.maximum(1 - np.bincount(rows, shares, count), 0)


def blocks(members: Membership) -> Iterator[Membership]:
    """Runs of whole groups, each numbered from 0."""
    starts = np.searchsorted(members.bins, np.arange(members.bin_count + 1))
    cuts = [*np.flatnonzero(np.diff(starts[:-1] // _BLOCK, prepend=-1)).tolist(), members.bin_count]
    for first, last in pairwise(cuts):
        part = members.select(slice(starts[first], starts[last]))
        yield Membership(part.rows, part.bins - first, part.shares, last - first)


def rows_by_label(labels: Integers) -> list[Integers]:
    """The rows of each label that occurs, from 0 up."""
    return [rows for rows in rows_of_groups(labels, labels.max(initial=-1) + 1) if len(rows)]
