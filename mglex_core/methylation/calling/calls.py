"""Binary calls of sequenced fragments, and the regions and options that select them."""

from dataclasses import dataclass

from mglex_core.arrays import Bytes, Integers
from mglex_core.errors import StrPath, check_choice, check_range
from mglex_core.io.regions import MAX_POSITION

NO_HAPLOTYPE = 0
HYDROXYMETHYL_CHOICES = ("missing", "methylated", "unmethylated")


@dataclass(frozen=True)
class Calls:
    """One or more fragments of one chromosome, each with at least one call.

    In a stream of these, each chromosome's blocks are consecutive and fragments are in order of their first
    site, within and across blocks. So no later fragment has a site before `first_sites[-1]`. Where blocks end
    is arbitrary. Chromosomes come in the order of the genome, or from a table in `natural_order`.
    """

    chrom: str
    offsets: Integers  # int64, from 0: fragment i has the sites and calls offsets[i]:offsets[i + 1]
    sites: Integers  # int32, 0-based, rising within a fragment; a CpG is at its forward-strand C
    calls: Bytes  # 1 is methylated or the alternative allele
    haplotypes: Integers  # int32, one a fragment
    packed_names: Bytes  # each name and a line feed; empty if the stream was asked for no names

    def __len__(self) -> int:
        return len(self.haplotypes)

    @property
    def first_sites(self) -> Integers:
        return self.sites[self.offsets[:-1]]

    @property
    def last_sites(self) -> Integers:
        return self.sites[self.offsets[1:] - 1]

    def names(self) -> list[str]:
        return self.packed_names.tobytes().decode(errors="replace").split("\n")[:-1]


@dataclass(frozen=True)
class CallOptions:
    """How alignments become calls. The fields are options of both `calls` and `bipolar`."""

    reference: StrPath | None = None
    mask: StrPath | None = None
    min_mapq: int = 10
    min_base_quality: int = 10
    keep_duplicates: bool = False
    trim_start: int = 0
    trim_end: int = 0
    trim_start_r2: int | None = None
    trim_end_r2: int | None = None
    min_confidence: float = 0.8
    hydroxymethyl: str = "missing"
    unlisted_unknown: bool = False

    def __post_init__(self) -> None:
        check_range("--min-mapq", self.min_mapq, 0, 255)
        check_range("--min-base-quality", self.min_base_quality, 0, 93)
        check_range("--min-confidence", self.min_confidence, 0.5, 1)
        check_choice("--hydroxymethyl", self.hydroxymethyl, HYDROXYMETHYL_CHOICES)
        for option, bases in zip(("start", "end", "start-r2", "end-r2"), self.trims, strict=True):
            check_range(f"--trim-{option}", bases, 0, MAX_POSITION)

    @property
    def trims(self) -> tuple[int, int, int, int]:
        """The start and end of read 1, then of read 2."""
        return (
            self.trim_start,
            self.trim_end,
            self.trim_start if self.trim_start_r2 is None else self.trim_start_r2,
            self.trim_end if self.trim_end_r2 is None else self.trim_end_r2,
        )
