"""Finding the reads in a block of FASTQ or FASTA text, and which of them are mates."""

from mglex_core.arrays import Bytes, Integers
from mglex_core.instructions import count_ones, differing_bytes, matching_bytes, trailing_zeros
from mglex_core.jit import lean_kernel

PADDING = 128  # bytes after a block's text, so that it can be read 64 at a time
# The columns of a record. LENGTH is the number of bases, and the others are places in the text.
HEADER, BASES, LENGTH, QUALITIES = range(4)
NO_QUALITIES = -1
LINE_FEED, GREATER, _SPACE, _AT, _PLUS, _SLASH, _DOT, _ONE, _TWO = b"\n> @+/.12"
_SOUND, _NO_HEADER, _NO_PLUS, _UNEVEN, _CUT_SHORT = range(5)
_FOUR_LINES = "give FASTQ with four lines a read, or copy the file again if it is damaged"
PROBLEMS = {
    _NO_HEADER: ("a read should start here, with '@'", _FOUR_LINES),
    _NO_PLUS: ("a line with '+' should follow the bases", _FOUR_LINES),
    _UNEVEN: ("the read has not as many qualities as bases", _FOUR_LINES),
    _CUT_SHORT: ("the file is cut short within a read", "copy it again, or repeat the step that made it"),
}


@lean_kernel
def find_records(
    text: Bytes, is_fasta: bool, is_last: bool, records: Integers, count: int, start: int
) -> tuple[int, int, int, int]:
    """Add the whole reads from `start` on to `count` records.

    Returns their new number, where the unused text begins, and a key of PROBLEMS with its place.
    """
    size = len(text) - PADDING
    while True:
        while start < size and text[start] <= _SPACE:
            start += 1
        if start == size or count == len(records):
            return count, start, _SOUND, 0
        bases = _next_line(text, start, size)
        if is_fasta:
            end = bases
            while end < size and text[end] != GREATER:
                end = _next_line(text, end, size)
            if end >= size and not is_last:
                return count, start, _SOUND, 0
            length, qualities = _join_lines(text, bases, end), NO_QUALITIES
        else:
            if text[start] != _AT:
                return count, start, _NO_HEADER, start
            plus = _next_line(text, bases, size)
            qualities = _next_line(text, plus, size)
            end = _next_line(text, qualities, size)
            if plus < size - 1 and text[plus] != _PLUS:
                return count, start, _NO_PLUS, plus
            if end > size:
                return count, start, _CUT_SHORT * is_last, start
            length = _line_length(text, bases, plus)
            if length != _line_length(text, qualities, end):
                return count, start, _CUT_SHORT if is_last and end == size else _UNEVEN, qualities
        records[count, HEADER], records[count, BASES] = start, bases
        records[count, LENGTH], records[count, QUALITIES] = length, qualities
        count, start = count + 1, end


@lean_kernel
def _next_line(text: Bytes, at: int, size: int) -> int:
    """More than `size` if this line does not end."""
    while at < size:
        ends = matching_bytes(text, at, 0xFF, LINE_FEED)
        if ends:
            return at + trailing_zeros(ends) + 1
        at += 64
    return size + 1


@lean_kernel
def _line_length(text: Bytes, start: int, next_line: int) -> int:
    end = next_line - 1
    while end > start and text[end - 1] <= _SPACE:
        end -= 1
    return end - start


@lean_kernel
def _join_lines(text: Bytes, start: int, end: int) -> int:
    """Move the bases together, and return their number. Line feeds fill the rest, so no line is lost."""
    joined = start + _line_length(text, start, _next_line(text, start, end)) if start < end else start
    for at in range(joined, end):
        if text[at] > _SPACE:
            text[joined], text[at] = text[at], LINE_FEED
            joined += 1
    return joined - start


@lean_kernel
def count_lines(text: Bytes, end: int) -> int:
    count = 0
    for at in range(0, end, 64):
        ends = matching_bytes(text, at, 0xFF, LINE_FEED)
        count += count_ones(ends << max(at + 64 - end, 0))
    return count


@lean_kernel
def _name_length(text: Bytes, header: int) -> int:
    at = header
    while True:
        ends = matching_bytes(text, at, 0xE0, 0) | matching_bytes(text, at, 0xFF, _SPACE)
        if ends:
            return at + trailing_zeros(ends) - header
        at += 64


@lean_kernel
def _compare_names(text: Bytes, header: int, other_text: Bytes, other_header: int) -> int:
    """0 for one name, -1 for two, or the place of a last digit that is all that differs."""
    last = _name_length(text, header) - 1
    if last != _name_length(other_text, other_header) - 1:
        return -1
    for at in range(1, last, 64):
        if differing_bytes(text, header + at, other_text, other_header + at) << max(at + 64 - last, 0):
            return -1
    if last == 0 or text[header + last] == other_text[other_header + last]:
        return 0
    return header + last if text[header + last] in (_ONE, _TWO) else -1


@lean_kernel
def first_non_mate(text: Bytes, records: Integers, mate_text: Bytes, mate_records: Integers) -> int:
    """The first read whose name is not that of its mate in another file, or -1."""
    for read in range(min(len(records), len(mate_records))):
        if _compare_names(text, records[read, HEADER], mate_text, mate_records[read, HEADER]) < 0:
            return read
    return -1


@lean_kernel
def find_pairs(text: Bytes, records: Integers, has_mate: Bytes) -> None:
    """Neighbours are mates if they have one name, or are NAME/1 and NAME/2, or RUN.SPOT.1 and RUN.SPOT.2."""
    read = 0
    while read + 1 < len(records):
        header = records[read, HEADER]
        digit = _compare_names(text, header, text, records[read + 1, HEADER])
        is_pair = digit == 0
        if digit > 0 and text[digit] == _ONE:
            dots = 0
            for at in range(header, digit):
                dots += text[at] == _DOT
            is_pair = text[digit - 1] == _SLASH or (text[digit - 1] == _DOT and dots > 1)
        has_mate[read] = is_pair
        read += 1 + is_pair
