"""Absolute abundance as Poisson counts, and relative abundance as binomial ones."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.submodel import Score, Source


@dataclass(frozen=True)
class PoissonModel:
    kind: ClassVar[str] = "paper_absolute"
    source: ClassVar[Source] = "coverage"

    summed: bool  # over the samples, where the binomial model has their proportions
    means: Floats  # (bins, samples or 1)

    @staticmethod
    def depths(evidence: Evidence, summed: bool) -> Floats:
        assert evidence.depth is not None
        return evidence.depth.sum(axis=1, dtype=np.float64, keepdims=True) if summed else evidence.depth

    @classmethod
    def fit(cls, summed: bool, lengths: Integers, features: Floats, members: Membership) -> PoissonModel:
        """Equation 8."""
        amounts, bases = _amounts(lengths, features, members)
        return cls(summed, amounts / bases[:, None])

    def features(self, evidence: Evidence) -> Floats:
        return self.depths(evidence, self.summed)

    def score(self, features: Floats, *, with_misfit: bool = False) -> Score:
        """Equation 5."""
        constants = _log_factorial(features).sum(axis=1, keepdims=True)
        return _per_sample(features @ np.log(self.means).T - self.means.sum(axis=1) - constants, features)


@dataclass(frozen=True)
class BinomialModel:
    kind: ClassVar[str] = "paper_relative"
    source: ClassVar[Source] = "coverage"

    shares: Floats  # (bins, samples)

    @classmethod
    def fit(cls, lengths: Integers, features: Floats, members: Membership) -> BinomialModel:
        """Equation 19."""
        amounts, _ = _amounts(lengths, features, members)
        return cls((amounts / amounts.sum(axis=1, keepdims=True)).clip(max=1 - 1e-15))

    @staticmethod
    def features(evidence: Evidence) -> Floats:
        assert evidence.depth is not None
        return evidence.depth

    def score(self, features: Floats, *, with_misfit: bool = False) -> Score:
        """Equations 14 to 16."""
        totals = features.sum(axis=1, keepdims=True)
        rest = totals - features
        coefficients = _log_factorial(totals) - _log_factorial(features) - _log_factorial(rest)
        powers = features @ np.log(self.shares).T + rest @ np.log1p(-self.shares).T
        return _per_sample(powers + coefficients.sum(axis=1, keepdims=True), features)


def _amounts(lengths: Integers, depths: Floats, members: Membership) -> tuple[Floats, Floats]:
    """Each bin's sum of depth times length in each sample, and its bases.

    An estimate of 0 would rule out every contig with a read. It becomes half of the least amount that any
    training contig has, which is about half a read.
    """
    members = members.select(~np.isnan(depths[members.rows, 0]))
    lengths, depths = lengths[members.rows], depths[members.rows].astype(np.float64)
    amounts = depths * lengths[:, None]
    least = amounts[amounts > 0].min() if amounts.any() else 1.0
    sums = members.sums(amounts, np.ones(len(amounts)))
    bases = members.totals(lengths)
    return np.where(sums > 0, sums, least / 2), np.where(bases > 0, bases, lengths.sum() + 1)


def _log_factorial(values: Floats) -> Floats:
    from scipy.special import gammaln

    return np.asarray(gammaln(values + 1))


def _per_sample(sums: Floats, depths: Floats) -> Score:
    sums[np.isnan(depths[:, 0])] = 0
    return Score(sums / depths.shape[1])
