"""Intervals and positions on a genome."""

import re
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.errors import StrPath

MAX_POSITION = 2**31 - 1  # as in BAM


@dataclass(frozen=True)
class Regions:
    """Half-open, 0-based intervals in the order of their file. They may overlap."""

    path: StrPath
    chroms: list[str]
    starts: Integers
    ends: Integers
    names: list[str]  # empty text where the file gives none; they may repeat

    def __len__(self) -> int:
        return len(self.chroms)


def natural_order(name: str) -> tuple[list[str], str]:
    """A sort key that puts chr2 before chr10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)], name


def places_of(chroms: Integers, positions: Integers) -> Integers:
    """One int64 for a chromosome's number and a position on it, which sorts by both."""
    return (chroms.astype(np.int64) << 32) + positions
