"""How far groups of reads follow haplotypes, or the alleles of variants."""

import numpy as np

from mglex_core.arrays import Floats, Integers


def association(tables: Floats) -> Floats:
    """Cramér's V of each table of counts, in an array of shape (tables, rows, columns).

    It is NaN for a table with fewer than two rows or two columns in use.
    """
    rows, columns = tables.sum(2), tables.sum(1)
    margins = rows[:, :, None] * columns[:, None, :]
    squared = (tables**2 / np.maximum(margins, 1)).sum((1, 2)) - 1
    freedom = np.minimum((rows > 0).sum(1), (columns > 0).sum(1)) - 1
    return np.where(freedom > 0, np.sqrt(np.maximum(squared, 0) / np.maximum(freedom, 1)), np.nan)


def pooled_association(tables: Floats, owners: Integers, count: int) -> Floats:
    """One figure for each owner's tables of groups by alleles, which need not be phased with each other.

    A variant has few reads, so what chance alone would give is taken off before they are pooled.
    """
    squares, reads = association(tables) ** 2, tables.sum((1, 2))
    chance = ((tables.sum(2) > 0).sum(1) - 1) * reads / np.maximum(reads - 1, 1)
    used = ~np.isnan(squares)
    excess, most = (
        np.bincount(owners[used], values[used], count)
        for values in (squares * reads - chance, reads - chance)
    )
    return np.where(most > 0, np.sqrt(np.clip(excess / np.maximum(most, 1e-9), 0, 1)), np.nan)
