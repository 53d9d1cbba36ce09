"""Intervals and positions on a genome."""

import os
import re
from dataclasses import dataclass, replace

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.errors import StrPath, UsageError

MAX_POSITION = 2**31 - 1  # as in BAM


@dataclass(frozen=True)
class Regions:
    """Half-open, 0-based intervals in the order of their file. They may overlap."""

    path: StrPath  # or the text that was typed
    chroms: list[str]
    starts: Integers
    ends: Integers
    names: list[str]  # empty text where the file gives none; they may repeat

    def __len__(self) -> int:
        return len(self.chroms)

    def widened(self, bases: int) -> Regions:
        starts, ends = np.maximum(self.starts - bases, 0), np.minimum(self.ends + bases, MAX_POSITION)
        return replace(self, starts=starts, ends=ends)


def typed_region(text: StrPath) -> Regions | None:
    """The region of a text such as chr7:6,728,500-6,731,500, counted from 1, unless a file has that name."""
    parts = re.fullmatch(r"\s*(\S+):\s*(\d[\d,]{0,20})\s*[-\u2013]\s*(\d[\d,]{0,20})\s*", str(text))
    if not parts or os.path.lexists(text):
        return None
    start, end = (int(number.replace(",", "")) for number in parts.groups()[1:])
    if not 1 <= start <= end <= MAX_POSITION:
        raise UsageError(f"the region {text} must run upwards from 1 or more to at most {MAX_POSITION:,}")
    return Regions(text, [parts[1]], np.array([start - 1]), np.array([end]), [f"{parts[1]}:{start}-{end}"])


def natural_order(name: str) -> tuple[list[str], str]:
    """A sort key that puts chr2 before chr10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)], name


def places_of(chroms: Integers, positions: Integers) -> Integers:
    """One int64 for a chromosome's number and a position on it, which sorts by both."""
    return (chroms.astype(np.int64) << 32) + positions
