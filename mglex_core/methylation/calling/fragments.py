"""From pieces in any order to a stream of fragments in order, in bounded memory.

Pieces arrive in batches, each with a floor: a place that no later piece comes before. Unsorted input has no
floors, and gets them from a sort that goes through a scratch file.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.io.regions import places_of
from mglex_core.jit import lean_kernel
from mglex_core.methylation.calling.calls import NO_HAPLOTYPE, Calls
from mglex_core.methylation.calling.pieces import Pieces, concatenate, take_ragged
from mglex_core.parallel import slices

MATE_REACH = 10_000  # mates whose first sites are further apart stay two fragments
BATCH_BYTES = 1 << 20
RUN_BYTES = 1 << 25
CHUNKS_PER_RUN = 256
END = 2**63 - 1
_CONFLICT = 255

Batch = tuple[Pieces, int]


def fragments_in_order(
    batches: Iterable[Batch], chroms: Sequence[str], samples: tuple[str, ...]
) -> Iterator[Calls]:
    """Join mates, and hand on each fragment as soon as nothing can change it or come before it."""
    waiting: list[Pieces] = []
    room = BATCH_BYTES
    for pieces, floor in batches:
        waiting.append(pieces)
        room -= pieces.nbytes
        if room < 0:
            fragments, rest = _finish(concatenate(waiting), floor - MATE_REACH)
            # Waiting for as much again as was left keeps the work linear at any depth.
            waiting, room = [rest], max(BATCH_BYTES, rest.nbytes)
            yield from fragments.by_chromosome(chroms, samples)
    if waiting:
        yield from _finish(concatenate(waiting), END)[0].by_chromosome(chroms, samples)


def sort_pieces(parts: Iterable[Pieces], scratch: Path) -> Iterator[Batch]:
    """Sorted runs are stored in chunks, which are read back in order of their first places."""
    with tempfile.TemporaryFile(dir=scratch) as spill:
        chunks: list[tuple[int, int, list[int]]] = []  # first place, file position, lengths of the arrays
        for run in _runs(parts):
            places = run.places
            order = np.argsort(places)
            types = [array.dtype for array in run.arrays]
            for rows in slices(len(run), 1 + len(run) * RUN_BYTES // (run.nbytes * CHUNKS_PER_RUN)):
                arrays = run.take(order[rows]).arrays
                chunks.append((int(places[order[rows.start]]), spill.tell(), list(map(len, arrays))))
                spill.writelines(array.data for array in arrays)
        chunks.sort()
        for number, (_, position, lengths) in enumerate(chunks, 1):
            spill.seek(position)
            arrays = list(map(np.empty, lengths, types, strict=True))
            for array in arrays:
                spill.readinto(array.data)
            yield Pieces(*arrays), chunks[number][0] if number < len(chunks) else END


def _runs(parts: Iterable[Pieces]) -> Iterator[Pieces]:
    run: list[Pieces] = []
    size = 0
    for part in filter(len, parts):
        run.append(part)
        size += part.nbytes
        if size >= RUN_BYTES:
            joined, run, size = concatenate(run), [], 0
            yield joined
    if run:
        yield concatenate(run)


def _finish(pieces: Pieces, border: int) -> tuple[Pieces, Pieces]:
    """The fragments that start before the border, in order, and the pieces of the others."""
    places = pieces.places
    order = np.argsort(places, kind="stable")
    leaders, followers = np.empty_like(order), np.full_like(order, -1)
    slots = np.full(2 << len(pieces).bit_length(), -1)
    keys = pieces.keys ^ pieces.samples.astype(np.int64) << 24  # samples may use the same names
    _link_mates(order, places, keys, MATE_REACH, slots, leaders, followers)
    heads = order[(leaders[order] == order) & (places[order] < border)]

    offsets, haplotypes = np.zeros(len(heads) + 1, np.int64), np.empty(len(heads), np.int32)
    sites, calls = np.zeros(len(pieces.sites) + 1, np.int32), np.empty_like(pieces.calls)
    source = pieces.offsets, pieces.sites, pieces.calls, pieces.haplotypes
    _merge_mates(heads, followers, *source, offsets, sites, calls, haplotypes)

    # A disagreement can take away a fragment's first site, or all of them.
    starts = places_of(pieces.chroms[heads], sites[offsets[:-1]])
    has_calls = np.diff(offsets) > 0
    is_done = np.zeros(len(pieces), bool)
    is_done[heads] = ~has_calls | (starts < border)
    rows = np.flatnonzero(has_calls & (starts < border))
    rows = rows[_order_by_place_and_key(starts[rows], keys[heads[rows]])]
    fragments = Pieces(
        pieces.chroms[heads[rows]],
        pieces.keys[heads[rows]],
        haplotypes[rows],
        pieces.samples[heads[rows]],
        *take_ragged(rows, offsets, sites, calls),
        *take_ragged(heads[rows], pieces.name_offsets, pieces.names),
    )
    return fragments, pieces.take(order[~is_done[leaders[order]]])


def _order_by_place_and_key(places: Integers, keys: Integers) -> Integers:
    """The keys make the order independent of the input's. On nearly sorted places this beats `lexsort`."""
    order = np.argsort(places, kind="stable")
    ranks = np.cumsum(np.diff(places[order], prepend=0) > 0)
    bits = int(ranks.max(initial=1)).bit_length()
    return order[np.argsort(ranks << (63 - bits) | keys[order] >> bits, kind="stable")]


