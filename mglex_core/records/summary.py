"""What `summarize` says of each bin."""

from dataclasses import dataclass

from mglex_core.records.arrays import Floats, Integers
from mglex_core.records.taxonomy import Lineage


@dataclass(frozen=True)
class Summary:
    """One value a bin, largest first. Means are weighted by length. A field without evidence is None."""

    names: list[str]
    contigs: Integers
    sizes: Integers | None
    n50: Integers | None
    gc: Floats | None
    depth: Floats | None  # (bins, samples)
    probability: Floats | None
    lineages: list[Lineage] | None
    completeness: Floats | None = None
    contamination: Floats | None = None
    nearest: list[str] | None = None  # the most similar other bin; empty text if there is none
    similarity: Floats | None = None  # to that bin


@dataclass(frozen=True)
class Placements:
    """One value for each contig of the evidence."""

    bins: Integers  # the row of the summary, or -1
    weights: Floats  # the length, or 1 if no input gives lengths
    gc: Floats | None
    probabilities: Floats | None
    reasons: list[str]  # why a contig is unbinned, where the binning says so
