"""Depth of contigs, and the reads that join them, from alignments in any order.

Every total is a sum of integers, so neither the order of the reads nor the number of threads can change it.
docs/methods/coverage.md has the definitions.
"""

import threading
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.io.bam import records as bam
from mglex_core.io.bam.records import AlignmentHeader, RecordBlock
from mglex_core.jit import lean_kernel
from mglex_core.metagenome.evidence.links import Links, sum_links
from mglex_core.metagenome.evidence.pileup import Pileup, Totals, add_stretch
from mglex_core.metagenome.evidence.read_errors import (
    LONG_READ_IDENTITY,
    LONGEST_SHORT_READ,
    SHORT_READ_IDENTITY,
    allowed_errors,
    error_rate,
)

LINK_MAPQ = 5  # below this, aligners say that the read fits another place as well

_EDIT_DISTANCE, _MISMATCHES, _OTHER_PARTS = map(bam.tag_code, ("NM", "MD", "SA"))
_CARET, _LETTER_A, _NO_NAME = b"^A*"
_NOT_PRIMARY = bam.SECONDARY | bam.SUPPLEMENTARY
# The places in a tally's counts. From the last on, they count the short reads of each length.
_READS, _MAPPED, _KEPT, _UNLIKE, _DAMAGED, _BASES, _FLAWLESS_BASES, _WITH_ONE_ERROR, _BY_LENGTH = range(9)


@dataclass(frozen=True)
class ReadFilters:
    exclude_flags: int = bam.UNMAPPED | bam.SECONDARY | bam.FAILED_QC | bam.DUPLICATE
    min_mapq: int = 0
    min_identity: float | None = None  # None chooses by the kind of read, and the sample's errors
    trim_ends: int = 75


DEFAULT_FILTERS = ReadFilters()


@dataclass(frozen=True)
class ReadCounts:
    reads: int
    mapped: int
    kept: int
    unlike: int  # mapped, and left out only for their identity


class DepthTally:
    """The totals of one sample. Threads may add blocks at the same time."""

    def __init__(
        self, header: AlignmentHeader, filters: ReadFilters, errors: Integers | None, *, with_links: bool
    ) -> None:
        """A short read with no more than the `errors` of its length passes, whatever its identity."""
        self._names, self._filters, self._with_links = header.names, filters, with_links
        self._may_loosen = errors is None and filters.min_identity is None
        self._errors = np.zeros(LONGEST_SHORT_READ + 1, np.int64) if errors is None else errors
        self.pileup = Pileup(header.lengths, filters.trim_ends)
        self._counts = np.zeros(_BY_LENGTH + LONGEST_SHORT_READ + 1, np.int64)
        self._link_ends = [np.empty((0, 2), np.int64)]
        self._lock = threading.Lock()

    def add(self, block: RecordBlock) -> None:
        filters = self._filters
        identities = (SHORT_READ_IDENTITY, LONG_READ_IDENTITY)
        if filters.min_identity is not None:
            identities = (float(filters.min_identity),) * 2
        counts = np.zeros_like(self._counts)
        kept, link_ends = np.empty_like(block.starts), np.empty((len(block.starts), 2), np.int64)
        kept_count, link_count = _select(
            block.data,
            block.starts,
            (filters.exclude_flags, filters.min_mapq, *identities, self._with_links),
            self._errors,
            kept,
            link_ends,
            counts,
        )
        with self._lock:
            _pile_up(block.data, kept[:kept_count], self.pileup.totals)
            self._counts += counts
            self._link_ends.append(link_ends[:link_count].copy())

    @property
    def counts(self) -> ReadCounts:
        return ReadCounts(*self._counts[[_READS, _MAPPED, _KEPT, _UNLIKE]].tolist())

    @property
    def error_rate(self) -> float:
        return error_rate(*self._counts[[_FLAWLESS_BASES, _WITH_ONE_ERROR]].tolist())

    def errors_to_allow(self) -> Integers | None:
        """For a new tally, if the default identity cost this one too many of the sample's own reads."""
        if not self._may_loosen:
            return None
        return allowed_errors(self.error_rate, self._counts[_BY_LENGTH:], int(self._counts[_BASES]))

    @property
    def saw_damaged_tags(self) -> bool:
        return bool(self._counts[_DAMAGED])

    def links(self) -> Links:
        """Parts of a read that follow each other, and the two mates of a pair, join their contigs."""
        ends = np.concatenate(self._link_ends)
        reads, places = ends[np.lexsort((ends[:, 1], ends[:, 0]))].T
        contigs = places & 0xFFFFFFFF
        joins = np.flatnonzero(reads[1:] == reads[:-1])
        first, second = contigs[joins], contigs[joins + 1]
        # A read that runs from one contig to another and back counts once.
        pairs = np.minimum(first, second) << 32 | np.maximum(first, second)
        order = np.lexsort((pairs, reads[joins]))
        counts = np.ones(len(joins), np.int64)
        counts[order[1:]] = (np.diff(pairs[order]) != 0) | (np.diff(reads[joins][order]) != 0)
        return sum_links(self._names, first, second, counts)


