"""Reads that join two contigs."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Integers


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
