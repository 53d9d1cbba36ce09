"""Short reads: a seed proposes a place, and the read is compared with the contig there.

A look-up waits for memory three times. So a batch of reads takes each step together, and the waits overlap.
"""

from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.instructions import prefetch
from mglex_core.jit import lean_kernel
from mglex_core.metagenome.mapping import index as seeds
from mglex_core.metagenome.mapping.comparison import END_BONUS, LONGEST_GAP, MISMATCH, compare
from mglex_core.metagenome.mapping.index import SEED_LENGTH, Index
from mglex_core.metagenome.mapping.packing import CELL, PackedReads, cell_of, has_repeat, sequence_at
from mglex_core.metagenome.mapping.placements import (
    MOLECULE,
    MOST_SHARES,
    NO_MOLECULE,
    add_placement,
    gets_share,
)

_UNPAIRED, _LEAST_SCORE = 12, 25
_CLOSE = 25  # a score at most this far under the highest possible
_LONGEST_FRAGMENT = 1000
_LINK_MARGIN = 25  # a place makes no link if the next best scores nearly as much
_CANDIDATES = 96  # for each read and part
_BATCH, _SMALLEST_BATCH = 256, 8
# The columns of a candidate place. Those of one molecule in one part form a list through _NEXT.
_NEXT, _MATE, _STRAND, _DIAGONAL, _CONTIG, _START, _END, _ERRORS, _SCORE, _PAIR_SCORE = range(10)
# The columns of a read's search. _SEED is a position, _FREE the end of the last of _APART seeds that do not
# overlap, and _FIRST the search of the molecule's first read.
_SEED, _CODE, _FIRST_HIT, _LAST_HIT, _FREE, _APART, _BEST, _FOUND, _FIRST, _PARTS = range(10)


class Workspace(NamedTuple):
    searches: Integers
    open: Integers  # the searches that go on
    hits: Integers
    candidates: Integers
    heads: Integers  # for each molecule and part, the newest candidate or -1
    parts: Integers  # for each molecule, those with a candidate


def make_workspace(index: Index, reads: PackedReads) -> Workspace:
    batch = _batch_size(index)
    return Workspace(
        np.empty((batch, 10), np.int64),
        np.empty(batch, np.int64),
        np.empty(batch * seeds.COPIES * index.parts, np.int64),
        np.empty((batch * _CANDIDATES * index.parts, 10), np.int64),
        np.full((batch, index.parts), -1),
        np.empty((batch, index.parts), np.int64),
    )


def most_rows(index: Index) -> int:
    return _batch_size(index) * MOST_SHARES * index.parts


