"""Binnings that the user gives: where `refine` starts, and how much their word counts in the end."""

import heapq
from dataclasses import dataclass

import numpy as np

from mglex_core.binning.clues import Clues
from mglex_core.binning.groups import rows_by_label
from mglex_core.records.arrays import Floats, Integers
from mglex_core.records.membership import Membership

_ODDS = 50.0  # in favour of the group that the given binnings put a contig in
_CONTAMINATION_COST = 2.0


def best_bins(given: Integers, clues: Clues) -> list[Integers]:
    """Bins of all binnings, the best by their markers first, each without the contigs of a better one.

    `given` is (contigs, binnings), with -1 for no bin.
    """

    def rank(rows: Integers) -> tuple[float, int]:
        copies = clues.genes.copies(rows)
        present = np.count_nonzero(copies)
        return _CONTAMINATION_COST * (copies.sum() - present) - present, -int(clues.space.lengths[rows].sum())

    bins = [rows for labels in given.T for rows in rows_by_label(labels)]
    queue = sorted((rank(rows), number) for number, rows in enumerate(bins))
    chosen, is_free = [], np.ones(len(given), bool)
    while queue:
        _, number = heapq.heappop(queue)
        rows = bins[number][is_free[bins[number]]]
        if len(rows) == len(bins[number]):
            chosen.append(rows)
            is_free[rows] = False
        elif len(rows):
            bins[number] = rows
            heapq.heappush(queue, (rank(rows), number))
    return chosen


@dataclass(frozen=True)
class Votes:
    """A given bin speaks for a group as far as the group consists of it."""

    given: Integers
    shares: list[Floats]  # for each binning (its bins + 1, groups + 1); the last row and column are 0

    @classmethod
    def fit(cls, given: Integers, members: Membership, lengths: Integers) -> "Votes":
        tables = []
        for labels in given.T:
            table = np.zeros((labels.max(initial=-1) + 2, members.bin_count + 1), np.float32)
            np.add.at(table, (labels[members.rows], members.bins), members.shares * lengths[members.rows])
            table[-1] = 0
            tables.append(table / np.maximum(table.sum(axis=0), 1))
        return cls(given, tables)

    def log_odds(self, rows: Integers, groups: Integers) -> Floats:
        """The binnings are averaged, not multiplied: they saw the same evidence. Group -1 is none."""
        support = sum(
            table[labels[rows], groups] for labels, table in zip(self.given.T, self.shares, strict=True)
        )
        return np.asarray(np.log1p(_ODDS * support / np.maximum((self.given[rows] >= 0).sum(axis=1), 1)))
