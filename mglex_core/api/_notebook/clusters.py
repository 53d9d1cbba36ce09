"""Read clustering as an estimator in the manner of scikit-learn."""

from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from mglex_core import api
from mglex_core.api._notebook.arguments import read_matrix_frame
from mglex_core.api._notebook.estimator import Estimator
from mglex_core.arrays import Integers, positions
from mglex_core.methylation.clustering.mixture import ALPHA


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
        matrix = read_matrix_frame(X)
        self.result_ = api.dpm(matrix=matrix, **self.get_params())
        reads = matrix["read"].cast(pl.String).str.extract(r"(\S+)").to_list()
        rows = self.result_.assignments[positions(reads, self.result_.assignments["read"].to_list())]
        self.labels_: Integers = rows["cluster"].cast(pl.Int64).fill_null(-1).to_numpy()
        self.probabilities_ = rows["probability"].to_numpy()
        return self

    def fit_predict(self, X: Any, y: None = None) -> Integers:
        return self.fit(X).labels_
