"""How far contigs lie from their bin's centre: Student's t, with a variance made of learned parts."""

from dataclasses import dataclass, replace
from math import lgamma, log

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.model.submodel import Score

_ROUNDS = 4
_LARGEST_STEP = 1.5
# The precision of the priors on the logarithm of a variance part, and of a bin's scale.
_PART_PRECISION = 2.0
_SCALE_PRECISION = 5.0
_TAILS = (3.0, 4.0, 6.0, 8.0, 12.0)
_USUAL_TAIL = 6.0


@dataclass(frozen=True)
class Spread:
    """A contig's variance is `basis @ fixed + scales[group] * (basis @ scaled)`."""

    fixed: Floats  # (parts,); each part is zero here or in `scaled`
    scaled: Floats
    scales: Floats  # (groups,)
    tail: float  # the degrees of freedom

    @classmethod
    def prior(cls, fixed: list[float], scaled: list[float], groups: int) -> Spread:
        return cls(np.array(fixed, float), np.array(scaled, float), np.ones(groups), _USUAL_TAIL)

    def variance(self, basis: Floats, groups: Integers) -> Floats:
        variance: Floats = basis @ self.fixed + self.scales[groups] * (basis @ self.scaled)
        return variance

    def tail_weights(self, distances: Floats, dimensions: Floats | float) -> Floats:
        """How much each contig counts in an estimate, given its sum of squares over its variance."""
        return (self.tail + dimensions) / (self.tail + distances)


@dataclass(frozen=True)
class Residuals:
    """One row for each training contig, measured from a centre that was estimated without it."""

    squares: Floats  # summed over the dimensions
    dimensions: Floats
    basis: Floats  # (rows, parts)
    groups: Integers
    shares: Floats


def fit_spread(residuals: Residuals, prior: Spread, start: Spread | None = None) -> Spread:
    """Fisher scoring on the logarithms of the parameters. The prior decides where contigs are few."""
    spread = start or prior
    is_scaled, usual = prior.scaled > 0, prior.fixed + prior.scaled
    sizes, scales, tail = spread.fixed + spread.scaled, spread.scales, spread.tail
    groups, squares, dimensions = residuals.groups, residuals.squares, residuals.dimensions
    basis = np.ascontiguousarray(residuals.basis.T)  # numpy is slow along short rows
    halves = residuals.shares * dimensions / 2
    worth = halves * tail / (tail + dimensions + 2)  # a row's information on its log variance
    strongest = residuals.shares * (tail + dimensions) / 2 * squares

    def pulls(variance: Floats) -> Floats:
        """The slope of each row's log density in its log variance."""
        return strongest / (tail * variance + squares) - halves

    for _ in range(_ROUNDS):
        own_scales = scales[groups]
        parts = basis * sizes[:, None]
        for place in np.flatnonzero(is_scaled):
            parts[place] *= own_scales
        variance: Floats = parts.sum(axis=0)
        parts *= 1 / variance
        information = (parts * worth) @ parts.T + _PART_PRECISION * np.eye(len(usual))
        slope = parts @ pulls(variance) - _PART_PRECISION * np.log(sizes / usual)
        sizes = sizes * _factor(np.linalg.solve(information, slope))

        part = (sizes * is_scaled) @ basis * own_scales
        variance = (sizes * ~is_scaled) @ basis + part
        part /= variance
        pull = np.bincount(groups, part * pulls(variance), len(scales)) - _SCALE_PRECISION * np.log(scales)
        precision = np.bincount(groups, worth * part**2, len(scales)) + _SCALE_PRECISION
        scales = scales * _factor(pull / precision)
    spread = Spread(sizes * ~is_scaled, sizes * is_scaled, scales, tail)
    return replace(spread, tail=_best_tail(residuals, spread))


def score_distances(
    squares: Floats,
    variance: Floats,
    dimensions: Floats,
    tail: float,
    *,
    novelty: Floats,
    offset: Floats | None = None,
    with_misfit: bool,
) -> Score:
    """The t density of each contig in each bin, over its density in a genome that has no bin.

    `squares` and `variance` are (contigs, bins). Such a genome is taken to lie near
    any one of the bins, with a variance that is greater by `novelty`, or by more if that fits better.
    Contigs with no `dimensions` score 0.
    """
    rows, half = np.arange(len(squares)), (dimensions / 2).astype(squares.dtype)[:, None]
    # Most of the time of classifying passes here, so the arrays are reused and nothing is divided.
    penalty = squares * (1 / tail)
    penalty += variance
    np.log(penalty, out=penalty)
    density = np.log(variance)
    penalty -= density  # log(1 + squares / (variance * tail))
    density *= -half
    spare = (half + tail / 2) * penalty
    density -= spare
    if offset is not None:
        density += offset.astype(density.dtype)
    best = density.argmax(axis=1)
    density -= density[rows, best][:, None]

    distance = squares[rows, best] / variance[rows, best]
    widening = np.maximum(1 + novelty / variance[rows, best], distance / np.maximum(dimensions, 1))
    penalty_saved = penalty[rows, best] - np.log1p(distance / widening / tail)
    gain = (dimensions + tail) / 2 * penalty_saved - dimensions / 2 * np.log(widening)
    np.exp(np.maximum(density, -30, out=spare), out=spare)
    density -= (gain + np.log(spare.mean(axis=1))).astype(density.dtype)[:, None]
    density[dimensions == 0] = 0
    if not with_misfit:
        return Score(density)
    mean, deviation = _penalty_moments(np.maximum(dimensions, 1), tail)
    penalty -= mean[:, None]
    penalty *= ((dimensions > 0) / deviation)[:, None]
    return Score(density, penalty)


def _factor(step: Floats) -> Floats:
    return np.asarray(np.exp(step.clip(-_LARGEST_STEP, _LARGEST_STEP)))


def _best_tail(residuals: Residuals, spread: Spread) -> float:
    distances = residuals.squares / spread.variance(residuals.basis, residuals.groups)
    shares, dimensions = residuals.shares, residuals.dimensions
    counts = [
        (size, count) for size, count in enumerate(np.bincount(dimensions.astype(int), shares)) if count
    ]

    def log_posterior(tail: float) -> float:
        # The density is (tail + distance)^-((tail + dimensions) / 2), times these constants.
        constants = sum(
            count * (lgamma((tail + size) / 2) - lgamma(tail / 2) + tail / 2 * log(tail))
            for size, count in counts
        )
        penalty = (shares * (tail + dimensions)) @ np.log(tail + distances) / 2
        return float(constants - penalty - _SCALE_PRECISION * log(tail / _USUAL_TAIL) ** 2)

    return max(_TAILS, key=log_posterior)


def _penalty_moments(dimensions: Floats, tail: float) -> tuple[Floats, Floats]:
    """The mean and deviation of log(1 + distance / tail), which is minus the log of a Beta variable."""
    digamma, trigamma = _polygammas(np.append((tail + dimensions) / 2, tail / 2))
    return digamma[:-1] - digamma[-1], np.sqrt(trigamma[-1] - trigamma[:-1])


def _polygammas(values: Floats) -> tuple[Floats, Floats]:
    """Digamma and trigamma, to 1e-9. Importing SciPy's would add 0.2 s to every run of `bin`."""
    steps, far = 1 / (values[:, None] + np.arange(16)), 1 / (values + 16)
    digamma = -np.log(far) - far / 2 - far**2 / 12 + far**4 / 120 - steps.sum(axis=1)
    return digamma, far + far**2 / 2 + far**3 / 6 - far**5 / 30 + np.square(steps).sum(axis=1)
