"""Whether samples have different shares of a region's clusters."""

from itertools import product

import numpy as np

from mglex_core.arrays import Floats, Integers

_MAIN_WEIGHT = 0.8  # of the error rate, so that a few small clusters cost the main comparison little power


def sample_p_value(counts: Floats, levels: Floats) -> float:
    """From `counts` in shape (clusters, samples), and the clusters' levels. NaN without two samples.

    The clusters were found without regard to samples, so the reads that made them may also be tested.
    """
    table, levels = counts[counts.any(1)][:, counts.any(0)].astype(np.int64), levels[counts.any(1)]
    if table.shape[1] < 2:
        return np.nan
    if len(table) < 3:
        return _cell_by_cell(table) if len(table) == 2 else 1.0
    # The main comparison is of the lower clusters with the higher, divided where they differ most.
    order = np.argsort(levels, kind="stable")
    sizes = table[order].sum(1)
    below, excess = (
        np.cumsum(sizes)[:-1],
        np.cumsum(sizes * (levels[order] - np.average(levels[order], weights=sizes))),
    )
    cut = 1 + int(np.argmax(excess[:-1] ** 2 / (below * (sizes.sum() - below))))
    main = np.add.reduceat(table[order], [0, cut])
    return min(_cell_by_cell(main) / _MAIN_WEIGHT, _cell_by_cell(table) / (1 - _MAIN_WEIGHT), 1.0)


def _cell_by_cell(table: Integers) -> float:
    """Fisher's exact test of each cell against the rest, with Bonferroni's correction."""
    # Of two clusters or two samples, each is the other's rest.
    cells = list(product(*(range(size if size > 2 else 1) for size in table.shape)))
    factorials = np.append(0, np.cumsum(np.log(np.arange(1, table.sum() + 1))))
    sizes, depths = table.sum(1), table.sum(0)
    least = min(_fisher(factorials, table[row, column], sizes[row], depths[column]) for row, column in cells)
    return min(least * len(cells), 1.0)


def _fisher(factorials: Floats, observed: int, size: int, depth: int) -> float:
    """Two-sided: the chance of all counts that are no likelier than the one observed."""
    rest = len(factorials) - 1 - size - depth
    possible = np.arange(max(-rest, 0), min(size, depth) + 1)
    logs = -factorials[np.stack([possible, size - possible, depth - possible, rest + possible])].sum(0)
    chances = np.exp(logs - logs.max())
    return float(chances[chances <= chances[observed - possible[0]] * (1 + 1e-7)].sum() / chances.sum())
