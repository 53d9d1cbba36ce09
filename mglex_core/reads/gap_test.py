"""The default test of whether reads form two groups whose levels differ by more than tau.

It is a one-sided likelihood ratio test on the number of methylated sites of each read. Both hypotheses sum
over the ways to put reads into groups, so nothing is first chosen and then tested on the same reads.
docs/methods/read-clustering.md has the reasons.
"""

import math

import numpy as np

from mglex_core.parallel import slices
from mglex_core.records.arrays import Floats, Integers

# Deeper segments count as this many calls. Beyond it, the grids below would be too coarse, and the slightest
# misfit of the model would be significant.
MAX_CALLS = 4000
SMALLEST_P = 1e-300
_ROWS_IN_CACHE = 32


class GapTest:
    """Holds the log probability of each count of methylated sites under a grid of models."""

    def __init__(self, sites: int, tau: float, min_group: int) -> None:
        self._sites, self._min_group = sites, min_group
        # Where the null's two groups overlap much, their share is ill determined and z runs high.
        self._allowance = 0.4 * max(0, 1 - sites * tau**2)
        low, high = (axis.ravel() for axis in np.meshgrid(_even_steps(32), _even_steps(32)))
        poles = (high - low > tau) & (low < 0.5) & (high > 0.5)
        close = (high - low <= tau) & (low < high)
        edge = _even_steps(40) * (1 - tau)
        self._bipolar = _log_table(_two_groups(sites, low[poles], high[poles], _even_steps(36)))
        self._null = _log_table(
            _two_groups(sites, edge, edge + tau, _even_steps(72)),
            _two_groups(sites, low[close][::3], high[close][::3], _even_steps(8)),
            _graded(sites, tau),
        )

    def p_values(self, histograms: Integers) -> Floats:
        """`histograms[i, k]` is the number of reads of segment i that are methylated at k sites."""
        side = np.sign(2 * np.arange(self._sites + 1) - self._sites)
        two_sided = np.minimum(histograms @ (side < 0), histograms @ (side > 0)) >= self._min_group
        p_values = np.ones(len(histograms))
        p_values[two_sided] = self._tails(histograms[two_sided])
        return p_values

    def _tails(self, histograms: Integers) -> Floats:
        # The models are symmetric, so the tables hold only the less methylated half.
        excess = histograms @ (2 * np.arange(self._sites + 1) - self._sites)
        folded = np.ascontiguousarray(np.where(excess[:, None] > 0, histograms[:, ::-1], histograms))
        rows = folded.view(np.dtype((np.void, folded.itemsize * folded.shape[1]))).ravel()
        _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
        distinct = folded[first]
        counts = _continuity_corrected(distinct)
        log_ratio = np.empty(len(counts))
        for part in slices(len(counts), _ROWS_IN_CACHE):
            log_ratio[part] = (counts[part] @ self._bipolar).max(1) - (counts[part] @ self._null).max(1)
        log_ratio *= np.minimum(1, MAX_CALLS / (self._sites * distinct.sum(1)))
        z = np.sqrt(2 * np.maximum(log_ratio, 0)) - self._allowance
        return np.where(z > 0, np.maximum(normal_tail(z), SMALLEST_P), 1)[inverse]


def normal_tail(z: Floats) -> Floats:
    """Without scipy, whose import would take longer than a small job."""
    return np.array([math.erfc(value) for value in (z / math.sqrt(2)).tolist()]) / 2


def graded_concentration(tau: float) -> float:
    """a + b of the widest Beta distribution of read levels that is null: Beta(2, 2) from tau = 0.5 up.

    Below that its spread shrinks with tau, since a wider one would pass for two groups more than tau apart.
    """
    return 5 / min(2 * tau, 1) ** 2 - 1


def _continuity_corrected(histograms: Integers) -> Floats:
    """Move half of the most extreme read at each end one site towards the middle."""
    counts = histograms.astype(np.float64)
    rows = np.arange(len(counts))
    for view, seen in ((counts, histograms > 0), (counts[:, ::-1], histograms[:, ::-1] > 0)):
        extreme = seen.argmax(1)
        view[rows, extreme] -= 0.5
        view[rows, extreme + 1] += 0.5
    return counts


def _even_steps(steps: int) -> Floats:
    """Proportions from 0 to 1, spaced so that neighbours are equally hard to tell apart."""
    return np.sin(np.linspace(0, np.pi / 2, steps + 1)) ** 2


def _ways(sites: int) -> Floats:
    return np.array([math.comb(sites, count) for count in range(sites + 1)], np.float64)


def _two_groups(sites: int, low: Floats, high: Floats, shares: Floats) -> Floats:
    count = np.arange(sites + 1)
    hypo, hyper = (level[:, None] ** count * (1 - level[:, None]) ** count[::-1] for level in (low, high))
    share = shares[:, None, None]
    return (_ways(sites) * (share * hypo + (1 - share) * hyper)).reshape(-1, sites + 1)


def _graded(sites: int, tau: float) -> Floats:
    """Beta-binomial distributions, from the widest that counts as graded to nearly one population."""
    mean = _even_steps(120)[:, None, None]
    concentration = graded_concentration(tau) / np.linspace(1, 0.1, 7)[:, None]

    def rising(start: Floats) -> Floats:
        return np.insert(np.cumprod(start + np.arange(sites), axis=-1), 0, 1, axis=-1)

    weights = rising(mean * concentration) * rising((1 - mean) * concentration)[..., ::-1]
    return (_ways(sites) * weights / rising(concentration)[:, -1:]).reshape(-1, sites + 1)


def _log_table(*families: Floats) -> Floats:
    """Shape (counts, models). Rounded to binary fractions, so that sums are exact in any order."""
    models = np.concatenate(families)
    level = models @ np.linspace(0, 1, models.shape[1])
    logs = np.log(np.maximum(models[level < 0.56], SMALLEST_P))
    return np.ascontiguousarray(np.rint(logs.T * 2**16) / 2**16)
