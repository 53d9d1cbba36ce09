"""The default test of whether reads form two groups whose levels differ by more than tau.

It is a one-sided likelihood ratio test on the number of methylated sites of each read. Both hypotheses sum
over the ways to put reads into groups, so nothing is first chosen and then tested on the same reads.
docs/methods/bipolar.md has the reasons.
"""

import math
from functools import lru_cache

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.methylation.levels import beta_binomial, cell_levels, even_steps
from mglex_core.parallel import slices
from mglex_core.runs import run_hashes

# Deeper segments count as this many calls. Beyond it, the grids below would be too coarse, and the slightest
# misfit of the model would be significant.
MAX_CALLS = 4000
SMALLEST_P = 1e-300
_ROWS_IN_CACHE = 32
# Unevenness is rounded up to these, which stop short of 1 since no site is free of errors.
_UNEVEN_GRADES = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def gap_p_values(histograms: Integers, sites: int, unevenness: Floats, tau: float, min_group: int) -> Floats:
    """`histograms` has the reads of each segment in the cells of `levels`. Empty first cells may be left off.

    A segment whose larger group has uneven sites is also tested under that model, and keeps the larger p.
    """
    ones, calls = (column[-histograms.shape[1] :] for column in cell_levels(sites))
    two_sided = np.minimum(histograms @ (2 * ones < calls), histograms @ (2 * ones > calls)) >= min_group
    z = np.zeros(len(histograms))
    z[two_sided] = _z_scores(histograms[two_sided], sites, tau, 0)
    grades = np.searchsorted(_UNEVEN_GRADES[:-1], unevenness) * (z > 0)
    for grade, value in enumerate(_UNEVEN_GRADES[1:], 1):
        # The next grade too, since sites can be uneven in more ways than the model has.
        if (rows := (grades > 0) & ((grades == grade) | (grades == grade - 1))).any():
            z[rows] = np.minimum(z[rows], _z_scores(histograms[rows], sites, tau, value))
    return np.where(z > 0, np.maximum(normal_tail(z), SMALLEST_P), 1)


def site_unevenness(profiles: Floats, reads: Floats) -> Floats:
    """How far the sites of a group differ beyond sampling noise, where 1 is all that their mean allows."""
    sites = profiles.shape[1]
    noise = (profiles * (1 - profiles)).mean(1) / (reads - 1) * (sites - 1) / sites
    most = np.maximum(_most_uneven(sites, profiles.mean(1)).var(1), 1e-12)
    return np.asarray(np.sqrt(np.clip((profiles.var(1) - noise) / most, 0, 1)))


def _z_scores(histograms: Integers, sites: int, tau: float, unevenness: float) -> Floats:
    if not len(histograms):
        return np.empty(0)
    width = histograms.shape[1]
    ones, calls = (column[-width:] for column in cell_levels(sites))
    excess = 2 * ones - calls
    mirror = np.arange(width) - excess
    # The models are symmetric, so the tables hold only the less methylated half.
    folded = np.where((histograms @ excess)[:, None] > 0, histograms[:, mirror], histograms)
    starts = np.arange(len(folded)) * width
    hashes = run_hashes((folded * width + np.arange(width)).ravel(), starts, starts + width)
    _, first, inverse = np.unique(hashes, True, True)
    counts = _continuity_corrected(folded[first], np.argsort(excess, kind="stable"), mirror)
    lengths = np.unique(calls[counts.any(0)])
    tables = [_log_tables(sites, length, tau, unevenness) for length in lengths.tolist()]
    bipolar, null = map(np.concatenate, zip(*tables, strict=True))
    used, log_ratio = counts[:, np.isin(calls, lengths)], np.empty(len(counts))
    for part in slices(len(counts), _ROWS_IN_CACHE):
        log_ratio[part] = (used[part] @ bipolar).max(1) - (used[part] @ null).max(1)
    log_ratio *= np.minimum(1, MAX_CALLS / (counts @ calls))
    # Where the null's two groups overlap much, their shares are ill determined and z runs high.
    allowance = 0.4 * np.maximum(0, 1 - counts @ calls / counts.sum(1) * tau**2)
    return np.asarray(np.sqrt(2 * np.maximum(log_ratio, 0)) - allowance)[inverse]


