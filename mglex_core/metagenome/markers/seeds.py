"""The filter of the marker search: which open frames are worth scoring against which profile."""

import numpy as np

from mglex_core.arrays import Bytes, Floats, Integers
from mglex_core.jit import kernel
from mglex_core.metagenome.markers.scores import ProfileScorer
from mglex_core.metagenome.markers.translation import AMINO_ACIDS, MARGIN, STOP

_LETTERS = ["A", "C", "D", "E", "FWY", "G", "H", "IV", "K", "LM", "N", "P", "Q", "R", "S", "T"]
_MEMBERS = np.array([[acid in letter for letter in _LETTERS] for acid in AMINO_ACIDS])
# Unknown residues and stops get a rare letter, and TGA that of glycine, which far outnumbers tryptophan.
_LETTER_OF = np.append(_MEMBERS.argmax(axis=1), [_LETTERS.index(acid) for acid in "CGC"]).astype(np.uint8)
_WORD = 6
_KEY_BITS = 4 * _WORD
_SCRAMBLE = 0x9E3779B1  # odd, so each word has its own key; the keys' leading bits are evenly used
# So many leading bits of a key index a table of bits, which stays in the processor's cache, and the buckets.
_FILTER_BITS, _BUCKET_BITS = 22, 18

_UNITS = 4  # of integer scores in a bit
_WALL = -128  # the score that no extension gets past
_DROP = 8 * _UNITS  # an extension ends when it falls this far
_FLANK, _NEAR = 6, 10 * _UNITS  # a word is extended if it scores this with so many residues on each side
_WORDS_IN_GENE = 4  # how many of a profile's words a gene that is drawn from the profile has on average
_WEAKEST_WORD = 11 * _UNITS  # lower scores would let a weak profile fill the index
# The bits of an extension at a cut-off of 60 bits, and their rise for each doubling of it.
_GATE_BITS, _GATE_RISE = 32, 7
_LOWEST_DOUBLINGS = -1.5  # below this, chance alone would pass the gate too often
_SHORTEST_FRAME = 50
_CHUNK, _BLOCK = 1 << 20, 256  # residues and seeds at a time


