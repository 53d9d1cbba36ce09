"""The public Python interface: one function a tool, with the command's options as keyword arguments.

>>> from mglex_core import api
>>> api.bin(contigs="contigs.fasta", coverage=depths).summary  # doctest: +SKIP

Tables go in as paths or data frames, and come back as the polars frames of a `Result`. Bad data raise
`InputError`, and bad options `UsageError`. Notes go to the logger named `mglex`.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from mglex_core.errors import InputError, UsageError

if TYPE_CHECKING:
    from mglex_core.api import (
        _bin,
        _bipolar,
        _calls,
        _classify,
        _compare,
        _composition,
        _coverage,
        _dpm,
        _enrich,
        _evaluate,
        _extract,
        _markers,
        _posterior,
        _refine,
        _simulate,
        _summarize,
        _tag,
        _taxonomy,
        _train,
    )
    from mglex_core.api._notebook.clusters import ReadClusters
    from mglex_core.api._notebook.function import python_function
    from mglex_core.api._notebook.model import Model
    from mglex_core.api._notebook.result import Result

    bin = python_function(_bin.bin)
    bipolar = python_function(_bipolar.bipolar)
    calls = python_function(_calls.calls)
    classify = python_function(_classify.classify)
    compare = python_function(_compare.compare)
    composition = python_function(_composition.composition)
    coverage = python_function(_coverage.coverage)
    dpm = python_function(_dpm.dpm)
    enrich = python_function(_enrich.enrich)
    evaluate = python_function(_evaluate.evaluate)
    extract = python_function(_extract.extract)
    markers = python_function(_markers.markers)
    posterior = python_function(_posterior.posterior)
    refine = python_function(_refine.refine)
    simulate = python_function(_simulate.simulate)
    summarize = python_function(_summarize.summarize)
    tag = python_function(_tag.tag)
    taxonomy = python_function(_taxonomy.taxonomy)
    train = python_function(_train.train)

__all__ = [
    "InputError",
    "Model",
    "ReadClusters",
    "Result",
    "UsageError",
    "bin",
    "bipolar",
    "calls",
    "classify",
    "compare",
    "composition",
    "coverage",
    "dpm",
    "enrich",
    "evaluate",
    "extract",
    "markers",
    "posterior",
    "refine",
    "simulate",
    "summarize",
    "tag",
    "taxonomy",
    "train",
]
_CLASSES = {"Model": "model", "ReadClusters": "clusters", "Result": "result"}


def _file_tool(name: str) -> Callable[..., None]:
    """The tool as the command runs it: from files to files, with messages that name options."""
    tool: Callable[..., None] = getattr(import_module(f"{__name__}._{name}"), name)
    return tool


def __getattr__(name: str) -> object:
    """Import a tool on first use, so that none waits for the libraries of another."""
    if name in _CLASSES:
        return getattr(import_module(f"{__name__}._notebook.{_CLASSES[name]}"), name)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mglex_core.api._notebook.function import python_function

    return globals().setdefault(name, python_function(_file_tool(name)))


def __dir__() -> list[str]:
    return __all__
