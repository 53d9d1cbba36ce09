"""Bases at two bits each, so that one instruction compares 64 of them.

A cell of three words holds 64 bases: their low bits, their high bits, and the number of their sequence. Each
sequence starts a cell, and an empty cell lies at either end of the array. The two bits are those that tell
the letters apart in ASCII: A is 00, C 01, T and U 10, G 11, in either case.
Other letters pass as one of these.
"""

from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.instructions import matching_bytes, reverse_bits, shift_pair
from mglex_core.io import fastq_records as fastq
from mglex_core.io.fastq import ReadBlock
from mglex_core.jit import lean_kernel

CELL = 3
_LOW_BIT, _HIGH_BIT = 2, 4
_REPEAT = 1 << 32  # beside the number: a seed that starts in this cell occurs elsewhere too


class PackedReads(NamedTuple):
    cells: Integers
    starts: Integers
    lengths: Integers


def cell_starts(lengths: Integers, first: int = 64) -> Integers:
    """The position of each sequence's first base, and the first that is free after them."""
    return np.cumsum(np.append(first, lengths + 63 & -64))


def pack_reads(block: ReadBlock) -> PackedReads:
    lengths = np.column_stack([reads.records[:, fastq.LENGTH] for reads in block.files]).ravel()
    starts = cell_starts(lengths)
    cells = np.empty((starts[-1] // 64 + 2) * CELL, np.int64)
    for side, reads in enumerate(block.files):
        sources = reads.records[:, fastq.BASES].copy()
        pack(reads.text, sources, lengths, starts, side, len(block.files), cells)
    return PackedReads(cells, starts, lengths)


@lean_kernel
def pack(
    text: Bytes,
    sources: Integers,
    lengths: Integers,
    starts: Integers,
    first: int,
    step: int,
    cells: Integers,
) -> None:
    """Pack every `step`th sequence from the `first`. The text must go on for 64 bytes after the last."""
    for index in range(len(sources)):
        sequence = first + index * step
        cell = (starts[sequence] >> 6) * CELL
        for at in range(sources[index], sources[index] + lengths[sequence], 64):
            cells[cell] = matching_bytes(text, at, _LOW_BIT, _LOW_BIT)
            cells[cell + 1] = matching_bytes(text, at, _HIGH_BIT, _HIGH_BIT)
            cells[cell + 2] = sequence
            cell += CELL


@lean_kernel
def cell_of(position: int) -> int:
    return np.uint32(position >> 6) * CELL  # type: ignore[return-value]  # unsigned spares a test of each index


@lean_kernel
def sequence_at(cells: Integers, position: int) -> int:
    return int(cells[cell_of(position) + 2] & _REPEAT - 1)


@lean_kernel
def mark_repeat(cells: Integers, position: int) -> None:
    cells[cell_of(position) + 2] |= _REPEAT


@lean_kernel
def has_repeat(cells: Integers, start: int, end: int) -> bool:
    marks = cells[cell_of(end - 1) + 2]
    for position in range(start, end, 64):
        marks |= cells[cell_of(position) + 2]
    return bool(marks >= _REPEAT)


@lean_kernel
def window(cells: Integers, position: int) -> tuple[int, int]:
    """The low and the high bits of 64 bases, the first in the lowest bit."""
    cell = cell_of(position)
    return (
        shift_pair(cells[cell], cells[cell + CELL], position),
        shift_pair(cells[cell + 1], cells[cell + CELL + 1], position),
    )


@lean_kernel
def strand_window(cells: Integers, position: int, direction: int) -> tuple[int, int]:
    """As `window`, but with a direction of -1 the complement, read backwards from the position."""
    if direction > 0:
        return window(cells, position)
    low, high = window(cells, position - 63)
    return reverse_bits(low), ~reverse_bits(high)
