"""A tree of bins."""

from dataclasses import dataclass

from mglex_core.arrays import Floats


@dataclass(frozen=True)
class Tree:
    """The first nodes are the leaves. Each later one joins two earlier ones, and the last is the root."""

    names: list[str]
    joins: list[tuple[int, int]]
    distances: Floats  # for each node, the mean distance between its two sides; 0 for a leaf
