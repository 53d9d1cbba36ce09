"""Alignments as raw BAM records (SAM specification, section 4.2), and their fields for compiled walks.

The field functions are kernels. They take a block's `data` and `at`, the offset of one record. In a
`RecordBlock` every field lies inside its record, every reference is -1 or in the header, and the CIGAR of a
mapped read agrees with its bases, if it has any. An alignment may still run past the end of its reference.
"""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.jit import lean_kernel

PAIRED, PROPER_PAIR, UNMAPPED, MATE_UNMAPPED = 0x1, 0x2, 0x4, 0x8
REVERSE, MATE_REVERSE, FIRST_MATE, SECOND_MATE = 0x10, 0x20, 0x40, 0x80
SECONDARY, FAILED_QC, DUPLICATE, SUPPLEMENTARY = 0x100, 0x200, 0x400, 0x800

MATCH, INSERTION, DELETION, SKIP, SOFT_CLIP, HARD_CLIP, PADDING, EQUAL, DIFFERENT = range(9)
# Sets of CIGAR operations as bits: test with `SET >> operation & 1`.
ALIGNED = 1 << MATCH | 1 << EQUAL | 1 << DIFFERENT
ON_READ = ALIGNED | 1 << INSERTION | 1 << SOFT_CLIP
ON_REFERENCE = ALIGNED | 1 << DELETION | 1 << SKIP
CLIPS = 1 << SOFT_CLIP | 1 << HARD_CLIP

NO_TAG, DAMAGED_TAGS = -1, -2
NAME_OFFSET = 36  # where the fixed fields end
TEXT_TYPE, HEX_TYPE, ARRAY_TYPE = b"ZHB"
_VALUE_SIZES = np.zeros(256, np.int8)
_VALUE_SIZES[list(b"AcCsSiIfd")] = 1, 1, 1, 2, 2, 4, 4, 4, 8  # htslib adds "d" to the specification's
_INT8, _UINT8, _INT16, _UINT16, _INT32, _UINT32 = b"cCsSiI"
_HASH_FACTOR = 0x100000001B3  # of FNV


@dataclass(frozen=True)
class AlignmentHeader:
    text: str
    names: list[str]  # of the references, up to the first white space
    lengths: Integers


@dataclass(frozen=True)
class RecordBlock:
    """Consecutive whole records, in the order of the file."""

    data: Bytes
    starts: Integers  # int64, one a record


def tag_code(name: str) -> np.int64:
    """For `find_tag`. Unlike a Python integer, this type does not make numba compile a copy for each tag."""
    return np.int64(int.from_bytes(name.encode(), "little"))


_LONG_CIGAR = tag_code("CG")


@lean_kernel
def uint16(data: Bytes, at: int) -> int:
    # Unsigned indices need no test for wrapping around, so the bytes are loaded as one word.
    return int(np.int64(data[np.uint64(at)]) | np.int64(data[np.uint64(at + 1)]) << 8)


@lean_kernel
def uint32(data: Bytes, at: int) -> int:
    return uint16(data, at) | uint16(data, at + 2) << 16


@lean_kernel
def int32(data: Bytes, at: int) -> int:
    return (uint32(data, at) ^ 0x80000000) - 0x80000000


@lean_kernel
def placement(data: Bytes, at: int) -> tuple[int, int, int, int]:
    """The flag, reference, 0-based position and mapping quality."""
    return uint16(data, at + 18), int32(data, at + 4), int32(data, at + 8), uint16(data, at + 12) >> 8


@lean_kernel
def mate_placement(data: Bytes, at: int) -> tuple[int, int]:
    """The mate's reference and 0-based position."""
    return int32(data, at + 24), int32(data, at + 28)


@lean_kernel
def layout(data: Bytes, at: int) -> tuple[int, int, int, int, int]:
    """Where the name ends (at its NUL), where bases, qualities and tags start, and where the record ends.

    The name starts at `at + NAME_OFFSET`. The read has `tags - qualities` bases, which may be 0. Base `i` is
    `data[bases + i // 2] >> (0 if i % 2 else 4) & 15`, an index into "=ACMGRSVTWYHKDBN".
    """
    cigar, length = at + NAME_OFFSET + (uint16(data, at + 12) & 255), uint32(data, at + 20)
    bases = cigar + 4 * uint16(data, at + 16)
    qualities = bases + (length + 1 >> 1)
    return cigar - 1, bases, qualities, qualities + length, at + 4 + uint32(data, at)


