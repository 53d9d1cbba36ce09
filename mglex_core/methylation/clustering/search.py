"""The compiled search for the best partition of patterns under a Dirichlet process mixture.

A cluster is a row of tallies: its reads with call c at site j in column 2j + c, and its size in the last
column. A row of zeros is a cluster not yet opened, so joining and opening are one formula.
"""

import math
from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.jit import lean_kernel

UNPLACED = -1
MAX_SWEEPS = 50
MAX_PIVOTS = 8
LEAST_GAIN = 1e-7  # above rounding error, so that ties never move
_index = np.uint64  # spares each access the test for a negative index


class Patterns(NamedTuple):
    """Distinct reads. Pattern i has `cells[starts[i]:starts[i + 1]]`, each 2 * site + call. All int64."""

    starts: Integers
    cells: Integers
    counts: Integers


class LogTerms(NamedTuple):
    """The log posterior of a partition is a sum of these, looked up by count.

    `calls[offsets[j] + n]` holds the log rising factorials of b, a and a + b at site j, to n terms.
    `sizes[n]` is the log prior of a cluster of n reads.

    With `complete`, every read has every site, and all sites share one prior with a = b. The factorials of
    a + b then depend on the size alone, so they are part of `sizes`, and 0 in `calls`.
    """

    offsets: Integers
    calls: Floats
    sizes: Floats
    complete: bool = False

    def scores(self, tallies: Integers, sizes: Integers) -> Floats:
        """The term of each cluster, from tallies of shape (clusters, sites, 2)."""
        zeros, ones = tallies[:, :, 0], tallies[:, :, 1]
        sites = self.calls[self.offsets + zeros, 0] + self.calls[self.offsets + ones, 1]
        return np.asarray(self.sizes[sizes] + (sites - self.calls[self.offsets + zeros + ones, 2]).sum(1))


def best_partitions(
    patterns: Patterns, bounds: Integers, terms: LogTerms, width: int, room: int, by_sizes: bool = False
) -> Integers:
    """Cluster each run of patterns between two bounds into at most `room` clusters.

    Moves and merges start from the result of a beam search, from a single cluster, and from a split at each
    of a few sites; the best result wins. `by_sizes` is the authors' search: its prior also counts the
    clusters of each size, and it ends with the beam.
    """
    sites = len(terms.offsets)
    labels = np.empty((2, len(patterns.counts)), np.int64)
    tallies = np.zeros((2 * width * room, 2 * sites + 1), np.int32)
    trail = np.empty((np.diff(bounds).max(initial=0), width), np.int64)
    pivots = np.r_[-1, 2 * np.unique(np.linspace(0, sites - 1, MAX_PIVOTS).astype(np.int64)) + 1]
    _search_runs(patterns, bounds, terms, by_sizes, pivots, tallies, trail, np.empty((2, width)), *labels)
    return np.asarray(labels[0])


def improved(patterns: Patterns, terms: LogTerms, labels: Integers, room: int) -> tuple[float, Integers]:
    """The log posterior and the labels at the local optimum that moves and merges reach from `labels`."""
    labels = labels.astype(np.int64)
    tallies = np.zeros((room, 2 * len(terms.offsets) + 1), np.int32)
    return _improve(patterns, 0, len(labels), terms, tallies, room, labels), labels


def label_probabilities(patterns: Patterns, terms: LogTerms, labels: Integers) -> Floats:
    """The chance that a read belongs where it is, given the clusters of all other reads."""
    tallies = np.zeros((labels.max() + 2, 2 * len(terms.offsets) + 1), np.int32)
    odds = np.zeros(len(labels))
    _add_odds(patterns, terms, labels, tallies, odds)
    return 1 / odds


@lean_kernel
def _search_runs(
    patterns: Patterns,
    bounds: Integers,
    terms: LogTerms,
    by_sizes: bool,
    pivots: Integers,
    tallies: Integers,
    trail: Integers,
    scores: Floats,
    labels: Integers,
    trial: Integers,
) -> None:
    room = len(tallies) // scores.size
    for run in range(len(bounds) - 1):
        first, last = bounds[run], bounds[run + 1]
        _beam(patterns, first, last, terms, by_sizes, tallies, trail, scores, labels)
        if by_sizes:
            continue
        best = _improve(patterns, first, last, terms, tallies, room, labels)
        for pivot in pivots:
            for pattern in range(first, last):
                trial[_index(pattern)] = 0
                for index in range(*_span(patterns, pattern)):
                    trial[_index(pattern)] += patterns.cells[index] == pivot
            score = _improve(patterns, first, last, terms, tallies, room, trial)
            if score > best + LEAST_GAIN:
                best = score
                for pattern in range(first, last):
                    labels[_index(pattern)] = trial[_index(pattern)]


