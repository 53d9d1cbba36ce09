"""The public Python interface: one function a tool, with the command's options as keyword arguments.

>>> from mglex_core import api
>>> api.bin(contigs="contigs.fasta", coverage="depth.tsv", output="result")  # doctest: +SKIP

Bad data raise `InputError`, and bad options `UsageError`. Notes go to the logger named `mglex`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mglex_core.errors import InputError, UsageError

if TYPE_CHECKING:
    from mglex_core.api._bin import bin
    from mglex_core.api._bipolar import bipolar
    from mglex_core.api._calls import calls
    from mglex_core.api._classify import classify
    from mglex_core.api._compare import compare
    from mglex_core.api._composition import composition
    from mglex_core.api._coverage import coverage
    from mglex_core.api._dpm import dpm
    from mglex_core.api._enrich import enrich
    from mglex_core.api._evaluate import evaluate
    from mglex_core.api._extract import extract
    from mglex_core.api._markers import markers
    from mglex_core.api._posterior import posterior
    from mglex_core.api._refine import refine
    from mglex_core.api._simulate import simulate
    from mglex_core.api._summarize import summarize
    from mglex_core.api._taxonomy import taxonomy
    from mglex_core.api._train import train

__all__ = [
    "InputError",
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
    "taxonomy",
    "train",
]


def __getattr__(name: str) -> object:
    """Import a tool on first use, so that none waits for the libraries of another."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}._{name}"), name)
