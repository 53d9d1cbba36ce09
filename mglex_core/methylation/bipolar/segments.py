"""Segments: a few consecutive sites, and how many reads show each pattern of calls there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.runs import offsets_of, run_bounds, run_indices, run_numbers

MIN_WINDOW, MAX_WINDOW = 2, 32
METHODS = ("calibrated", "paper")


@dataclass(frozen=True)
class Segments:
    """Segment i has the entries bounds[i]:bounds[i + 1]: at least one, in rising order of holes and codes."""

    window: int
    bounds: Integers
    codes: Integers  # a pattern as a binary number, with the first site in the highest bit
    holes: Integers  # likewise, the sites that have no call; they are 0 in the code
    counts: Integers
    phased: Integers  # shape (2, entries): how many of those reads are of haplotypes 1 and 2

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def owners(self) -> Integers:
        """The segment of each entry."""
        return run_numbers(self.bounds)

    @cached_property
    def reads(self) -> Integers:
        return np.add.reduceat(self.counts, self.bounds[:-1])

    @cached_property
    def methylated(self) -> Integers:
        """The number of methylated sites in each entry's pattern."""
        return np.asarray(np.bitwise_count(self.codes), np.int64)

    @cached_property
    def called(self) -> Integers:
        """The number of calls in each entry's pattern."""
        return self.window - np.asarray(np.bitwise_count(self.holes), np.int64)

    def by_site(self, numbers: Integers) -> Integers:
        """The bits of codes or holes, in shape (entries, window)."""
        return (numbers[:, None] >> np.arange(self.window)[::-1]) & 1

    def totals(self, values: Floats | Integers | Flags) -> Floats:
        """The sum of a value of each entry over each segment."""
        return np.asarray(np.bincount(self.owners, values, len(self)), np.float64)

    def take(self, rows: Integers) -> Segments:
        lengths = np.diff(self.bounds)[rows]
        entries = run_indices(self.bounds[rows], lengths)
        columns = self.codes[entries], self.holes[entries], self.counts[entries], self.phased[:, entries]
        return Segments(self.window, offsets_of(lengths), *columns)


def fewest_calls(window: int) -> int:
    """That a read needs to count in a segment."""
    return max((window + 1) // 2, MIN_WINDOW)


def tally_segments(
    window: int, owners: Integers, codes: Integers, holes: Integers, reads: Integers
) -> Segments:
    """From patterns in any order. `reads` has rows for all of them, and those of haplotypes 1 and 2."""
    if 2 * window + int(owners.max(initial=0)).bit_length() < 64:
        keys = (owners << window | holes) << window | codes
        bounds = run_bounds(keys[order := np.argsort(keys, kind="stable")])[:-1]
    else:
        order = np.lexsort((codes, holes, owners))
        bounds = np.union1d(run_bounds((owners << window | holes)[order]), run_bounds(codes[order]))[:-1]
    sums = np.zeros((3, len(bounds)), np.int64)
    for row in np.flatnonzero(reads.any(1)):
        sums[row] = np.add.reduceat(reads[row][order], bounds, dtype=np.int64)
    first = order[bounds]
    return Segments(window, run_bounds(owners[first]), codes[first], holes[first], sums[0], sums[1:])
