"""The p-values of models that release 0.1 stored: a contig's rank among a bin's own training contigs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.model.paper.significance import weighted_scores
from mglex_core.metagenome.model.submodel import Score

_TIE = 1e-9  # a training contig that is scored again must count as equal to itself
_Null = list[tuple[Floats, Floats]]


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
        used, totals = weighted_scores(scores, weights)
        if used not in self._nulls:
            self._nulls[used] = self._null(np.array(used))
        totals += _TIE * (1 + np.abs(totals))
        nulls = zip(self._nulls[used], totals.T, strict=True)
        return np.column_stack([shares[np.searchsorted(own, new, "right")] for (own, shares), new in nulls])

    @cached_property
    def _nulls(self) -> dict[tuple[float, ...], _Null]:
        return {}

    def _null(self, weights: Floats) -> _Null:
        """For each bin, its sorted scores, and the share of its bases below each and after the last."""
        totals = self.scores @ weights
        order = np.lexsort((totals, self.bins))
        groups = np.split(order, np.flatnonzero(np.diff(self.bins[order])) + 1)
        sums = [np.append(0, np.cumsum(self.bases[group])) for group in groups]
        return [(totals[group], bases / bases[-1]) for group, bases in zip(groups, sums, strict=True)]
