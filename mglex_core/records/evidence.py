"""All that is known about a set of contigs, joined by name."""

from dataclasses import dataclass, field

from mglex_core.records.arrays import Floats, Integers
from mglex_core.records.taxonomy import Taxonomy


@dataclass(frozen=True)
class Evidence:
    names: list[str]
    lengths: Integers  # 0 where no input gives it
    counts: Integers | None = None  # (contigs, strand-merged k-mers)
    depth: Floats | None = None  # (contigs, samples); a row of NaN where the table lacks the contig
    samples: list[str] = field(default_factory=list)
    taxonomy: Taxonomy | None = None
