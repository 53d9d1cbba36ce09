"""From fragments or segments to the files of `bipolar`."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from mglex_core.arrays import Floats, Integers
from mglex_core.errors import StrPath, UsageError, check_range
from mglex_core.io.outputs import Outputs
from mglex_core.io.regions import MAX_POSITION
from mglex_core.io.tables import Rows
from mglex_core.methylation.bipolar.loci import BETWEEN_COLUMNS, CALLED_SCHEMA, merge_loci
from mglex_core.methylation.bipolar.locus_reads import measure_loci
from mglex_core.methylation.bipolar.segments import MAX_WINDOW, MIN_WINDOW, Segments
from mglex_core.methylation.bipolar.testing import Rules, examine
from mglex_core.methylation.bipolar.windows import (
    OUTCOMES,
    TESTED,
    TOO_FEW_CALLS,
    TOO_SHALLOW,
    TOO_SHORT,
    Batch,
    Windows,
    batches,
)
from mglex_core.methylation.calling.calls import CallOptions
from mglex_core.methylation.calling.sources import read_fragments
from mglex_core.methylation.discoveries import FalseDiscoveries
from mglex_core.methylation.formats import segments as tables
from mglex_core.methylation.formats.calls import read_calls
from mglex_core.methylation.formats.fragment_store import FragmentStore
from mglex_core.methylation.steps.calls import Paths, listed, load_regions, region_files
from mglex_core.parallel import DEFAULT_THREADS, ordered_map
from mglex_core.progress import log, report_progress

_FEW_TESTED = 0.1  # of all windows, below which the note on them is a warning


class _Results(NamedTuple):
    packed: bytes
    p_values: Floats
    outcomes: Integers


@dataclass(frozen=True, kw_only=True)
class BipolarOptions(CallOptions, Rules):
    output: StrPath
    calls: StrPath | None = None
    alignments: Paths | None = None
    segments: Paths | None = None
    regions: Paths | None = None
    window: int = 4
    max_span: int = 10_000
    threads: int = DEFAULT_THREADS

    def __post_init__(self) -> None:
        CallOptions.__post_init__(self)
        Rules.__post_init__(self)
        check_range("--window", self.window, MIN_WINDOW, MAX_WINDOW)
        check_range("--max-span", self.max_span, 1, MAX_POSITION)
        if sum(bool(listed(source)) for source in (self.calls, self.alignments, self.segments)) != 1:
            raise UsageError("give one of --calls, --alignments and --segments")
        if not self.alignments and self._changes(*(field.name for field in fields(CallOptions))):
            raise UsageError("the options that turn alignments into calls need --alignments")
        if self.segments and self._changes("regions", "window", "max_span"):
            raise UsageError(
                "--regions, --window and --max-span do not go with --segments, which are already cut"
            )

    def _changes(self, *options: str) -> bool:
        return any(getattr(self, name) != getattr(BipolarOptions, name) for name in options)

    @property
    def inputs(self) -> list[StrPath | None]:
        sources = self.calls, *listed(self.alignments), *listed(self.segments)
        return [*sources, *region_files(self.regions), *self.call_inputs]


def find_loci(folder: Path, options: BipolarOptions, outputs: Outputs) -> None:
    is_paper, threads, store = options.method == "paper", options.threads, None
    if options.segments:
        rows = tables.read_segment_rows(listed(options.segments))
        write_results(
            folder, outputs.scratch(), ordered_map(partial(_from_rows, options), rows, threads), options
        )
        return
    regions, scratch = load_regions(options.regions), outputs.scratch()
    windows = Windows(options.window, options.max_span, options.min_reads, regions, not is_paper)
    if options.calls is not None:
        stream = read_calls(options.calls, scratch, regions=regions, names=False)
    else:
        # Reading takes most of the time. A single tester runs in the thread that hands out the work.
        threads = max(options.threads // 3, 1)
        readers, wanted = options.threads - threads * (threads > 1), windows.needed_regions()
        stream = read_fragments(
            listed(options.alignments), options, scratch, readers, regions=wanted, names=False
        )
    if not is_paper:
        store = FragmentStore(scratch / "fragments")
        stream = store.keep(stream)
    results = ordered_map(
        partial(_from_fragments, options, windows), batches(stream, options.max_span), threads
    )
    write_results(folder, outputs.scratch(), results, options, store)


def _from_rows(rules: Rules, batch: tuple[Rows, int]) -> _Results:
    segments, places = tables.parse_segments(*batch, rules.method != "paper")
    outcomes = np.where(segments.reads < rules.min_reads, TOO_SHALLOW, TESTED)
    return _results(rules, segments, places, np.bincount(outcomes, minlength=OUTCOMES))


def _from_fragments(rules: Rules, windows: Windows, batch: Batch) -> _Results:
    cut = windows.cut(batch)
    return _results(rules, cut.segments, tables.name_segments(cut.chroms, cut.sites), cut.outcomes)


def _results(rules: Rules, segments: Segments, places: pl.DataFrame, outcomes: Integers) -> _Results:
    figures = pl.DataFrame(examine(segments, rules), nan_to_null=True)
    frame = places.hstack(tables.pattern_columns(segments)).hstack(figures)
    p_values = figures["p_value"].to_numpy()[segments.reads >= rules.min_reads]
    return _Results(tables.Spool.pack(frame), p_values, outcomes)


def write_results(
    folder: Path, scratch: Path, results: Iterator[_Results], rules: Rules, store: FragmentStore | None = None
) -> None:
    from mglex_core.methylation.report.segments import Overview, write_segment_report

    spool, discoveries, outcomes = tables.Spool(scratch), FalseDiscoveries(), np.zeros(OUTCOMES, np.int64)
    for result in results:
        spool.add(result.packed)
        discoveries.add(result.p_values)
        outcomes += result.outcomes
        report_progress("Testing segments", int(outcomes[TESTED]))
    overview, called = Overview(rules.min_reads), [pl.DataFrame(schema=CALLED_SCHEMA)]

    def finished() -> Iterator[pl.DataFrame]:
        for frame in map(spool.read, spool.paths):
            p_values = frame["p_value"].to_numpy()
            q_values = discoveries.q_values(p_values)
            verdicts = rules.are_bipolar(frame["gap"].to_numpy(), p_values, q_values)
            frame = frame.with_columns(q_value=q_values, bipolar=verdicts)
            overview.add(frame)
            called.append(frame.filter(verdicts).select(list(CALLED_SCHEMA)))
            yield frame

    tables.write_segments(folder / "segments.tsv", finished())
    bipolar_segments = pl.concat(called)
    loci = merge_loci(bipolar_segments, (spool.read(path, BETWEEN_COLUMNS) for path in spool.paths), rules)
    if store is not None and len(loci):
        loci = measure_loci(loci, store.blocks(), rules)
    tables.write_loci(folder, loci)

    counts = map("{:,}".format, (outcomes[TESTED], len(bipolar_segments), len(loci)))
    log.info("segments tested: %s; bipolar: %s; loci: %s", *counts)
    untested = _untested(outcomes, rules.min_reads)
    advice = "; see --min-reads and --window" if outcomes[TESTED] < outcomes.sum() else ""
    (log.info if outcomes[TESTED] > _FEW_TESTED * outcomes.sum() else log.warning)("%s%s", untested, advice)
    if bipolar_segments["chrom"].has_nulls():
        log.info("segments form loci only if they are named by their positions, like chr1:11_15_40_52")
    caption = f"{untested[0].upper()}{untested[1:]}."
    write_segment_report(folder / "report.pdf", overview, bipolar_segments, loci, rules.describe(), caption)


def _untested(outcomes: Integers, min_reads: int) -> str:
    if not outcomes.any():
        return "there are no calls to test"
    reasons = {
        TOO_SHALLOW: f"have fewer than {min_reads} reads",
        TOO_SHORT: "are spanned by too few of their reads",
        TOO_FEW_CALLS: "lack too many calls",
    }
    parts = ", ".join(f"{outcomes[key]:,} {reason}" for key, reason in reasons.items() if outcomes[key])
    total = f"{outcomes.sum() - outcomes[TESTED]:,} of {outcomes.sum():,} windows could not be tested"
    return f"{total}: {parts}" if parts else total
