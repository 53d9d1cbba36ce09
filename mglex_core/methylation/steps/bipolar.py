"""From fragments or segments to the files of `bipolar`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.arrays import Floats
from mglex_core.io.tables import Rows
from mglex_core.methylation.bipolar.loci import CALLED_SCHEMA, merge_loci
from mglex_core.methylation.bipolar.segments import Segments
from mglex_core.methylation.bipolar.testing import FalseDiscoveries, Rules, examine
from mglex_core.methylation.bipolar.windows import Batch, Windows
from mglex_core.methylation.formats import segments as tables
from mglex_core.progress import log, report_progress

_Results = tuple[bytes, Floats]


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
