"""Comparing a short read with the contig at one place, 64 bases at a time."""

from mglex_core.arrays import Integers
from mglex_core.instructions import count_ones, reverse_bits, trailing_zeros
from mglex_core.jit import lean_kernel
from mglex_core.metagenome.mapping.index import END, START, Index
from mglex_core.metagenome.mapping.packing import strand_window, window

# A match scores 1. These are the proportions that aligners of short reads use.
MISMATCH, END_BONUS, _GAP_OPEN, _DROP = 4, 5, 6, 30
LONGEST_GAP, _AFTER_GAP = 12, 16
_BASES_PER_ERROR = 32  # with no more errors than that, gaps and clipping would change next to nothing


@lean_kernel
def compare(
    index: Index, cells: Integers, read: tuple[int, int, int], strand: int, contig: int, place: int
) -> tuple[int, int, int, int]:
    """The score, the start and end in the assembly, and the errors.

    `read` is its start, the base that lies at `place`, and its end.
    """
    start, at, end = read
    ahead = end - at if strand > 0 else at - start + 1
    behind = end - start - ahead
    left, right = place - index.contigs[contig, START], index.contigs[contig, END] - place
    first, last = place - min(behind, left), place + min(ahead, right)
    errors = _mismatches(index.cells, first, last, cells, at + strand * (first - place), strand)
    if errors * _BASES_PER_ERROR <= last - first:
        ends = int(behind <= left) + int(ahead <= right)
        return last - first - (MISMATCH + 1) * errors + END_BONUS * ends, first, last, errors
    score = errors = 0
    for side in range(2):
        direction = 1 - 2 * side
        more_score, width, more_errors = _extend(
            (cells, at - side * strand, strand * direction),
            (index.cells, place - side, direction),
            behind if side else ahead,
            left if side else right,
        )
        first, last = (place - width, last) if side else (first, place + width)
        score, errors = score + more_score, errors + more_errors
    return score, first, last, errors


@lean_kernel
def _mismatches(assembly: Integers, first: int, last: int, cells: Integers, at: int, strand: int) -> int:
    """Without gaps. Both strands take the same steps, since a processor cannot foresee the strand."""
    errors, is_reverse = 0, strand >> 1
    for place in range(first, last, 64):
        low, high = window(cells, at - (63 & is_reverse))
        low ^= (low ^ reverse_bits(low)) & is_reverse
        high ^= (high ^ ~reverse_bits(high)) & is_reverse
        other_low, other_high = window(assembly, place)
        errors += count_ones((low ^ other_low | high ^ other_high) << max(place + 64 - last, 0))
        at += 64 * strand
    return errors


@lean_kernel
def _differences(
    read: tuple[Integers, int, int], contig: tuple[Integers, int, int], used: int, width: int
) -> int:
    """A bit for each of the next 64 bases. Each side is cells, a position and a direction."""
    low, high = strand_window(read[0], read[1] + used * read[2], read[2])
    other_low, other_high = strand_window(contig[0], contig[1] + width * contig[2], contig[2])
    return low ^ other_low | high ^ other_high


@lean_kernel
def _extend(
    read: tuple[Integers, int, int], contig: tuple[Integers, int, int], read_room: int, contig_room: int
) -> tuple[int, int, int]:
    """The best score of an alignment from here, its width on the contig, and its errors."""
    used = width = score = errors = 0
    best = (0, 0, 0)
    while score > best[0] - _DROP:
        room = min(read_room - used, contig_room - width)
        differences = _differences(read, contig, used, width)
        run = min(trailing_zeros(differences), room)
        used, width, score = used + run, width + run, score + run
        if score + END_BONUS * (used == read_room) > best[0]:
            best = (score + END_BONUS * (used == read_room), width, errors)
        if run == room:
            break
        if run > 64 - _AFTER_GAP:  # look again, to see what follows
            continue
        gap = 0
        if count_ones(differences >> run << 64 - _AFTER_GAP) > 4:
            gap = _find_gap(read, contig, used, width, room - run)
        if gap:
            used, width = used + max(gap, 0), width + max(-gap, 0)
            score, errors = score - _GAP_OPEN - abs(gap), errors + abs(gap)
        else:
            used, width, score, errors = used + 1, width + 1, score - MISMATCH, errors + 1
    return best


@lean_kernel
def _find_gap(
    read: tuple[Integers, int, int], contig: tuple[Integers, int, int], used: int, width: int, room: int
) -> int:
    """The shortest insertion (positive) or deletion after which the two agree again, or 0."""
    low, high = strand_window(read[0], read[1] + used * read[2], read[2])
    other_low, other_high = strand_window(contig[0], contig[1] + width * contig[2], contig[2])
    for gap in range(1, min(LONGEST_GAP, room - _AFTER_GAP) + 1):
        if count_ones((low >> gap ^ other_low | high >> gap ^ other_high) << 64 - _AFTER_GAP) <= 2:
            return gap
        if count_ones((other_low >> gap ^ low | other_high >> gap ^ high) << 64 - _AFTER_GAP) <= 2:
            return -gap
    return 0
