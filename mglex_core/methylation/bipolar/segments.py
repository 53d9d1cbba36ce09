"""Segments: a few consecutive sites, and how many reads show each pattern of calls there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mglex_core.arrays import Floats, Integers

MIN_WINDOW, MAX_WINDOW = 2, 32
METHODS = ("calibrated", "paper")


@dataclass(frozen=True)
class Segments:
    """Segment i has the entries bounds[i]:bounds[i + 1]: at least one, in rising order of their codes."""

    window: int
    bounds: Integers
    codes: Integers  # a pattern as a binary number, with the first site in the highest bit
    counts: Integers
    phased: Integers  # shape (2, entries): how many of those reads are of haplotypes 1 and 2

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def owners(self) -> Integers:
        """The segment of each entry."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    @cached_property
    def reads(self) -> Integers:
        return np.add.reduceat(self.counts, self.bounds[:-1])

    @cached_property
    def methylated(self) -> Integers:
        """The number of methylated sites in each entry's pattern."""
        return np.asarray(np.bitwise_count(self.codes), np.int64)

    @property
    def calls(self) -> Integers:
        """Shape (entries, window)."""
        return (self.codes[:, None] >> np.arange(self.window)[::-1]) & 1

    def totals(self, values: Floats | Integers) -> Floats:
        """The sum of a value of each entry over each segment."""
        return np.asarray(np.bincount(self.owners, values, len(self)), np.float64)


def segments_from_keys(window: int, keys: Integers, counts: Integers, phased: Integers) -> Segments:
    """Keys are distinct and rising: the segment's number, then `window` bits of pattern."""
    bounds = np.append(np.flatnonzero(np.diff(keys >> window, prepend=-1)), len(keys))
    return Segments(window, bounds, keys & ((1 << window) - 1), counts, phased)
