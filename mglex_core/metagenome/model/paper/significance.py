"""The paper's p-values: a contig's rank among a bin's own training contigs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.model.submodel import Score

_TIE = 1e-9  # a training contig that is scored again must count as equal to itself
_Null = tuple[NDArray[np.complex128], Floats, Floats]


@dataclass(frozen=True)
class TrainingScores:
    kind: ClassVar[str] = "training_scores"

    bins: Floats  # (contigs,); every bin has at least one
    bases: Floats  # (contigs,): the length times the share in the bin
    scores: Floats  # (contigs, submodels), in that bin

    def p_values(
        self, scores: Sequence[Score | None], weights: Floats, lengths: Integers, gaps: Floats
    ) -> Floats:
        """The share of a bin's training bases whose contigs score no better."""
        given = {place: score.log_likelihood for place, score in enumerate(scores) if score is not None}
        used = tuple(weight * (place in given) for place, weight in enumerate(weights.tolist()))
        if used not in self._nulls:
            self._nulls[used] = self._null(np.array(used))
        keys, shares, lowest = self._nulls[used]
        totals = np.asarray(sum(used[place] * values for place, values in given.items()))
        totals += _TIE * (1 + np.abs(totals))
        rows, bins = np.nonzero(totals >= lowest)
        result = np.zeros(totals.shape)
        result[rows, bins] = shares[np.searchsorted(keys, bins + 1j * totals[rows, bins], "right") - 1]
        return result

    @cached_property
    def _nulls(self) -> dict[tuple[float, ...], _Null]:
        return {}

    def _null(self, weights: Floats) -> _Null:
        """Sorted keys, the share of its bin up to each, and each bin's lowest score.

        Complex numbers sort by their real part first, so that one search serves all bins.
        """
        keys = self.bins + 1j * (self.scores @ weights)
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(self.bins[order], prepend=-1))
        shares = [np.cumsum(bases) / bases.sum() for bases in np.split(self.bases[order], starts[1:])]
        return keys[order], np.concatenate(shares), keys[order][starts].imag
