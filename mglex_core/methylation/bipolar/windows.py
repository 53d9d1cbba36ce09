"""Windows of consecutive sites, from a stream of fragments.

A site is a position where a third or more of the fragments that span it have a call. This needs no list of
the genome's CpGs, and a false CpG costs nothing. A fragment counts for each window that it spans, if it has
calls at half of its sites.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Bytes, Flags, Integers
from mglex_core.io.regions import MAX_POSITION, Regions, places_of
from mglex_core.methylation.bipolar.segments import Segments, fewest_calls, tally_segments
from mglex_core.methylation.calling.calls import ALLELE, Calls
from mglex_core.methylation.calling.pieces import take_ragged
from mglex_core.methylation.clustering.regions import rows_by_chromosome
from mglex_core.runs import offsets_of, run_indices

CALLS_PER_BATCH = 400_000
_SPANNING_PER_CALL = 3
# What becomes of the window that starts at a site.
TESTED, TOO_SHALLOW, TOO_SHORT, TOO_FEW_CALLS, OUTCOMES = range(5)


@dataclass(frozen=True)
class Batch:
    """All fragments with a call from `low` on the first block's chromosome up to `high` on the last's."""

    blocks: list[Calls]
    low: int
    high: int


class Cut(NamedTuple):
    segments: Segments
    chroms: list[str]
    sites: Integers  # shape (segments, window), as `places_of`
    outcomes: Integers  # how many windows met each


class _Spans(NamedTuple):
    """The stretches of sites that fragments span, end to end."""

    sites: Integers  # all sites, as `places_of`
    depths: Integers  # of each site
    fragments: Integers  # of each span
    firsts: Integers  # the index of each span's first site
    lengths: Integers
    states: Integers  # at each site of each span: 0, 1, or -1 for no call


class Windows:
    def __init__(
        self, window: int, max_span: int, min_reads: int, regions: Regions | None, allow_holes: bool
    ) -> None:
        self._window, self._max_span, self._min_reads, self._regions = window, max_span, min_reads, regions
        self._most_holes = window - fewest_calls(window) if allow_holes else 0
        self._region_rows = {} if regions is None else rows_by_chromosome(regions)

    def needed_regions(self) -> Regions | None:
        """A segment belongs to the region of its first site. It, and the reads that span it, reach beyond."""
        return None if self._regions is None else self._regions.widened(2 * self._max_span)

    def cut(self, batch: Batch) -> Cut:
        """The segments that begin in a batch."""
        window, blocks = self._window, batch.blocks
        numbers = {name: number for number, name in enumerate(dict.fromkeys(block.chrom for block in blocks))}
        places = np.concatenate([block.sites + np.int64(numbers[block.chrom] << 32) for block in blocks])
        calls = np.concatenate([block.calls for block in blocks])
        lengths = np.concatenate([np.diff(block.offsets) for block in blocks])
        fragments, is_allele = np.repeat(np.arange(len(lengths)), lengths), calls >= ALLELE
        rows = ~is_allele if is_allele.any() else slice(None)
        spans = _spans(places[rows], calls[rows], fragments[rows], self._max_span)

        sites = spans.sites
        is_wanted = (sites >= batch.low) & (sites < ((len(numbers) - 1) << 32) + batch.high)
        is_wanted &= self._in_regions(list(numbers), sites)
        is_close = sites.take(np.arange(len(sites)) + window - 1, mode="clip") - sites <= self._max_span
        openings = np.maximum(spans.lengths - window + 1, 0)
        starts, cells = (
            run_indices(spans.firsts, openings),
            run_indices(offsets_of(spans.lengths)[:-1], openings),
        )
        holes = _patterns(spans.states < 0, window)[cells]
        is_full = np.bitwise_count(holes) <= self._most_holes
        reaching, full = (
            np.bincount(own, minlength=len(sites)) * is_close for own in (starts, starts[is_full])
        )
        lacks = [count < self._min_reads for count in (spans.depths, reaching, full)]
        outcomes = np.select(lacks, [TOO_SHALLOW, TOO_SHORT, TOO_FEW_CALLS], TESTED)

        is_chosen = is_wanted & (outcomes == TESTED)
        members = np.flatnonzero(is_full & is_chosen[starts])
        owners, chosen = (np.cumsum(is_chosen) - 1)[starts[members]], np.flatnonzero(is_chosen)
        readers = np.repeat(spans.fragments, openings)[members]
        haplotypes = np.concatenate([block.haplotypes for block in blocks])[readers]
        if is_allele.any():
            known = (
                places_of(fragments[is_allele], places[is_allele] & MAX_POSITION),
                calls[is_allele] & np.uint8(1),
            )
            alleles = _nearest_alleles(
                *known, places_of(readers, sites[chosen][owners] & MAX_POSITION), owners
            )
            haplotypes = np.where(np.bincount(owners, haplotypes)[owners] > 0, haplotypes, alleles)
        codes, reads = (
            _patterns(spans.states > 0, window),
            [haplotypes >= 0, haplotypes == 1, haplotypes == 2],
        )
        return Cut(
            tally_segments(window, owners, codes[cells[members]], holes[members], np.stack(reads)),
            list(numbers),
            sites[chosen[:, None] + np.arange(window)],
            np.bincount(outcomes[is_wanted], minlength=OUTCOMES),
        )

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


def _spans(places: Integers, calls: Bytes, fragments: Integers, max_span: int) -> _Spans:
    """A fragment does not span the stretch between two calls that are more than `max_span` apart."""
    opens = np.ones(len(places) + 1, bool)
    opens[1:-1] = (np.diff(fragments) > 0) | (np.diff(places) > max_span)
    bounds = np.flatnonzero(opens)
    positions, counts = np.unique(places, return_counts=True)
    indices = np.searchsorted(positions, places)
    lows, highs = indices[bounds[:-1]], indices[bounds[1:] - 1] + 1
    opened, closed = (np.bincount(edges, minlength=len(positions) + 1) for edges in (lows, highs))
    depths = np.cumsum(opened - closed)[:-1]
    is_site = _SPANNING_PER_CALL * counts >= depths
    ranks = offsets_of(is_site)
    firsts, lengths = ranks[lows], ranks[highs] - ranks[lows]
    states, keep = np.full(lengths.sum(), -1, np.int8), is_site[indices]
    states[(np.repeat(offsets_of(lengths)[:-1] - firsts, np.diff(bounds)) + ranks[indices])[keep]] = calls[
        keep
    ]
    return _Spans(positions[is_site], depths[is_site], fragments[bounds[:-1]], firsts, lengths, states)


def _patterns(bits: Flags, window: int) -> Integers:
    """The binary number that starts at each place."""
    numbers = np.zeros(max(len(bits) - window + 1, 0), np.int64)
    for site in range(window):
        numbers <<= 1
        numbers |= bits[site : site + len(numbers)]
    return numbers


def _nearest_alleles(known: Integers, alleles: Bytes, wanted: Integers, owners: Integers) -> Integers:
    """1 or 2 for each read of a segment, by its allele at the nearest variant that any has, or else 0.

    `known` and `wanted` are positions on fragments, as `places_of`: of the alleles, and of the segments.
    """
    after = np.searchsorted(known, wanted)
    sides = np.stack([after - 1, after]).clip(0, len(known) - 1)
    steps, none = known[sides] - wanted, np.iinfo(np.int64).max
    costs = np.where(known[sides] >> 32 == wanted >> 32, 2 * np.abs(steps) + (steps > 0), none)
    least = np.full(owners.max(initial=0) + 1, none - 1)
    np.minimum.at(least, owners, costs.min(0))
    return np.asarray(((costs == least[owners]) * (alleles[sides] + 1)).max(0))


def batches(stream: Iterable[Calls], max_span: int) -> Iterator[Batch]:
    """Fragments that reach past the end of one batch are carried into the next."""
    blocks: list[Calls] = []
    low, size, enough = 0, 0, CALLS_PER_BATCH
    for block in stream:
        blocks.append(block)
        size += len(block.sites)
        if size >= enough:
            high = int(block.first_sites[-1]) - max_span  # later fragments touch no earlier window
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
