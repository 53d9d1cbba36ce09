from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath, UsageError
from mglex_core.io.bed import read_bed
from mglex_core.methylation.calling.calls import CallOptions
from mglex_core.methylation.calling.sources import read_fragments
from mglex_core.methylation.formats.calls import write_calls
from mglex_core.parallel import DEFAULT_THREADS


def calls(
    *,
    alignments: StrPath,
    output: StrPath,
    regions: StrPath | None = None,
    sites: StrPath | None = None,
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
    """Write a table of each fragment's CpG methylation calls, or with `sites` of its alleles."""
    options = call_options(locals())
    if sites is not None and mask is not None:
        raise UsageError("--mask is for methylation calls and does not go with --sites")
    with tool_run("calls", [alignments, regions, sites, reference, mask], threads) as outputs:
        table = outputs.file(output, r"read\tchrom\t")
        wanted = None if regions is None else read_bed(regions)
        stream = read_fragments(alignments, options, outputs.scratch(), threads, regions=wanted, sites=sites)
        write_calls(table, stream, threads)


def call_options(arguments: Mapping[str, Any]) -> CallOptions:
    """From the arguments of a tool that has all of these options."""
    return CallOptions(**{field.name: arguments[field.name] for field in fields(CallOptions)})
