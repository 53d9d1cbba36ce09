"""Binary calls of sequenced fragments, and the regions and options that select them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Bytes, Flags, Integers
from mglex_core.errors import InputError, StrPath, UsageError, check_choice, check_range
from mglex_core.io.regions import MAX_POSITION
from mglex_core.methylation.calling.motifs import Motif
from mglex_core.runs import offsets_of

NO_HAPLOTYPE = 0
ALLELE = 2  # added to a call at a variant, where those stand among methylation calls
HYDROXYMETHYL_CHOICES = ("missing", "methylated", "unmethylated")


class Modification(NamedTuple):
    """As MM tags name it."""

    base: str
    letter: str  # empty if it has none
    chebi: int


MODIFICATIONS = {
    "5mC": Modification("C", "m", 27551),
    "5hmC": Modification("C", "h", 76792),
    "6mA": Modification("A", "a", 28871),
    "4mC": Modification("C", "", 21839),
}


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
    calls: Bytes  # 1 is methylated or the alternative allele; see also ALLELE
    haplotypes: Integers  # int32, one a fragment
    samples: Integers  # int32, one a fragment
    packed_names: Bytes  # each name and a line feed; empty if the stream was asked for no names
    sample_names: tuple[str, ...]  # of the whole stream; empty if it is one sample with no name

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

    def only(self, keep: Flags) -> tuple[Integers, Integers, Bytes]:
        """The offsets, sites and calls that are left of the same fragments."""
        return offsets_of(keep)[self.offsets], self.sites[keep], self.calls[keep] & np.uint8(1)


@dataclass(frozen=True, kw_only=True)
class CallOptions:
    """How alignments become calls. The fields are options of both `calls` and `bipolar`."""

    names: Sequence[str] = ()
    read_groups: bool = False
    modification: str = "5mC"
    motif: str | Sequence[str] = "CG:0"
    variants: StrPath | None = None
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
        check_choice("--modification", self.modification, tuple(MODIFICATIONS))
        base = MODIFICATIONS[self.modification].base
        if other := next((motif for motif in self.motifs if motif.base != base), None):
            example = "GATC:1" if base == "A" else "CG:0"
            raise UsageError(
                f"{self.modification} needs a --motif that points at {base}, like {example}, not {other}"
            )
        check_range("--min-mapq", self.min_mapq, 0, 255)
        check_range("--min-base-quality", self.min_base_quality, 0, 93)
        check_range("--min-confidence", self.min_confidence, 0.5, 1)
        check_choice("--hydroxymethyl", self.hydroxymethyl, HYDROXYMETHYL_CHOICES)
        for option, bases in zip(("start", "end", "start-r2", "end-r2"), self.trims, strict=True):
            check_range(f"--trim-{option}", bases, 0, MAX_POSITION)

    @cached_property
    def motifs(self) -> list[Motif]:
        texts = [self.motif] if isinstance(self.motif, str) else self.motif or [""]
        return list(dict.fromkeys(map(Motif.parse, texts)))

    @property
    def call_inputs(self) -> list[StrPath | None]:
        return [self.reference, self.mask, self.variants]

    def for_header(self, header: str, path: StrPath) -> CallOptions:
        """Bismark flags read 1 as read 2, and 2 as 1, where read 1 is of a complementary strand.

        With --pbat that is every pair, so the mates' trimming is swapped to match.
        """
        run = re.search(r"^@PG\t.*\bID:Bismark\b.*\s-1\s.*", header, re.M)
        start, end, start_r2, end_r2 = self.trims
        if not run or "--old_flag" in run[0] or (start, end) == (start_r2, end_r2):
            return self
        if "--non_dir" in run[0]:
            problem = "Bismark's flags do not say which mate is read 1 in a non-directional library"
            raise InputError(problem, "trim both alike, or trim the FASTQ files and align again", path)
        if "--pbat" in run[0]:
            return replace(self, trim_start=start_r2, trim_end=end_r2, trim_start_r2=start, trim_end_r2=end)
        return self

    @property
    def trims(self) -> tuple[int, int, int, int]:
        """The start and end of read 1, then of read 2."""
        return (
            self.trim_start,
            self.trim_end,
            self.trim_start if self.trim_start_r2 is None else self.trim_start_r2,
            self.trim_end if self.trim_end_r2 is None else self.trim_end_r2,
        )
