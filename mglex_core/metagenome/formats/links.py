"""The table of links: `contig_a`, `contig_b`, and `links`, the number of reads that join them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from mglex_core.errors import StrPath
from mglex_core.io.tables import Table, write_table
from mglex_core.metagenome.evidence.links import Links, sum_links

_COLUMNS = ("contig_a", "contig_b", "links")


def read_links(paths: Sequence[StrPath]) -> Links:
    """The sum of one or more tables, over the contigs that they name, in alphabetical order."""
    firsts, seconds, counts = [], [], []
    for path in paths:
        table = Table(path)
        first, second, count = (
            table.require(name, "give a table made by `mglex coverage --links`") for name in _COLUMNS
        )
        for rows in table.blocks():
            firsts.append(rows.names(first))
            seconds.append(rows.names(second))
            counts.append(rows.integers([count], "count", 0, 10**12)[:, 0])
    ends = pl.concat(firsts + seconds)
    places = ends.rank("dense").to_numpy().reshape(2, -1) - 1
    return sum_links(ends.unique().sort().to_list(), places[0], places[1], np.concatenate(counts))


def write_links(path: StrPath, links: Links) -> None:
    names = pl.Series(links.names, dtype=pl.String)
    columns = names.gather(links.first), names.gather(links.second), links.counts
    write_table(path, pl.DataFrame(dict(zip(_COLUMNS, columns, strict=True))))
