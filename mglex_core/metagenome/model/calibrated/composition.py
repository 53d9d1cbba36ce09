"""Composition: a multivariate t on k-mer signatures, with a covariance for each bin."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mglex_core.arrays import Floats
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.signature import Projection
from mglex_core.metagenome.model.calibrated.centres import REFERENCE_LENGTH, fit_centres
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.spread import Residuals, Spread, fit_spread, score_distances
from mglex_core.metagenome.model.submodel import Score, Source
from mglex_core.parallel import slices

_CONTIGS_IN_CACHE = 256
_PRIOR_PARTS = [0.9, 0.1, 0.005]
_CONTIGS_PER_DIMENSION = 7  # a bin's own covariance gets half the say when it has this many
_NOVELTY = 0.1  # the least variance between genomes, as a share of that within a contig of 1 kb
_UNKNOWN_CENTRE = 1e4  # the variance of the centre of a bin without k-mers


@dataclass(frozen=True)
class CompositionModel:
    kind: ClassVar[str] = "composition"
    source: ClassVar[Source] = "composition"

    projection: Projection
    means: Floats  # (bins, dimensions)
    mean_variances: Floats  # (bins,)
    factors: Floats  # (bins, triangle): the lower Cholesky factor of each bin's precision
    spread: Spread

    @staticmethod
    def project(projection: Projection, evidence: Evidence) -> Floats:
        """The features: the number of k-mers, then the signature."""
        assert evidence.counts is not None
        sizes = evidence.counts.sum(axis=1, dtype=np.int64).astype(np.float32)
        return np.column_stack([sizes, projection.signatures(evidence.counts)])

    @classmethod
    def fit(cls, projection: Projection, features: Floats, members: Membership) -> CompositionModel:
        members = members.select(features[members.rows, 0] > 0)
        points, basis = features[members.rows, 1:], _basis(features[members.rows, 0])
        count, size = members.bin_count, points.shape[1]
        spread = prior = Spread.prior([0, 0, 0], _PRIOR_PARTS, count)
        trust: Floats = np.ones(len(points))
        shape, prior_contigs = np.eye(size), _CONTIGS_PER_DIMENSION * size
        for _ in range(2):
            centres = fit_centres(points, trust / spread.variance(basis, members.bins), members)
            errors = (points - centres.others) * np.sqrt(1 - centres.own_part, dtype=np.float32)[:, None]
            whitened = errors @ np.linalg.cholesky(np.linalg.inv(shape)).astype(np.float32)
            squares = np.einsum("cd,cd->c", whitened, whitened)
            residuals = Residuals(squares, np.full(len(points), size), basis, members.bins, centres.shares)
            spread = fit_spread(residuals, prior, spread)
            variance = spread.variance(basis, members.bins)
            trust = spread.tail_weights(squares / variance, size)
            errors *= np.sqrt(centres.shares * trust / variance, dtype=np.float32)[:, None]
            shape = (errors.T @ errors + prior_contigs * np.eye(size)) / (
                centres.shares.sum() + prior_contigs
            )

        scatters = np.array([(own := errors[group]).T @ own for group in members.groups()])
        sizes = np.bincount(members.bins, centres.shares, count)
        covariances = (scatters + prior_contigs * shape) / (sizes + prior_contigs)[:, None, None]
        factors = np.linalg.cholesky(np.linalg.inv(covariances))[:, *np.tril_indices(size)]
        mean_variances = 1 / (centres.weights + 1 / _UNKNOWN_CENTRE)
        return cls(projection, centres.means.round(5), mean_variances, factors.round(4), spread)

    def features(self, evidence: Evidence) -> Floats:
        return self.project(self.projection, evidence)

    def score(self, features: Floats, *, with_misfit: bool = False) -> Score:
        size, kind = self.means.shape[1], features.dtype
        coefficients, log_determinants = self._quadratic_forms
        squares = np.empty((len(features), len(self.means)), kind)
        for rows in slices(len(features), _CONTIGS_IN_CACHE):
            np.matmul(_products(features[rows, 1:]), coefficients[kind.itemsize], out=squares[rows])
        own = (_basis(np.maximum(features[:, 0], 1)) @ self.spread.scaled).astype(kind)
        variance = own[:, None] * self.spread.scales.astype(kind)
        variance += self.mean_variances.astype(kind)
        return score_distances(
            np.maximum(squares, 0, out=squares),
            variance,
            size * (features[:, 0] > 0),
            self.spread.tail,
            novelty=np.asarray(_NOVELTY * self.spread.scaled.sum()),
            offset=log_determinants,
            with_misfit=with_misfit,
        )

    @cached_property
    def _quadratic_forms(self) -> tuple[dict[int, Floats], Floats]:
        """Each bin's squared distance as weights on `_products`, in floats of 4 bytes and of 8."""
        count, size = self.means.shape
        factors = np.zeros((count, size + 1, size))
        factors[:, *np.tril_indices(size)] = self.factors
        factors[:, size] = -np.einsum("bd,bde->be", self.means, factors[:, :size])
        forms = (factors @ factors.transpose(0, 2, 1)) * (2 - np.eye(size + 1))
        log_determinants = np.log(np.diagonal(factors, axis1=1, axis2=2)).sum(axis=1)
        coefficients = np.ascontiguousarray(forms[:, *np.tril_indices(size + 1)].T)
        return {4: coefficients.astype(np.float32), 8: coefficients}, log_determinants


def _products(points: Floats) -> Floats:
    """Of each pair among a contig's coordinates and 1."""
    count, size = len(points), points.shape[1] + 1
    columns = np.ones((size, count), points.dtype)
    columns[:-1] = points.T
    products = np.empty((size * (size + 1) // 2, count), points.dtype)
    for row in range(size):
        start = row * (row + 1) // 2
        np.multiply(columns[: row + 1], columns[row], out=products[start : start + row + 1])
    return products.T


def _basis(sizes: Floats) -> Floats:
    """Counting noise falls with length; islands and strand bias average out more slowly, or never."""
    shortness = REFERENCE_LENGTH / sizes.astype(np.float64)
    return np.column_stack([shortness, np.sqrt(shortness), np.ones(len(sizes))])
