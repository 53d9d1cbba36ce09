"""Motifs: the bases around a modified one, and where the calls of the two strands go."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.errors import UsageError

MAX_MOTIF_LENGTH = 32
# A letter's place in this text is its set of bases, as BAM stores it. Complementing reverses the four bits.
_LETTERS = "=ACMGRSVTWYHKDBN"
_COMPLEMENTS = str.maketrans(_LETTERS, "=TGKCYSBAWRDMHVN")
_BASE_CODES = np.zeros(256, np.uint8)
_BASE_CODES[list(b"ACGTacgt")] = 1, 2, 4, 8, 1, 2, 4, 8


class MotifPattern(NamedTuple):
    """A motif for kernels. Row 0 is the top strand and row 1 the bottom one, both read along the top one."""

    bases: Bytes  # shape (2, length): sets of bases
    offsets: Integers  # of the modified base in each row
    shifts: Integers  # from a site to each strand's modified base


@dataclass(frozen=True)
class Motif:
    letters: str
    offset: int

    @classmethod
    def parse(cls, text: str) -> Motif:
        parts = re.fullmatch(rf"([{_LETTERS[1:]}]{{1,{MAX_MOTIF_LENGTH}}}):(\d\d?)", text.strip().upper())
        if not parts or int(parts[2]) >= len(parts[1]):
            raise UsageError(
                f"--motif must be up to {MAX_MOTIF_LENGTH} IUPAC letters and the place of the modified base, "
                f"counted from 0, such as GATC:1, not {text!r}"
            )
        return cls(parts[1], int(parts[2]))

    def __str__(self) -> str:
        return f"{self.letters}:{self.offset}"

    @property
    def base(self) -> str:
        return self.letters[self.offset]

    @cached_property
    def shift(self) -> int:
        """The strands share a site if the modified base lies in a palindrome, such as the CG of HCG.

        This is the distance to its mirror image in the longest one, or else 0.
        """
        letters, ends = self.letters, range(len(self.letters) + 1)
        palindromes = [
            (stop - start, start + stop - 1 - 2 * self.offset)
            for start in ends[: self.offset + 1]
            for stop in ends[self.offset + 1 :]
            if letters[start:stop] == _reverse_complement(letters[start:stop])
        ]
        return max(palindromes, default=(0, 0))[1]

    @cached_property
    def pattern(self) -> MotifPattern:
        rows = [list(map(_LETTERS.index, row)) for row in (self.letters, _reverse_complement(self.letters))]
        offsets = self.offset, len(self.letters) - 1 - self.offset
        return MotifPattern(np.array(rows, np.uint8), np.array(offsets), np.array([0, self.shift]))

    def find(self, sequence: bytes) -> tuple[Integers, Bytes]:
        """The sites of a sequence, and for each a bit for every strand that has the motif there."""
        codes, found = _BASE_CODES[np.frombuffer(sequence, np.uint8)], []
        for bases, offset, shift in zip(*self.pattern, strict=True):
            fits = np.ones(max(len(codes) - len(bases) + 1, 0), bool)
            for place, allowed in enumerate(bases):
                fits &= (codes[place : place + len(fits)] & allowed) > 0
            found.append(np.flatnonzero(fits) + (offset - shift))
        strands = codes  # its room is free again
        strands[:] = 0
        strands[found[0]] = 1
        strands[found[1]] |= 2
        sites = np.flatnonzero(strands)
        return sites, strands[sites]


CPG = Motif("CG", 0)


def _reverse_complement(letters: str) -> str:
    return letters.translate(_COMPLEMENTS)[::-1]
