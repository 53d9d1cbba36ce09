"""A tool as Python callers get it. All follows from its signature, so a new option needs no line here."""

import inspect
import os
from collections.abc import Callable
from functools import update_wrapper
from pathlib import Path
from typing import Any, Protocol, cast, overload

from mglex_core.api._notebook.arguments import as_argument
from mglex_core.api._notebook.result import Result
from mglex_core.api._notebook.workspace import Workspace
from mglex_core.errors import UsageError
from mglex_core.figures import keeping_figures
from mglex_core.io.manifest import read_manifest

# What a result calls each output that is a file. The other tools write a folder.
_FILES = {
    "calls": {"output": "calls.tsv"},
    "classify": {"output": "likelihood.tsv"},
    "compare": {"output": "similarity.tsv", "tree": "tree.nwk", "picture": "picture.pdf"},
    "composition": {"output": "composition.tsv"},
    "coverage": {"output": "coverage.tsv", "links": "links.tsv"},
    "enrich": {"output": "contigs.tsv"},
    "evaluate": {"output": "scores.tsv"}
    | {table: f"{table}.tsv" for table in ("per_bin", "calibration", "beta_scan")},
    "markers": {"output": "markers.tsv"},
    "posterior": {"output": "posterior.tsv", "assignments": "assignments.tsv"},
    "tag": {"output": "tagged.bam"},
    "taxonomy": {"output": "taxonomy.tsv"},
    "train": {"output": "model.json"},
}
_ON_REQUEST = ("links", "beta_scan")  # not every input allows them
_NOTE = """

Returns a `Result`; `output` is optional. A polars or pandas frame will do wherever a table is read.
"""


class Function[**Keywords](Protocol):
    """For editors and type checkers: the tool's own keywords, or those with frames and no `output`."""

    @overload
    def __call__(self, *arguments: Keywords.args, **keywords: Keywords.kwargs) -> Result: ...
    @overload
    def __call__(self, **keywords: Any) -> Result: ...


def python_function[**Keywords](tool: Callable[Keywords, None]) -> Function[Keywords]:
    run: Callable[..., None] = tool
    own = inspect.signature(tool)
    parameters = [
        part.replace(default=None) if part.name == "output" else part for part in own.parameters.values()
    ]
    signature = own.replace(parameters=parameters, return_annotation=Result)

    def call(**keywords: Any) -> Result:
        try:
            signature.bind(**keywords)
        except TypeError as error:
            raise TypeError(f"{tool.__name__}() {error}") from None
        inputs, kept = Workspace(), Workspace()
        files = _output_files(tool.__name__, keywords)
        paths = _output_paths(files, keywords, kept)
        inputs.names |= kept.names
        arguments = {
            name: as_argument(name, value, own.parameters[name].annotation, inputs)
            for name, value in keywords.items()
            if name not in files
        }
        with inputs.python_wording(), keeping_figures() as figures:
            run(**arguments, **paths)
        output = Path(paths["output"]).absolute()
        written = {name: output / name for name in read_manifest(output)} | {
            files[name]: Path(path).absolute() for name, path in paths.items() if Path(path).is_file()
        }
        return Result(tool.__name__, output, written, figures, kept)

    update_wrapper(call, tool, ("__name__", "__qualname__"), ())
    call.__module__, call.__doc__ = "mglex_core.api", inspect.cleandoc(tool.__doc__ or "") + _NOTE
    vars(call)["__signature__"] = signature
    return cast(Function[Keywords], call)


def _output_files(tool: str, keywords: dict[str, Any]) -> dict[str, str]:
    if tool == "enrich" and keywords.get("contigs") is not None:
        return {"output": "contigs.fasta"}
    return _FILES.get(tool, {"output": "result"})


def _output_paths(files: dict[str, str], keywords: dict[str, Any], space: Workspace) -> dict[str, Any]:
    """`True` asks for an output without naming a file. Without `output`, all that always apply are made."""
    paths: dict[str, Any] = {}
    for name, file in files.items():
        given = keywords.get(name)
        if given is True or (given is None and keywords.get("output") is None and name not in _ON_REQUEST):
            paths[name] = space.place(file, name)
        elif isinstance(given, str | os.PathLike):
            paths[name] = given
        elif name == "output" or not (given is None or given is False):
            raise UsageError(f"`{name}` is an output, and must be a path, not {type(given).__name__}")
    return paths
