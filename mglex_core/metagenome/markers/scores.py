"""A quick estimate of HMMER's bit score, by the Forward algorithm in a band that follows the alignment."""

from dataclasses import dataclass
from math import log2
from typing import Any

import numpy as np
from pyhmmer.plan7 import HMM, Background

from mglex_core.arrays import Bytes, Floats, Integers
from mglex_core.jit import kernel
from mglex_core.metagenome.markers.translation import AMINO_ACIDS, OPAL, OPAL_READINGS, STOP

_BEAM = 2.0**-24  # the band holds the cells that have this share of the row's best
_LOCK = 2.0  # an alignment is under way while a cell is this many times the begin state
_EDGE_BITS, _EDGE = 8, 8  # what chance can add at an end of an alignment, and as many true residues
_NOISE_BITS = -2  # what the chance matches of a frame add up to
_BIAS_PRIOR_BITS = -8  # HMMER's prior for a biased composition
_MM, _MI, _MD, _IM, _II, _DM, _DD, _ENTRY = range(8)


@dataclass(frozen=True)
class Alignment:
    score: float  # in bits, less the bias
    bias: float  # the bits that are owed to composition alone
    first: int  # the residues that surely align, from 0 and inclusive
    last: int
    first_column: int  # of the profile, from 1 and inclusive
    last_column: int


class ProfileScorer:
    """A profile as HMMER sets it up to search: local, with any number of domains. Column 0 is empty."""

    def __init__(self, hmm: HMM[Any]) -> None:
        self.length = hmm.M
        self.background = np.array(Background(hmm.alphabet).residue_frequencies, np.float64)
        self.emissions = np.array(hmm.match_emissions, np.float64)  # type: ignore[attr-defined]
        transitions = np.array(hmm.transition_probabilities, np.float64)  # type: ignore[attr-defined]
        self.occupancy = _occupancy(transitions)
        self.odds = np.zeros((STOP + 1, hmm.M + 1))  # (residues, columns)
        known = self.odds[: len(AMINO_ACIDS)]
        known[:, 1:] = np.maximum(self.emissions[1:] / self.background, 1e-9).T
        self.odds[len(AMINO_ACIDS), 1:] = np.exp(self.background @ np.log(known[:, 1:]))
        self.odds[OPAL] = self.odds[[AMINO_ACIDS.index(acid) for acid in OPAL_READINGS]].mean(axis=0)
        entries = self.occupancy / (self.occupancy @ np.arange(hmm.M + 1, 0, -1))
        self._moves = np.column_stack([transitions, entries])
        self._moves[[0, -1], :_ENTRY] = 0

    def align(self, residues: Bytes, lowest: float) -> Alignment | None:
        """The alignment of a protein, unless it scores under `lowest` even with its bias."""
        length = len(residues)
        path, totals = np.zeros(length, np.int64), np.zeros(length)
        bits = _forward(residues, self.odds, self._moves, np.zeros((self.length + 1, 3)), path, totals)
        bits -= length * log2(length / (length + 1)) - log2(length + 1)
        if bits < lowest:
            return None
        gains = np.zeros(self.length + 1)
        first, last, low, high = _outline(path, totals, gains)
        excess = _composition_bits(residues, self.odds, path, first, last)
        bias = float(np.logaddexp2(0, excess + _BIAS_PRIOR_BITS))
        return Alignment(bits - bias, bias, first, last, max(low - _EDGE, 1), min(high + _EDGE, self.length))


def _occupancy(transitions: Floats) -> Floats:
    """How often each column is matched, not deleted. pyhmmer's own method corrupts the heap."""
    shares = [float(transitions[0, _MM] + transitions[0, _MI])]
    for kept, resumed in zip(1 - transitions[1:-1, _MD], transitions[1:-1, _DM], strict=True):
        shares.append(shares[-1] * kept + (1 - shares[-1]) * resumed)
    return np.array([0, *shares])


@kernel
def _outline(path: Integers, totals: Floats, gains: Floats) -> tuple[int, int, int, int]:
    """The residues and the columns where the score climbs. `totals` and `gains` get each one's climb."""
    top = float(_NOISE_BITS)
    for row in range(len(path)):
        totals[row] = max(totals[row] - top, 0)
        top += totals[row]
        gains[path[row]] += totals[row]
    return (*_core(totals, top - _NOISE_BITS), *_core(gains, top - _NOISE_BITS))


@kernel
def _core(climbs: Floats, total: float) -> tuple[int, int]:
    """The range that holds all of the climb but its edges."""
    edge, gained, low, high = min(_EDGE_BITS, total / 4), 0.0, 0, 0
    for climb in climbs[:-1]:
        gained += climb
        low += gained < edge
        high += gained < total - edge
    return low, high


@kernel
def _composition_bits(residues: Bytes, odds: Floats, path: Integers, first: int, last: int) -> float:
    """What the aligned residues would score in any order, against the mean of their columns."""
    bits = 0.0
    for acid in range(STOP):
        expected, count = 0.0, 0
        for row in range(first, last + 1):
            expected += odds[acid, path[row]]
        for row in range(max(first - _EDGE, 0), min(last + _EDGE + 1, len(residues))):
            count += residues[row] == acid
        bits += count * log2(expected / (last - first + 1))
    return bits


@kernel
def _forward(
    residues: Bytes, odds: Floats, moves: Floats, cells: Floats, path: Integers, totals: Floats
) -> float:
    """The bits of all alignments. For each residue, fill in the best column and the bits that end there."""
    columns = len(moves) - 1
    leave = 3 / (len(residues) + 3)
    before, between, bits = 1.0, 0.0, 0.0  # HMMER's states N and J; C equals J
    low, high = 1, columns
    for row in range(len(residues)):
        emit = odds[residues[row]]
        begin = (before + between) * leave
        arriving = deleted = total = best = 0.0
        best_column = column = low
        floor = 0.0
        while column <= high or (column <= columns and arriving + deleted > floor):
            at = np.uint64(column)
            move, cell = moves[at], cells[at]
            matched = (arriving + begin * move[_ENTRY]) * emit[at]
            arriving = cell[0] * move[_MM] + cell[1] * move[_IM] + cell[2] * move[_DM]
            cell[1] = cell[0] * move[_MI] + cell[1] * move[_II]
            cell[0], cell[2] = matched, deleted
            total += matched + deleted
            deleted = matched * move[_MD] + deleted * move[_DD]
            if matched > best:
                best, best_column, floor = matched, column, matched * _BEAM
            column += 1
        path[row], totals[row] = best_column, bits + log2(total)
        high = column - 1
        if best > _LOCK * begin:
            while cells[low, 0] + cells[low, 1] + cells[low, 2] < floor:
                cells[low, 0] = cells[low, 1] = cells[low, 2] = 0
                low += 1
            while cells[high, 0] + cells[high, 1] + cells[high, 2] < floor:
                cells[high, 0] = cells[high, 1] = cells[high, 2] = 0
                high -= 1
        else:
            low, high = 1, columns
        before *= 1 - leave
        between = between * (1 - leave) + total / 2
        if between > 2.0**100:
            for column in range(low, high + 1):
                for state in range(3):
                    cells[column, state] *= 2.0**-100
            before, between, bits = 0.0, between * 2.0**-100, bits + 100
    return bits + log2(between * leave)
