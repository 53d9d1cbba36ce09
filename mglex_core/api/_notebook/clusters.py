"""Read clustering as an estimator in the manner of scikit-learn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from mglex_core import api
from mglex_core.api._notebook.estimator import Estimator
from mglex_core.arrays import Integers, positions
from mglex_core.errors import UsageError
from mglex_core.io import frames
from mglex_core.methylation.clustering.mixture import ALPHA
from mglex_core.methylation.formats.matrix import is_call


@dataclass(eq=False)
class ReadClusters(Estimator):
    """`dpm` for one matrix of reads by sites, with answers in the order of its rows.

    A cell is 0, 1 or missing: NaN, None or masked. After `fit`, `labels_` has each read's cluster, counted
    from 1 as in the tables, or -1 if its calls do not tell; `probabilities_` has how sure that is, and
    `result_` all that `dpm` returns.
    """

    alpha: float = ALPHA
    prior_a: float | None = None
    prior_b: float | None = None
    method: str = "calibrated"

    def fit(self, X: Any, y: None = None) -> Self:
        matrix = matrix_frame(X)
        self.result_ = api.dpm(matrix=matrix, **self.get_params())
        reads = matrix["read"].cast(pl.String).str.extract(r"(\S+)").to_list()
        rows = self.result_.assignments[positions(reads, self.result_.assignments["read"].to_list())]
        self.labels_: Integers = rows["cluster"].cast(pl.Int64).fill_null(-1).to_numpy()
        self.probabilities_ = rows["probability"].to_numpy()
        return self

    def fit_predict(self, X: Any, y: None = None) -> Integers:
        return self.fit(X).labels_


def matrix_frame(matrix: Any) -> pl.DataFrame:
    """The sites and the column `read`. Reads that have no names are numbered from 0."""
    frame = frames.as_polars(matrix, "read") if frames.is_frame(matrix) else _from_array(matrix)
    if "read" in frame.columns:
        return frame
    if frame.width and _holds_names(first := frame.to_series()):
        return frame.rename({first.name: "read"})
    return frame.with_row_index("read")


def _from_array(matrix: Any) -> pl.DataFrame:
    cells: Any = np.ma.asarray(matrix, object if isinstance(matrix, list | tuple) else None)
    if cells.ndim != 2:
        raise UsageError("`matrix` must have a row for each read and a column for each site")
    if cells.dtype.kind in "biuf":
        return pl.DataFrame(
            {str(site): calls for site, calls in enumerate(cells.astype(float).filled(np.nan).T)}
        )
    return pl.DataFrame([frames.text_column(str(site), calls) for site, calls in enumerate(cells.T.tolist())])


def _holds_names(column: pl.Series) -> bool:
    """By its label, as `read_id`; or as text that differs in every row and is not just calls."""
    if column.name.casefold().startswith("read"):
        return True
    if column.dtype.is_numeric() or not column.is_unique().all():
        return False
    return not all(map(is_call, column.cast(pl.String).drop_nulls()))
