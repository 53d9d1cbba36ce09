"""Array types, joining by name, grouping by label, and the weighted median."""

from collections.abc import Sequence
from itertools import pairwise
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
    shifted = np.add(labels, 1, dtype=np.intp)
    ends = np.cumsum(np.bincount(shifted, minlength=count + 1)).tolist()
    # In 16 bits or fewer, numpy sorts in linear time.
    order = np.argsort(shifted.astype(np.min_scalar_type(len(ends))), kind="stable")
    return [order[start:end] for start, end in pairwise(ends)]


def weighted_median(values: Floats, weights: Integers | Floats) -> Floats:
    """Over the first axis."""
    order = np.argsort(values, axis=0)
    sums = np.cumsum(weights[order], axis=0)
    middle = np.take_along_axis(order, (2 * sums < sums[-1]).sum(axis=0, keepdims=True), axis=0)
    medians: Floats = np.take_along_axis(values, middle, axis=0)[0]
    return medians
