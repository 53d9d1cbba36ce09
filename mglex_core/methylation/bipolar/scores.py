"""Measures of how much the reads of a segment differ."""

import numpy as np

from mglex_core.arrays import Floats
from mglex_core.methylation.bipolar.segments import Segments


def heterogeneity(segments: Segments) -> dict[str, Floats]:
    """The scores of patterns are defined for reads with every call, and are NaN if there are none."""
    window, methylated, complete = (
        segments.window,
        segments.methylated,
        segments.counts * (segments.holes == 0),
    )
    reads = segments.totals(complete)
    shares, known = complete / np.maximum(reads, 1)[segments.owners], np.where(reads, 1, np.nan)
    ones, calls = (segments.totals(segments.counts * own) for own in (methylated, segments.called))
    return {
        "methylation": ones / calls,
        "discordance": known * segments.totals(shares * ((methylated > 0) & (methylated < window))),
        "epipolymorphism": known * segments.totals(shares * (1 - shares)),
        "entropy": known * segments.totals(-shares * np.log2(shares + (shares == 0))) / window,
        "haplotype_load": known * segments.totals(shares * _pattern_loads(segments)),
    }


def _pattern_loads(segments: Segments) -> Floats:
    """The share of stretches of each length that are wholly methylated, in a mean weighted by length."""
    window, stretches = segments.window, segments.codes
    loads = np.zeros(len(stretches))
    for length in range(1, window + 1):
        loads += np.bitwise_count(stretches) * (length / (window - length + 1))
        stretches = stretches & (stretches >> 1)
    return loads / (window * (window + 1) / 2)
