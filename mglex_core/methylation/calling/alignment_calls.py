"""From blocks of alignments to pieces, with an account of the reads that were left out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.errors import InputError, StrPath
from mglex_core.io.bam.reader import damaged_record
from mglex_core.io.bam.records import NAME_OFFSET, PAIRED, AlignmentHeader, RecordBlock, layout
from mglex_core.io.regions import places_of
from mglex_core.io.sites import Variants, among
from mglex_core.jit import lean_kernel
from mglex_core.limits import MAX_SITES_PER_READ, check_limit
from mglex_core.methylation.calling.base_calls import call_known_sites, call_xm, call_xm_motif
from mglex_core.methylation.calling.calls import ALLELE, MODIFICATIONS, CallOptions
from mglex_core.methylation.calling.modifications import STATE_WIDTH, call_modifications, tag_rules
from mglex_core.methylation.calling.motifs import CPG, MAX_MOTIF_LENGTH
from mglex_core.methylation.calling.pieces import (
    LINE_FEED,
    Pieces,
    Ragged,
    concatenate,
    interleaved,
    name_key,
)
from mglex_core.methylation.calling.read_survey import Fate, Survey, survey_block
from mglex_core.methylation.calling.samples import FileSamples
from mglex_core.methylation.calling.site_filter import FEWEST_TO_JUDGE, KnownSites, check_fit
from mglex_core.progress import log, report_progress
from mglex_core.runs import offsets_of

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
    Fate.DUPLEX_PARENT: "single strands of duplex reads",
    Fate.NO_TAGS: "without methylation or strand tags",
    Fate.UNFIT_TAGS: "with XM or MM tags that do not fit their bases, as after hard clipping",
    Fate.FOREIGN_XM: "with XM tags that are not Bismark's, as from BS-Seeker2",
    Fate.OTHER_MODIFICATION: "without calls of {modification}",
}
_REMEDIES = {
    Fate.NO_TAGS: "give reads with XM, XG, YD, ZS or MM tags, or --sites for alleles",
    Fate.UNFIT_TAGS: "align again with soft clipping, and do not trim reads that have these tags",
    Fate.FOREIGN_XM: "align with Bismark, DRAGEN, bwa-meth, biscuit or BSMAP",
    Fate.OTHER_MODIFICATION: "call the bases with a model for it, or choose another --modification",
}


@dataclass(frozen=True)
class BlockCalls:
    pieces: Pieces
    record_places: Integers  # of every placed record, in the order of the file
    fates: Integers  # how many records met each
    modifications: int  # a bit for each that the reads have
    compared: int  # bases or calls, with the reference or variants
    misfits: int


@dataclass(frozen=True)
class BlockCaller:
    """A function of one block, for any thread."""

    path: StrPath
    header: AlignmentHeader
    chrom_numbers: Integers  # of the header's chromosomes among those of `known`
    options: CallOptions
    known: KnownSites
    samples: FileSamples
    keep_names: bool

    def __call__(self, block: RecordBlock) -> BlockCalls:
        known = self.known
        survey = survey_block(block, self.header.lengths, self.options, known.in_place_of_motifs is not None)
        reads, fates = survey.reads, survey.reads["fate"]
        if (fates == Fate.DAMAGED).any():
            raise damaged_record(self.path)
        placed = fates != Fate.UNMAPPED
        reads["chrom"][placed] = self.chrom_numbers[reads["chrom"][placed]]
        places = places_of(reads["chrom"], reads["start"])
        if known.regions is not None:
            ends = places_of(reads["chrom"], reads["end"])
            is_inside = known.regions.overlap(places - self._reach, ends + self._reach)
            fates[~is_inside & ((fates <= Fate.BY_BASES) | (fates == Fate.NO_TAGS))] = Fate.OUTSIDE_REGIONS
        if self.options.modification != "5mC" and known.in_place_of_motifs is None:
            is_converted = (fates == Fate.BY_XM) | (fates == Fate.BY_BASES)
            fates[is_converted], reads["modifications"][is_converted] = Fate.OTHER_MODIFICATION, 1
        self._check_reference(reads)

        parts: list[Pieces] = []
        compared = misfits = 0
        for means in (Fate.BY_XM, Fate.BY_MM, Fate.BY_BASES):
            rows = np.flatnonzero(fates == means)
            if len(rows) or (means == Fate.BY_BASES and not parts):
                if known.in_place_of_motifs is not None:
                    found = [self._alleles(survey, rows, known.in_place_of_motifs)]
                else:
                    found = [
                        self._call(survey, means, rows, motif) for motif in range(len(self.options.motifs))
                    ]
                compared += sum(len(sites) + unfit for (_, sites, _), unfit in found)
                misfits += sum(unfit for _, unfit in found)
                layers = [layer for layer, _ in found]
                if known.heterozygous is not None:
                    offsets, sites, calls = self._alleles(survey, rows, known.heterozygous)[0]
                    layers.insert(0, (offsets, sites, calls + np.uint8(ALLELE)))
                parts.append(known.select(self._as_pieces(survey, rows, *interleaved(layers))))
        tally, seen = np.bincount(fates, minlength=len(Fate)), np.bitwise_or.reduce(reads["modifications"])
        return BlockCalls(concatenate(parts), places[placed], tally, int(seen), compared, misfits)

    @property
    def _reach(self) -> int:
        """How far a read's sites can lie outside it."""
        return max(abs(motif.shift) for motif in self.options.motifs)

    def _call(self, survey: Survey, means: Fate, rows: Integers, number: int) -> tuple[Ragged, int]:
        """The calls at one motif, and how many bases or calls do not fit the reference."""
        options, motif, reference = self.options, self.options.motifs[number], self.known.reference
        if means == Fate.BY_BASES and reference is not None:
            return self._at(survey, rows, reference.places[number], reference.strands[number], motif.shift)
        source, found = (survey.data, survey.reads, survey.stretches, rows), _room(survey, rows)
        if means == Fate.BY_MM:
            states = np.empty((survey.reads["length"][rows].max(), STATE_WIDTH), np.int16)
            call_modifications(*source, tag_rules(options), motif.pattern, states, *found)
        elif means == Fate.BY_XM and motif == CPG:
            call_xm(*source, options.min_base_quality, *found)
        elif means == Fate.BY_XM:
            call_xm_motif(*source, options.min_base_quality, motif.pattern, *found)
        offsets, sites, calls = _filled(found)
        if reference is None:
            return (offsets, sites, calls), 0
        chroms = np.repeat(survey.reads["chrom"][rows], np.diff(offsets))
        fits = among(places_of(chroms, sites), reference.places[number])
        return (offsets_of(fits)[offsets], sites[fits], calls[fits]), len(fits) - int(fits.sum())

    def _alleles(self, survey: Survey, rows: Integers, variants: Variants) -> tuple[Ragged, int]:
        return self._at(survey, rows, variants.places, variants.alleles, None)

    def _at(
        self, survey: Survey, rows: Integers, places: Integers, kinds: Bytes, shift: int | None
    ) -> tuple[Ragged, int]:
        """From the bases at known places, which are variants if there is no `shift`."""
        reads, found, misfits = survey.reads, _room(survey, rows), 0
        if len(rows):
            starts = places_of(reads["chrom"][rows], reads["start"][rows])
            first = np.searchsorted(places, starts - MAX_MOTIF_LENGTH)
            source = survey.data, reads, survey.stretches, rows, self.options.min_base_quality
            misfits = call_known_sites(*source, places, kinds, shift is None, shift or 0, first, *found)
        return _filled(found), misfits * (
            len(places) >= FEWEST_TO_JUDGE
        )  # a few may well have a third allele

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
        read_names(survey.data, survey.reads, rows, keys, name_offsets, names)
        chroms, haplotypes = (survey.reads[field][rows].astype(np.int32) for field in ("chrom", "haplotype"))
        columns = (
            chroms,
            keys,
            haplotypes,
            self.samples.of(RecordBlock(survey.data, survey.reads["at"][rows])),
        )
        return Pieces(*columns, offsets, sites, calls, name_offsets, names[: name_offsets[-1]].copy())

    def _check_reference(self, reads: np.ndarray) -> None:
        if (reference := self.known.reference) is not None:
            used = reads[reads["fate"] <= Fate.BY_BASES]
            beyond = used[used["end"] > reference.lengths[used["chrom"]]]
            if len(beyond):
                name, length = reference.chroms[beyond["chrom"][0]], reference.lengths[beyond["chrom"][0]]
                problem = (
                    f"{name!r} has {length:,} bases here" if length else f"there is no sequence {name!r}"
                )
                raise InputError(
                    f"{problem}, but a read is aligned to it at {beyond['end'][0]:,}",
                    "give the genome that the reads were aligned to",
                    self.options.reference,
                )
        elif self.known.in_place_of_motifs is None and (reads["fate"] == Fate.BY_BASES).any():
            problem = "these bisulfite reads have no XM tags"
            raise InputError(problem, "give the genome that they were aligned to with --reference", self.path)


