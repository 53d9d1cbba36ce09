"""Calls before they are fragments: those of single alignments or rows, in any order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mglex_core.arrays import Bytes, Flags, Integers
from mglex_core.io.regions import places_of
from mglex_core.jit import lean_kernel
from mglex_core.methylation.calling.calls import Calls
from mglex_core.runs import offsets_of, run_numbers

LINE_FEED = 10

Ragged = tuple[Integers, Integers, Bytes]  # offsets, sites and calls


@dataclass(frozen=True)
class Pieces:
    """Like `Calls`, on any chromosomes."""

    chroms: Integers  # int32
    keys: Integers  # int64: see `name_key`
    haplotypes: Integers  # int32
    samples: Integers  # int32
    offsets: Integers
    sites: Integers
    calls: Bytes
    name_offsets: Integers
    names: Bytes

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def arrays(self) -> list[NDArray[Any]]:
        return list(vars(self).values())

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays)

    @property
    def places(self) -> Integers:
        """Those of the first sites."""
        return places_of(self.chroms, self.sites[self.offsets[:-1]])

    @property
    def site_places(self) -> Integers:
        return places_of(np.repeat(self.chroms, np.diff(self.offsets)), self.sites)

    def take(self, rows: Integers) -> Pieces:
        offsets, sites, calls = take_ragged(rows, self.offsets, self.sites, self.calls)
        name_offsets, names = take_ragged(rows, self.name_offsets, self.names)
        columns = self.chroms[rows], self.keys[rows], self.haplotypes[rows], self.samples[rows]
        return Pieces(*columns, offsets, sites, calls, name_offsets, names)

    def with_calls(self, keep: Flags) -> Pieces:
        """Only these calls, and only the pieces that have one of them."""
        offsets = offsets_of(keep)[self.offsets]
        kept = replace(self, offsets=offsets, sites=self.sites[keep], calls=self.calls[keep])
        return kept.take(np.flatnonzero(np.diff(offsets)))

    def by_chromosome(self, chroms: Sequence[str], samples: tuple[str, ...]) -> Iterator[Calls]:
        for start, stop in pairwise([*np.flatnonzero(np.diff(self.chroms, prepend=-1)), len(self)]):
            first, last = self.offsets[start], self.offsets[stop]
            yield Calls(
                chroms[self.chroms[start]],
                self.offsets[start : stop + 1] - first,
                self.sites[first:last],
                self.calls[first:last],
                self.haplotypes[start:stop],
                self.samples[start:stop],
                self.names[self.name_offsets[start] : self.name_offsets[stop]],
                samples,
            )


def concatenate(parts: Sequence[Pieces]) -> Pieces:
    def join(field: str) -> NDArray[Any]:
        arrays = [getattr(part, field) for part in parts]
        if field.endswith("offsets"):
            return offsets_of(np.concatenate([np.diff(offsets) for offsets in arrays]))
        return np.concatenate(arrays)

    return parts[0] if len(parts) == 1 else Pieces(*map(join, vars(parts[0])))


def interleaved(parts: Sequence[Ragged]) -> Ragged:
    """Several sets of calls of the same rows as one. Of a row's calls at one site, the first part's stays."""
    if len(parts) == 1:
        return parts[0]
    count = len(parts[0][0]) - 1
    rows = np.concatenate([run_numbers(part[0]) for part in parts])
    sites, calls = np.concatenate([part[1] for part in parts]), np.concatenate([part[2] for part in parts])
    kept = np.unique(places_of(rows, sites), return_index=True)[1]
    return offsets_of(np.bincount(rows[kept], minlength=count)), sites[kept], calls[kept]


def take_ragged(rows: Integers, offsets: Integers, *columns: NDArray[Any]) -> list[NDArray[Any]]:
    """The new offsets, then each column with only the stretches of these rows."""
    if not len(columns[0]):
        return [np.zeros(len(rows) + 1, np.int64), *columns]
    starts = offsets[rows]
    new_offsets = offsets_of(offsets[1:][rows] - starts)
    taken = [np.empty(new_offsets[-1], column.dtype) for column in columns]
    for column, target in zip(columns, taken, strict=True):
        _copy_stretches(column.view(np.uint8), column.itemsize, starts, new_offsets, target.view(np.uint8))
    return [new_offsets, *taken]


@lean_kernel
def _copy_stretches(source: Bytes, width: int, starts: Integers, offsets: Integers, target: Bytes) -> None:
    for row in range(len(starts)):
        # Unsigned indices spare each access the test for a negative one.
        read, write = np.uint64(starts[row] * width), np.uint64(offsets[row] * width)
        for step in range(np.uint64((offsets[row + 1] - offsets[row]) * width)):
            target[write + step] = source[read + step]


@lean_kernel
def name_key(text: Bytes, start: int, stop: int, has_mate: bool) -> int:
    """A 62-bit hash of a read's name, and in the lowest bit whether pieces of this name are to be joined."""
    state = np.uint64(0)
    for place in range(np.uint64(start), np.uint64(stop)):
        state = state * np.uint64(0x100000001B3) + np.uint64(text[place])
    for _ in range(2):
        state = (state ^ (state >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return int(np.int64(state >> np.uint64(2)) * 2 + has_mate)


@lean_kernel
def name_keys(names: Bytes, offsets: Integers, have_mates: bool, keys: Integers) -> None:
    for row in range(len(keys)):
        keys[row] = name_key(names, offsets[row], offsets[row + 1] - 1, have_mates)
