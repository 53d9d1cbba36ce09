"""Absolute abundance: Student's t on the logarithm of a contig's depth, summed over the samples."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mglex_core.arrays import Floats
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.calibrated.centres import REFERENCE_LENGTH, fit_centres
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.spread import Residuals, Spread, fit_spread, score_distances
from mglex_core.metagenome.model.submodel import Score, Source

_PRIOR_COUNTING, _PRIOR_SHORT, _PRIOR_FLOOR = 0.05, 0.02, 0.01
_NOVELTY = 0.5
_UNKNOWN_CENTRE = 1e4


@dataclass(frozen=True)
class AbsoluteModel:
    kind: ClassVar[str] = "absolute"
    source: ClassVar[Source] = "coverage"

    low_depth: float  # the unit of depth: a low but usual one in the training data
    means: Floats  # (bins,)
    mean_variances: Floats
    spread: Spread

    @staticmethod
    def features(evidence: Evidence) -> Floats:
        """The length and the summed depth."""
        assert evidence.depth is not None
        return np.column_stack([evidence.assumed_lengths, evidence.depth.sum(axis=1, dtype=np.float64)])

    @classmethod
    def fit(cls, features: Floats, members: Membership) -> AbsoluteModel:
        members = members.select(~np.isnan(features[members.rows, 1]))
        lengths, depths = features[members.rows].T
        low_depth = float(np.quantile(depths[depths > 0], 0.02)) if depths.any() else 1.0
        levels = _levels(depths, low_depth)
        spread = prior = Spread.prior(
            [_PRIOR_COUNTING, 0, 0], [0, _PRIOR_SHORT, _PRIOR_FLOOR], members.bin_count
        )
        weights = np.minimum(lengths, 10 * REFERENCE_LENGTH)
        for _ in range(3):
            centres = fit_centres(levels[:, None], weights, members)
            squares = (levels - centres.others[:, 0]) ** 2 * (1 - centres.own_part)
            shortness = REFERENCE_LENGTH / lengths
            counting = shortness * _counting(centres.means[members.bins, 0])
            basis = np.column_stack([counting, shortness, np.ones(len(levels))])
            residuals = Residuals(squares, np.ones(len(levels)), basis, members.bins, centres.shares)
            spread = fit_spread(residuals, prior, spread)
            variance = spread.variance(basis, members.bins)
            weights = spread.tail_weights(squares / variance, 1) / variance
        centres = fit_centres(levels[:, None], weights, members)
        return cls(low_depth, centres.means[:, 0], 1 / (centres.weights + 1 / _UNKNOWN_CENTRE), spread)

    def score(self, features: Floats, *, with_misfit: bool = False) -> Score:
        lengths, depths = features.T
        kind, spread = features.dtype, self.spread
        known = ~np.isnan(depths)
        squares = np.square(
            _levels(np.where(known, depths, 0), self.low_depth)[:, None] - self.means.astype(kind)
        )
        when_short = spread.fixed[0] * _counting(self.means) + spread.scales * spread.scaled[1]
        floor = spread.scales * spread.scaled[2] + self.mean_variances
        variance = (REFERENCE_LENGTH / lengths)[:, None] * when_short.astype(kind) + floor.astype(kind)
        return score_distances(
            squares, variance, 1.0 * known, spread.tail, novelty=np.asarray(_NOVELTY), with_misfit=with_misfit
        )


def _levels(depths: Floats, low_depth: float) -> Floats:
    return np.log(depths / low_depth + 0.25)


def _counting(levels: Floats) -> Floats:
    """The variance of a level that comes from counting reads is inverse to the depth."""
    return np.exp(-levels)