@lean_kernel
def _beam(
    patterns: Patterns,
    first: int,
    last: int,
    terms: LogTerms,
    by_sizes: bool,
    tallies: Integers,
    trail: Integers,
    scores: Floats,
    labels: Integers,
) -> None:
    """Place the patterns one by one, keeping the best few states.

    The inadmissible estimate for the patterns still to come is the same in all states of a step, so it drops
    out. The two halves of `tallies` take turns to hold the states, `room` rows each.
    """
    width = trail.shape[1]
    room = len(tallies) // (2 * width)
    _clear(tallies, 0)
    scores[0, 0], alive = 0.0, 1
    for step in range(last - first):
        old, new, kept = step % 2, 1 - step % 2, 0
        pattern = first + step
        for state in range(alive):
            base = (old * width + state) * room
            for row in range(base, base + room):
                score = scores[old, state] + _gain(
                    patterns, pattern, patterns.counts[_index(pattern)], terms, tallies, row
                )
                if by_sizes:
                    score += _equal_sizes_gain(tallies, base, base + room, row)
                if kept < width or score > scores[new, kept - 1]:
                    kept = min(kept + 1, width)
                    place = kept - 1
                    while place > 0 and score > scores[new, place - 1]:
                        scores[new, place], trail[step, place] = (
                            scores[new, place - 1],
                            trail[step, place - 1],
                        )
                        place -= 1
                    scores[new, place], trail[step, place] = score, row
                if tallies[_index(row), -1] == 0:
                    break
        alive = kept
        for state in range(alive):
            cluster, target = trail[step, state] % room, (new * width + state) * room
            _copy_state(tallies, trail[step, state] - cluster, target, room)
            _add(patterns, pattern, patterns.counts[_index(pattern)], tallies, target + cluster)
    state = 0
    for step in range(last - first - 1, -1, -1):
        labels[first + step], state = trail[step, state] % room, trail[step, state] // room % width


@lean_kernel
def _copy_state(tallies: Integers, source: int, target: int, room: int) -> None:
    """Copy the open clusters, and leave up to two empty rows: one may be about to open."""
    for cluster in range(room):
        for column in range(tallies.shape[1]):
            tallies[_index(target + cluster), column] = tallies[_index(source + cluster), column]
        if tallies[_index(source + cluster), -1] == 0:
            if cluster + 1 < room:
                _clear(tallies, target + cluster + 1)
            break


@lean_kernel
def _equal_sizes_gain(tallies: Integers, first: int, last: int, row: int) -> float:
    """The change in -sum(log r!) when a cluster gains a read, where r counts the clusters of each size."""
    before, after = 0, 1
    for other in range(first, last):
        if tallies[_index(other), -1] == 0:
            break
        before += tallies[_index(other), -1] == tallies[_index(row), -1]
        after += tallies[_index(other), -1] == tallies[_index(row), -1] + 1
    return math.log(max(before, 1) / after)


@lean_kernel
def _improve(
    patterns: Patterns, first: int, last: int, terms: LogTerms, tallies: Integers, room: int, labels: Integers
) -> float:
    """Move patterns and merge clusters until neither helps. Returns the log posterior."""
    for row in range(room):
        _clear(tallies, row)
    used = 0
    for pattern in range(first, last):
        if labels[_index(pattern)] != UNPLACED:
            _add(patterns, pattern, patterns.counts[_index(pattern)], tallies, labels[_index(pattern)])
            used = max(used, labels[_index(pattern)] + 1)
    pattern, unmoved = first, 0
    for _ in range(MAX_SWEEPS * (last - first)):
        count, own = patterns.counts[_index(pattern)], labels[_index(pattern)]
        best, best_gain, may_open = own, -np.inf, True
        if own != UNPLACED:
            best_gain = LEAST_GAIN - _gain(patterns, pattern, -count, terms, tallies, own)
            may_open = tallies[_index(own), -1] > count
        for row in range(min(used + 1, room)):
            empty = tallies[_index(row), -1] == 0
            if row != own and (may_open or not empty):
                may_open &= not empty
                gain = _gain(patterns, pattern, count, terms, tallies, row)
                if gain > best_gain:
                    best, best_gain = row, gain
        unmoved += 1
        if best != own:
            if own != UNPLACED:
                _add(patterns, pattern, -count, tallies, own)
            _add(patterns, pattern, count, tallies, best)
            labels[_index(pattern)], used, unmoved = best, max(used, best + 1), 1
        if unmoved == last - first:
            if not _merge(first, last, terms, tallies, used, labels):
                break
            unmoved = 0
        pattern = pattern + 1 if pattern + 1 < last else first
    total = 0.0
    for row in range(used):
        total += _score(terms, tallies, row, row)
    return total


