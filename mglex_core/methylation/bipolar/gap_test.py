"""The default test of whether reads form two groups whose levels differ by more than tau.

It is a one-sided likelihood ratio test on the number of methylated sites of each read. Both hypotheses sum
over the ways to put reads into groups, so nothing is first chosen and then tested on the same reads.
docs/methods/read-clustering.md has the reasons.
"""

import math
from functools import lru_cache

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.parallel import slices
from mglex_core.runs import run_hashes

# Deeper segments count as this many calls. Beyond it, the grids below would be too coarse, and the slightest
# misfit of the model would be significant.
MAX_CALLS = 4000
SMALLEST_P = 1e-300
_ROWS_IN_CACHE = 32
# Unevenness is rounded up to these, which stop short of 1 since no site is free of errors.
_UNEVEN_GRADES = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def gap_p_values(histograms: Integers, unevenness: Floats, tau: float, min_group: int) -> Floats:
    """`histograms[i, k]` is the number of reads of segment i that are methylated at k sites.

    A segment whose larger group has uneven sites is also tested under that model, and keeps the larger p.
    """
    side = np.sign(2 * np.arange(histograms.shape[1]) - (histograms.shape[1] - 1))
    two_sided = np.minimum(histograms @ (side < 0), histograms @ (side > 0)) >= min_group
    z = np.zeros(len(histograms))
    z[two_sided] = _z_scores(histograms[two_sided], tau, 0)
    grades = np.searchsorted(_UNEVEN_GRADES[:-1], unevenness) * (z > 0)
    for grade, value in enumerate(_UNEVEN_GRADES[1:], 1):
        # The next grade too, since sites can be uneven in more ways than the model has.
        if (rows := (grades > 0) & ((grades == grade) | (grades == grade - 1))).any():
            z[rows] = np.minimum(z[rows], _z_scores(histograms[rows], tau, value))
    return np.where(z > 0, np.maximum(normal_tail(z), SMALLEST_P), 1)


def site_unevenness(profiles: Floats, reads: Floats) -> Floats:
    """How far the sites of a group differ beyond sampling noise, where 1 is all that their mean allows."""
    sites = profiles.shape[1]
    noise = (profiles * (1 - profiles)).mean(1) / (reads - 1) * (sites - 1) / sites
    most = np.maximum(_most_uneven(sites, profiles.mean(1)).var(1), 1e-12)
    return np.asarray(np.sqrt(np.clip((profiles.var(1) - noise) / most, 0, 1)))


def _z_scores(histograms: Integers, tau: float, unevenness: float) -> Floats:
    sites = histograms.shape[1] - 1
    bipolar, null = _models(sites, tau, unevenness)
    # The models are symmetric, so the tables hold only the less methylated half.
    excess = histograms @ (2 * np.arange(sites + 1) - sites)
    folded = np.where(excess[:, None] > 0, histograms[:, ::-1], histograms)
    cells, starts = (
        (folded * (sites + 1) + np.arange(sites + 1)).ravel(),
        np.arange(len(folded)) * (sites + 1),
    )
    _, first, inverse = np.unique(run_hashes(cells, starts, starts + sites + 1), True, True)
    counts = _continuity_corrected(folded[first])
    log_ratio = np.empty(len(counts))
    for part in slices(len(counts), _ROWS_IN_CACHE):
        log_ratio[part] = (counts[part] @ bipolar).max(1) - (counts[part] @ null).max(1)
    log_ratio *= np.minimum(1, MAX_CALLS / (sites * counts.sum(1)))
    # Where the null's two groups overlap much, their shares are ill determined and z runs high.
    allowance = 0.4 * max(0, 1 - sites * tau**2)
    return np.asarray(np.sqrt(2 * np.maximum(log_ratio, 0))[inverse] - allowance)


@lru_cache(maxsize=len(_UNEVEN_GRADES))
def _models(sites: int, tau: float, unevenness: float) -> tuple[Floats, Floats]:
    """The log probability of each count of methylated sites on a grid of bipolar models, and of null ones."""
    low, high = (axis.ravel() for axis in np.meshgrid(_even_steps(32), _even_steps(32)))
    poles = (high - low > tau) & (low < 0.5) & (high > 0.5)
    close = np.flatnonzero((high - low <= tau) & (low < high))[::3]
    edge = _even_steps(40) * (1 - tau)
    return _log_table(_two_groups(sites, unevenness, low[poles], high[poles], _even_steps(36))), _log_table(
        _two_groups(sites, unevenness, edge, edge + tau, _even_steps(72)),
        _two_groups(sites, unevenness, low[close], high[close], _even_steps(8)),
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
    mean = _even_steps(120)[:, None, None]
    concentration = graded_concentration(tau) / np.linspace(1, 0.1, 7)[:, None]

    def rising(start: Floats) -> Floats:
        return np.insert(np.cumprod(start + np.arange(sites), axis=-1), 0, 1, axis=-1)

    weights = rising(mean * concentration) * rising((1 - mean) * concentration)[..., ::-1]
    ways = np.array([math.comb(sites, count) for count in range(sites + 1)], np.float64)
    return (ways * weights / rising(concentration)[:, -1:]).reshape(-1, sites + 1)


def _log_table(*families: Floats) -> Floats:
    """Shape (counts, models). Rounded to binary fractions, so that sums are exact in any order."""
    models = np.concatenate(families)
    level = models @ np.linspace(0, 1, models.shape[1])
    logs = np.log(np.maximum(models[level < 0.56], SMALLEST_P))
    return np.ascontiguousarray(np.rint(logs.T * 2**16) / 2**16)
