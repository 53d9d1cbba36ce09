"""p-values: the share of a bin's own contigs that fit it as badly as a given contig does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import NormalDist
from typing import ClassVar, Protocol

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.model.likelihoods import DECIMALS, LOWEST_BETA
from mglex_core.metagenome.model.submodel import Score

_CONTIGS_PER_CLASS = 300
_MOST_CLASSES = 6
_THEORY_CONTIGS, _THEORY_DEVIATION = 24, 1.2
_TAIL_CONTIGS = 10
_LEAST_TAIL_SCALE = 0.4
_ROUNDING = 0.001  # of the saved misfits
_WIDEST_GAP = -np.log(0.5 * 10**-DECIMALS) / LOWEST_BETA  # past it, a p-value is written as 0
_Curves = tuple[Floats, list[tuple[Floats, Floats]]]


class Significance(Protocol):
    """A frozen dataclass, saved like a submodel."""

    kind: ClassVar[str]

    def p_values(
        self, scores: Sequence[Score | None], weights: Floats, lengths: Integers, gaps: Floats
    ) -> Floats:
        """(contigs, bins). A score is None without its evidence.

        `gaps` says how far each log likelihood lies under that of the contig's best outcome.
        """


@dataclass(frozen=True)
class HeldOutMisfits:
    """How well contigs fit their own bin when the model is trained without them, pooled over the bins."""

    kind: ClassVar[str] = "held_out_misfits"

    lengths: Floats  # (contigs,), ascending
    misfits: Floats  # (contigs, submodels)

    def p_values(
        self, scores: Sequence[Score | None], weights: Floats, lengths: Integers, gaps: Floats
    ) -> Floats:
        """A bin has a few members that fit it very badly, so misfit alone rules out few contaminants.

        But by Markov's inequality, a share of at most t of them is 1/t times likelier elsewhere. That bounds
        the p-value; and since likelihoods are never exact, the bound takes them at the lowest beta.
        """
        cells = np.nonzero(gaps <= _WIDEST_GAP)
        given = {place: s.misfit for place, s in enumerate(scores) if s is not None and s.misfit is not None}
        found = np.exp(-LOWEST_BETA * gaps[cells])
        if given:
            misfits = _combined(misfit[cells] for misfit in given.values())
            used = tuple(given)
            if used not in self._curves:
                self._curves[used] = self._by_length(list(given))
            borders, curves = self._curves[used]
            classes = np.searchsorted(borders, lengths)[cells[0]]
            for number, curve in enumerate(curves):
                alike = classes == number
                found[alike] = np.minimum(found[alike], np.exp(np.interp(misfits[alike], *curve)))
        result = np.zeros(gaps.shape)
        result[cells] = found
        return result

    @cached_property
    def _curves(self) -> dict[tuple[int, ...], _Curves]:
        return {}

    def _by_length(self, submodels: list[int]) -> _Curves:
        """The borders between classes of length, and the survival curve of each class."""
        known = _combined(self.misfits.T[submodels]) if len(self.lengths) else np.zeros(0)
        count = int(np.clip(len(known) // _CONTIGS_PER_CLASS, 1, _MOST_CLASSES))
        borders = np.unique(self.lengths[np.arange(1, count) * len(known) // count])
        classes, theory = np.searchsorted(borders, self.lengths), _in_theory(len(submodels))
        return borders, [
            _log_survival(np.append(known[classes == n], theory)) for n in range(len(borders) + 1)
        ]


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
