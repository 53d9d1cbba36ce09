"""Windows of consecutive sites, from a stream of fragments.

Each call opens a window of its fragment's next few calls. At each site, the window that most fragments share
is the segment. This needs no list of the genome's CpGs, a false CpG costs only the read that has it, and a
segment depends only on the fragments that cover its first site.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from mglex_core.arrays import Flags, Integers
from mglex_core.io.regions import MAX_POSITION, Regions, places_of
from mglex_core.methylation.bipolar.segments import Segments, segments_from_keys
from mglex_core.methylation.calling.calls import Calls
from mglex_core.methylation.calling.pieces import take_ragged
from mglex_core.methylation.clustering.regions import rows_by_chromosome
from mglex_core.runs import offsets_of, run_bounds, run_hashes, run_indices

CALLS_PER_BATCH = 400_000


@dataclass(frozen=True)
class Batch:
    """All fragments with a call from `low` on the first block's chromosome up to `high` on the last's."""

    blocks: list[Calls]
    low: int
    high: int


class Windows:
    def __init__(self, window: int, max_span: int, min_reads: int, regions: Regions | None) -> None:
        self._window, self._max_span, self._min_reads, self._regions = window, max_span, min_reads, regions
        self._region_rows = {} if regions is None else rows_by_chromosome(regions)

    def needed_regions(self) -> Regions | None:
        """A segment belongs to the region of its first site, and may reach beyond it."""
        if self._regions is None:
            return None
        return replace(self._regions, ends=np.minimum(self._regions.ends + self._max_span, MAX_POSITION))

    def segments(self, batch: Batch) -> tuple[Segments, list[str], Integers]:
        """The segments that begin in a batch, its chromosomes, and each segment's sites as `places_of`."""
        window, blocks = self._window, batch.blocks
        numbers = {
            chrom: number for number, chrom in enumerate(dict.fromkeys(block.chrom for block in blocks))
        }
        places = np.concatenate([block.sites + np.int64(numbers[block.chrom] << 32) for block in blocks])
        calls = np.concatenate([block.calls for block in blocks])
        lengths = np.concatenate([np.diff(block.offsets) for block in blocks])
        openings = np.maximum(lengths - window + 1, 0)
        firsts = run_indices(offsets_of(lengths)[:-1], openings)
        starts, high = places[firsts], ((len(numbers) - 1) << 32) + batch.high
        keep = (
            (starts >= batch.low) & (starts < high) & (places[firsts + window - 1] - starts <= self._max_span)
        )
        firsts = firsts[keep]
        haplotypes = np.repeat(np.concatenate([block.haplotypes for block in blocks]), openings)[keep]

        hashes = run_hashes(places, firsts, firsts + window)
        order = np.argsort(hashes)
        bounds = run_bounds(hashes[order])
        deep = np.flatnonzero(np.diff(bounds) >= self._min_reads)
        starts, depths = bounds[deep], np.diff(bounds)[deep]
        sites = places[firsts[order[starts], None] + np.arange(window)]
        ranking = np.lexsort((*sites.T[:0:-1], -depths, sites[:, 0]))
        chosen = ranking[run_bounds(sites[ranking, 0])[:-1]]
        chosen = chosen[self._in_regions(list(numbers), sites[chosen, 0])]

        members = order[run_indices(starts[chosen], depths[chosen])]
        keys, firsts = np.repeat(np.arange(len(chosen)), depths[chosen]), firsts[members]
        for site in range(window):
            keys = keys << 1 | calls[firsts + site]
        return _tally(window, keys, haplotypes[members]), list(numbers), sites[chosen]

    def _in_regions(self, chroms: list[str], places: Integers) -> Flags:
        if self._regions is None:
            return np.ones(len(places), np.bool_)
        rows = [self._region_rows.get(chrom, []) for chrom in chroms]
        numbers = np.repeat(np.arange(len(chroms)), list(map(len, rows)))
        flat = np.concatenate(rows).astype(np.int64)
        opened, closed = (
            np.searchsorted(np.sort(places_of(numbers, edges[flat])), places, side="right")
            for edges in (self._regions.starts, self._regions.ends)
        )
        return np.asarray(opened > closed)


def batches(stream: Iterable[Calls]) -> Iterator[Batch]:
    """Fragments that reach past the end of one batch are carried into the next."""
    blocks: list[Calls] = []
    low, size, enough = 0, 0, CALLS_PER_BATCH
    for block in stream:
        blocks.append(block)
        size += len(block.sites)
        if size >= enough:
            high = int(block.first_sites[-1])
            yield Batch(blocks, low, high)
            blocks = [
                rest for old in blocks if old.chrom == block.chrom and len(rest := _reaching(old, high))
            ]
            low, size = high, sum(len(rest.sites) for rest in blocks)
            enough = 2 * size + CALLS_PER_BATCH  # so that a deep pile is not gone through again and again
    if blocks:
        yield Batch(blocks, low, MAX_POSITION + 1)


def _reaching(block: Calls, position: int) -> Calls:
    rows = np.flatnonzero(block.last_sites >= position)
    offsets, sites, calls = take_ragged(rows, block.offsets, block.sites, block.calls)
    return Calls(
        block.chrom,
        offsets,
        sites,
        calls,
        block.haplotypes[rows],
        block.samples[rows],
        block.packed_names[:0],
        (),
    )


def _tally(window: int, keys: Integers, haplotypes: Integers) -> Segments:
    distinct, counts = np.unique(keys, return_counts=True)
    phased = np.zeros((2, len(distinct)), np.int64)
    for row in range(2):
        own, own_counts = np.unique(keys[haplotypes == row + 1], return_counts=True)
        phased[row, np.searchsorted(distinct, own)] = own_counts
    return segments_from_keys(window, distinct, counts, phased)
