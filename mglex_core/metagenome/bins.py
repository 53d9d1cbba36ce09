"""Which contig is in which bin."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers

UNBINNED = "unbinned"


@dataclass(frozen=True)
class Bins:
    """One row a contig; or, with soft assignments, one for each bin that has a share of it.

    A contig that is listed without a bin has the bin `UNBINNED`.
    """

    contigs: list[str]
    bins: list[str]
    probabilities: Floats | None = None
    lengths: Integers | None = None
    reasons: list[str] | None = None  # why a contig is unbinned; empty text for the others

    @property
    def is_soft(self) -> bool:
        """Whether the probabilities share contigs out, or only say how sure each assignment is."""
        return self.probabilities is not None and self.reasons is None

    def take(self, rows: Integers) -> "Bins":
        places = rows.tolist()
        return Bins(
            [self.contigs[row] for row in places],
            [self.bins[row] for row in places],
            None if self.probabilities is None else self.probabilities[rows],
            None if self.lengths is None else self.lengths[rows],
            None if self.reasons is None else [self.reasons[row] for row in places],
        )

    def hard(self) -> "Bins":
        """One row a contig: its most probable, which may be `UNBINNED`. A tie goes to the first name."""
        if self.probabilities is None:
            return self
        ranks = list(zip((-self.probabilities).tolist(), self.bins, strict=True))
        best: dict[str, int] = {}
        for row, contig in enumerate(self.contigs):
            if ranks[row] < ranks[best.setdefault(contig, row)]:
                best[contig] = row
        return self.take(np.fromiter(best.values(), np.int64, len(best)))


def join_bins(parts: Sequence[Bins]) -> Bins:
    """One after another. There is at least one part, and each has every column."""
    return Bins(
        [contig for part in parts for contig in part.contigs],
        [name for part in parts for name in part.bins],
        np.concatenate([np.asarray(part.probabilities) for part in parts]),
        np.concatenate([np.asarray(part.lengths) for part in parts]),
        [reason for part in parts for reason in part.reasons or ()],
    )
