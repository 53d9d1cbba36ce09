"""Marker genes: the profiles that describe them, and where they were found."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mglex_core.arrays import Flags, Floats, Integers

if TYPE_CHECKING:
    from pyhmmer.plan7 import HMM


@dataclass(frozen=True)
class MarkerProfile:
    name: str
    hmm: "HMM[Any]"
    cutoff: float  # the lowest bit score of a true gene


@dataclass(frozen=True)
class Markers:
    """One row a gene, or a piece of one. Positions count from 1 and include both ends."""

    set_size: int  # how many markers were looked for; 0 if read from a table with no rows
    contigs: list[str]
    markers: list[str]
    starts: Integers
    ends: Integers
    forward: Flags
    scores: Floats
    profile_starts: Integers  # which part of the marker's profile the piece covers
    profile_ends: Integers
