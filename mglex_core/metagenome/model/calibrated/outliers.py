"""Bins with members whose depth is not their own: repeats, strain-specific parts, contigs shared with kin."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.submodel import Features, Score, Source, Submodel

_ROUNDS = 15
# A Beta prior, as contigs taken from the outliers and added to the bin: most bins get a share of exactly 0.
_DISCOUNT, _ORDINARY = 0.5, 2


@dataclass(frozen=True)
class WithOutliers:
    """A coverage submodel, except that a share of each bin's contigs look like those of no bin."""

    kind: ClassVar[str] = "with_outliers"
    source: ClassVar[Source] = "coverage"

    usual: Submodel
    shares: Floats  # (bins,)

    def features(self, evidence: Evidence) -> Features:
        return self.usual.features(evidence)

    def score(self, features: Features, *, with_misfit: bool = False) -> Score:
        score = self.usual.score(features, with_misfit=with_misfit)
        ratios, bins = score.log_likelihood, slice(None) if self.shares.all() else np.flatnonzero(self.shares)
        ratios[:, bins] = with_outliers(ratios[:, bins], self.shares[bins])
        return replace(score, log_likelihood=ratios)


def with_outliers(log_ratios: Floats, shares: Floats) -> Floats:
    shares, low = shares.astype(log_ratios.dtype), log_ratios.clip(-60, 60)  # within single precision
    mixed = np.log((1 - shares) * np.exp(low) + shares) + np.maximum(log_ratios - 60, 0)
    return mixed if shares.all() else np.where(shares > 0, mixed, log_ratios)


def fit_outlier_shares(log_ratios: Floats, bins: Integers, bin_count: int) -> Floats:
    """By EM, from the scores of held-out contigs in their own `bins`."""
    ratios, sizes = (
        np.exp(log_ratios.astype(np.float64).clip(-50, 50)),
        np.bincount(bins, minlength=bin_count),
    )
    shares = np.full(bin_count, 0.1)
    for _ in range(_ROUNDS):
        chances = shares[bins] / (shares[bins] + (1 - shares[bins]) * ratios)
        shares = np.maximum(np.bincount(bins, chances, bin_count) - _DISCOUNT, 0) / (sizes + _ORDINARY)
    return shares.round(4)
