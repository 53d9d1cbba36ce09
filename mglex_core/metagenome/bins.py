"""Which contig is in which bin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain
from typing import Any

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
    next_bins: list[str] | None = None  # the likeliest bin that the contig is not in; empty text for none
    next_probabilities: Floats | None = None  # of that bin
    groups: list[str] | None = None  # an unbinned contig's group that made no bin; empty text for none

    @property
    def is_soft(self) -> bool:
        """Whether the probabilities share contigs out, or only say how sure each assignment is."""
        return self.probabilities is not None and self.reasons is None

    def take(self, rows: Integers) -> Bins:
        places = rows.tolist()

        def taken(column: Any) -> Any:
            if column is None:
                return None
            return [column[row] for row in places] if isinstance(column, list) else column[rows]

        return Bins(*(taken(getattr(self, field.name)) for field in fields(self)))

    def renamed(self, new: Mapping[str, str]) -> Bins:
        """With new names for some bins and groups."""

        def rename(names: list[str]) -> list[str]:
            return [new.get(name, name) for name in names]

        return replace(
            self,
            bins=rename(self.bins),
            next_bins=self.next_bins and rename(self.next_bins),
            groups=self.groups and rename(self.groups),
        )

    def hard(self) -> Bins:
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
    """One after another. There is at least one part, and all have the same columns."""

    def joined(columns: list[Any]) -> Any:
        if columns[0] is None:
            return None
        return list(chain(*columns)) if isinstance(columns[0], list) else np.concatenate(columns)

    return Bins(*(joined([getattr(part, field.name) for part in parts]) for field in fields(Bins)))
