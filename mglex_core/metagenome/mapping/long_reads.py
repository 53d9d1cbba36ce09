"""Long reads: seeds that lie in the same order and at the same distances in read and contig form a chain."""

import math
from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.instructions import prefetch
from mglex_core.jit import lean_kernel
from mglex_core.metagenome.mapping import index as seeds
from mglex_core.metagenome.mapping.index import SEED_LENGTH, SEED_SPACING, Index
from mglex_core.metagenome.mapping.packing import PackedReads, sequence_at
from mglex_core.metagenome.mapping.placements import add_placement, gets_share

_LONGEST_GAP, _BAND_BITS, _LEAST_HITS = 5000, 8, 3
_ERROR_COST = 4  # matches that one error outweighs
_SLOTS = 1 << 14
_AHEAD = 8
# The columns of a chain. _FIRST and _LAST number its outer seeds in the read, and _ORIGIN and _PLACE are
# their positions in the assembly. _FROM and _TO are on the read, _START and _END on the contig.
_CONTIG, _STRAND, _HITS, _FIRST, _LAST, _ORIGIN, _PLACE = range(7)
_NEXT, _FROM, _TO, _START, _END, _ERRORS, _SCORE, _TIES, _RANK, _ORDER = range(7, 17)
_OPEN, _BEATEN = 0, -1  # in place of the number of ties


class Workspace(NamedTuple):
    chains: Integers
    slots: Integers  # the newest chain on each band of diagonals
    heads: Integers  # the first chain of each part's list, or -1
    parts: Integers  # those with a chain
    seeds: Integers
    hits: Integers


