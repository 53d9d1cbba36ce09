"""Where each seed occurs in the assembly.

A seed is a 20-mer with two purines and then two pyrimidines at its centre. That picks one 20-mer in 16 at any
GC content, picks the same ones on both strands, and takes a few instructions for 60 positions.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.instructions import matching_words, prefetch, reverse_bits, trailing_zeros
from mglex_core.io.fasta import Sequences
from mglex_core.jit import lean_kernel
from mglex_core.metagenome.mapping.packing import CELL, cell_starts, mark_repeat, pack, window
from mglex_core.parallel import ordered_map, slices

SEED_LENGTH, SEED_SPACING = 20, 16
MOTIF, MOTIF_OFFSET = (0, 0, 1, 1), SEED_LENGTH // 2 - 2  # 1 is a pyrimidine
START, END, PART = range(3)  # the columns of `Index.contigs`
_SEED_MASK = (1 << SEED_LENGTH) - 1
_POSITION_BITS = 36
_POSITION_MASK, _CHECK_MASK = (1 << _POSITION_BITS) - 1, (1 << 63 - _POSITION_BITS) - 1
_HASH_FACTOR = 0x2545F4914F6CDD1D
_BASES_PER_BUCKET = 4 * SEED_SPACING
COPIES = 64  # of a seed that are looked at, for each part
_AT_ONCE = 8  # entries that one instruction compares
_PIECE, _MOST_THREADS = 4096, 8


class Index(NamedTuple):
    cells: Integers  # see `packing`
    contigs: Integers
    buckets: Integers  # where the entries of each begin
    entries: Integers  # the low bits of a seed's code, and its position
    parts: int  # joined assemblies, each of which gets every read


def pack_contigs(batches: Iterable[Sequences]) -> tuple[list[str], Integers, Integers]:
    """Their names, lengths and cells."""
    names: list[str] = []
    lengths: list[Integers] = [np.empty(0, np.int64)]
    cells = [np.zeros(CELL, np.int64)]
    for batch in batches:
        lengths.append(batch.lengths)
        starts = cell_starts(lengths[-1], 0)
        cells.append(np.empty(starts[-1] // 64 * CELL, np.int64))
        text = np.frombuffer(bytearray().join([*batch.bases, bytes(64)]), np.uint8)
        pack(text, np.cumsum(lengths[-1]) - lengths[-1], lengths[-1], starts, 0, 1, cells[-1])
        cells[-1][2::CELL] += len(names)
        names += batch.names
    return names, np.concatenate(lengths), np.concatenate([*cells, np.zeros(2 * CELL, np.int64)])


def build_index(cells: Integers, lengths: Integers, parts: Integers, threads: int) -> Index:
    """Each thread lists all seeds and enters those of its own buckets, so the index is always the same."""
    starts = cell_starts(lengths)[:-1]
    contigs = np.column_stack([starts, starts + lengths, parts])
    buckets = np.zeros(lengths.sum() // _BASES_PER_BUCKET + 2, np.uint32)
    index = Index(cells, contigs, buckets, np.empty(0, np.int64), int(parts.max(initial=0)) + 1)
    shares = slices(len(buckets) - 1, -((1 - len(buckets)) // min(threads, _MOST_THREADS)))

    def enter(share: slice) -> None:
        _enter_seeds(index, share.start, share.stop, np.empty((_PIECE, 2), np.int64))

    list(ordered_map(enter, shares, threads))
    np.cumsum(buckets, dtype=buckets.dtype, out=buckets)
    index = index._replace(entries=np.zeros(int(buckets[-1]) + _AT_ONCE, np.int64))
    list(ordered_map(enter, shares, threads))
    list(ordered_map(lambda share: _mark_repeats(index, share.start, share.stop), shares, threads))
    return index


@lean_kernel
def _enter_seeds(index: Index, low: int, high: int, seeds: Integers) -> None:
    """Count the seeds of each bucket or, once there is room for the entries, fill each from its end."""
    for contig in range(len(index.contigs)):
        end = index.contigs[contig, END]
        for start in range(index.contigs[contig, START], end, _PIECE):
            count = 0
            for seed in range(
                list_seeds(index.cells, start, min(start + _PIECE + SEED_LENGTH - 1, end), seeds)
            ):
                position, code = seeds[seed, 0], seeds[seed, 1]
                bucket = bucket_of(index, code)
                seeds[count, 0], seeds[count, 1] = bucket, (code & _CHECK_MASK) << _POSITION_BITS | position
                count += (low <= bucket) & (bucket < high)
            for seed in range(count):
                prefetch(index.buckets, seeds[seed, 0])
            for seed in range(count):
                bucket = seeds[seed, 0]
                if len(index.entries):
                    index.buckets[bucket] -= 1
                    index.entries[index.buckets[bucket]] = seeds[seed, 1]
                else:
                    index.buckets[bucket] += 1


@lean_kernel
def _mark_repeats(index: Index, low: int, high: int) -> None:
    for bucket in range(low, high):
        first, last = _entry_range(index, bucket)
        for entry in range(first, last - 1):
            for start in range(entry + 1, last, _AT_ONCE):
                found = _same_seed(index, start, last, index.entries[entry] >> _POSITION_BITS)
                if found:
                    mark_repeat(index.cells, index.entries[entry] & _POSITION_MASK)
                    mark_repeat(index.cells, index.entries[start + trailing_zeros(found)] & _POSITION_MASK)
                    break


@lean_kernel
def _entry_range(index: Index, bucket: int) -> tuple[int, int]:
    # Signed, since numba takes a mixture of signed and unsigned numbers as floats.
    return index.buckets[bucket] & _POSITION_MASK, index.buckets[bucket + 1] & _POSITION_MASK


@lean_kernel
def _same_seed(index: Index, start: int, last: int, code: int) -> int:
    """A bit for each of the next few entries before `last`: whether it has this code, on either strand."""
    found = matching_words(index.entries, start, _POSITION_BITS + 1, (code & _CHECK_MASK) >> 1)
    return found & (1 << min(last - start, _AT_ONCE)) - 1


@lean_kernel
def _seed_starts(cells: Integers, start: int, end: int) -> int:
    """A bit for each of 60 positions: whether a seed starts there, and ends by `end`."""
    low, high = window(cells, start + MOTIF_OFFSET)
    pyrimidines = low ^ high
    starts = ~(pyrimidines | pyrimidines >> 1) & pyrimidines >> 2 & pyrimidines >> 3
    return starts & (1 << min(end - SEED_LENGTH + 1 - start, 60)) - 1


@lean_kernel
def next_seed(cells: Integers, start: int, end: int) -> int:
    """The position of the first seed in a range, or -1."""
    while start + SEED_LENGTH <= end:
        starts = _seed_starts(cells, start, end)
        if starts:
            return start + trailing_zeros(starts)
        start += 60
    return -1


@lean_kernel
def list_seeds(cells: Integers, start: int, end: int, seeds: Integers) -> int:
    """Write the position and code of each seed in a range, and return their number."""
    count = 0
    while start + SEED_LENGTH <= end:
        starts = _seed_starts(cells, start, end)
        while starts:
            position = start + trailing_zeros(starts)
            seeds[count, 0], seeds[count, 1] = position, seed_code(cells, position)
            count, starts = count + 1, starts & starts - 1
        start += 60
    return count


@lean_kernel
def seed_code(cells: Integers, position: int) -> int:
    """A hash that is the same for both strands, but for its lowest bit, which tells them apart."""
    low, high = window(cells, position)
    forward = low & _SEED_MASK | (high & _SEED_MASK) << SEED_LENGTH
    mirror = reverse_bits(forward) >> 64 - 2 * SEED_LENGTH
    backward = mirror >> SEED_LENGTH & _SEED_MASK | (~mirror & _SEED_MASK) << SEED_LENGTH
    return min(forward, backward) * _HASH_FACTOR << 1 | (backward < forward)


@lean_kernel
def bucket_of(index: Index, code: int) -> int:
    return (code >> 33 & 0x7FFFFFFF) * (len(index.buckets) - 1) >> 31


@lean_kernel
def prefetch_entries(index: Index, code: int) -> None:
    first, _ = _entry_range(index, bucket_of(index, code))
    prefetch(index.entries, first)
    prefetch(index.entries, first + _AT_ONCE - 1)


@lean_kernel
def find_seed(index: Index, code: int, turn: int, hits: Integers, count: int) -> int:
    """Add a seed's places to `count` hits, and return their new number.

    A hit is a position, negated on the other strand. Of a great many, each `turn` takes a different few.
    """
    first, last = _entry_range(index, bucket_of(index, code))
    step = _AT_ONCE
    if last - first > COPIES * index.parts:
        strides = (last - first - 1) // (COPIES * index.parts) + 1
        first, step = first + turn % strides * step, strides * step
    while first < last:
        found = _same_seed(index, first, last, code)
        while found:
            entry = index.entries[first + trailing_zeros(found)]
            hits[count] = (entry & _POSITION_MASK) * (1 - 2 * ((entry >> _POSITION_BITS ^ code) & 1))
            count, found = count + 1, found & found - 1
        first += step
    return count
