"""p-values: the share of a bin's own contigs that fit it as badly as a given contig does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import ClassVar, Protocol

import numpy as np

from mglex_core.model.submodel import Score
from mglex_core.records.arrays import Floats, Integers

_CONTIGS_PER_CLASS = 300
_MOST_CLASSES = 6
_THEORY_CONTIGS, _THEORY_DEVIATION = 24, 1.2
_TAIL_CONTIGS = 10
_LEAST_TAIL_SCALE = 0.4
_ROUNDING = 0.001  # of the saved misfits


class Significance(Protocol):
    """A frozen dataclass, saved like a submodel."""

    kind: ClassVar[str]

    def p_values(
        self, scores: Sequence[Score | None], weights: Floats, lengths: Integers, wanted_from: float
    ) -> Floats:
        """(contigs, bins). Values under `wanted_from` may be 0. A score is None without its evidence."""


@dataclass(frozen=True)
class HeldOutMisfits:
    """How well contigs fit their own bin when the model is trained without them, pooled over the bins."""

    kind: ClassVar[str] = "held_out_misfits"

    lengths: Floats  # (contigs,), ascending
    misfits: Floats  # (contigs, submodels)

    def p_values(
        self, scores: Sequence[Score | None], weights: Floats, lengths: Integers, wanted_from: float
    ) -> Floats:
        given = {place: s.misfit for place, s in enumerate(scores) if s is not None and s.misfit is not None}
        if not given:
            return np.ones(next(score for score in scores if score is not None).log_likelihood.shape)
        misfits = _combined(given.values())
        known = _combined(self.misfits.reshape(len(self.lengths), len(scores)).T[list(given)])
        count = int(np.clip(len(known) // _CONTIGS_PER_CLASS, 1, _MOST_CLASSES))
        borders = np.unique(self.lengths[np.arange(1, count) * len(known) // count])
        known_classes, classes = np.searchsorted(borders, self.lengths), np.searchsorted(borders, lengths)
        result = np.zeros(misfits.shape)
        for number in np.unique(classes):
            knots, logs = _log_survival(np.append(known[known_classes == number], _in_theory(len(given))))
            limit = np.interp(-np.log(wanted_from), -logs, knots) if wanted_from > 0 else np.inf
            cells = (classes == number)[:, None] & (misfits <= limit)
            result[cells] = np.exp(np.interp(misfits[cells], knots, logs))
        return result


def _combined(misfits: Iterable[Floats]) -> Floats:
    """A very good fit in one submodel does not make up for a bad one in another."""
    return np.asarray(np.sqrt(sum(np.square(np.maximum(misfit + 1.5, 0)) for misfit in misfits)))


@cache
def _in_theory(submodels: int) -> Floats:
    """A few contigs' worth of independent normal misfits, which decide where few contigs were held out."""
    steps = np.arange(1, 998)[:, None] * np.sqrt([2, 3, 5, 7, 11, 13][:submodels]) % 1
    draws = np.vectorize(NormalDist(0, _THEORY_DEVIATION).inv_cdf)(steps)
    return np.quantile(_combined(draws.T), (np.arange(_THEORY_CONTIGS) + 0.5) / _THEORY_CONTIGS)


def _log_survival(misfits: Floats) -> tuple[Floats, Floats]:
    """The empirical curve, which past the last few contigs goes on as an exponential tail."""
    ordered = np.sort(misfits)
    logs = np.log(1 - np.arange(len(ordered)) / len(ordered))
    last = len(ordered) - min(_TAIL_CONTIGS, len(ordered) // 8)
    scale = max(float(np.mean(ordered[last:] - ordered[last - 1])), _LEAST_TAIL_SCALE)
    # Of equal misfits, as taxonomy gives, the first has the share that fits at least as badly.
    knots, firsts = np.unique(ordered[:last] + _ROUNDING, return_index=True)
    return np.append(knots, knots[-1] + 100 * scale), np.append(logs[firsts], logs[firsts[-1]] - 100)
