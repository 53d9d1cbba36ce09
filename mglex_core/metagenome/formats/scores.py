"""The small tables of `evaluate`."""

from collections.abc import Mapping, Sequence
from math import isnan

import polars as pl

from mglex_core.errors import StrPath
from mglex_core.io.tables import write_table

_COLUMNS = {
    "scores": "mse mpc ari purity completeness near_complete medium bins genomes binned accuracy "
    "purity_weighted completeness_weighted binned_contigs ari_contigs misplaced "
    "ece ece_short ece_long best_beta best_mse",
    "per_bin": "bin genome bases purity completeness matched_genome",
    "calibration": "lengths low high contigs probability right ece",
    "beta_scan": "beta mse mpc ece ece_short ece_long",
}


def header(table: str) -> str:
    """The columns that tell one of these tables from the others."""
    return "\t".join(["prediction", *_COLUMNS[table].split()[:2]])


def write_scores(path: StrPath, table: str, rows: Sequence[Mapping[str, str | float]]) -> None:
    """A figure that is not defined is an empty cell."""
    columns = ["prediction", *_COLUMNS[table].split()]
    cells = {name: [_cell(row[name]) for row in rows] for name in columns}
    write_table(path, pl.DataFrame(cells, dict.fromkeys(columns, pl.String)))


def _cell(value: str | float) -> str:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.6f}"
    return str(value)
