"""The small tables of `evaluate`."""

from collections.abc import Mapping, Sequence
from math import isnan

import polars as pl

from mglex_core.errors import StrPath
from mglex_core.formats.tables import write_table


def write_scores(path: StrPath, columns: Sequence[str], rows: Sequence[Mapping[str, str | float]]) -> None:
    """A figure that is not defined is an empty cell."""
    cells = {name: [_cell(row[name]) for row in rows] for name in columns}
    write_table(path, pl.DataFrame(cells, dict.fromkeys(columns, pl.String)))


def _cell(value: str | float) -> str:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.6f}"
    return str(value)
