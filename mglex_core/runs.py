"""Runs of consecutive items in flat arrays."""

import numpy as np

from mglex_core.arrays import Flags, Integers


def offsets_of(counts: Integers | Flags) -> Integers:
    """Where runs of these lengths start, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def run_numbers(offsets: Integers) -> Integers:
    """The run that each item lies in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def run_indices(starts: Integers, lengths: Integers) -> Integers:
    """The ranges that begin at `starts`, end to end."""
    return np.asarray(np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum()))


def run_hashes(values: Integers, starts: Integers, ends: Integers) -> Integers:
    """A 64-bit hash of the set of values in each range."""
    mixed = values.astype(np.uint64) + np.uint64(1)
    for _ in range(3):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    sums = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(mixed, out=sums[1:])
    return (sums[ends] - sums[starts]).view(np.int64)


def run_bounds(values: Integers) -> Integers:
    """Where each run of equal values starts, and where the last one ends."""
    changes = np.ones(len(values) + 1, np.bool_)
    changes[1:-1] = values[1:] != values[:-1]
    return np.flatnonzero(changes)
