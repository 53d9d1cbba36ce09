"""From blocks of alignments to pieces, with an account of the reads that were left out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.errors import InputError, StrPath
from mglex_core.io.bam.reader import damaged_record
from mglex_core.io.bam.records import NAME_OFFSET, PAIRED, AlignmentHeader, RecordBlock, layout
from mglex_core.io.regions import places_of
from mglex_core.io.sites import Cpgs, Variants, among
from mglex_core.jit import lean_kernel
from mglex_core.limits import MAX_SITES_PER_READ, check_limit
from mglex_core.methylation.calling.base_calls import call_known_sites, call_xm
from mglex_core.methylation.calling.calls import HYDROXYMETHYL_CHOICES, CallOptions
from mglex_core.methylation.calling.modifications import CERTAIN, STATE_WIDTH, call_modifications
from mglex_core.methylation.calling.pieces import LINE_FEED, Pieces, concatenate, name_key
from mglex_core.methylation.calling.read_survey import Fate, Survey, survey_block
from mglex_core.methylation.calling.site_filter import FEWEST_TO_JUDGE, SiteFilter, check_fit
from mglex_core.progress import log, report_progress

_ENOUGH_TO_JUDGE = 200_000  # reads, after which a wrong input is refused without reading on
_SLASH, _ONE, _TWO, _SPACE, _UNDERSCORE, _NO_NAME = b"/12 _*"
_REASONS = {
    Fate.UNMAPPED: "unmapped",
    Fate.NOT_PRIMARY: "secondary or supplementary",
    Fate.FAILED_QC: "flagged as failed",
    Fate.DUPLICATE: "duplicates",
    Fate.LOW_MAPQ: "below --min-mapq",
    Fate.NO_BASES: "without bases",
    Fate.OUTSIDE_REGIONS: "outside the regions",
    Fate.NO_TAGS: "without methylation or strand tags",
    Fate.UNFIT_TAGS: "with XM or MM tags that do not fit their bases, as after hard clipping",
    Fate.NO_5MC: "with no 5mC in their MM tags",
}
_REMEDIES = {
    Fate.NO_TAGS: "give reads with XM, XG, YD, ZS or MM tags, or --sites for alleles",
    Fate.UNFIT_TAGS: "align again with soft clipping, and do not trim reads that have these tags",
    Fate.NO_5MC: "call the bases with a model for 5mC",
}


@dataclass(frozen=True)
class BlockCalls:
    pieces: Pieces
    record_places: Integers  # of every placed record, in the order of the file
    fates: Integers  # how many records met each
    compared: int  # bases or calls, with the reference or variants
    misfits: int


@dataclass(frozen=True)
class BlockCaller:
    """A function of one block, for any thread."""

    path: StrPath
    header: AlignmentHeader
    options: CallOptions
    cpgs: Cpgs | None
    variants: Variants | None
    wanted: SiteFilter
    keep_names: bool

    def __call__(self, block: RecordBlock) -> BlockCalls:
        survey = survey_block(block, self.header.lengths, self.options, self.variants is not None)
        reads, fates = survey.reads, survey.reads["fate"]
        if (fates == Fate.DAMAGED).any():
            raise damaged_record(self.path)
        places = places_of(reads["chrom"], reads["start"])
        if self.wanted.regions is not None:
            is_inside = self.wanted.regions.overlap(places - 1, places_of(reads["chrom"], reads["end"]))
            fates[~is_inside & ((fates <= Fate.BY_BASES) | (fates == Fate.NO_TAGS))] = Fate.OUTSIDE_REGIONS
        self._check_reference(reads)

        parts: list[Pieces] = []
        compared = misfits = 0
        for means in (Fate.BY_XM, Fate.BY_MM, Fate.BY_BASES):
            rows = np.flatnonzero(fates == means)
            if len(rows) or (means == Fate.BY_BASES and not parts):
                pieces, unfit = self._call(survey, means, rows, places[rows])
                compared += len(pieces.sites) + unfit
                if self.cpgs is not None and means != Fate.BY_BASES:
                    is_cpg = among(pieces.site_places, self.cpgs.places)
                    pieces, unfit = pieces.with_calls(is_cpg), len(is_cpg) - int(is_cpg.sum())
                misfits += unfit
                parts.append(self.wanted.apply(pieces))
        tally = np.bincount(fates, minlength=len(Fate))
        return BlockCalls(concatenate(parts), places[fates != Fate.UNMAPPED], tally, compared, misfits)

    def _call(self, survey: Survey, means: Fate, rows: Integers, places: Integers) -> tuple[Pieces, int]:
        """The pieces of these rows, and how many of their bases fit neither state of a known site."""
        options, lengths = self.options, survey.reads["length"][rows]
        source = survey.data, survey.reads, survey.stretches, rows
        room = lengths.sum() + 1
        found = np.zeros(len(rows) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.uint8)
        misfits, known = 0, self.variants or self.cpgs
        if means == Fate.BY_XM:
            call_xm(*source, options.min_base_quality, *found)
        elif means == Fate.BY_MM:
            least = float(options.min_confidence * CERTAIN)
            hydroxymethyl = HYDROXYMETHYL_CHOICES.index(options.hydroxymethyl)
            states = np.empty((lengths.max(), STATE_WIDTH), np.int16)
            call_modifications(*source, least, hydroxymethyl, options.unlisted_unknown, states, *found)
        elif known is not None and len(rows):
            alleles = np.empty(0, np.uint8) if self.variants is None else self.variants.alleles
            first = np.searchsorted(known.places, places - 1)
            misfits = call_known_sites(
                *source, options.min_base_quality, known.places, alleles, first, *found
            )
            misfits *= len(known.places) >= FEWEST_TO_JUDGE  # a few sites may well have a third allele
        return self._as_pieces(survey, rows, *found), misfits

    def _as_pieces(
        self, survey: Survey, rows: Integers, offsets: Integers, sites: Integers, calls: Bytes
    ) -> Pieces:
        counts = np.diff(offsets)
        check_limit(counts.max(initial=0), MAX_SITES_PER_READ, "calls in one read", self.path)
        has_calls = np.flatnonzero(counts)
        rows, offsets = rows[has_calls], np.append(offsets[has_calls], offsets[-1])
        keys, name_offsets = np.empty(len(rows), np.int64), np.zeros(len(rows) + 1, np.int64)
        names = np.empty(
            (survey.reads["bases"] - survey.reads["at"]).sum() if self.keep_names else 0, np.uint8
        )
        _read_names(survey.data, survey.reads, rows, keys, name_offsets, names)
        chroms, haplotypes = (survey.reads[field][rows].astype(np.int32) for field in ("chrom", "haplotype"))
        ragged = sites[: offsets[-1]].copy(), calls[: offsets[-1]].copy()
        return Pieces(
            chroms, keys, haplotypes, offsets, *ragged, name_offsets, names[: name_offsets[-1]].copy()
        )

    def _check_reference(self, reads: np.ndarray) -> None:
        if self.cpgs is not None:
            used = reads[reads["fate"] <= Fate.BY_BASES]
            beyond = used[used["end"] > self.cpgs.lengths[used["chrom"]]]
            if len(beyond):
                name, length = self.header.names[beyond["chrom"][0]], self.cpgs.lengths[beyond["chrom"][0]]
                problem = (
                    f"{name!r} has {length:,} bases here" if length else f"there is no sequence {name!r}"
                )
                raise InputError(
                    f"{problem}, but a read is aligned to it at {beyond['end'][0]:,}",
                    "give the genome that the reads were aligned to",
                    self.options.reference,
                )
        elif self.variants is None and (reads["fate"] == Fate.BY_BASES).any():
            problem = "these bisulfite reads have no XM tags"
            raise InputError(problem, "give the genome that they were aligned to with --reference", self.path)


def accounted(blocks: Iterable[BlockCalls], path: StrPath, known: StrPath | None) -> Iterator[BlockCalls]:
    """Count the reads' fates, and refuse reads that give nothing or do not fit the file of `known` sites."""
    fates, compared, misfits = np.zeros(len(Fate), np.int64), 0, 0

    def judge() -> None:
        check_fit(compared, misfits, known)
        fate = max(_REMEDIES, key=lambda fate: fates[fate])
        if fates[fate] and not fates[: Fate.UNMAPPED].any():
            raise InputError(
                f"no read gives calls: {fates[fate]:,} are {_REASONS[fate]}", _REMEDIES[fate], path
            )

    for block in blocks:
        fates += block.fates
        compared, misfits = compared + block.compared, misfits + block.misfits
        if fates[: Fate.UNMAPPED].sum() + fates[Fate.NO_TAGS :].sum() >= _ENOUGH_TO_JUDGE:
            judge()
        report_progress("Reading alignments", int(fates.sum()))
        yield block
    judge()
    left_out = "; ".join(f"{fates[fate]:,} {reason}" for fate, reason in _REASONS.items() if fates[fate])
    used = f"used {fates[: Fate.UNMAPPED].sum():,} of {fates.sum():,} alignments"
    log.info("%s", f"{used} (left out: {left_out})" if left_out else used)


@lean_kernel
def _read_names(
    data: Bytes, reads: np.ndarray, rows: Integers, keys: Integers, offsets: Integers, names: Bytes
) -> None:
    """Mates lose any /1 or /2. The names are copied only if there is room for them."""
    for number in range(len(rows)):
        read = reads[rows[number]]
        start, stop = read["at"] + NAME_OFFSET, layout(data, read["at"])[0]
        is_paired = (read["flag"] & PAIRED) > 0
        if is_paired and stop - start > 2 and data[stop - 2] == _SLASH and _ONE <= data[stop - 1] <= _TWO:
            stop -= 2
        keys[number] = name_key(
            data, start, stop, is_paired and (stop - start > 1 or data[start] != _NO_NAME)
        )
        if len(names):
            write = offsets[number]
            for place in range(np.uint64(start), np.uint64(stop)):
                names[np.uint64(write)] = data[place] if data[place] > _SPACE else _UNDERSCORE
                write += 1
            names[write], offsets[number + 1] = LINE_FEED, write + 1
