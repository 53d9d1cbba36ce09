"""What `compare` writes: a table of pairs of bins, and a tree in Newick format."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from mglex_core.arrays import Floats
from mglex_core.errors import StrPath
from mglex_core.io.tables import write_table
from mglex_core.io.text import open_output
from mglex_core.metagenome.model.tree import Tree
from mglex_core.parallel import slices

_DECIMALS = 6


def write_similarities(path: StrPath, names: list[str], distances: Floats) -> None:
    """Each pair once, in the order of the names."""
    bins = pl.Series(names, dtype=pl.String)

    def frames() -> Iterator[pl.DataFrame]:
        for block in slices(len(names), 128) or [slice(0, 0)]:
            first, second = np.triu_indices(block.stop - block.start, block.start + 1, len(names))
            values = distances[block][first, second]
            columns = {"bin_a": bins[block].gather(first), "bin_b": bins.gather(second)}
            yield pl.DataFrame(columns | {"similarity": np.exp(-values), "distance": values}).fill_nan(None)

    write_table(path, frames(), decimals=_DECIMALS)


def write_newick(path: StrPath, tree: Tree) -> None:
    """The branches from one bin to another add up to the distance at which they join.

    Biopython's writer recurses, and fails on a tree as deep as a thousand bins can make.
    """
    texts = dict(enumerate(map(_label, tree.names)))
    for node, pair in enumerate(tree.joins, len(tree.names)):
        lengths = (tree.distances[node] - tree.distances[list(pair)]) / 2
        sides = (
            f"{texts.pop(side)}:{length:.{_DECIMALS}f}" for side, length in zip(pair, lengths, strict=True)
        )
        texts[node] = f"({','.join(sides)})"
    with open_output(path) as handle:
        handle.write(f"{''.join(texts.values())};\n".encode())


def _label(name: str) -> str:
    """Outside quotes, even an underscore stands for something else."""
    return name if name.isascii() and name.isalnum() else "'" + name.replace("'", "''") + "'"
