"""The options of `calls`, and the step from alignments to their table."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from mglex_core.errors import StrPath, UsageError
from mglex_core.io.bed import read_bed
from mglex_core.io.regions import Regions, typed_region
from mglex_core.methylation.calling.calls import CallOptions
from mglex_core.methylation.calling.sources import read_fragments
from mglex_core.methylation.formats.calls import write_calls
from mglex_core.parallel import DEFAULT_THREADS

Paths = StrPath | Sequence[StrPath]


@dataclass(frozen=True, kw_only=True)
class CallsOptions(CallOptions):
    alignments: Paths
    output: StrPath
    regions: Paths | None = None
    sites: StrPath | None = None
    threads: int = DEFAULT_THREADS

    def __post_init__(self) -> None:
        super().__post_init__()
        if not listed(self.alignments):
            raise UsageError("--alignments needs at least one file")
        for option in ("mask", "variants", "modification", "motif") if self.sites is not None else ():
            if getattr(self, option) != getattr(CallOptions, option):
                raise UsageError(f"--{option} is for methylation calls and does not go with --sites")

    @property
    def inputs(self) -> list[StrPath | None]:
        return [*listed(self.alignments), *region_files(self.regions), self.sites, *self.call_inputs]


def make_calls(table: Path, options: CallsOptions, scratch: Path) -> None:
    paths, regions = listed(options.alignments), load_regions(options.regions)
    stream = read_fragments(paths, options, scratch, options.threads, regions=regions, sites=options.sites)
    write_calls(table, stream, options.variants is not None, options.threads)


def listed(paths: Paths | None) -> list[StrPath]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths or ())


def region_files(regions: Paths | None) -> list[StrPath]:
    return [item for item in listed(regions) if typed_region(item) is None]


def load_regions(regions: Paths | None) -> Regions | None:
    """From BED files and from texts such as chr7:6,728,500-6,731,500."""
    parts = [typed_region(item) or read_bed(item) for item in listed(regions)]
    if not parts:
        return None
    return Regions(
        parts[0].path,
        [chrom for part in parts for chrom in part.chroms],
        np.concatenate([part.starts for part in parts]),
        np.concatenate([part.ends for part in parts]),
        [name for part in parts for name in part.names],
    )
