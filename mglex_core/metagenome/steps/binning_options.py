"""The options of `bin` and `refine`. Their fields are the keywords of the two functions in `api`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mglex_core.errors import StrPath, UsageError, check_range
from mglex_core.limits import MAX_CONTIG_LENGTH
from mglex_core.metagenome.binning.recovery import Settings
from mglex_core.metagenome.formats.bins import BinSource, bin_paths
from mglex_core.metagenome.steps.extraction import DEFAULT_SAMPLE_ID, check_sample_id
from mglex_core.metagenome.steps.markers import check_marker_options
from mglex_core.metagenome.steps.reads import MIN_PLACED, ReadFiles
from mglex_core.metagenome.steps.samples import Splitting
from mglex_core.parallel import DEFAULT_THREADS


@dataclass(frozen=True, kw_only=True)
class BinOptions:
    contigs: StrPath
    output: StrPath
    coverage: StrPath | None = None
    reads: Sequence[StrPath] = ()
    mates: Sequence[StrPath] = ()
    alignments: Sequence[StrPath] = ()
    names: Sequence[str] = ()
    min_identity: float | None = None
    min_placed: float = MIN_PLACED
    taxonomy: StrPath | None = None
    links: Sequence[StrPath] = ()
    markers: StrPath | None = None
    no_markers: bool = False
    min_length: int = Settings.min_length
    min_bin_size: int = Settings.min_bin_size
    min_probability: float = Settings.min_probability
    split_by: str | None = None
    no_split: bool = False
    prefix: str | None = None
    sample_id: str = DEFAULT_SAMPLE_ID
    no_report: bool = False
    threads: int = DEFAULT_THREADS

    def __post_init__(self) -> None:
        check_range("--min-length", self.min_length, 1, MAX_CONTIG_LENGTH)
        check_range("--min-bin-size", self.min_bin_size, 0, MAX_CONTIG_LENGTH)
        check_range("--min-probability", self.min_probability, 0, 1)
        _ = self.read_files, self.splitting  # they check their own options
        if self.reads and self.alignments:
            raise UsageError("give --reads or --alignments, not both")
        measured = "--reads" if self.reads else "--alignments" if self.alignments else None
        if measured and (self.coverage is not None or self.links):
            raise UsageError(f"{measured} takes the place of --coverage and --links: give one or the other")
        if self.names and not measured:
            raise UsageError("--names needs --alignments or --reads")
        check_range("--min-identity", self.min_identity or 0, 0, 1)
        if self.min_identity is not None and not measured:
            raise UsageError("--min-identity needs --alignments or --reads")
        check_marker_options(self.markers, self.no_markers)
        if self.prefix is not None and not re.fullmatch(r"\w[\w.-]{0,39}", self.prefix, re.ASCII):
            allowed = "up to 40 letters, digits and the marks _.-, with no . or - first"
            raise UsageError(f"--prefix must be {allowed}, not {self.prefix!r}")
        check_sample_id(self.sample_id)

    @property
    def settings(self) -> Settings:
        return Settings(self.min_length, self.min_bin_size, self.min_probability)

    @property
    def read_files(self) -> ReadFiles:
        return ReadFiles(self.reads, self.mates, self.min_placed)

    @property
    def splitting(self) -> Splitting:
        return Splitting(self.split_by, self.no_split)

    @property
    def inputs(self) -> list[StrPath | None]:
        depths = [self.coverage, *self.read_files.stored, *self.alignments]
        return [self.contigs, *depths, self.taxonomy, *self.links, self.markers]


@dataclass(frozen=True, kw_only=True)
class RefineOptions(BinOptions):
    bins: BinSource
    binning_names: Sequence[str] | None = None

    @property
    def inputs(self) -> list[StrPath | None]:
        return [*super().inputs, *bin_paths(self.bins)]