@lean_kernel
def find_tag(data: Bytes, tags: int, end: int, code: np.int64) -> int:
    """Where a tag's type letter stands, or else `NO_TAG` or `DAMAGED_TAGS`, which are negative.

    The whole value lies inside the record. Text starts after the letter and ends in NUL. An array has its
    item type after the letter, `uint32(data, letter + 2)` items, and the first of them at `letter + 6`.
    """
    while tags + 3 < end:
        kind, after = data[tags + 2], tags + 3
        if kind == TEXT_TYPE or kind == HEX_TYPE:  # noqa: SIM109
            while after < end and data[np.uint64(after)]:
                after += 1
            after += 1
        elif kind == ARRAY_TYPE and after + 5 <= end and _VALUE_SIZES[data[after]]:
            after += 5 + _VALUE_SIZES[data[after]] * uint32(data, after + 1)
        else:
            after += _VALUE_SIZES[kind]
        if after == tags + 3 or after > end:
            break
        if uint16(data, tags) == code:
            return tags + 2
        tags = after
    return NO_TAG if tags == end else DAMAGED_TAGS


@lean_kernel
def integer_tag(data: Bytes, letter: int) -> int:
    """The value of what `find_tag` found, whichever integer type it has; -1 if it is absent or no integer."""
    if letter < 0:
        return -1
    kind = data[letter]
    if kind == _UINT8 or kind == _INT8:  # noqa: SIM109
        value, bits = uint16(data, letter) >> 8, 8
    elif kind == _UINT16 or kind == _INT16:  # noqa: SIM109
        value, bits = uint16(data, letter + 1), 16
    elif kind == _UINT32 or kind == _INT32:  # noqa: SIM109
        value, bits = uint32(data, letter + 1), 32
    else:
        return -1
    is_negative = kind >= _INT8 and value >> bits - 1  # the signed types are the lower-case letters
    return value - (1 << bits) if is_negative else value


@lean_kernel
def text_hash(data: Bytes, start: int, end: int) -> int:
    """Of the text from `start` to its NUL, or else to `end`."""
    value = 0
    for place in range(start, end):
        if not data[place]:
            break
        value = (value ^ data[place]) * _HASH_FACTOR
    return value


@lean_kernel
def cigar_span(data: Bytes, at: int) -> tuple[int, int]:
    """Where the CIGAR starts and ends, in steps of 4. One of over 65,535 operations is in the CG tag."""
    name_end, bases, qualities, tags, end = layout(data, at)
    if bases > name_end + 1 and uint32(data, name_end + 1) == (tags - qualities) << 4 | SOFT_CLIP:
        letter = find_tag(data, tags, end, _LONG_CIGAR)
        if letter >= 0 and data[letter] == ARRAY_TYPE and _VALUE_SIZES[data[letter + 1]] == 4:
            return letter + 6, letter + 6 + 4 * uint32(data, letter + 2)
    return name_end + 1, bases


@lean_kernel
def cigar_step(data: Bytes, place: int) -> tuple[int, int]:
    """An operation and its length."""
    packed = uint32(data, place)
    return packed & 15, packed >> 4


@lean_kernel
def find_starts(data: Bytes, starts: Integers) -> tuple[int, int]:
    """Fill in the offsets of the whole records. Returns how many there are, and where the last one ends."""
    count = at = 0
    while at + 4 <= len(data):
        size = 4 + uint32(data, at)
        if size <= NAME_OFFSET or at + size > len(data):
            break
        starts[count] = at
        count += 1
        at += size
    return count, at


@lean_kernel
def all_sound(data: Bytes, starts: Integers, references: int) -> bool:
    """Whether the records keep the promises of a `RecordBlock`."""
    for index in range(len(starts)):
        at = starts[index]
        flag, reference, position, _ = placement(data, at)
        name_end, _, qualities, tags, end = layout(data, at)
        if name_end < at + NAME_OFFSET or tags > end or position < -1:
            return False
        if not (-1 <= reference < references and -1 <= mate_placement(data, at)[0] < references):
            return False
        first, last = cigar_span(data, at)
        read_length = 0
        for place in range(first, last, 4):
            operation, length = cigar_step(data, place)
            if operation > DIFFERENT:
                return False
            read_length += length * (ON_READ >> operation & 1)
        if not flag & UNMAPPED and last > first and tags > qualities and read_length != tags - qualities:
            return False
    return True