@lean_kernel
def _link_mates(
    order: Integers,
    places: Integers,
    keys: Integers,
    reach: int,
    slots: Integers,
    leaders: Integers,
    followers: Integers,
) -> None:
    """Chain each piece to the first of its name within reach. `slots` is a hash table of each name's last."""
    for piece in order:
        leaders[piece] = piece
        key = keys[piece]
        if key & 1:
            slot = (key >> 24) & (len(slots) - 1)
            while slots[slot] >= 0 and keys[slots[slot]] != key:
                slot = (slot + 1) & (len(slots) - 1)
            last, slots[slot] = slots[slot], piece
            if last >= 0 and places[piece] - places[leaders[last]] <= reach:
                leaders[piece], followers[last] = leaders[last], piece


@lean_kernel
def _merge_mates(
    heads: Integers,
    followers: Integers,
    offsets: Integers,
    sites: Integers,
    calls: Bytes,
    haplotypes: Integers,
    new_offsets: Integers,
    new_sites: Integers,
    new_calls: Bytes,
    new_haplotypes: Integers,
) -> None:
    """Each site once. Where mates disagree on a call or on the haplotype, there is none."""
    for fragment in range(len(heads)):
        start = stop = new_offsets[fragment]
        piece, haplotype = heads[fragment], NO_HAPLOTYPE
        while piece >= 0:
            if haplotypes[piece] != NO_HAPLOTYPE and haplotypes[piece] != haplotype:
                haplotype = haplotypes[piece] if haplotype == NO_HAPLOTYPE else -1
            for source in range(offsets[piece], offsets[piece + 1]):
                place = stop
                while place > start and new_sites[place - 1] > sites[source]:
                    place -= 1
                if place > start and new_sites[place - 1] == sites[source]:
                    if new_calls[place - 1] != calls[source]:
                        new_calls[place - 1] = _CONFLICT
                    continue
                for moved in range(stop, place, -1):
                    new_sites[moved], new_calls[moved] = new_sites[moved - 1], new_calls[moved - 1]
                new_sites[place], new_calls[place] = sites[source], calls[source]
                stop += 1
            piece = followers[piece]
        kept = start
        for place in range(start, stop):
            new_sites[kept], new_calls[kept] = new_sites[place], new_calls[place]
            kept += new_calls[place] != _CONFLICT
        new_offsets[fragment + 1], new_haplotypes[fragment] = kept, max(haplotype, NO_HAPLOTYPE)
