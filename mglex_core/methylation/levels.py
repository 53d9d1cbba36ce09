"""Reads described by their level alone: k calls of 1 among n. Each pair is a cell, in order of n and k."""

import math

import numpy as np

from mglex_core.arrays import Floats, Integers


def cell_count(most: int) -> int:
    return (most + 1) * (most + 2) // 2


def cell_levels(most: int) -> tuple[Integers, Integers]:
    """k and n of each cell."""
    calls, ones = np.tril_indices(most + 1)
    return ones, calls


def level_cells(ones: Integers, calls: Integers, most: int) -> Integers:
    """A read with more than `most` calls counts as one of that many, at its own level."""
    kept = np.minimum(calls, most).astype(np.int64)
    return np.asarray(kept * (kept + 1) // 2 + np.rint(ones * kept / np.maximum(calls, 1)).astype(np.int64))


def even_steps(steps: int) -> Floats:
    """Proportions from 0 to 1, spaced so that neighbours are equally hard to tell apart."""
    return np.sin(np.linspace(0, np.pi / 2, steps + 1)) ** 2


def beta_binomial(calls: int, means: Floats, concentrations: Floats) -> Floats:
    """The chance of each k, in shape (models, calls + 1), where reads' levels follow a Beta distribution."""

    def rising(start: Floats) -> Floats:
        return np.insert(
            np.cumprod(start[:, None] + np.arange(calls, dtype=np.float64), axis=1), 0, 1, axis=1
        )

    weights = rising(means * concentrations) * rising((1 - means) * concentrations)[:, ::-1]
    ways = np.array([math.comb(calls, count) for count in range(calls + 1)], np.float64)
    return np.asarray(ways * weights / rising(concentrations)[:, -1:])