@lean_kernel
def _select(
    data: Bytes,
    starts: Integers,
    settings: tuple[int, int, float, float, bool],
    allowed: Integers,
    kept: Integers,
    link_ends: Integers,
    counts: Integers,
) -> tuple[int, int]:
    """List the records that pass the filters, and those that may be one end of a link. Returns how many."""
    exclude_flags, min_mapq, short_identity, long_identity, with_links = settings
    kept_count = link_count = 0
    for index in range(len(starts)):
        at = starts[index]
        flag, contig, position, mapq = bam.placement(data, at)
        is_primary = not flag & _NOT_PRIMARY
        counts[_READS] += is_primary
        if flag & bam.UNMAPPED or contig < 0 or position < 0:
            continue
        counts[_MAPPED] += is_primary
        if flag & exclude_flags or mapq < min_mapq:
            continue
        name_end, _, _, tags, end = bam.layout(data, at)
        aligned, inserted, deleted, different, before, after = _cigar_totals(data, at)
        mismatches = _count_mismatches(data, tags, end, inserted + deleted)
        counts[_DAMAGED] += mismatches == bam.DAMAGED_TAGS
        is_short = flag & bam.PAIRED or before + aligned + inserted + after <= LONGEST_SHORT_READ
        if aligned == 0:
            continue
        columns, matches = aligned + inserted + deleted, max(aligned - max(mismatches, different), 0)
        counts[_BASES] += columns
        if is_short:
            length, errors = min(columns, LONGEST_SHORT_READ), columns - matches
            counts[_BY_LENGTH + length] += 1
            counts[_FLAWLESS_BASES] += columns * (errors == 0)
            counts[_WITH_ONE_ERROR] += errors == 1
            passes = matches / columns >= short_identity or errors <= allowed[length]
        else:
            passes = matches / columns >= long_identity
        if not passes:
            counts[_UNLIKE] += is_primary
            continue
        counts[_KEPT] += is_primary
        kept[kept_count] = at
        kept_count += 1
        if with_links and mapq >= LINK_MAPQ and _may_link(data, at, tags, end):
            link_ends[link_count, 0] = bam.text_hash(data, at + bam.NAME_OFFSET, name_end)
            link_ends[link_count, 1] = (after if flag & bam.REVERSE else before) << 32 | contig
            link_count += 1
    return kept_count, link_count


@lean_kernel
def _cigar_totals(data: Bytes, at: int) -> tuple[int, int, int, int, int, int]:
    """Bases that are aligned, inserted, deleted, marked as different, and clipped before and after."""
    aligned = inserted = deleted = different = before = after = 0
    first, last = bam.cigar_span(data, at)
    for place in range(first, last, 4):
        operation, length = bam.cigar_step(data, place)
        aligned += length * (bam.ALIGNED >> operation & 1)
        inserted += length * (operation == bam.INSERTION)
        deleted += length * (operation == bam.DELETION)
        different += length * (operation == bam.DIFFERENT)
        clipped = length * (bam.CLIPS >> operation & 1)
        before += clipped * (aligned == 0)
        after += clipped * (aligned > 0)
    return aligned, inserted, deleted, different, before, after


@lean_kernel
def _count_mismatches(data: Bytes, tags: int, end: int, gaps: int) -> int:
    """By NM, or else by MD. Negative if neither tells."""
    edits = bam.integer_tag(data, bam.find_tag(data, tags, end, _EDIT_DISTANCE))
    if edits >= 0:
        return max(edits - gaps, 0)
    place = bam.find_tag(data, tags, end, _MISMATCHES)
    if place < 0 or data[place] != bam.TEXT_TYPE:
        return min(place, 0)
    count, in_deletion = 0, False
    while data[place + 1]:
        place += 1
        if data[place] == _CARET or data[place] < _LETTER_A:
            in_deletion = data[place] == _CARET
        else:
            count += not in_deletion
    return count


@lean_kernel
def _may_link(data: Bytes, at: int, tags: int, end: int) -> bool:
    flag, contig, _, _ = bam.placement(data, at)
    if bam.uint16(data, at + bam.NAME_OFFSET) == _NO_NAME:
        return False
    if flag & bam.PAIRED:
        return not flag & (_NOT_PRIMARY | bam.MATE_UNMAPPED) and bam.mate_placement(data, at)[0] != contig
    if flag & _NOT_PRIMARY:
        return not flag & bam.SECONDARY
    return bam.find_tag(data, tags, end, _OTHER_PARTS) >= 0


@lean_kernel
def _pile_up(data: Bytes, starts: Integers, totals: Totals) -> None:
    for index in range(len(starts)):
        _, contig, position, _ = bam.placement(data, starts[index])
        first, last = bam.cigar_span(data, starts[index])
        for place in range(first, last, 4):
            operation, length = bam.cigar_step(data, place)
            if bam.ALIGNED >> operation & 1:
                add_stretch(totals, contig, position, position + length, 1)
            position += length * (bam.ON_REFERENCE >> operation & 1)
