"""Short reads: a seed proposes a place, and the read is compared with the contig there."""

from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.instructions import count_ones, prefetch, trailing_zeros
from mglex_core.jit import lean_kernel
from mglex_core.metagenome.mapping import index as seeds
from mglex_core.metagenome.mapping.index import SEED_LENGTH, Index
from mglex_core.metagenome.mapping.packing import PackedReads, cell_of, sequence_at, strand_window
from mglex_core.metagenome.mapping.placements import MOST_SHARES, add_placement, gets_share

# A match scores 1. These are the proportions that aligners of short reads use.
_MISMATCH, _GAP_OPEN, _END_BONUS, _UNPAIRED, _LEAST_SCORE, _DROP = 4, 6, 5, 12, 25, 30
SHORTEST_READ = _LEAST_SCORE
_LONGEST_GAP, _AFTER_GAP = 12, 16
_LONGEST_FRAGMENT = 1000
_CANDIDATES = 96  # for each read and part
_BATCH = 16
# The columns of a candidate place. Those of one part form a list through _NEXT.
_NEXT, _MATE, _STRAND, _DIAGONAL, _CONTIG, _START, _END, _ERRORS, _SCORE, _PAIR_SCORE = range(10)


class Workspace(NamedTuple):
    candidates: Integers
    heads: Integers  # the newest candidate of each part, or -1
    parts: Integers  # those with a candidate
    seeds: Integers


