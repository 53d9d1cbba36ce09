"""p-values for the paper's method: a contig's score beside those of a bin's own contigs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.model.significance import HeldOutMisfits
from mglex_core.metagenome.model.submodel import Score

_POOLED_CONTIGS = 4  # a bin's spread is drawn towards that of all bins, as by so many more contigs
_NORMAL_SPREAD = np.sqrt(np.pi / 2)  # a standard deviation over a mean absolute one


def weighted_scores(scores: Sequence[Score | None], weights: Floats) -> tuple[tuple[float, ...], Floats]:
    """The weights, with 0 for a submodel whose evidence is not given, and the weighted sum of the scores."""
    given = {place: score.log_likelihood for place, score in enumerate(scores) if score is not None}
    used = tuple(weight * (place in given) for place, weight in enumerate(weights.tolist()))
    return used, np.asarray(sum(used[place] * values for place, values in given.items()))


@dataclass(frozen=True)
class _Null:
    centres: Floats  # (bins,), like the next two
    spreads: Floats
    usual_lengths: Floats
    misfits: HeldOutMisfits


@dataclass(frozen=True)
class HeldOutScores:
    """The paper ranks a contig among the training contigs as they were fitted.

    Those are too few, flattered by the fit, and often longer than the rest, so that most of a genome can
    rank below them all. Here they are held out, put on one scale for all bins and lengths, and pooled.
    """

    kind: ClassVar[str] = "held_out_scores"

    bins: Floats  # (contigs,); every bin has at least one
    lengths: Floats  # (contigs,), ascending
    scores: Floats  # (contigs, submodels), in that bin
    deviations: Floats  # (submodels,), for when no bin has two contigs that differ

    def p_values(
        self, scores: Sequence[Score | None], weights: Floats, lengths: Integers, gaps: Floats
    ) -> Floats:
        used, totals = weighted_scores(scores, weights)
        if used not in self._nulls:
            self._nulls[used] = self._null(np.array(used))
        null = self._nulls[used]
        noise = np.sqrt(null.usual_lengths / lengths[:, None])
        misfits = _misfits((null.centres - totals) / null.spreads, noise)
        # With no gaps, a bin's p-values do not depend on the other bins, as in the paper.
        return null.misfits.p_values([Score(totals, misfits)], weights, lengths, np.zeros(gaps.shape))

    @cached_property
    def _nulls(self) -> dict[tuple[float, ...], _Null]:
        return {}

    def _null(self, weights: Floats) -> _Null:
        bins, totals, roots = self.bins.astype(np.int64), self.scores @ weights, np.sqrt(self.lengths)
        counts = np.bincount(bins)
        centres = np.bincount(bins, totals * roots) / np.bincount(bins, roots)
        usual_lengths = np.exp(np.bincount(bins, np.log(self.lengths)) / counts)
        noise = np.sqrt(usual_lengths[bins]) / roots
        # A contig draws its bin's centre towards itself; this factor undoes that.
        apart = (counts / np.maximum(counts - 1, 1))[bins]
        errors = _NORMAL_SPREAD * np.abs(centres[bins] - totals) * np.sqrt(apart) / noise
        sums, known = np.bincount(bins, errors), counts * (counts > 1)
        stand_in = float(np.linalg.norm(weights * self.deviations)) or 1.0
        varies = sums > 1e-6 * stand_in
        pooled = _POOLED_CONTIGS * (np.median(sums[varies] / counts[varies]) if varies.any() else stand_in)
        spreads_of_others = (sums[bins] - errors + pooled) / (known[bins] - 1 + _POOLED_CONTIGS)
        misfits = _misfits((centres[bins] - totals) * apart / spreads_of_others, noise)
        has_others = counts[bins] > 1
        held_out = HeldOutMisfits(self.lengths[has_others], misfits[has_others, None])
        return _Null(centres, (sums + pooled) / (known + _POOLED_CONTIGS), usual_lengths, held_out)


def _misfits(shortfalls: Floats, noise: Floats) -> Floats:
    """Noise only lowers a score, so it is taken to act from one spread above the centre."""
    return (shortfalls + 1) / noise - 1
