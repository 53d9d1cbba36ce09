"""Measures of how much the reads of a segment differ, and of how far their groups follow haplotypes."""

import numpy as np

from mglex_core.arrays import Floats
from mglex_core.methylation.bipolar.segments import Segments


def heterogeneity(segments: Segments) -> dict[str, Floats]:
    window, methylated = segments.window, segments.methylated
    shares = segments.counts / segments.reads[segments.owners]
    return {
        "methylation": segments.totals(shares * methylated) / window,
        "discordance": segments.totals(shares * ((methylated > 0) & (methylated < window))),
        "epipolymorphism": segments.totals(shares * (1 - shares)),
        "entropy": segments.totals(-shares * np.log2(shares)) / window,
        "haplotype_load": segments.totals(shares * _pattern_loads(segments)),
    }


def association(tables: Floats) -> Floats:
    """Cramér's V of each table of counts, in an array of shape (tables, rows, columns).

    It is NaN for a table with fewer than two rows or two columns in use.
    """
    rows, columns = tables.sum(2), tables.sum(1)
    margins = rows[:, :, None] * columns[:, None, :]
    squared = (tables**2 / np.maximum(margins, 1)).sum((1, 2)) - 1
    freedom = np.minimum((rows > 0).sum(1), (columns > 0).sum(1)) - 1
    return np.where(freedom > 0, np.sqrt(np.maximum(squared, 0) / np.maximum(freedom, 1)), np.nan)


def _pattern_loads(segments: Segments) -> Floats:
    """The share of stretches of each length that are wholly methylated, in a mean weighted by length."""
    window, stretches = segments.window, segments.codes
    loads = np.zeros(len(stretches))
    for length in range(1, window + 1):
        loads += np.bitwise_count(stretches) * (length / (window - length + 1))
        stretches = stretches & (stretches >> 1)
    return loads / (window * (window + 1) / 2)
