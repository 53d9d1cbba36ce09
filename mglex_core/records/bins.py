"""Which contig is in which bin."""

from dataclasses import dataclass

from mglex_core.records.arrays import Floats, Integers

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
