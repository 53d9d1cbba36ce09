"""Data frames as tables, and our tables as data frames.

A frame goes through the reader of its file, so both get the same checks. pandas is never imported.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from mglex_core.errors import StrPath
from mglex_core.io.fasta import read_fasta, write_fasta
from mglex_core.io.tables import Table, write_table
from mglex_core.io.text import first_character, read_blocks
from mglex_core.limits import MAX_LINE_LENGTH

# Columns that stay text even where every cell looks like a number, as a bin 1 or the calls 0110 do.
_TEXT = re.compile(
    r"(\w+_)?(contig|bin|binning|genome|read|sample|group|marker|region|segment|locus|prediction|chrom)(_[ab])?"
    r"|contigName|reason|lineage|markers|warnings|grade|calls|patterns\w*|haplotypes|profile"
)


def is_frame(value: object) -> bool:
    return isinstance(value, pl.DataFrame | pl.LazyFrame) or _is_pandas(value, "DataFrame")


def is_labelled(value: object) -> bool:
    """One value for each name: a dictionary, or a pandas series whose index holds the names."""
    return isinstance(value, Mapping) or (_is_pandas(value, "Series") and _has_names(value))


def as_polars(frame: Any, row_name: str) -> pl.DataFrame:
    """A pandas index that holds names becomes the first column: `row_name`, unless it has its own."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    columns = [(name, frame.iloc[:, place]) for place, name in enumerate(frame.columns)]
    if _has_names(frame):
        for level, name in reversed(list(enumerate(frame.index.names))):
            if (name or row_name) not in frame.columns:
                columns.insert(0, (name or row_name, frame.index.get_level_values(level)))
    return pl.DataFrame([_from_pandas(str(name), column) for name, column in columns])


def labelled_frame(labelled: Any, key: str, column: str) -> pl.DataFrame:
    values = labelled.values() if isinstance(labelled, Mapping) else labelled
    return pl.DataFrame([text_column(key, labelled.keys()), text_column(column, values)])


def text_column(name: str, cells: Any) -> pl.Series:
    """Python values of any types. None and NaN are missing."""
    if _is_pandas(cells, "Series") or _is_pandas(cells, "Index"):
        cells = cells.to_numpy(object, na_value=None)
    return pl.Series(name, [_cell_text(cell) for cell in cells], pl.String)


def has_default_names(frame: pl.DataFrame) -> bool:
    """As either library names the columns of a table that has no header."""
    return bool(frame.columns) and any(
        frame.columns == [f"{stem}{place}" for place in range(first, first + frame.width)]
        for stem, first in (("", 0), ("column_", 0), ("column_", 1))
    )


def write_frame(path: StrPath, frame: pl.DataFrame, *, header: bool) -> None:
    write_table(path, frame.select(_as_cells(column) for column in frame), header=header)


def write_sequences(path: StrPath, names: pl.Series, sequences: pl.Series) -> None:
    """Each record takes two lines, whatever its cells hold."""
    headers = names.cast(pl.String).fill_null("").str.replace_all(r"\s", " ")
    bases = sequences.cast(pl.String).fill_null("").str.replace_all(r"\s", "").str.replace("^>", " >")
    write_fasta(path, zip(headers, bases.cast(pl.Binary), strict=True))


def read_frame(path: StrPath, names: Sequence[str] | None = None) -> pl.DataFrame:
    """A table that we wrote. Give `names` if it has no header. An empty cell is null."""
    if names is not None and not first_character(path):
        return pl.DataFrame(schema=dict.fromkeys(names, pl.String))
    table = Table(path, "\t")
    columns = list(names or table.first_row)
    texts = {name for name in columns if _TEXT.fullmatch(name)} | {columns[0]}
    if {"calls", "profile"} & texts:  # beside these, `sites` lists positions; elsewhere it counts them
        texts.add("sites")
    blocks = []
    # Not `table.blocks`, which passes over what people add: here a contig named Total is a row.
    for number, text in enumerate(read_blocks(path, MAX_LINE_LENGTH)):
        cells = table.parse(text, len(columns), 1)[int(number == 0 and names is None) :]
        typed = (
            _typed(column.alias(name), name in texts) for name, column in zip(columns, cells, strict=True)
        )
        blocks.append(pl.DataFrame(list(typed)))
    frame = pl.concat(blocks, how="vertical_relaxed")
    return frame.cast({name: pl.Float64 for name, kind in frame.schema.items() if kind == pl.Null})


def read_sequences(path: StrPath) -> pl.DataFrame:
    schema = pl.Schema({"contig": pl.String(), "sequence": pl.Binary()})
    batches = [pl.DataFrame([batch.names, batch.bases], schema, orient="col") for batch in read_fasta(path)]
    return pl.concat([pl.DataFrame(schema=schema), *batches]).cast(pl.String)


def _is_pandas(value: object, kind: str) -> bool:
    return any(base.__name__ == kind and base.__module__.startswith("pandas") for base in type(value).__mro__)


def _has_names(table: Any) -> bool:
    """Row numbers, also those left after a filter, are no names."""
    return any(table.index.names) or table.index.dtype.kind not in "iu"


def _from_pandas(name: str, column: Any) -> pl.Series:
    """Cell by cell where need be, since polars' own conversion needs pyarrow."""
    if not isinstance(column.dtype, np.dtype) or column.dtype.kind not in "biuf":
        return text_column(name, column)
    return pl.Series(name, column.to_numpy())


def _cell_text(cell: Any) -> str | None:
    if isinstance(cell, list | tuple):
        return ",".join(map(str, cell))
    if isinstance(cell, float | np.floating):
        return None if np.isnan(cell) else str(cell).removesuffix(".0")
    return None if cell is None else str(cell)


def _as_cells(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        # pandas makes floats of whole numbers when one is missing, and bin 1.0 is bin 1.
        column = column.fill_nan(None)
        is_whole = ((column == column.round()) & (column.abs() < 2**53)).all()
        return column.cast(pl.Int64) if is_whole else column
    if column.dtype.is_nested() or column.dtype == pl.Object:
        return text_column(column.name, column.to_list())
    return column if column.dtype.is_numeric() else column.cast(pl.String)


def _typed(cells: pl.Series, is_text: bool) -> pl.Series:
    cells = cells.replace("", None)
    if is_text:
        return cells
    if cells.null_count() == len(cells):
        return pl.Series(cells.name, [None] * len(cells), pl.Null)
    for kind in (pl.Int64, pl.Float64):
        numbers = cells.cast(kind, strict=False)
        if numbers.null_count() == cells.null_count():
            return numbers
    return cells
