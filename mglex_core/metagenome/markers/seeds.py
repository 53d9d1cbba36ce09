"""The filter of the marker search: which open frames are worth scoring against which profile."""

import numpy as np

from mglex_core.arrays import Bytes, Floats, Integers
from mglex_core.jit import kernel
from mglex_core.metagenome.markers.scores import ProfileScorer
from mglex_core.metagenome.markers.translation import AMINO_ACIDS, MARGIN, OPAL, open_frame

# Words are written in 16 letters, so that all of them fit in a table of bits that stays in the cache.
_LETTERS = ["A", "C", "D", "E", "FWY", "G", "H", "IV", "K", "LM", "N", "P", "Q", "R", "S", "T"]
_MEMBERS = np.array([[acid in letter for letter in _LETTERS] for acid in AMINO_ACIDS])
# Unknown residues and stops get a rare letter; the extension scores them as what they are.
_LETTER_OF = np.append(_MEMBERS.argmax(axis=1), [_LETTERS.index("C")] * 3).astype(np.uint8)
_WORD = 5
_WORDS = len(_LETTERS) ** _WORD

_UNITS = 4  # of integer scores in a bit
_WALL = -128  # the score that no extension gets past
_DROP = 8 * _UNITS  # an extension ends when it falls this far
_FLANK, _NEAR = 6, 10 * _UNITS  # a word is extended if it scores this with so many residues on each side
# The bits of a word and of an extension at a cut-off of 60 bits, and their rise for each doubling of it:
# a gene that must score higher has more good words and longer ungapped stretches.
_WORD_BITS, _WORD_RISE = 9, 1
_GATE_BITS, _GATE_RISE = 25, 7
_LOWEST_DOUBLINGS = -0.5  # below this, chance alone would pass the gate too often
_SHORTEST_FRAME = 50
_CHUNK, _BLOCK = 1 << 20, 256  # residues and seeds at a time