class SeedIndex:
    """The likely words of all profiles, whose columns stand in one row with walls between them."""

    def __init__(self, scorers: list[ProfileScorer], cutoffs: Floats) -> None:
        doublings = np.log2(np.maximum(cutoffs / 60, 2**_LOWEST_DOUBLINGS))
        self._gates = np.rint(_UNITS * (_GATE_BITS + _GATE_RISE * doublings)).astype(np.int64)
        lengths = np.array([scorer.length for scorer in scorers])
        self._shortest = min(_SHORTEST_FRAME, 2 * int(lengths.min()) // 3)
        self._owners = np.repeat(np.arange(len(scorers), dtype=np.int32), lengths + 2 * MARGIN)
        self._scores = np.concatenate([_walled_scores(scorer.odds[:, 1:].T) for scorer in scorers])
        entries, first_column = [], 0
        for scorer in scorers:
            chances = scorer.emissions[1:] @ _MEMBERS
            scores = _walled_scores(chances / (scorer.background @ _MEMBERS))
            words, columns = _likely_words(scores, _word_threshold(scores[MARGIN:-MARGIN], chances))
            entries.append(words * _SCRAMBLE % 2**_KEY_BITS << 32 | first_column + columns)
            first_column += len(scores)
        self._entries = np.sort(np.concatenate(entries))
        keys = self._entries >> 32
        counts = np.bincount(keys >> _KEY_BITS - _BUCKET_BITS, minlength=2**_BUCKET_BITS)
        self._offsets = np.cumsum(np.append(0, counts), dtype=np.uint32)
        present = np.zeros(2**_FILTER_BITS, np.bool_)
        present[keys >> _KEY_BITS - _FILTER_BITS] = True
        self._present = np.packbits(present, bitorder="little")

    def find_candidates(self, residues: Bytes) -> list[tuple[int, int]]:
        """A profile's number with a place where it aligns well without gaps, in the order of the places."""
        index = self._offsets, self._entries, self._scores, self._owners, self._gates
        seeds = np.empty(_CHUNK + 1, np.uint64)
        candidates = []
        for chunk in range(0, len(residues), _CHUNK):
            count = _find_seeds(residues, chunk, _LETTER_OF, self._present, self._shortest, seeds)
            candidates += _extend_seeds(residues, seeds[:count], *index)
        return candidates


def _walled_scores(odds: Floats) -> Integers:
    walled = np.full((len(odds) + 2 * MARGIN, odds.shape[1]), _WALL, np.int8)
    walled[MARGIN:-MARGIN] = np.rint(_UNITS * np.log2(np.maximum(odds, 2.0 ** (_WALL / _UNITS))))
    return walled


def _word_threshold(scores: Integers, chances: Floats) -> int:
    """The score that `_WORDS_IN_GENE` words of a gene reach, judged from genes drawn from the profile."""
    draws = np.random.default_rng(0).random((32, len(scores)))
    letters = (chances.cumsum(axis=1)[:, :-1].T[:, None] < draws).sum(axis=0)
    sums = np.cumsum(scores[np.arange(len(scores)), letters], axis=1)
    best = np.sort(sums[:, _WORD:] - sums[:, :-_WORD], axis=None)[-_WORDS_IN_GENE * len(draws) :]
    return max([_WEAKEST_WORD, *best[:1].tolist()])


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
    """List the keys that pass the filter in one chunk, each under its position. The loop has no branch."""
    word = kept = held = np.uint64(0)
    opened = start - shortest
    for position in range(max(start - _WORD + 1, 0), start):
        word = word << np.uint64(4) | letter_of[residues[position]]
    for position in range(start, min(start + _CHUNK, len(residues))):
        residue = residues[np.uint64(position)]
        word = word << np.uint64(4) | letter_of[residue]
        key = word * np.uint64(_SCRAMBLE) & np.uint64(2**_KEY_BITS - 1)
        seeds[held] = np.uint64(position) << np.uint64(32) | key
        bit = key >> np.uint64(_KEY_BITS - _FILTER_BITS)
        held += np.uint64(present[bit >> np.uint64(3)] >> (bit & np.uint64(7))) & np.uint64(1)
        stop = residue == STOP
        held = kept if stop & (position - opened <= shortest) else held
        kept = held if stop else kept
        opened = position if stop else opened
    return int(held)


@kernel
def _extend_seeds(
    residues: Bytes,
    seeds: Integers,
    offsets: Integers,
    entries: Integers,
    scores: Integers,
    owners: Integers,
    gates: Integers,
) -> list[tuple[int, int]]:
    """The profile and position of each seed that passes its gate, unless it is in the last one's stretch."""
    passed = []
    last_profile, last_end = -1, np.int64(0)
    buckets = np.empty((_BLOCK, 3), np.uint32)
    for number in range(len(seeds)):
        slot = number % _BLOCK
        if slot == 0:  # in a loop of their own, the look-ups wait for memory together
            for ahead, seed in enumerate(seeds[number : number + _BLOCK]):
                bucket = (seed & np.uint64(2**_KEY_BITS - 1)) >> np.uint64(_KEY_BITS - _BUCKET_BITS)
                buckets[ahead, 0], buckets[ahead, 1] = offsets[bucket], offsets[bucket + np.uint64(1)]
                buckets[ahead, 2] = entries[min(int(offsets[bucket]), len(entries) - 1)]  # fetches its line
        position = np.int64(seeds[number] >> np.uint64(32)) - _WORD + 1
        key = np.int64(seeds[number] & np.uint64(2**_KEY_BITS - 1))
        for entry in range(buckets[slot, 0], buckets[slot, 1]):
            if entries[entry] >> 32 != key:
                continue
            column, near = entries[entry] & 0xFFFFFFFF, 0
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