@lru_cache(maxsize=64)
def _log_tables(sites: int, calls: int, tau: float, unevenness: float) -> tuple[Floats, ...]:
    """The models for reads with calls at only some of the sites, any of them, in shape (counts, models).

    They are rounded to binary fractions, so that sums are exact in any order.
    """
    ways = [
        [math.comb(ones, seen) * math.comb(sites - ones, calls - seen) for ones in range(sites + 1)]
        for seen in range(calls + 1)
    ]
    thinning = np.array(ways) / math.comb(sites, calls)
    logs = (np.log(np.maximum(thinning @ models.T, SMALLEST_P)) for models in _models(sites, tau, unevenness))
    return tuple(np.rint(table * 2**16) / 2**16 for table in logs)


@lru_cache(maxsize=2 * len(_UNEVEN_GRADES))
def _models(sites: int, tau: float, unevenness: float) -> tuple[Floats, Floats]:
    """The probability of each count of methylated sites on a grid of bipolar models, and of null ones."""
    low, high = (axis.ravel() for axis in np.meshgrid(even_steps(32), even_steps(32)))
    poles = (high - low > tau) & (low < 0.5) & (high > 0.5)
    close = np.flatnonzero((high - low <= tau) & (low < high))[::3]
    edge = even_steps(40) * (1 - tau)
    return _lower_half(_two_groups(sites, unevenness, low[poles], high[poles], even_steps(36))), _lower_half(
        _two_groups(sites, unevenness, edge, edge + tau, even_steps(72)),
        _two_groups(sites, unevenness, low[close], high[close], even_steps(8)),
        _graded(sites, tau),
    )


def normal_tail(z: Floats) -> Floats:
    """Without scipy, whose import would take longer than a small job."""
    values, inverse = np.unique(z, return_inverse=True)
    return np.array([math.erfc(value / math.sqrt(2)) / 2 for value in values.tolist()])[inverse]


def graded_concentration(tau: float) -> float:
    """a + b of the widest Beta distribution of read levels that is null: Beta(2, 2) from tau = 0.5 up.

    Below that its spread shrinks with tau, since a wider one would pass for two groups more than tau apart.
    """
    return 5 / min(2 * tau, 1) ** 2 - 1


def _continuity_corrected(histograms: Integers, rising: Integers, mirror: Integers) -> Floats:
    """Move half of the most extreme read at each end one site towards the middle."""
    counts, rows = histograms.astype(np.float64), np.arange(len(histograms))
    for order, step in ((rising, 1), (mirror[rising], -1)):
        extreme = order[(histograms[:, order] > 0).argmax(1)]
        counts[rows, extreme] -= 0.5
        counts[rows, extreme + step] += 0.5
    return counts


def _most_uneven(sites: int, levels: Floats) -> Floats:
    """The site profiles with these means in which all sites but one are 0 or 1."""
    return np.asarray(np.clip(sites * levels[:, None] - np.arange(sites), 0, 1))


def _one_group(sites: int, levels: Floats, unevenness: float) -> Floats:
    profiles = (1 - unevenness) * levels[:, None] + unevenness * _most_uneven(sites, levels)
    chances = np.zeros((len(levels), sites + 1))
    chances[:, 0] = 1
    for level in profiles.T[:, :, None]:
        chances = chances * (1 - level) + np.roll(chances, 1, axis=1) * level
    return chances


def _two_groups(sites: int, unevenness: float, low: Floats, high: Floats, shares: Floats) -> Floats:
    """Only the larger group is uneven: that is what can make a smaller one look further away."""

    def part(levels: Floats, share: Floats) -> Floats:
        return share * np.where(
            share > 0.5, _one_group(sites, levels, unevenness), _one_group(sites, levels, 0)
        )

    return (part(low, shares[:, None, None]) + part(high, 1 - shares[:, None, None])).reshape(-1, sites + 1)


def _graded(sites: int, tau: float) -> Floats:
    """Beta-binomial distributions, from the widest that counts as graded to nearly one population."""
    grid = np.meshgrid(even_steps(120), graded_concentration(tau) / np.linspace(1, 0.1, 7))
    return beta_binomial(sites, *(axis.ravel() for axis in grid))


def _lower_half(*families: Floats) -> Floats:
    models = np.concatenate(families)
    return np.asarray(models[models @ np.linspace(0, 1, models.shape[1]) < 0.56])