class SeedIndex:
    """The likely words of all profiles, whose columns stand in one row with walls between them."""

    def __init__(self, scorers: list[ProfileScorer], cutoffs: Floats) -> None:
        doublings = np.log2(np.maximum(cutoffs / 60, 2**_LOWEST_DOUBLINGS))
        word_bits = _WORD_BITS + _WORD_RISE * doublings
        self._gates = np.rint(_UNITS * (_GATE_BITS + _GATE_RISE * doublings)).astype(np.int64)
        lengths = np.array([scorer.length for scorer in scorers])
        self._reaches = 2 * lengths + 100  # how far from a seed its gene can extend
        self._shortest = min(_SHORTEST_FRAME, 2 * int(lengths.min()) // 3)
        self._owners = np.repeat(np.arange(len(scorers), dtype=np.int32), lengths + 2 * MARGIN)
        self._scores = np.concatenate([_walled_scores(scorer.odds[:, 1:].T) for scorer in scorers])
        self._scores[:, OPAL] = _WALL
        entries, first_column = [], 0
        for scorer, bits in zip(scorers, word_bits, strict=True):
            scores = _walled_scores(scorer.emissions[1:] @ _MEMBERS / (scorer.background @ _MEMBERS))
            words, columns = _likely_words(scores, round(_UNITS * bits))
            entries.append(words << 32 | first_column + columns)
            first_column += len(scores)
        by_word = np.concatenate(entries)
        entries.clear()
        by_word.sort()
        self._columns = by_word.astype(np.uint32)
        by_word >>= 32
        counts = np.bincount(by_word, minlength=_WORDS)
        self._offsets = np.cumsum(np.append(0, counts), dtype=np.uint32)
        self._present = np.packbits(counts > 0, bitorder="little")

    def find_candidates(self, residues: Bytes) -> list[tuple[int, int, int]]:
        """A profile's number with the start and end of an open frame, or of the part of it within reach."""
        index = self._offsets, self._columns, self._scores, self._owners, self._gates
        seeds = np.empty(_CHUNK + 1, np.uint64)
        candidates = []
        covered = [0] * len(self._gates)
        for chunk in range(0, len(residues), _CHUNK):
            count = _find_seeds(residues, chunk, _LETTER_OF, self._present, self._shortest, seeds)
            for number, position in _extend_seeds(residues, seeds[:count], *index):
                if position >= covered[number]:
                    start, covered[number] = open_frame(residues, position, int(self._reaches[number]))
                    candidates.append((number, start, covered[number]))
        return candidates


def _walled_scores(odds: Floats) -> Integers:
    walled = np.maximum(np.pad(odds, [(MARGIN, MARGIN), (0, 0)]), 2.0 ** (_WALL / _UNITS))
    return np.ascontiguousarray(np.rint(_UNITS * np.log2(walled)), np.int8)


def _likely_words(scores: Integers, threshold: int) -> tuple[Integers, Integers]:
    """Each word that reaches the threshold, with its first column. Words grow a letter at a time."""
    best = np.concatenate([[0], np.cumsum(scores.max(axis=1))])
    losses = scores.max(axis=1, keepdims=True).astype(np.int16) - scores
    spare = (best[_WORD:] - best[:-_WORD] - threshold).astype(np.int16)
    columns = np.flatnonzero(spare >= 0)
    words, spare = np.zeros_like(columns), spare[columns]
    for place in range(_WORD):
        left = spare[:, None] - losses[columns + place]
        kept = np.flatnonzero(left >= 0)
        words, columns, spare = words[kept >> 4] << 4 | kept & 15, columns[kept >> 4], left.ravel()[kept]
    return words, columns


# Indexes are unsigned below because numba tests each signed one for a count from the end.


@kernel
def _find_seeds(
    residues: Bytes, start: int, letter_of: Bytes, present: Bytes, shortest: int, seeds: Integers
) -> int:
    """List the known words that end in one chunk, each under its position. The loop has no branch."""
    word = kept = held = np.uint64(0)
    opened = start - shortest
    for position in range(max(start - _WORD + 1, 0), start):
        word = word << np.uint64(4) | letter_of[residues[position]]
    for position in range(start, min(start + _CHUNK, len(residues))):
        residue = residues[np.uint64(position)]
        word = (word << np.uint64(4) | letter_of[residue]) & np.uint64(_WORDS - 1)
        seeds[held] = np.uint64(position) << np.uint64(32) | word
        held += np.uint64(present[word >> np.uint64(3)] >> (word & np.uint64(7))) & np.uint64(1)
        stop = residue >= OPAL
        held = kept if stop & (position - opened <= shortest) else held
        kept = held if stop else kept
        opened = position if stop else opened
    return int(held)


@kernel
def _extend_seeds(
    residues: Bytes,
    seeds: Integers,
    offsets: Integers,
    columns: Integers,
    scores: Integers,
    owners: Integers,
    gates: Integers,
) -> list[tuple[int, int]]:
    """The profile and position of each seed that passes its gate, unless it is in the last one's stretch."""
    passed = []
    last_profile, last_end = -1, np.int64(0)
    entries = np.empty((_BLOCK, 2), np.uint32)
    for number in range(len(seeds)):
        slot = number % _BLOCK
        if slot == 0:  # in a loop of their own, the look-ups wait for memory together
            for ahead, seed in enumerate(seeds[number : number + _BLOCK]):
                word = seed & np.uint64(_WORDS - 1)
                entries[ahead, 0], entries[ahead, 1] = offsets[word], offsets[word + np.uint64(1)]
        position = np.int64(seeds[number] >> np.uint64(32)) - _WORD + 1
        for entry in range(entries[slot, 0], entries[slot, 1]):
            column, near = columns[entry], 0
            for step in range(-_FLANK, _WORD + _FLANK):
                near += scores[np.uint64(column + step), residues[np.uint64(position + step)]]
            if near < _NEAR or (position < last_end and owners[column] == last_profile):
                continue
            total = 0
            for direction in (-1, 1):
                running = best = 0
                step = min(direction, 0)
                while running > best - _DROP:
                    running += scores[np.uint64(column + step), residues[np.uint64(position + step)]]
                    best = max(best, running)
                    step += direction
                total += best
            if total >= gates[owners[column]]:
                last_profile, last_end = owners[column], position + step - 1
                passed.append((last_profile, int(position)))
    return passed