@lean_kernel
def _merge(first: int, last: int, terms: LogTerms, tallies: Integers, used: int, labels: Integers) -> bool:
    merged = False
    for row in range(used):
        for other in range(row + 1, used):
            if tallies[_index(row), -1] == 0 or tallies[_index(other), -1] == 0:
                continue
            apart = _score(terms, tallies, row, row) + _score(terms, tallies, other, other)
            if _score(terms, tallies, row, other) > apart + LEAST_GAIN:
                merged = True
                for column in range(tallies.shape[1]):
                    tallies[_index(row), column] += tallies[_index(other), column]
                    tallies[_index(other), column] = 0
                for pattern in range(first, last):
                    if labels[_index(pattern)] == other:
                        labels[_index(pattern)] = row
    return merged


@lean_kernel
def _add_odds(patterns: Patterns, terms: LogTerms, labels: Integers, tallies: Integers, odds: Floats) -> None:
    one = int(np.int64(1))  # numba would compile each callee again for a literal
    for pattern, own in enumerate(labels):
        _add(patterns, pattern, patterns.counts[pattern], tallies, own)
    for pattern, own in enumerate(labels):
        _add(patterns, pattern, -one, tallies, own)
        own_gain = _gain(patterns, pattern, one, terms, tallies, own)
        # A read that is alone already stands for the new cluster in the last row.
        for row in range(len(tallies) - (tallies[own, -1] == 0)):
            odds[pattern] += math.exp(_gain(patterns, pattern, one, terms, tallies, row) - own_gain)
        _add(patterns, pattern, one, tallies, own)


@lean_kernel
def _gain(
    patterns: Patterns, pattern: int, count: int, terms: LogTerms, tallies: Integers, row: int
) -> float:
    """The change in log posterior when `count` reads of a pattern join a cluster, or leave it if negative."""
    size = tallies[_index(row), -1]
    gain = terms.sizes[_index(size + count)] - terms.sizes[_index(size)]
    for index in range(*_span(patterns, pattern)):
        cell = patterns.cells[index]
        alike = tallies[_index(row), _index(cell)]
        if terms.complete:
            gain += terms.calls[_index(alike + count), 0] - terms.calls[_index(alike), 0]
            continue
        call = _index(cell & 1)
        alike += terms.offsets[_index(cell >> 1)]
        called = alike + tallies[_index(row), _index(cell ^ 1)]
        gain += (terms.calls[_index(alike + count), call] - terms.calls[_index(alike), call]) - (
            terms.calls[_index(called + count), 2] - terms.calls[_index(called), 2]
        )
    return float(gain)


@lean_kernel
def _score(terms: LogTerms, tallies: Integers, row: int, other: int) -> float:
    """The log posterior term of a cluster, together with the other if that is another."""
    joined = row != other
    score = terms.sizes[tallies[_index(row), -1] + joined * tallies[_index(other), -1]]
    for site in range(len(terms.offsets)):
        offset = terms.offsets[site]
        zeros = tallies[_index(row), 2 * site] + joined * tallies[_index(other), 2 * site]
        ones = tallies[_index(row), 2 * site + 1] + joined * tallies[_index(other), 2 * site + 1]
        score += terms.calls[_index(offset + zeros), 0] + terms.calls[_index(offset + ones), 1]
        score -= terms.calls[_index(offset + zeros + ones), 2]
    return float(score)


@lean_kernel
def _add(patterns: Patterns, pattern: int, count: int, tallies: Integers, row: int) -> None:
    tallies[_index(row), -1] += count
    for index in range(*_span(patterns, pattern)):
        tallies[_index(row), _index(patterns.cells[index])] += count


@lean_kernel
def _clear(tallies: Integers, row: int) -> None:
    for column in range(tallies.shape[1]):
        tallies[_index(row), column] = 0


@lean_kernel
def _span(patterns: Patterns, pattern: int) -> tuple[np.uint64, np.uint64]:
    return _index(patterns.starts[_index(pattern)]), _index(patterns.starts[_index(pattern + 1)])
