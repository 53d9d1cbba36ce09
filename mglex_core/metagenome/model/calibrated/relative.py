"""Relative abundance: how a contig's reads divide among the samples, whatever its copy number.

The distance is a multinomial deviance. Counts are first scaled down to what they are worth, since the depth
of a contig differs from its genome's by a few percent however many reads there are.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mglex_core.arrays import Floats
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.calibrated.centres import REFERENCE_LENGTH, Centres, fit_centres
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.spread import Residuals, Spread, fit_spread, score_distances
from mglex_core.metagenome.model.submodel import Score, Source

_MISMAPPED_READS = 0.002  # the share of a contig's reads that may turn up in any sample
_PRIOR_SHORT, _PRIOR_FLOOR = 0.01, 0.003
_NOVELTY = 0.1
_MOST_CELLS = 60_000
_UNKNOWN_CENTRE = 1e4


@dataclass(frozen=True)
class DepthNoise:
    """A depth d has the variance d * read_size / length + d^2 * roughness(length)."""

    read_sizes: Floats  # (samples,): one read's depth times the length, in the table's unit
    roughness: Floats  # the part that falls with length, and the floor

    def counts(self, features: Floats) -> tuple[Floats, Floats]:
        """Reads in each sample, and the share of one independent read that each is worth."""
        lengths = features[:, :1]
        reads = np.nan_to_num(features[:, 1:]) * (lengths / self.read_sizes.astype(features.dtype))
        reads += _MISMAPPED_READS * reads.mean(axis=1, keepdims=True)
        short, floor = self.roughness.tolist()
        return reads, 1 / (1 + reads * (short * REFERENCE_LENGTH / lengths + floor))


@dataclass(frozen=True)
class RelativeModel:
    kind: ClassVar[str] = "relative"
    source: ClassVar[Source] = "coverage"

    noise: DepthNoise
    profiles: Floats  # (bins, samples): shares of the reads
    mean_variances: Floats  # (bins,), for each effective read of a contig
    spread: Spread

    @staticmethod
    def features(evidence: Evidence) -> Floats:
        """The length, then the depths."""
        assert evidence.depth is not None
        return np.column_stack([evidence.assumed_lengths.astype(np.float32), evidence.depth])

    @classmethod
    def fit(cls, features: Floats, members: Membership, noise: DepthNoise | None = None) -> RelativeModel:
        members = members.select(features[members.rows, 1:].sum(axis=1) > 0)
        features = features[members.rows]
        noise = noise or _fit_noise(features, members)
        reads, worth = noise.counts(features)
        terms = _Terms(reads, worth)
        totals = reads.sum(axis=1)
        spread = prior = Spread.prior([1, 0], [0, 1], members.bin_count)
        weights = terms.effective_reads
        for _ in range(2):
            centres = fit_centres(reads / totals[:, None], weights, members)
            bin_reads = members.totals(totals)
            others = _smoothed(
                centres.others, bin_reads[members.bins] - totals * members.shares * (centres.own_part > 0)
            )
            squares = terms.deviance_from_each(others) * (1 - centres.own_part)
            residuals = Residuals(squares, terms.dimensions, terms.basis, members.bins, centres.shares)
            spread = fit_spread(residuals, prior, spread)
            variance = spread.variance(terms.basis, members.bins)
            weights = (
                terms.effective_reads / variance * spread.tail_weights(squares / variance, terms.dimensions)
            )
        centres = fit_centres(reads / totals[:, None], weights, members)
        return cls(
            noise, _smoothed(centres.means, bin_reads), 1 / (centres.weights + 1 / _UNKNOWN_CENTRE), spread
        )

    def score(self, features: Floats, *, with_misfit: bool = False) -> Score:
        terms, spread, kind = _Terms(*self.noise.counts(features)), self.spread, features.dtype
        by_contig = np.column_stack(
            [terms.basis @ spread.fixed, terms.basis @ spread.scaled, terms.effective_reads]
        )
        by_bin = np.vstack([np.ones(len(spread.scales)), spread.scales, self.mean_variances])
        return score_distances(
            terms.deviance_from_all(self.profiles.astype(kind)),
            by_contig.astype(kind) @ by_bin.astype(kind),
            terms.dimensions * (terms.effective_reads > _Terms.NO_READS),
            spread.tail,
            novelty=_NOVELTY * terms.effective_reads / (terms.dimensions + 1),
            with_misfit=with_misfit,
        )


class _Terms:
    """The parts of the deviance that depend on the contig alone."""

    NO_READS = 1e-9

    def __init__(self, reads: Floats, worth: Floats) -> None:
        self.worth, self.effective = worth, reads * worth
        self.effective_reads = np.maximum(self.effective.sum(axis=1), self.NO_READS)
        logs = np.log(np.maximum(reads, self.NO_READS) / self.effective_reads[:, None])
        self.saturated = np.einsum("cs,cs->c", self.effective, logs)
        # A sample without reads can hardly deviate, so it adds little freedom.
        self.dimensions = np.maximum(np.rint(np.minimum(reads, 1).sum(axis=1, dtype=np.float64)) - 1, 1)
        counting = np.einsum("cs,cs->c", self.effective, worth) / self.effective_reads
        self.basis = np.column_stack([counting, 1 - counting]).astype(np.float64)

    def deviance_from_each(self, profiles: Floats) -> Floats:
        fitted = np.einsum("cs,cs->c", self.effective, np.log(profiles))
        scale = np.log(np.einsum("cs,cs->c", self.worth, profiles))
        deviance: Floats = 2 * np.maximum(self.saturated - fitted + self.effective_reads * scale, 0)
        return deviance

    def deviance_from_all(self, profiles: Floats) -> Floats:
        deviance: Floats = np.log(self.worth @ profiles.T)
        deviance *= self.effective_reads[:, None]
        deviance -= self.effective @ np.log(profiles).T
        deviance += self.saturated[:, None]
        return 2 * np.maximum(deviance, 0, out=deviance)


def _smoothed(profiles: Floats, reads: Floats) -> Floats:
    """Add half a read to each sample, so that none is ruled out."""
    extra = 0.5 / np.maximum(reads, 1)[:, None]
    smoothed: Floats = np.maximum(profiles, 0) + extra
    smoothed /= smoothed.sum(axis=1, keepdims=True)
    return smoothed


def _fit_noise(features: Floats, members: Membership) -> DepthNoise:
    """Learn the table's unit in each sample, and the roughness, from the scatter within bins."""
    lengths, depths = features[:, :1].astype(np.float64), features[:, 1:].astype(np.float64)
    count = depths.shape[1]
    # The smallest amounts are single reads, or else a cautious start.
    smallest = float(np.quantile((depths * lengths)[depths > 0], 0.01)) if len(depths) else 1.0
    spread = prior = Spread.prior([0, _PRIOR_SHORT, _PRIOR_FLOOR], [smallest / 4, 0, 0], count)
    noise = DepthNoise(np.full(count, smallest / 4), prior.fixed[1:])
    chosen = slice(None, None, 1 + depths.size // _MOST_CELLS)
    for _ in range(3):
        reads, worth = noise.counts(features)
        centres = fit_centres(reads / reads.sum(axis=1, keepdims=True), (reads * worth).sum(axis=1), members)
        residuals = _cell_residuals(reads, worth, centres, noise, lengths, chosen)
        spread = fit_spread(residuals, prior, spread)
        # The scale of a t is less than its standard deviation, and reads are counted by the latter.
        widening = (spread.tail + 1) / (spread.tail - 1)
        noise = DepthNoise(widening * spread.scaled[0] * spread.scales, widening * spread.fixed[1:])
    return noise


def _cell_residuals(
    reads: Floats, worth: Floats, centres: Centres, noise: DepthNoise, lengths: Floats, chosen: slice
) -> Residuals:
    """The squared relative error of each depth, given the contig's other depths."""
    reads, worth, lengths = reads[chosen], worth[chosen], lengths[chosen]
    profiles = np.maximum(centres.others[chosen], 1e-12)
    leverage = worth * profiles / (worth * profiles).sum(axis=1, keepdims=True)
    expected = profiles * ((worth * reads).sum(axis=1) / (worth * profiles).sum(axis=1))[:, None]
    rows, samples = np.nonzero((expected > 2) & (leverage < 0.9))
    reads, expected, lengths = reads[rows, samples], expected[rows, samples], lengths[rows, 0]
    squares = 4 * (np.sqrt(reads / expected) - 1) ** 2 / (1 - leverage[rows, samples])
    counting = 1 / (expected * noise.read_sizes[samples])
    basis = np.column_stack([counting, REFERENCE_LENGTH / lengths, np.ones(len(rows))])
    squares *= 1 - centres.own_part[chosen][rows]
    return Residuals(squares, np.ones(len(rows)), basis, samples, centres.shares[chosen][rows])