def make_workspace(index: Index, reads: PackedReads) -> Workspace:
    return Workspace(
        np.empty((most_rows(index), 17), np.int64),
        np.zeros(_SLOTS, np.int64),
        np.full(index.parts, -1),
        np.empty(index.parts, np.int64),
        np.empty((reads.lengths.max() // 4 + 1, 2), np.int64),
        np.empty(seeds.COPIES * index.parts, np.int64),
    )


def most_rows(index: Index) -> int:
    return (1 << 15) + 256 * index.parts


@lean_kernel
def place_reads(
    index: Index, reads: PackedReads, chosen: Integers, has_mate: Bytes, work: Workspace, rows: Integers
) -> tuple[int, int]:
    """Place the `chosen` reads while `rows` has room. Returns how many are done, and the rows used."""
    done = row = 0
    while done < len(chosen) and row + len(work.chains) <= len(rows):
        read = chosen[done]
        start, end = reads.starts[read], reads.starts[read] + reads.lengths[read]
        parts = 0
        listed = seeds.list_seeds(reads.cells, start, end, work.seeds)
        for chain in range(_find_chains(index, read, listed, work)):
            if work.chains[chain, _HITS] >= _LEAST_HITS:
                _measure(index, work.chains[chain], work.seeds, start, end)
                part = index.contigs[work.chains[chain, _CONTIG], seeds.PART]
                if work.heads[part] < 0:
                    work.parts[parts], parts = part, parts + 1
                work.chains[chain, _NEXT], work.heads[part] = work.heads[part], chain
        for part in range(parts):
            head, work.heads[work.parts[part]] = work.heads[work.parts[part]], -1
            row = _write_rows(work.chains, _choose(work.chains, head), read, rows, row)
        done += 1
    return done, row


@lean_kernel
def _find_chains(index: Index, read: int, listed: int, work: Workspace) -> int:
    count = 0
    for seed in range(listed):
        prefetch(index.buckets, seeds.bucket_of(index, work.seeds[min(seed + 2 * _AHEAD, listed - 1), 1]))
        seeds.prefetch_entries(index, work.seeds[min(seed + _AHEAD, listed - 1), 1])
        for hit in work.hits[: seeds.find_seed(index, work.seeds[seed, 1], read, work.hits, 0)]:
            count = _add_hit(index, work, count, seed, abs(hit), 1 | hit >> 63)
    return count


@lean_kernel
def _add_hit(index: Index, work: Workspace, count: int, seed: int, place: int, strand: int) -> int:
    """Lengthen the chain that a hit continues, or start one. Returns the new number of chains."""
    chains, position, contig = work.chains, work.seeds[seed, 0], sequence_at(index.cells, place)
    band = place - strand * position >> _BAND_BITS
    for shift in (0, -1, 1):
        chain = work.slots[band + shift & _SLOTS - 1]
        if chain >= count or chains[chain, _CONTIG] != contig or chains[chain, _STRAND] != strand:
            continue
        gap = position - work.seeds[chains[chain, _LAST], 0]
        advance = strand * (place - chains[chain, _PLACE])
        if gap <= _LONGEST_GAP and abs(advance - gap) < 1 << _BAND_BITS:
            if gap > 0 and advance > 0:  # or else it is another copy in a tandem repeat
                chains[chain, _HITS] += 1
                chains[chain, _LAST], chains[chain, _PLACE] = seed, place
                work.slots[band & _SLOTS - 1] = chain
            return count
    if count == len(chains):
        return count
    chains[count, _CONTIG], chains[count, _STRAND], chains[count, _HITS] = contig, strand, 1
    chains[count, _FIRST] = chains[count, _LAST] = seed
    chains[count, _ORIGIN] = chains[count, _PLACE] = place
    work.slots[band & _SLOTS - 1] = count
    return count + 1


@lean_kernel
def _measure(index: Index, chain: Integers, listed: Integers, read_start: int, read_end: int) -> None:
    """Carry a chain on past its outer seeds, and estimate its errors from the share of seeds that it has."""
    contig_start, contig_end = (
        index.contigs[chain[_CONTIG], seeds.START],
        index.contigs[chain[_CONTIG], seeds.END],
    )
    first, last = listed[chain[_FIRST], 0], listed[chain[_LAST], 0] + SEED_LENGTH
    low, high = min(chain[_ORIGIN], chain[_PLACE]), max(chain[_ORIGIN], chain[_PLACE]) + SEED_LENGTH
    left, right = low - contig_start, contig_end - high
    is_forward = chain[_STRAND] > 0
    spacing = (last - first) // chain[_HITS]
    before = _reach(min(first - read_start, left if is_forward else right), spacing)
    after = _reach(min(read_end - last, right if is_forward else left), spacing)
    chain[_FROM], chain[_TO] = first - before, last + after
    chain[_START] = left - (before if is_forward else after)
    chain[_END] = high - contig_start + (after if is_forward else before)
    # Without errors a chain would reach one spacing past each outer seed before it met another.
    tried = chain[_LAST] - chain[_FIRST] + 1 + max((before + after) / SEED_SPACING - 2, 0)
    rate = 1 - math.pow(chain[_HITS] / tried, 1 / SEED_LENGTH)
    chain[_ERRORS] = int(rate * (chain[_END] - chain[_START]) + 0.5)
    chain[_SCORE] = int((chain[_TO] - chain[_FROM]) * math.exp(-_ERROR_COST * rate))
    chain[_TIES] = _OPEN


@lean_kernel
def _reach(room: int, spacing: int) -> int:
    """To the end of the read or the contig, if errors explain that no seed lies before it."""
    return room if room <= 6 * spacing else spacing


@lean_kernel
def _choose(chains: Integers, head: int) -> int:
    """Give each stretch of the read to its best chains. Returns the first of them, listed through _ORDER."""
    chosen = -1
    while True:
        best = _best_open(chains, head)
        if best < 0:
            return chosen
        ties, one = 0, head
        while one >= 0:
            overlap = min(chains[one, _TO], chains[best, _TO]) - max(chains[one, _FROM], chains[best, _FROM])
            shorter = min(chains[one, _TO] - chains[one, _FROM], chains[best, _TO] - chains[best, _FROM])
            if chains[one, _TIES] == _OPEN and 2 * overlap > shorter:
                chains[one, _TIES], chains[one, _RANK] = _BEATEN, -1
                if chains[one, _SCORE] == chains[best, _SCORE]:
                    chains[one, _RANK], ties = ties, ties + 1
            one = chains[one, _NEXT]
        one = head
        while one >= 0:
            if chains[one, _TIES] == _BEATEN and chains[one, _RANK] >= 0:
                chains[one, _TIES] = ties
                chosen = _insert(chains, chosen, one)
            one = chains[one, _NEXT]


@lean_kernel
def _best_open(chains: Integers, one: int) -> int:
    best = -1
    while one >= 0:
        if chains[one, _TIES] == _OPEN and (best < 0 or chains[one, _SCORE] > chains[best, _SCORE]):
            best = one
        one = chains[one, _NEXT]
    return best


@lean_kernel
def _insert(chains: Integers, first: int, new: int) -> int:
    """Put a chain in a list that runs along the read, and return the list's first."""
    before, after = -1, first
    while after >= 0 and chains[after, _FROM] < chains[new, _FROM]:
        before, after = after, chains[after, _ORDER]
    chains[new, _ORDER] = after
    if before < 0:
        return new
    chains[before, _ORDER] = new
    return first


@lean_kernel
def _write_rows(chains: Integers, one: int, read: int, rows: Integers, row: int) -> int:
    while one >= 0:
        if gets_share(chains[one, _RANK], chains[one, _TIES], read):
            place = chains[one, _CONTIG], chains[one, _START], chains[one, _END]
            add_placement(rows, row, (read, read), place, chains[one, _ERRORS], chains[one, _TIES])
            row += 1
        one = chains[one, _ORDER]
    return row
