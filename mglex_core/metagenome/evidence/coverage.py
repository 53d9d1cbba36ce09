"""Read depth of contigs in samples."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class Coverage:
    names: list[str]
    lengths: Integers | None  # plain tables have none; 0 where a table lacks one
    samples: list[str]
    depth: Floats  # (contigs, samples), float32
    variance: Floats | None = None  # like depth; a column of NaN where a sample has none


def lengths_differ(first: Integers, second: Integers) -> Flags:
    """Allows for 0, which is unknown, and for MetaBAT, which writes 1,126,753 as 1.12675e+06."""
    longer = np.maximum(np.maximum(first, second), 1)
    unit = 10 ** np.maximum(np.log10(longer).astype(np.int64) - 5, 0)
    is_rounded = ((first % unit == 0) | (second % unit == 0)) & (2 * abs(first - second) <= unit)
    differ: Flags = (first > 0) & (second > 0) & (first != second) & ~is_rounded
    return differ
