"""Whether samples have different shares of a region's clusters."""

import numpy as np

from mglex_core.arrays import Floats


def sample_p_value(counts: Floats) -> float:
    """Fisher's exact test of each cluster in each sample against the rest, with Bonferroni's correction.

    `counts` has shape (clusters, samples). The clusters were found without regard to samples, so the reads
    that made them may also be tested. NaN if fewer than two samples have reads.
    """
    counts = counts[:, counts.any(0)].astype(np.int64)
    if counts.shape[1] < 2:
        return np.nan
    if len(counts) < 2:
        return 1.0
    # Of two clusters or two samples, each is the other's rest.
    rows, columns = (range(size if size > 2 else 1) for size in counts.shape)
    factorials = np.append(0, np.cumsum(np.log(np.arange(1, counts.sum() + 1))))
    sizes, depths = counts.sum(1), counts.sum(0)
    least = min(
        _fisher(factorials, counts[row, column], sizes[row], depths[column])
        for row in rows
        for column in columns
    )
    return min(least * len(rows) * len(columns), 1.0)


def _fisher(factorials: Floats, observed: int, size: int, depth: int) -> float:
    """Two-sided: the chance of all counts that are no likelier than the one observed."""
    rest = len(factorials) - 1 - size - depth
    possible = np.arange(max(-rest, 0), min(size, depth) + 1)
    logs = -factorials[np.stack([possible, size - possible, depth - possible, rest + possible])].sum(0)
    chances = np.exp(logs - logs.max())
    return float(chances[chances <= chances[observed - possible[0]] * (1 + 1e-7)].sum() / chances.sum())
