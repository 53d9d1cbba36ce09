"""Array types, and joining by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]


def positions(wanted: Sequence[str], among: Sequence[str]) -> Integers:
    """Where each wanted name stands among the others, or -1."""
    index = {name: position for position, name in enumerate(among)}
    return np.fromiter((index.get(name, -1) for name in wanted), np.int64, len(wanted))


def rows_of_groups(labels: Integers, count: int) -> list[Integers]:
    """For each group from 0, the rows that have its label, in order. Rows labelled -1 are left out."""
    ends = np.cumsum(np.bincount(labels + 1, minlength=count + 1))
    return [*np.split(np.argsort(labels, kind="stable"), ends)[1:-1]]


def weighted_median(values: Floats, weights: Integers | Floats) -> Floats:
    """Over the first axis."""
    order = np.argsort(values, axis=0)
    sums = np.cumsum(weights[order], axis=0)
    middle = np.take_along_axis(order, (2 * sums < sums[-1]).sum(axis=0, keepdims=True), axis=0)
    medians: Floats = np.take_along_axis(values, middle, axis=0)[0]
    return medians
