"""Contigs translated in all six frames."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.jit import kernel
from mglex_core.metagenome.evidence.composition import AMBIGUOUS, BASE_CODES

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"  # in HMMER's order
# A codon with an ambiguous base; TGA, which some genomes read as tryptophan; any other stop, or no codon.
UNKNOWN, OPAL, STOP = 20, 21, 22
MARGIN = 32  # stops at both ends of the residues, so that loops need not look out for the ends

_LETTERS = AMINO_ACIDS + "Xu*"
_CODE = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSSuCWCLFLF"  # codons in the order of ACGT
_CODE_4_SIGNS = np.array(
    [[letter in kind for letter in _LETTERS[:STOP]] for kind in ("FIKMNY", "AGPR", "u", "W")]
)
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
        """The gene around the residues `first` to `last`, from the first start codon to the stop codon.

        A gene that runs into the contig's end or into unknown bases ends there.
        """
        before, after = self._next_break(first, -1), self._next_break(last, 1)
        forward = first < 3 * self._frame_length
        codons = self._codon_offsets(np.arange(before, after + 1))
        contig = int(np.searchsorted(self._ends, codons[1]))
        opened, closed = self._codes(codons[[0, -1]]).max(axis=1) < AMBIGUOUS
        begin = 1
        if opened:
            letters = self._codes(codons[1 : first - before + 1])
            letters = letters if forward else 3 - letters[:, ::-1]
            begin += int((letters[:, None] == _START_CODONS).all(axis=2).any(axis=1).argmax())
        low, high = np.sort(codons[[begin, -1 if closed else -2]] - self._starts[contig]).tolist()
        return Place(contig, low + 1, high + 3, forward)

    def _next_break(self, residue: int, direction: int) -> int:
        ahead, length = self.residues[residue + direction :: direction], 1024
        while not (breaks := ahead[:length] >= UNKNOWN).any():
            length *= 4
        return residue + direction * (int(breaks.argmax()) + 1)

    def _codes(self, codons: Integers) -> Bytes:
        codes: Bytes = _BASE_CODES[self._bases[codons[:, None] + np.arange(3)]]
        return codes

    def _codon_offsets(self, residues: Integers) -> Integers:
        frames, codons = np.divmod(residues, self._frame_length)
        offsets: Integers = 3 * np.where(frames < 3, codons, self._frame_length - 1 - codons) + frames % 3
        return offsets


def open_frame(residues: Bytes, position: int, reach: int) -> tuple[int, int]:
    """The start and end of the stretch with no stop around a position, cut to `reach` on each side.

    TGA is read through where the stretch could be in genetic code 4: it is rich in the residues of AT-rich
    codons, and TGA would make over a third of its tryptophans.
    """
    low = max(position - reach, 0)
    window = residues[low : position + reach].tobytes()
    start, end = _around(window, position - low, STOP, 0, len(window))
    at_rich, gc_rich, opals, tryptophans = _CODE_4_SIGNS @ np.bincount(
        residues[low + start : low + end], minlength=STOP
    )
    if at_rich <= gc_rich or 2 * opals <= tryptophans:
        start, end = _around(window, position - low, OPAL, start, end)
    return low + start, low + end


def _around(window: bytes, position: int, stop: int, start: int, end: int) -> tuple[int, int]:
    after = window.find(stop, position, end)
    return max(window.rfind(stop, start, position) + 1, start), end if after < 0 else after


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
