"""The false discovery rate over many tests."""

from collections import Counter
from functools import cached_property

import numpy as np

from mglex_core.arrays import Floats


class FalseDiscoveries:
    """Benjamini and Hochberg's q-values, from how often each p-value occurs. Add all, then ask."""

    def __init__(self) -> None:
        self._tally: Counter[float] = Counter()

    def add(self, p_values: Floats) -> None:
        values, counts = np.unique(p_values, return_counts=True)
        self._tally.update(dict(zip(values.tolist(), counts.tolist(), strict=True)))

    def q_values(self, p_values: Floats) -> Floats:
        """Of p-values that were added, or are 1. NaN stays NaN."""
        known, q_values = self._table
        return np.asarray(np.append(q_values, np.nan)[np.searchsorted(known, p_values)])

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        p_values = np.array(sorted({*self._tally, 1.0}))
        ranks = np.maximum(np.cumsum([self._tally[value] for value in p_values]), 1)
        return p_values, np.minimum.accumulate((p_values * ranks[-1] / ranks)[::-1])[::-1]
