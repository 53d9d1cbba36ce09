"""The filter of the marker search: which stretches of residues are worth scoring against which profile."""

import numpy as np

from mglex_core.features.marker_scores import ProfileScorer
from mglex_core.features.translation import AMINO_ACIDS, MARGIN, OPAL, STOP
from mglex_core.jit import kernel
from mglex_core.records.arrays import Bytes, Floats, Integers
import os
P=lambda n,d: float(os.environ.get(n,d))

# Words are written in 16 letters, of four bits each.
_LETTERS = ["A", "C", "D", "E", "FWY", "G", "H", "IV", "K", "LM", "N", "P", "Q", "R", "S", "T"]
_MEMBERS = np.array([[acid in letter for letter in _LETTERS] for acid in AMINO_ACIDS])
_LETTER_OF = np.append(_MEMBERS.argmax(axis=1), [1, 1, 1]).astype(np.uint8)
_WORD = 5
_WORDS = 16**_WORD
_UNITS = 4  # of integer scores, in a bit
_WALL = -128
_DROP = 8 * _UNITS
_FLANK = 8
_CHUNK = 1 << 16


class SeedIndex:
    def __init__(self, scorers: list[ProfileScorer], cutoffs: Floats) -> None:
        strictness = np.log2(np.maximum(cutoffs, 30) / 60)
        word_bits = P("W0",10) + P("W1",0.7) * strictness
        self._gates = np.rint(_UNITS * (P("G0",26) + P("G1",8) * strictness)).astype(np.int64)
        self._reaches = np.array([2 * scorer.length + 100 for scorer in scorers])
        self._shortest = min(50, *(2 * scorer.length // 3 for scorer in scorers))
        wall = np.zeros((MARGIN, STOP + 1))
        odds, letter_odds, owners = [wall], [wall[:, :16]], [np.zeros(MARGIN, np.int32)]
        for number, scorer in enumerate(scorers):
            usual = scorer.occupancy >= P("OCC",0.5)
            odds += [scorer.odds.T[usual], wall]
            letter_odds += [scorer.emissions[usual] @ _MEMBERS / (scorer.background @ _MEMBERS), wall[:, :16]]
            owners.append(np.full(usual.sum() + MARGIN, number, np.int32))
        self._owners = np.concatenate(owners)
        self._scores = np.full((len(self._owners), 32), _WALL, np.int8)
        self._scores[:, : STOP + 1] = _integer_scores(np.concatenate(odds))
        words, columns = _likely_words(
            _integer_scores(np.concatenate(letter_odds)), np.rint(_UNITS * word_bits[self._owners])
        )
        self._columns = (np.sort(words << 32 | columns) & 0xFFFFFFFF).astype(np.uint32)
        counts = np.bincount(words, minlength=_WORDS)
        self._offsets = np.concatenate([[0], np.cumsum(counts)]).astype(np.uint32)
        self._present = np.packbits(counts > 0, bitorder="little")

    def find_candidates(self, residues: Bytes) -> Integers:
        """Rows of a profile's number, and the start and end of a stretch with no certain stop."""
        found = np.empty((len(residues) // 1000 + 1000, 4), np.int64)
        while True:
            count = _scan(
                residues, _LETTER_OF, self._present, self._offsets, self._columns, self._scores, self._owners,
                self._gates, self._reaches, self._shortest, np.empty(_CHUNK + 1, np.uint64), np.zeros(len(self._gates), np.int64), found,
            )
            if count <= len(found):
                return found[:count]
            found = np.empty((count, 4), np.int64)


def _integer_scores(odds: Floats) -> Integers:
    return np.rint(_UNITS * np.log2(np.maximum(odds, 2.0 ** (_WALL / _UNITS)))).astype(np.int8)


def _likely_words(scores: Integers, thresholds: Floats) -> tuple[Integers, Integers]:
    """Each word, with its first column, that reaches the column's threshold. Words grow a letter at a time."""
    best = np.concatenate([[0], np.cumsum(scores.max(axis=1))])
    losses = scores.max(axis=1, keepdims=True).astype(np.int16) - scores
    spare = (best[_WORD:] - best[:-_WORD] - thresholds[: 1 - _WORD]).astype(np.int16)
    columns = np.flatnonzero(spare >= 0)
    words, spare = np.zeros_like(columns), spare[columns]
    for place in range(_WORD):
        left = spare[:, None] - losses[columns + place]
        kept = np.flatnonzero(left >= 0)
        words, columns, spare = words[kept >> 4] << 4 | kept & 15, columns[kept >> 4], left.ravel()[kept]
    return words, columns


@kernel
def _scan(residues, letter_of, present, offsets, columns, scores, owners, gates, reaches, shortest, seeds, covered, found):
    u = np.uint64
    count = 0
    word = u(0)
    opened = 0
    for chunk in range(0, len(residues), _CHUNK):
        kept = held = u(0)
        for position in range(chunk, min(chunk + _CHUNK, len(residues))):
            residue = residues[u(position)]
            word = (word << u(4) | letter_of[residue]) & u(_WORDS - 1)
            seeds[held] = u(position) << u(32) | word
            held += u(present[word >> u(3)] >> (word & u(7))) & u(1)
            stop = residue >= OPAL
            held = kept if stop & (position - opened <= shortest) else held
            kept = held if stop else kept
            opened = position if stop else opened
        for seed in seeds[:held]:
            position = np.int64(seed >> u(32)) - (_WORD - 1)
            key = seed & u(_WORDS - 1)
            for column in columns[offsets[key] : offsets[key + u(1)]]:
                near = 0
                for step in range(-_FLANK, _WORD + _FLANK):
                    near += scores[u(column + step), residues[u(position + step)]]
                if near < NEAR: continue
                profile = owners[column]
                if position < covered[profile]:
                    continue
                total = 0
                for direction in (1, -1):
                    running = best = 0
                    step = min(direction, 0)
                    while running > best - _DROP:
                        running += scores[u(column + step), residues[u(position + step)]]
                        best = max(best, running)
                        step += direction
                    total += best
                if total >= gates[profile]:
                    start = end = position + 2
                    while residues[start - 1] != STOP and position - start < reaches[profile]:
                        start -= 1
                    while residues[end] != STOP and end - position < reaches[profile]:
                        end += 1
                    covered[profile] = end
                    if count < len(found):
                        found[count, 0], found[count, 1], found[count, 2], found[count, 3] = profile, start, end, total
                    count += 1
    return count
NEAR=int(P("NEAR",-400))
