"""The table of marker genes."""

import numpy as np
import polars as pl

from mglex_core.arrays import Integers, positions
from mglex_core.errors import StrPath
from mglex_core.io.tables import Rows, Table, write_table
from mglex_core.limits import MAX_CONTIG_LENGTH, MAX_MARKERS, check_limit
from mglex_core.metagenome.formats.marker_set import DEFAULT_SET, read_marker_set
from mglex_core.metagenome.markers.genes import CUSTOM_SET, Markers, MarkerSet, custom_set
from mglex_core.progress import log

_REMEDY = "give a table made by `mglex markers`"
_MIXED_SETS = "the rows come from different marker sets", "search all contigs with one set"


def read_markers(path: StrPath) -> Markers:
    """The columns after `score` are optional: without them each row is a whole gene, of the markers named."""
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
    first, last = table.find("profile_start"), table.find("profile_end")
    parts = np.ones((2, len(rows)), np.int64) if first is None or last is None else _spans(rows, first, last)
    starts, ends = _spans(rows, start, end)
    return Markers(
        _marker_set(table, rows, names.to_list(), parts[1]),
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
        "profile_length": markers.marker_set.lengths[markers.families],
        "marker_set": pl.Series([markers.marker_set.name] * len(markers.contigs), dtype=pl.String),
    }
    write_table(path, pl.DataFrame(columns), decimals=1)


def _spans(rows: Rows, start: int, end: int) -> Integers:
    spans = rows.integers([start, end], "position", 1, MAX_CONTIG_LENGTH).T
    if (backward := spans[0] > spans[1]).any():
        raise rows.error(int(backward.argmax()), "the start is past the end", "put the lower position first")
    return spans


def _marker_set(table: Table, rows: Rows, names: list[str], profile_ends: Integers) -> MarkerSet:
    """The default set if the rows name it, or else as much of a set as they show."""
    if not len(rows):
        return read_marker_set()
    if (column := table.find("marker_set")) is not None:
        sets = rows.text(column)
        if (differs := sets != sets[0]).any():
            raise rows.error(differs.arg_true()[0], *_MIXED_SETS)
        if sets[0] == DEFAULT_SET:
            for row in np.flatnonzero(positions(names, read_marker_set().families) < 0)[:1].tolist():
                raise rows.error(row, f"{names[row][:40]!r} is no marker of the set {DEFAULT_SET}", _REMEDY)
            return read_marker_set()
        if sets[0] != CUSTOM_SET:
            problem = f"this version does not know the marker set {sets[0][:40]!r}"
            raise rows.error(0, problem, "search the contigs for markers again")
    families = sorted(set(names))
    lengths = np.ones(_set_size(rows, table.find("set_size"), len(families)), np.int64)
    if (column := table.find("profile_length")) is not None:
        profile_ends = rows.integers([column], "profile_length", 1, MAX_CONTIG_LENGTH)[:, 0]
    np.maximum.at(lengths, positions(names, families), profile_ends)
    return custom_set(families + [""] * (len(lengths) - len(families)), lengths)


def _set_size(rows: Rows, column: int | None, named: int) -> int:
    check_limit(named, MAX_MARKERS, "markers", rows.path)
    if column is None:
        log.info(f"{rows.path} has no column set_size, so its {named} markers are taken as the whole set")
        return named
    sizes = rows.integers([column], "set_size", 1, MAX_MARKERS)[:, 0]
    if (differs := sizes != sizes[0]).any() or sizes[0] < named:
        raise rows.error(int(differs.argmax()), *_MIXED_SETS)
    return int(sizes[0])
