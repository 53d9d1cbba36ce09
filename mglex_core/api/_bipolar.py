from collections.abc import Iterator, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.api._calls import call_options
from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath, UsageError, check_range
from mglex_core.formats import segments as tables
from mglex_core.formats.bed import read_bed
from mglex_core.formats.call_sources import read_fragments
from mglex_core.formats.calls import read_calls
from mglex_core.formats.tables import Rows
from mglex_core.parallel import DEFAULT_THREADS, ordered_map
from mglex_core.progress import log, report_progress
from mglex_core.reads.bipolar import FalseDiscoveries, Rules, examine
from mglex_core.reads.loci import CALLED_SCHEMA, merge_loci
from mglex_core.reads.windows import Batch, Windows, batches
from mglex_core.records.arrays import Floats
from mglex_core.records.calls import MAX_POSITION, CallOptions
from mglex_core.records.segments import MAX_WINDOW, MIN_WINDOW, Segments

# A block of results packed for the spool, and the p-values of its tested segments.
_Results = tuple[bytes, Floats]
WINDOW, MAX_SPAN = 4, 10_000


def bipolar(
    *,
    output: StrPath,
    calls: StrPath | None = None,
    alignments: StrPath | None = None,
    segments: StrPath | Sequence[StrPath] | None = None,
    regions: StrPath | None = None,
    window: int = WINDOW,
    max_span: int = MAX_SPAN,
    min_reads: int = Rules.min_reads,
    method: str = Rules.method,
    tau: float = Rules.tau,
    delta: float = Rules.delta,
    min_group: int = Rules.min_group,
    fdr: float = Rules.fdr,
    reference: StrPath | None = None,
    mask: StrPath | None = None,
    min_mapq: int = CallOptions.min_mapq,
    min_base_quality: int = CallOptions.min_base_quality,
    keep_duplicates: bool = False,
    trim_start: int = CallOptions.trim_start,
    trim_end: int = CallOptions.trim_end,
    trim_start_r2: int | None = None,
    trim_end_r2: int | None = None,
    min_confidence: float = CallOptions.min_confidence,
    hydroxymethyl: str = CallOptions.hydroxymethyl,
    unlisted_unknown: bool = False,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Find loci whose reads form a hypomethylated and a hypermethylated group.

    The input is one of `calls`, `alignments` and `segments`. The folder gets `segments.tsv`, `loci.bed`,
    `loci.tsv` and `report.pdf`.
    """
    options = call_options(locals())
    rules = Rules(method, tau, delta, min_reads, min_group, fdr)
    check_range("--window", window, MIN_WINDOW, MAX_WINDOW)
    check_range("--max-span", max_span, 1, MAX_POSITION)
    paths = [segments] if isinstance(segments, str | PathLike) else list(segments or ())
    if (calls is not None) + (alignments is not None) + bool(paths) != 1:
        raise UsageError("give one of --calls, --alignments and --segments")
    if alignments is None and options != CallOptions():
        raise UsageError("the options that turn alignments into calls need --alignments")
    if paths and (regions, window, max_span) != (None, WINDOW, MAX_SPAN):
        raise UsageError(
            "--regions, --window and --max-span do not go with --segments, which are already cut"
        )

    with tool_run("bipolar", [calls, alignments, *paths, regions, reference, mask], threads) as outputs:
        folder, scratch = outputs.folder(output), outputs.scratch()
        windows = Windows(window, max_span, min_reads, None if regions is None else read_bed(regions))
        test = partial(_from_fragments, rules, windows)
        if alignments is not None:
            # Reading takes most of the time. A single tester runs in the thread that hands out the work.
            testers = max(threads // 3, 1)
            readers, wanted = threads - testers * (testers > 1), windows.needed_regions()
            stream = read_fragments(alignments, options, scratch, readers, regions=wanted, names=False)
            results = ordered_map(test, batches(stream), testers)
        elif calls is not None:
            results = ordered_map(test, batches(read_calls(calls, scratch, names=False)), threads)
        else:
            results = ordered_map(partial(_from_rows, rules), tables.read_segment_rows(paths), threads)
        _write_results(folder, tables.Spool(outputs.scratch()), results, rules)


def _from_rows(rules: Rules, batch: tuple[Rows, int]) -> _Results:
    return _results(rules, *tables.parse_segments(*batch))


def _from_fragments(rules: Rules, windows: Windows, batch: Batch) -> _Results:
    segments, chroms, places = windows.segments(batch)
    return _results(rules, segments, tables.name_segments(chroms, places))


def _results(rules: Rules, segments: Segments, places: pl.DataFrame) -> _Results:
    figures = pl.DataFrame(examine(segments, rules), nan_to_null=True)
    frame = places.hstack(tables.pattern_columns(segments)).hstack(figures)
    return tables.Spool.pack(frame), figures["p_value"].to_numpy()[segments.reads >= rules.min_reads]


def _write_results(folder: Path, spool: tables.Spool, results: Iterator[_Results], rules: Rules) -> None:
    from mglex_core.report.segments import Overview, write_segment_report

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