def _batch_size(index: Index) -> int:
    return max(_BATCH // index.parts, _SMALLEST_BATCH)


@lean_kernel
def place_reads(
    index: Index, reads: PackedReads, chosen: Integers, has_mate: Bytes, work: Workspace, rows: Integers
) -> tuple[int, int]:
    """Place the `chosen` reads while `rows` has room. Returns how many are done, and the rows used."""
    done = row = 0
    while done < len(chosen) and row + MOST_SHARES * work.heads.size <= len(rows):
        size = min(len(work.open), len(chosen) - done)
        size -= has_mate[chosen[done + size - 1]]
        batch = chosen[done : done + size]
        _search(index, reads, batch, has_mate, work)
        for one in range(size):
            for number in range(work.searches[one, _PARTS]):
                part = work.parts[one, number]
                row = _choose(work.candidates, work.heads[one, part], batch[one], has_mate, rows, row)
                work.heads[one, part] = -1
        done += size
    return done, row


@lean_kernel
def _search(index: Index, reads: PackedReads, batch: Integers, has_mate: Bytes, work: Workspace) -> None:
    """In each round, every read that may have a better place than it has found tries its next seed."""
    searches, is_second = work.searches, 0
    for one in range(len(batch)):
        start = reads.starts[batch[one]]
        searches[one, _SEED], searches[one, _FREE], searches[one, _FIRST] = start, start, one - is_second
        searches[one, _APART] = searches[one, _BEST] = searches[one, _FOUND] = searches[one, _PARTS] = 0
        work.open[one], is_second = one, has_mate[batch[one]]
    waiting, count = len(batch), 0
    while waiting:
        seeded = 0
        for one in work.open[:waiting]:
            end = reads.starts[batch[one]] + reads.lengths[batch[one]]
            position = seeds.next_seed(reads.cells, searches[one, _SEED], end)
            searches[one, _SEED], searches[one, _CODE] = (
                position,
                seeds.seed_code(reads.cells, max(position, 0)),
            )
            prefetch(index.buckets, seeds.bucket_of(index, searches[one, _CODE]))
            work.open[seeded] = one
            seeded += position >= 0
        for one in work.open[:seeded]:
            seeds.prefetch_entries(index, searches[one, _CODE])
        hits = 0
        for one in work.open[:seeded]:
            searches[one, _FIRST_HIT] = hits
            hits = searches[one, _LAST_HIT] = seeds.find_seed(
                index, searches[one, _CODE], batch[one], work.hits, hits
            )
        for hit in work.hits[:hits]:
            for offset in range(-2 * CELL, 4 * CELL, 8):
                prefetch(index.cells, cell_of(abs(hit)) + offset)
        waiting = 0
        for one in work.open[:seeded]:
            count, is_done = _try_seed(index, reads, batch[one], one, work, count)
            work.open[waiting] = one
            waiting += not is_done


@lean_kernel
def _try_seed(
    index: Index, reads: PackedReads, read: int, one: int, work: Workspace, count: int
) -> tuple[int, bool]:
    """Returns the new number of candidates, and whether no place as good as the best can have been missed."""
    searches, candidates = work.searches, work.candidates
    start, end = reads.starts[read], reads.starts[read] + reads.lengths[read]
    position, first = searches[one, _SEED], searches[one, _FIRST]
    highest, is_unique = end - start + 2 * END_BONUS, False
    for hit in work.hits[searches[one, _FIRST_HIT] : searches[one, _LAST_HIT]]:
        if searches[one, _FOUND] == _CANDIDATES * index.parts:
            return count, True
        place, strand = abs(hit), 1 | hit >> 63
        contig = sequence_at(index.cells, place)
        part, mate = index.contigs[contig, seeds.PART], one - first
        at = position + (SEED_LENGTH - 1 & strand >> 1)  # the read's base at `place`
        head, diagonal = work.heads[first, part], place - strand * at
        if searches[one, _FOUND] and _is_known(candidates, head, mate, strand, diagonal):
            continue
        score, low, high, errors = compare(index, reads.cells, (start, at, end), strand, contig, place)
        if score < _LEAST_SCORE:
            continue
        origin = index.contigs[contig, seeds.START]
        candidates[count, _NEXT], candidates[count, _MATE], candidates[count, _STRAND] = head, mate, strand
        candidates[count, _DIAGONAL], candidates[count, _CONTIG] = diagonal, contig
        candidates[count, _START], candidates[count, _END] = low - origin, high - origin
        candidates[count, _ERRORS], candidates[count, _SCORE] = errors, score
        if head < 0:
            work.parts[first, searches[first, _PARTS]] = part
            searches[first, _PARTS] += 1
        work.heads[first, part], count = count, count + 1
        searches[one, _FOUND] += 1
        searches[one, _BEST] = max(searches[one, _BEST], score)
        # Another place as good would be so like this one that the two had a seed in common.
        is_unique = score >= highest - _CLOSE and not has_repeat(index.cells, low, high)
    if position >= searches[one, _FREE]:
        searches[one, _APART] += 1
        searches[one, _FREE] = position + SEED_LENGTH
    searches[one, _SEED] = searches[one, _FREE] if searches[one, _BEST] >= highest - _CLOSE else position + 1
    # A place that none of these seeds found differs from the read in each of them.
    is_best = searches[one, _BEST] > highest - searches[one, _APART] * (MISMATCH + 1)
    return count, is_unique or (is_best and index.parts == 1)


@lean_kernel
def _is_known(candidates: Integers, other: int, mate: int, strand: int, diagonal: int) -> bool:
    while other >= 0:
        is_near = abs(candidates[other, _DIAGONAL] - diagonal) <= LONGEST_GAP
        if is_near and candidates[other, _MATE] == mate and candidates[other, _STRAND] == strand:
            return True
        other = candidates[other, _NEXT]
    return False


@lean_kernel
def _choose(candidates: Integers, head: int, read: int, has_mate: Bytes, rows: Integers, row: int) -> int:
    """Share each mate among its best places in one part. Returns the next free row."""
    other = candidates[head, _NEXT]
    if other < 0 or (candidates[other, _NEXT] < 0 and candidates[other, _MATE] != candidates[head, _MATE]):
        if other >= 0:  # the usual case: one place for each mate
            _add_candidate(candidates, other, read, 1, rows, row)
            row += 1
        _add_candidate(candidates, head, read, 1, rows, row)
        return row + 1
    for mate in range(1 + has_mate[read]):
        best = second = ties = 0
        one = head
        while one >= 0:
            if candidates[one, _MATE] == mate:
                score = candidates[one, _PAIR_SCORE] = _pair_score(candidates, head, one)
                ties = 1 if score > best else ties + (score == best)
                best, second = max(best, score), max(second, min(best, score))
            one = candidates[one, _NEXT]
        one, rank = head, 0
        while rank < ties:
            if candidates[one, _MATE] == mate and candidates[one, _PAIR_SCORE] == best:
                if gets_share(rank, ties, read):
                    _add_candidate(candidates, one, read, ties, rows, row)
                    if best - second < _LINK_MARGIN:
                        rows[row, MOLECULE] = NO_MOLECULE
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


@lean_kernel
def _add_candidate(candidates: Integers, one: int, read: int, shares: int, rows: Integers, row: int) -> None:
    place = candidates[one, _CONTIG], candidates[one, _START], candidates[one, _END]
    add_placement(rows, row, (read + candidates[one, _MATE], read), place, candidates[one, _ERRORS], shares)