def make_workspace(index: Index, reads: PackedReads) -> Workspace:
    return Workspace(
        np.empty((2 * _CANDIDATES * index.parts, 10), np.int64),
        np.full(index.parts, -1),
        np.empty(index.parts, np.int64),
        np.empty((reads.lengths.max() // 4 + _BATCH, 2), np.int64),
    )


def most_rows(index: Index) -> int:
    return 2 * MOST_SHARES * index.parts


@lean_kernel
def place_reads(
    index: Index, reads: PackedReads, chosen: Integers, has_mate: Bytes, work: Workspace, rows: Integers
) -> tuple[int, int]:
    """Place the `chosen` reads while `rows` has room. Returns how many are done, and the rows used."""
    done = row = fetched = 0
    while done < len(chosen) and row + 2 * MOST_SHARES * index.parts <= len(rows):
        if done >= fetched:
            fetched = min(done + _BATCH, len(chosen))
            _prefetch_batch(index, reads, chosen[done:fetched], work.seeds)
        read = chosen[done]
        mates = 1 + has_mate[read]
        count = parts = 0
        for mate in range(mates):
            count, parts = _find_candidates(index, reads, read + mate, mate, work, count, parts)
        for part in range(parts):
            row = _choose(work.candidates, work.heads[work.parts[part]], read, mates, rows, row)
            work.heads[work.parts[part]] = -1
        done += mates
    return done, row


@lean_kernel
def _prefetch_batch(index: Index, reads: PackedReads, batch: Integers, codes: Integers) -> None:
    """A look-up waits for memory three times. For the first seeds of several reads, the waits overlap."""
    for place in range(len(batch)):
        start = reads.starts[batch[place]]
        position = seeds.next_seed(reads.cells, start, start + reads.lengths[batch[place]])
        codes[place, 0] = seeds.seed_code(reads.cells, max(position, 0))
        prefetch(index.buckets, seeds.bucket_of(index, codes[place, 0]))
    for place in range(len(batch)):
        seeds.prefetch_entries(index, codes[place, 0])
    for place in range(len(batch)):
        first, last, _ = seeds.entry_range(index, codes[place, 0], 0)
        for entry in range(first, min(last, first + 8)):
            position, strand = seeds.read_entry(index, entry, codes[place, 0])
            position *= strand != 0
            prefetch(index.cells, cell_of(position))
            prefetch(index.cells, cell_of(position) + 8 * strand)


@lean_kernel
def _find_candidates(
    index: Index, reads: PackedReads, read: int, mate: int, work: Workspace, count: int, parts: int
) -> tuple[int, int]:
    """Try seeds until no place as good as the best can have been missed. Returns the new counts."""
    start, end = reads.starts[read], reads.starts[read] + reads.lengths[read]
    position = seeds.next_seed(reads.cells, start, end)
    if position < 0:
        return count, parts
    work.seeds[0, 0], work.seeds[0, 1] = position, seeds.seed_code(reads.cells, position)
    room = count + _CANDIDATES * index.parts
    seed, listed, best, apart, free = 0, 1, 0, 0, start
    while seed < listed:
        position, code = work.seeds[seed, 0], work.seeds[seed, 1]
        entry, last, step = seeds.entry_range(index, code, read)
        while entry < last and count < room:
            place, strand = seeds.read_entry(index, entry, code)
            entry += step
            if not strand:
                continue
            contig = sequence_at(index.cells, place)
            part = index.contigs[contig, seeds.PART]
            at = position if strand > 0 else position + SEED_LENGTH - 1  # the read's base at `place`
            if _is_known(work.candidates, work.heads[part], mate, strand, place - strand * at):
                continue
            score = _compare(
                index, reads.cells, (start, at, end), strand, contig, place, work.candidates[count]
            )
            if score >= _LEAST_SCORE:
                work.candidates[count, _NEXT], work.candidates[count, _MATE] = work.heads[part], mate
                if work.heads[part] < 0:
                    work.parts[parts], parts = part, parts + 1
                work.heads[part], count, best = count, count + 1, max(best, score)
        if position >= free:
            apart, free = apart + 1, position + SEED_LENGTH
        # A place that none of these seeds found differs from the read in each of them.
        if index.parts == 1 and best > end - start + 2 * _END_BONUS - apart * (_MISMATCH + 1):
            break
        if seed == 0:
            listed = _list_and_prefetch(index, reads.cells, start, end, work.seeds)
        seed += 1
    return count, parts


@lean_kernel
def _list_and_prefetch(index: Index, cells: Integers, start: int, end: int, listed: Integers) -> int:
    count = seeds.list_seeds(cells, start, end, listed)
    for seed in range(1, count):
        prefetch(index.buckets, seeds.bucket_of(index, listed[seed, 1]))
    for seed in range(1, count):
        seeds.prefetch_entries(index, listed[seed, 1])
    return count


@lean_kernel
def _is_known(candidates: Integers, other: int, mate: int, strand: int, diagonal: int) -> bool:
    while other >= 0 and candidates[other, _MATE] == mate:
        if (
            abs(candidates[other, _DIAGONAL] - diagonal) <= _LONGEST_GAP
            and candidates[other, _STRAND] == strand
        ):
            return True
        other = candidates[other, _NEXT]
    return False


@lean_kernel
def _compare(
    index: Index,
    cells: Integers,
    read: tuple[int, int, int],
    strand: int,
    contig: int,
    place: int,
    candidate: Integers,
) -> int:
    """Align outwards from a seed, fill in the candidate and return its score."""
    start, at, end = read
    contig_start, contig_end = index.contigs[contig, seeds.START], index.contigs[contig, seeds.END]
    ahead = end - at if strand > 0 else at - start + 1
    total = all_errors = 0
    for side in range(2):
        direction = 1 - 2 * side
        score, width, errors = _extend(
            (cells, at - side * strand, strand * direction),
            (index.cells, place - side, direction),
            end - start - ahead if side else ahead,
            place - contig_start if side else contig_end - place,
        )
        candidate[_END - side] = place - contig_start + direction * width
        total, all_errors = total + score, all_errors + errors
    candidate[_STRAND], candidate[_DIAGONAL], candidate[_CONTIG] = strand, place - strand * at, contig
    candidate[_ERRORS], candidate[_SCORE] = all_errors, total
    return total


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
        if score + _END_BONUS * (used == read_room) > best[0]:
            best = (score + _END_BONUS * (used == read_room), width, errors)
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
            used, width, score, errors = used + 1, width + 1, score - _MISMATCH, errors + 1
    return best


@lean_kernel
def _find_gap(
    read: tuple[Integers, int, int], contig: tuple[Integers, int, int], used: int, width: int, room: int
) -> int:
    """The shortest insertion (positive) or deletion after which the two agree again, or 0."""
    low, high = strand_window(read[0], read[1] + used * read[2], read[2])
    other_low, other_high = strand_window(contig[0], contig[1] + width * contig[2], contig[2])
    for gap in range(1, min(_LONGEST_GAP, room - _AFTER_GAP) + 1):
        if count_ones((low >> gap ^ other_low | high >> gap ^ other_high) << 64 - _AFTER_GAP) <= 2:
            return gap
        if count_ones((other_low >> gap ^ low | other_high >> gap ^ high) << 64 - _AFTER_GAP) <= 2:
            return -gap
    return 0


@lean_kernel
def _choose(candidates: Integers, head: int, read: int, mates: int, rows: Integers, row: int) -> int:
    """Share each mate among its best places in one part. Returns the next free row."""
    for mate in range(mates):
        best = ties = 0
        one = head
        while one >= 0:
            if candidates[one, _MATE] == mate:
                score = candidates[one, _PAIR_SCORE] = _pair_score(candidates, head, one)
                ties = 1 if score > best else ties + (score == best)
                best = max(best, score)
            one = candidates[one, _NEXT]
        one, rank = head, 0
        while rank < ties:
            if candidates[one, _MATE] == mate and candidates[one, _PAIR_SCORE] == best:
                if gets_share(rank, ties, read):
                    place = candidates[one, _CONTIG], candidates[one, _START], candidates[one, _END]
                    add_placement(rows, row, (read + mate, read), place, candidates[one, _ERRORS], ties)
                    row += 1
                rank += 1
            one = candidates[one, _NEXT]
    return row


@lean_kernel
def _pair_score(candidates: Integers, other: int, one: int) -> int:
    """The score of a place, with that of the mate's best. A mate that lies nearby counts for more."""
    best = 0
    while other >= 0:
        if candidates[other, _MATE] != candidates[one, _MATE]:
            is_near = (
                candidates[other, _CONTIG] == candidates[one, _CONTIG]
                and candidates[other, _STRAND] != candidates[one, _STRAND]
                and abs(candidates[other, _START] - candidates[one, _START]) < _LONGEST_FRAGMENT
            )
            best = max(best, candidates[other, _SCORE] + _UNPAIRED * is_near)
        other = candidates[other, _NEXT]
    return int(candidates[one, _SCORE] + best)
