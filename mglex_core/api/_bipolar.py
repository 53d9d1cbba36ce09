from collections.abc import Sequence
from functools import partial
from os import PathLike

from mglex_core.api._calls import call_options
from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath, UsageError, check_range
from mglex_core.io.bed import read_bed
from mglex_core.io.regions import MAX_POSITION
from mglex_core.methylation.bipolar.segments import MAX_WINDOW, MIN_WINDOW
from mglex_core.methylation.bipolar.testing import Rules
from mglex_core.methylation.bipolar.windows import Windows, batches
from mglex_core.methylation.calling.calls import CallOptions
from mglex_core.methylation.calling.sources import read_fragments
from mglex_core.methylation.formats import segments as tables
from mglex_core.methylation.formats.calls import read_calls
from mglex_core.methylation.steps.bipolar import examine_fragments, examine_rows, write_results
from mglex_core.parallel import DEFAULT_THREADS, ordered_map

# A block of results packed for the spool, and the p-values of its tested segments.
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
        test = partial(examine_fragments, rules, windows)
        if alignments is not None:
            # Reading takes most of the time. A single tester runs in the thread that hands out the work.
            testers = max(threads // 3, 1)
            readers, wanted = threads - testers * (testers > 1), windows.needed_regions()
            stream = read_fragments(alignments, options, scratch, readers, regions=wanted, names=False)
            results = ordered_map(test, batches(stream), testers)
        elif calls is not None:
            results = ordered_map(test, batches(read_calls(calls, scratch, names=False)), threads)
        else:
            results = ordered_map(partial(examine_rows, rules), tables.read_segment_rows(paths), threads)
        write_results(folder, tables.Spool(outputs.scratch()), results, rules)
