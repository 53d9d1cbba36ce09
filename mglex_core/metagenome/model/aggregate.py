"""The whole model: weighted submodels and a prior, and the likelihoods that they give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.bins import UNBINNED
from mglex_core.metagenome.model.prior import flat_prior, log_prior
from mglex_core.metagenome.model.significance import HeldOutMisfits, Significance
from mglex_core.metagenome.model.submodel import Score, Submodel

METHODS = ("calibrated", "paper")


@dataclass(frozen=True)
class Model:
    method: str
    bins: list[
        str
    ]  # a group named `UNBINNED` is modelled like a bin, so that it keeps its contigs out of others
    samples: list[str]  # the columns of depth that the submodels expect
    kmer: int  # 0 without composition
    submodels: list[Submodel]
    weights: Floats  # (submodels,), with beta included
    prior: Floats  # (lengths, bins)
    unbinned_prior: float  # 0 if every contig must have a bin
    significance: Significance

    def log_likelihoods(self, scores: Sequence[Score | None], lengths: Integers) -> Floats:
        """(contigs, bins + 1), ready to normalise; the last column is for none of the bins."""
        return combine_scores(scores, self.weights, self.prior, self.unbinned_prior, lengths)

    @property
    def named_bins(self) -> list[str]:
        return [name for name in self.bins if name != UNBINNED]


def empty_model() -> Model:
    """What a search that finds no bin leaves: every contig is from none."""
    no_misfits = HeldOutMisfits(np.zeros(0), np.zeros((0, 0)))
    return Model(METHODS[0], [], [], 0, [], np.zeros(0), flat_prior(0), 1.0, no_misfits)


def combine_scores(
    scores: Sequence[Score | None], weights: Floats, prior: Floats, unbinned_prior: float, lengths: Integers
) -> Floats:
    given = [
        (weight, s.log_likelihood)
        for weight, s in zip(weights.tolist(), scores, strict=True)
        if s is not None
    ]
    total = np.empty((len(lengths), prior.shape[1] + 1), given[0][1].dtype if given else np.float64)
    total[:, :-1] = log_prior((1 - unbinned_prior) * prior, lengths)
    for weight, values in given:
        total[:, :-1] += weight * values
    total[:, -1] = np.log(unbinned_prior) if unbinned_prior else -np.inf
    return total


def softmax(values: Floats) -> Floats:
    """Along the rows."""
    shares: Floats = np.exp(np.maximum(values - values.max(axis=1, keepdims=True), -60))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def block_rows(bin_count: int) -> int:
    """How many contigs to score at a time, so that their scores stay in the processor's cache."""
    return int(np.clip(100_000 // (bin_count + 1), 128, 1024))
