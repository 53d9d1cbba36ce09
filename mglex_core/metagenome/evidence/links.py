"""Reads that join two contigs."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Integers

_FEWEST_TO_SUM = 200_000


@dataclass(frozen=True)
class Links:
    """Each pair of contigs once, with `first < second`, sorted."""

    names: list[str]  # may include contigs with no link
    first: Integers  # positions in `names`
    second: Integers
    counts: Integers  # read pairs and split reads


def sum_links(names: list[str], first: Integers, second: Integers, counts: Integers) -> Links:
    """Add up the counts of pairs that are listed several times, either way round."""
    apart = first != second
    keys = np.minimum(first, second).astype(np.int64) * len(names) + np.maximum(first, second)
    pairs, pair_of_row = np.unique(keys[apart], return_inverse=True)
    sums = np.bincount(pair_of_row, counts[apart], len(pairs)).astype(np.int64)
    return Links(names, pairs // len(names), pairs % len(names), sums)


class LinkCounter:
    """Sums links as they come, so that memory grows with the linked contigs and not with the reads."""

    def __init__(self, names: list[str]) -> None:
        nothing = np.empty(0, np.int64)
        self._links = Links(names, nothing, nothing, nothing)
        self._waiting: list[Integers] = []
        self._waiting_count = 0

    def add(self, pairs: Integers) -> None:
        """One row of two contigs for each read."""
        self._waiting.append(pairs)
        self._waiting_count += len(pairs)
        if self._waiting_count > _FEWEST_TO_SUM + len(self._links.counts) // 4:
            self.total()

    def total(self) -> Links:
        links = self._links
        first, second = np.concatenate([np.column_stack([links.first, links.second]), *self._waiting]).T
        counts = np.append(links.counts, np.ones(self._waiting_count, np.int64))
        self._links, self._waiting, self._waiting_count = sum_links(links.names, first, second, counts), [], 0
        return self._links