def _room(survey: Survey, rows: Integers) -> Ragged:
    room = survey.reads["length"][rows].sum() + 1
    return np.zeros(len(rows) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.uint8)


def _filled(room: Ragged) -> Ragged:
    offsets, sites, calls = room
    return offsets, sites[: offsets[-1]].copy(), calls[: offsets[-1]].copy()


def accounted(
    blocks: Iterable[BlockCalls], path: StrPath, options: CallOptions, known: StrPath | None
) -> Iterator[BlockCalls]:
    """Count the reads' fates, and refuse reads that give nothing or do not fit the file of `known` sites."""
    fates, compared, misfits, seen = np.zeros(len(Fate), np.int64), 0, 0, 0
    reasons = {fate: reason.format(modification=options.modification) for fate, reason in _REASONS.items()}

    def others() -> str:
        names = (name for bit, name in enumerate(MODIFICATIONS) if seen >> bit & 1)
        return " and ".join(name for name in names if name != options.modification)

    def judge() -> None:
        check_fit(compared, misfits, known)
        fate = max(_REMEDIES, key=lambda fate: fates[fate])
        if fates[fate] and not fates[: Fate.UNMAPPED].any():
            problem = f"no read gives calls: {fates[fate]:,} are {reasons[fate]}"
            if fate == Fate.OTHER_MODIFICATION and others():
                problem += f", but have {others()}"
            raise InputError(problem, _REMEDIES[fate], path)

    for block in blocks:
        fates += block.fates
        compared, misfits, seen = (
            compared + block.compared,
            misfits + block.misfits,
            seen | block.modifications,
        )
        if fates[: Fate.UNMAPPED].sum() + fates[Fate.NO_TAGS :].sum() >= _ENOUGH_TO_JUDGE:
            judge()
        report_progress("Reading alignments", int(fates.sum()))
        yield block
    judge()
    left_out = "; ".join(f"{fates[fate]:,} {reason}" for fate, reason in reasons.items() if fates[fate])
    used = f"used {fates[: Fate.UNMAPPED].sum():,} of {fates.sum():,} alignments"
    log.info("%s: %s", path, f"{used} (left out: {left_out})" if left_out else used)
    if others():
        log.info("%s: the reads also have calls of %s; see --modification and --motif", path, others())


@lean_kernel
def read_names(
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
