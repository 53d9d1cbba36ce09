"""Contigs translated in all six frames."""

import re
from bisect import bisect
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Bytes
from mglex_core.jit import kernel
from mglex_core.metagenome.evidence.composition import AMBIGUOUS, BASE_CODES
from mglex_core.metagenome.genetic_code import STANDARD_CODE

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"  # in HMMER's order
# A codon with an ambiguous base; TGA, which some genomes read through; any other stop, or no codon.
UNKNOWN, OPAL, STOP = 20, 21, 22
OPAL_READINGS = "WG"  # in the genetic codes 4 and 25
MARGIN = 32  # stops at both ends of the residues, so that loops need not look out for the ends

_LETTERS = AMINO_ACIDS + "Xu*"
_KINDS = bytes(
    ord("a" if acid in "FIKMNY" else "g" if acid in "AGPR" else " ") for acid in _LETTERS.ljust(256)
)
_TGA = 0b11_10_00
_GAP = b"\0" * 3  # between contigs
_NO_BASE = AMBIGUOUS + 1
_BASE_CODES = np.where(np.arange(256) == 0, _NO_BASE, BASE_CODES).astype(np.uint8)


def _codon_tables() -> Bytes:
    """The residue of three base codes, of three bits each: on the forward strand, and on the reverse."""
    tables = np.full((2, 8, 8, 8), STOP, np.uint8)
    tables[:, :_NO_BASE, :_NO_BASE, :_NO_BASE] = UNKNOWN
    known = np.reshape([_LETTERS.index(letter) for letter in STANDARD_CODE], (4, 4, 4))
    known.flat[_TGA] = OPAL
    tables[:, :4, :4, :4] = known, np.flip(known).T
    return tables.reshape(2, -1)


_CODONS = _codon_tables()
_BEFORE_START = re.compile(rb"(?:...)*?(?=[\x00\x02\x03]\x03\x02)")  # ATG, GTG or TTG, in base codes


@dataclass(frozen=True, order=True)
class Place:
    contig: int
    start: int  # from 1
    end: int  # inclusive
    forward: bool


class Translation:
    """The three forward frames of all contigs, then the three reverse ones, as one array of residues."""

    def __init__(self, contigs: list[bytes]) -> None:
        margin = _GAP * MARGIN
        self._bases = np.frombuffer(_GAP.join([margin, *contigs, margin]), np.uint8)
        lengths = np.fromiter(map(len, contigs), np.int64, len(contigs))
        ends = len(margin) + np.cumsum(lengths + len(_GAP))
        self._starts: list[int] = (ends - lengths).tolist()
        self._frame_length = len(self._bases) // 3 - 1
        self._text = bytearray(6 * self._frame_length)  # the same memory, for quick searches
        self.residues = np.frombuffer(self._text, np.uint8)
        _translate(self._bases, _BASE_CODES, _CODONS, self.residues.reshape(6, -1))

    def open_frame(self, position: int, reach: int) -> tuple[int, int]:
        """The start and end of the stretch with no stop around a residue, cut to `reach` on each side.

        TGA is read through where the residues are mostly those of AT-rich codons, as in nearly all genomes
        with the genetic codes 4 and 25. In GC-rich genomes it is the only stop for kilobases.
        """
        low, high = max(position - reach, 0), min(position + reach, len(self._text))
        low, high = self._widen(position, position, STOP, low, high)
        kinds = self._text[low:high].translate(_KINDS)
        if kinds.count(b"a") > kinds.count(b"g"):
            return low, high
        return self._widen(position, position, OPAL, low, high)

    def locate_gene(self, first: int, last: int) -> Place:
        """The gene around the residues `first` to `last`, from the first start codon to the stop codon.

        A gene that runs into the contig's end or into unknown bases ends there. TGA is a stop unless one
        lies among these residues.
        """
        start, end = 0, len(self._text)
        for stop in (STOP, UNKNOWN) if OPAL in self._text[first:last] else (STOP, UNKNOWN, OPAL):
            start, end = self._widen(first, last, stop, start, end)
        forward = first < 3 * self._frame_length
        if self._text[start - 1] != UNKNOWN and self._is_codon(start - 1):
            low, high = sorted([self._offset(start), self._offset(first)])
            codes = _BASE_CODES[self._bases[low : high + 3]]
            if skipped := _BEFORE_START.match((codes if forward else 3 - codes[::-1]).tobytes()):
                start += skipped.end() // 3
        closed = self._text[end] != UNKNOWN and self._is_codon(end)
        low, high = sorted([self._offset(start), self._offset(end if closed else end - 1)])
        contig = bisect(self._starts, low) - 1
        return Place(contig, low - self._starts[contig] + 1, high - self._starts[contig] + 3, forward)

    def _widen(self, first: int, last: int, stop: int, low: int, high: int) -> tuple[int, int]:
        after = self._text.find(stop, last + 1, high)
        return max(self._text.rfind(stop, low, first) + 1, low), high if after < 0 else after

    def _is_codon(self, residue: int) -> bool:
        offset = self._offset(residue)
        return all(self._bases[offset : offset + 3].tolist())

    def _offset(self, residue: int) -> int:
        frame, codon = divmod(residue, self._frame_length)
        return 3 * (codon if frame < 3 else self._frame_length - 1 - codon) + frame % 3


def spellings(residues: Bytes) -> set[str]:
    """The protein in each genetic code that reads through TGA."""
    text = np.frombuffer(_LETTERS.encode(), np.uint8)[residues].tobytes().decode()
    return {text.replace(_LETTERS[OPAL], acid) for acid in OPAL_READINGS}


@kernel
def _translate(bases: Bytes, codes: Bytes, codons: Bytes, frames: Bytes) -> None:
    length = frames.shape[1]
    word = np.uint64(codes[bases[0]] * 8 + codes[bases[1]])
    for codon in range(length):
        for frame in range(3):
            word = ((word << np.uint64(3)) | codes[bases[np.uint64(3 * codon + frame + 2)]]) & np.uint64(511)
            frames[frame, codon] = codons[0, word]
            frames[3 + frame, np.uint64(length - 1 - codon)] = codons[1, word]
