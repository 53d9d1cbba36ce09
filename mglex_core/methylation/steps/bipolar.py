"""From fragments or segments to the files of `bipolar`."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.arrays import Floats
from mglex_core.errors import StrPath, UsageError, check_range
from mglex_core.io.outputs import Outputs
from mglex_core.io.regions import MAX_POSITION
from mglex_core.io.tables import Rows
from mglex_core.methylation.bipolar.loci import CALLED_SCHEMA, merge_loci
from mglex_core.methylation.bipolar.segments import MAX_WINDOW, MIN_WINDOW, Segments
from mglex_core.methylation.bipolar.testing import FalseDiscoveries, Rules, examine
from mglex_core.methylation.bipolar.windows import Batch, Windows, batches
from mglex_core.methylation.calling.calls import CallOptions
from mglex_core.methylation.calling.sources import read_fragments
from mglex_core.methylation.formats import segments as tables
from mglex_core.methylation.formats.calls import read_calls
from mglex_core.methylation.steps.calls import Paths, listed, load_regions, region_files
from mglex_core.parallel import DEFAULT_THREADS, ordered_map
from mglex_core.progress import log, report_progress

_Results = tuple[bytes, Floats]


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
    scratch, threads = outputs.scratch(), options.threads
    windows = Windows(options.window, options.max_span, options.min_reads, load_regions(options.regions))
    test = partial(examine_fragments, options, windows)
    if paths := listed(options.alignments):
        # Reading takes most of the time. A single tester runs in the thread that hands out the work.
        testers = max(threads // 3, 1)
        readers, wanted = threads - testers * (testers > 1), windows.needed_regions()
        stream = read_fragments(paths, options, scratch, readers, regions=wanted, names=False)
        results = ordered_map(test, batches(stream), testers)
    elif options.calls is not None:
        results = ordered_map(test, batches(read_calls(options.calls, scratch, names=False)), threads)
    else:
        rows = tables.read_segment_rows(listed(options.segments))
        results = ordered_map(partial(examine_rows, options), rows, threads)
    write_results(folder, tables.Spool(outputs.scratch()), results, options)


def examine_rows(rules: Rules, batch: tuple[Rows, int]) -> _Results:
    return _results(rules, *tables.parse_segments(*batch))


def examine_fragments(rules: Rules, windows: Windows, batch: Batch) -> _Results:
    segments, chroms, places = windows.segments(batch)
    return _results(rules, segments, tables.name_segments(chroms, places))


def _results(rules: Rules, segments: Segments, places: pl.DataFrame) -> _Results:
    figures = pl.DataFrame(examine(segments, rules), nan_to_null=True)
    frame = places.hstack(tables.pattern_columns(segments)).hstack(figures)
    return tables.Spool.pack(frame), figures["p_value"].to_numpy()[segments.reads >= rules.min_reads]


def write_results(folder: Path, spool: tables.Spool, results: Iterator[_Results], rules: Rules) -> None:
    from mglex_core.methylation.report.segments import Overview, write_segment_report

    discoveries, tested = FalseDiscoveries(), 0
    for packed, p_values in results:
        spool.add(packed)
        discoveries.add(p_values)
        tested += len(p_values)
        report_progress("Testing segments", tested)
    known_p, known_q = discoveries.table()
    overview = Overview(rules.min_reads)
    called = [pl.DataFrame(schema=CALLED_SCHEMA)]

    def finished() -> Iterator[pl.DataFrame]:
        for path in spool.paths:
            frame = spool.read(path)
            p_values = frame["p_value"].to_numpy()
            q_values = known_q[np.searchsorted(known_p, p_values)]
            verdicts = rules.are_bipolar(frame["gap"].to_numpy(), p_values, q_values)
            frame = frame.with_columns(q_value=q_values, bipolar=verdicts)
            overview.add(frame)
            called.append(frame.filter(verdicts).select(list(CALLED_SCHEMA)))
            yield frame

    tables.write_segments(folder / "segments.tsv", finished())
    bipolar_segments = pl.concat(called)
    loci = merge_loci(bipolar_segments)
    tables.write_loci(folder, loci)
    write_segment_report(folder / "report.pdf", overview, bipolar_segments, loci, rules.describe())
    log.info(
        "segments tested: %s; bipolar: %s; loci: %s",
        *map("{:,}".format, (tested, len(bipolar_segments), len(loci))),
    )
    if not tested:
        log.info(
            "no segment has %d reads with a call at each of its sites; see --min-reads and --window",
            rules.min_reads,
        )
    if bipolar_segments["chrom"].has_nulls():
        log.info("segments form loci only if they are named by their positions, like chr1:11_15_40_52")
