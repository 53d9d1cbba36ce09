"""The model of bins as an estimator in the manner of scikit-learn."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from mglex_core import api
from mglex_core.api._notebook.arguments import as_argument
from mglex_core.api._notebook.estimator import Estimator
from mglex_core.api._notebook.result import Stored
from mglex_core.api._notebook.workspace import Workspace
from mglex_core.api._run import tool_run
from mglex_core.arrays import Floats, positions
from mglex_core.errors import StrPath, UsageError, check_range
from mglex_core.io import frames
from mglex_core.metagenome.bins import UNBINNED
from mglex_core.metagenome.formats.model import MODEL_START, read_model, write_model
from mglex_core.metagenome.model import aggregate
from mglex_core.metagenome.model.classification import classify_contigs
from mglex_core.metagenome.model.likelihoods import Likelihoods
from mglex_core.metagenome.model.posterior import (
    DEFAULT_MIN_PROBABILITY,
    assign_contigs,
    posterior_probabilities,
)
from mglex_core.metagenome.steps.evidence import load_evidence, load_for_model
from mglex_core.parallel import DEFAULT_THREADS

_EVIDENCE = ("contigs", "composition", "coverage", "taxonomy")
_Names = np.ndarray[Any, np.dtype[np.object_]]


@dataclass(eq=False)
class Model(Estimator, Stored):
    """Learns bins from labelled contigs, and scores other contigs against them.

    `X` is a dictionary of any of `contigs`, `composition`, `coverage` and `taxonomy`, each a frame or a path.
    A frame alone is `coverage`, or `contigs` if it has the column `sequence`. Arrays have a row for each
    contig of the first of these, in its order, and a column for each of `classes_`.
    """

    method: str = aggregate.METHODS[0]
    submodels: Sequence[str] | None = None
    min_probability: float = DEFAULT_MIN_PROBABILITY
    threads: int = DEFAULT_THREADS

    def fit(self, X: Any, y: Any) -> Self:
        """`y` is a binning, or a label for each contig of `X`: None where the bin is not known."""
        options = {"method": self.method, "submodels": self.submodels, "threads": self.threads}
        self._model = api.train(**_by_kind(X), bins=self._binning(X, y), **options).model._fitted
        return self

    @property
    def classes_(self) -> _Names:
        """The bins, and last `unbinned`: none of them."""
        return np.array([*self._fitted.named_bins, UNBINNED], object)

    def predict(self, X: Any) -> _Names:
        """Each contig's most probable bin; `unbinned` if that has less than `min_probability`."""
        with self._scoring(X, all_bins=False) as parts:
            check_range("--min-probability", self.min_probability, 0, 1)
            found = [
                assign_contigs(part, posterior_probabilities(part), self.min_probability) for part in parts
            ]
        return np.array([name for bins in found for name in bins.bins], object)

    def predict_proba(self, X: Any) -> Floats:
        """The probability that each contig is from each class. A row adds up to 1."""
        with self._scoring(X, all_bins=True) as parts:
            return np.concatenate([self._matrix(part, posterior_probabilities(part), 0) for part in parts])

    def p_values(self, X: Any) -> Floats:
        """The share of each bin's own contigs that would fit it worse than this one. NaN for `unbinned`."""
        with self._scoring(X, all_bins=True) as parts:
            return np.concatenate([self._matrix(part, part.p_values, np.nan) for part in parts])

    def score(self, X: Any, y: Any) -> float:
        """The share of the labelled contigs that `predict` puts in their bin. `y` has a label a contig."""
        predicted, labels = self.predict(X), _labels(y)
        if labels is None or len(labels) != len(predicted):
            raise UsageError(f"`y` must have a label for each of the {len(predicted):,} contigs")
        known = [(label == name) for label, name in zip(labels, predicted, strict=True) if label is not None]
        return float(np.mean(known)) if known else np.nan

    def save(self, output: StrPath) -> None:
        """As the JSON that `mglex train` writes."""
        with Workspace().python_wording(), tool_run("train", [], 1) as outputs:
            write_model(outputs.file(output, MODEL_START), self._fitted)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """A model that `save`, `train`, `bin` or `refine` wrote."""
        with Workspace().python_wording(), tool_run("classify", [path], 1):
            fitted = read_model(path)
        model = cls(fitted.method)
        model._model = fitted
        return model

    def lay_file(self, keyword: str, path: Path) -> None:
        write_model(path, self._fitted)

    @property
    def _fitted(self) -> aggregate.Model:
        if not hasattr(self, "_model"):
            raise NotFittedError("the model is not fitted; call `fit`, or use `Model.load`")
        fitted: aggregate.Model = self._model
        return fitted

    @contextmanager
    def _files(self, X: Any) -> Iterator[dict[str, Any]]:
        space, given = Workspace(), _by_kind(X)
        paths = {kind: as_argument(kind, given.get(kind), StrPath | None, space) for kind in _EVIDENCE}
        with space.python_wording(), tool_run("classify", paths.values(), self.threads):
            yield paths

    @contextmanager
    def _scoring(self, X: Any, *, all_bins: bool) -> Iterator[Iterator[Likelihoods]]:
        fitted = self._fitted
        with self._files(X) as paths:
            evidence = load_for_model(fitted, "model", **paths, threads=self.threads)
            yield classify_contigs(fitted, evidence, self.threads, all_bins=all_bins)

    def _matrix(self, part: Likelihoods, values: Floats, missing: float) -> Floats:
        matrix = np.full((len(part.names), len(self.classes_)), missing, np.float64)
        matrix[part.contigs, positions(part.bin_names, self.classes_.tolist())[part.bins]] = values
        return matrix

    def _binning(self, X: Any, y: Any) -> Any:
        if (labels := _labels(y)) is None:
            return y
        given = _by_kind(X)
        first = next(kind for kind in _EVIDENCE if kind in given)
        with self._files({first: given[first]}) as paths:
            names = load_evidence(**paths, threads=self.threads).names
        if len(labels) != len(names):
            raise UsageError(f"`y` has {len(labels):,} labels for the {len(names):,} contigs of `{first}`")
        return {name: label for name, label in zip(names, labels, strict=True) if label is not None}


class NotFittedError(UsageError, AttributeError):
    """Also an AttributeError, so that `hasattr(model, "classes_")` tells whether it is fitted."""


def _by_kind(X: Any) -> dict[str, Any]:
    if frames.is_frame(X):
        return {"contigs" if "sequence" in frames.as_polars(X.head(0), "contig") else "coverage": X}
    given = {kind: part for kind, part in X.items() if part is not None} if isinstance(X, Mapping) else {}
    if not given or not given.keys() <= set(_EVIDENCE):
        raise UsageError(f"`X` must be a frame, or a dictionary with any of the keys {', '.join(_EVIDENCE)}")
    return given


def _labels(y: Any) -> list[str | None] | None:
    """None if `y` names its contigs itself."""
    if isinstance(y, str | os.PathLike | Stored) or frames.is_frame(y) or frames.is_labelled(y):
        return None
    return frames.text_column("bin", y).to_list()
