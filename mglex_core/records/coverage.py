"""Read depth of contigs in samples."""

from dataclasses import dataclass

from mglex_core.records.arrays import Floats, Integers


@dataclass(frozen=True)
class Coverage:
    names: list[str]
    lengths: Integers | None  # plain tables have none
    samples: list[str]
    depth: Floats  # (contigs, samples), float32
    variance: Floats | None = None  # like depth; a column of NaN where a sample has none
