"""Contigs translated in all six frames."""

from dataclasses import dataclass

import numpy as np

from mglex_core.features.composition import AMBIGUOUS, BASE_CODES
from mglex_core.jit import kernel
from mglex_core.records.arrays import Bytes, Integers

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"  # in HMMER's order
# A codon with an ambiguous base; TGA, which some genomes read as tryptophan; any other stop, or no codon.
UNKNOWN, OPAL, STOP = 20, 21, 22
LEAD = 15  # about how many residues it takes for an alignment to stand out
MARGIN = 32  # stops at both ends of the residues, so that loops need not look out for the ends

_LETTERS = AMINO_ACIDS + "Xu*"
_CODE = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSSuCWCLFLF"  # codons in the order of ACGT
_SPELLING = np.frombuffer(_LETTERS.replace("u", "W").encode(), np.uint8)
_GAP = b"\0" * 3  # between contigs
_NO_BASE = AMBIGUOUS + 1
_BASE_CODES = np.where(np.arange(256) == 0, _NO_BASE, BASE_CODES).astype(np.uint8)


def _codon_tables() -> Bytes:
    """The residue of three base codes, of three bits each: on the forward strand, and on the reverse."""
    tables = np.full((2, 8, 8, 8), STOP, np.uint8)
    tables[:, :_NO_BASE, :_NO_BASE, :_NO_BASE] = UNKNOWN
    known = np.reshape([_LETTERS.index(letter) for letter in _CODE], (4, 4, 4))
    tables[:, :4, :4, :4] = known, np.flip(known).T
    return tables.reshape(2, -1)


_CODONS = _codon_tables()
_START_CODONS = BASE_CODES[[list(b"ATG"), list(b"GTG"), list(b"TTG")]]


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
        self._ends = len(margin) + np.cumsum(lengths + len(_GAP))
        self._starts = self._ends - lengths
        self._frame_length = len(self._bases) // 3 - 1
        frames = np.empty((6, self._frame_length), np.uint8)
        _translate(self._bases, _BASE_CODES, _CODONS, frames)
        self.residues = frames.ravel()

    def locate_gene(self, first: int, last: int) -> Place:
        """The gene that holds the residues `first` to `last`, with its stop codon.

        It begins at the open frame's first start codon, unless the frame is open to the contig's end.
        """
        # An alignment's first residues are the least sure: they may lie before the gene.
        latest_start = (first + last) // 2 if last - first < 2 * LEAD else first + LEAD
        first, last = self._open_end(latest_start, -1), self._open_end(last, 1)
        forward = first < 3 * self._frame_length
        contig = int(np.searchsorted(self._ends, self._codon_offsets(np.array(first))))
        start, end = int(self._starts[contig]), int(self._ends[contig])
        codons = self._codon_offsets(np.arange(first - 1, last + 2))
        inside = (codons >= start) & (codons + 3 <= end)
        begin = 1
        if inside[0]:
            letters = _BASE_CODES[self._bases[codons[1 : latest_start - first + 2, None] + np.arange(3)]]
            letters = letters if forward else 3 - letters[:, ::-1]
            begin += int((letters[:, None] == _START_CODONS).all(axis=2).any(axis=1).argmax())
        low, high = sorted((int(codons[begin]), int(codons[-1 if inside[-1] else -2])))
        return Place(contig, low - start + 1, high - start + 3, forward)

    def _open_end(self, residue: int, direction: int) -> int:
        """The last residue before the next stop in this direction."""
        ahead, length = self.residues[residue + direction :: direction], 256
        while not (stops := ahead[:length] >= OPAL).any():
            length *= 4
        return residue + direction * int(stops.argmax())

    def _codon_offsets(self, residues: Integers) -> Integers:
        frames, codons = np.divmod(residues, self._frame_length)
        return 3 * np.where(frames < 3, codons, self._frame_length - 1 - codons) + frames % 3


def spell(residues: Bytes) -> str:
    return _SPELLING[residues].tobytes().decode()


@kernel
def _translate(bases: Bytes, codes: Bytes, codons: Bytes, frames: Bytes) -> None:
    length = frames.shape[1]
    word = np.uint64(codes[bases[0]] * 8 + codes[bases[1]])
    for codon in range(length):
        for frame in range(3):
            word = ((word << np.uint64(3)) | codes[bases[np.uint64(3 * codon + frame + 2)]]) & np.uint64(511)
            frames[frame, codon] = codons[0, word]
            frames[3 + frame, np.uint64(length - 1 - codon)] = codons[1, word]
