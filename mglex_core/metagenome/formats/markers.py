"""The table of marker genes."""

import numpy as np
import polars as pl

from mglex_core.arrays import Integers
from mglex_core.errors import StrPath
from mglex_core.io.tables import Rows, Table, write_table
from mglex_core.limits import MAX_CONTIG_LENGTH, MAX_MARKERS, check_limit
from mglex_core.metagenome.markers.genes import Markers
from mglex_core.progress import log

_REMEDY = "give a table made by `mglex markers`"
_OPTIONAL = "profile_start", "profile_end", "set_size"


def read_markers(path: StrPath) -> Markers:
    """The last three columns are optional: without them each row is a whole gene, of the markers named."""
    table = Table(path)
    contig, marker, start, end, strand, score = (
        table.require(name, _REMEDY) for name in ("contig", "marker", "start", "end", "strand", "score")
    )
    rows = table.read()
    rows = rows.filter(rows.cells.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy())
    strands, names = rows.text(strand), rows.names(marker)
    if (unknown := ~strands.is_in(["+", "-"])).any():
        row = unknown.arg_true()[0]
        raise rows.error(row, f"the strand is {strands[row][:40]!r}", "it must be + or -")
    first, last, size = (table.find(name) for name in _OPTIONAL)
    parts = np.ones((2, len(rows)), np.int64) if first is None or last is None else _spans(rows, first, last)
    starts, ends = _spans(rows, start, end)
    return Markers(
        _set_size(rows, size, names.n_unique()),
        rows.names(contig).to_list(),
        names.to_list(),
        starts,
        ends,
        (strands == "+").to_numpy(),
        rows.numbers([score], "score", -1e9, 1e9)[:, 0],
        *parts,
    )


def write_markers(path: StrPath, markers: Markers) -> None:
    columns = {
        "contig": pl.Series(markers.contigs, dtype=pl.String),
        "marker": pl.Series(markers.markers, dtype=pl.String),
        "start": markers.starts,
        "end": markers.ends,
        "strand": pl.Series(np.where(markers.forward, "+", "-").tolist(), dtype=pl.String),
        "score": markers.scores,
        "profile_start": markers.profile_starts,
        "profile_end": markers.profile_ends,
        "set_size": np.full(len(markers.contigs), markers.set_size),
    }
    write_table(path, pl.DataFrame(columns), decimals=1)


def _spans(rows: Rows, start: int, end: int) -> Integers:
    spans = rows.integers([start, end], "position", 1, MAX_CONTIG_LENGTH).T
    if (backward := spans[0] > spans[1]).any():
        raise rows.error(int(backward.argmax()), "the start is past the end", "put the lower position first")
    return spans


def _set_size(rows: Rows, column: int | None, named: int) -> int:
    check_limit(named, MAX_MARKERS, "markers", rows.path)
    if not len(rows):
        return 0
    if column is None:
        log.info(f"{rows.path} has no column set_size, so its {named} markers are taken as the whole set")
        return named
    sizes = rows.integers([column], "set_size", 1, MAX_MARKERS)[:, 0]
    if (differs := sizes != sizes[0]).any() or sizes[0] < named:
        problem = "the rows come from different marker sets"
        raise rows.error(int(differs.argmax()), problem, "search all contigs with one set")
    return int(sizes[0])
