"""Whether reads' levels form two groups, from how many of its n calls each read has on one side: k.

Both measures are log likelihood ratios against one varied population.
"""

from functools import cache

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.methylation.levels import beta_binomial, even_steps, level_cells

MAX_CALLS = 32  # of a read; with more, the slightest misfit of a model would count
_MAX_READS = 100  # likewise
_WIDEST = 4  # a + b, as in Beta(2, 2)
_BINS = 24
_FIRST, _LAST = np.triu_indices(_BINS + 1, 1)  # the edges of every run of bins
_SIDES = np.nonzero(_FIRST[:, None] >= _LAST), np.nonzero(_LAST[:, None] <= _FIRST)


def mixture_evidence(ones: Integers, calls: Integers, weights: Integers) -> float:
    """Two Beta distributions of levels that hardly overlap, against one. It finds groups among few reads."""
    one, two = _models()
    counts = np.bincount(level_cells(ones, calls, MAX_CALLS), weights, len(one))
    seen = np.flatnonzero(counts)
    ratio = (counts[seen] @ two[seen]).max() - (counts[seen] @ one[seen]).max()
    return float(ratio * min(1, _MAX_READS / max(counts[1:].sum(), 1)))


@cache
def _models() -> tuple[Floats, Floats]:
    """The log probability of each cell under each model of one group, and of two."""

    def groups(steps: int, concentrations: list[float]) -> tuple[Floats, Floats, Floats]:
        means, sizes = (axis.ravel() for axis in np.meshgrid(even_steps(steps)[1:-1], concentrations))
        chances = [beta_binomial(calls, means, sizes) for calls in range(MAX_CALLS + 1)]
        return means, np.sqrt(means * (1 - means) / (sizes + 1)), np.concatenate(chances, axis=1).T

    means, spreads, chances = groups(18, [_WIDEST, 15, 200])
    low, high = np.nonzero(means - means[:, None] > np.maximum(1.75 * (spreads + spreads[:, None]), 0.3))
    two = [share * chances[:, low] + (1 - share) * chances[:, high] for share in even_steps(12)[1:-1]]
    one = groups(60, [_WIDEST, 5, 7, 10, 15, 30, 200])[2]
    return np.log(one), np.log(np.concatenate(two, axis=1))


def valley_evidence(ones: Integers, calls: Integers, weights: Integers) -> float:
    """A run of levels with fewer reads than some run on each side. It finds rare groups among many reads."""
    width = int(calls.max()) + 1
    kinds, inverse = np.unique(calls * width + ones, return_inverse=True)
    # A read is spread from k / (n + 1) to (k + 1) / (n + 1), so that even levels come out flat.
    below = np.linspace(0, 1, _BINS + 1) * (kinds[:, None] // width + 1) - kinds[:, None] % width
    totals = np.bincount(inverse, weights) @ below.clip(0, 1)
    counts, widths = np.maximum(totals[_LAST] - totals[_FIRST], 0), _LAST - _FIRST
    own, best = counts * np.log(counts / widths + 1e-12), np.zeros((2, len(counts)))
    for side, (valley, peak) in enumerate(_SIDES):
        both = counts[valley] + counts[peak]
        density = both / (widths[valley] + widths[peak]) + 1e-12
        ratios = own[valley] + own[peak] - both * np.log(density)
        np.maximum.at(best[side], valley, ratios * (counts[peak] > density * widths[peak]))
    return float(best.min(0).max())
