"""From the values that Python callers give to those that a tool's signature asks for."""

import os
from collections.abc import Iterable, Mapping, Sequence
from types import NoneType
from typing import Any, get_args, get_origin

import numpy as np
import polars as pl

from mglex_core.api._notebook.result import Stored
from mglex_core.api._notebook.workspace import Workspace
from mglex_core.errors import UsageError
from mglex_core.io import frames

_BINNINGS = ("bins", "truth", "prediction")
_SEQUENCES = ("contigs", "reference", "genomes")
_KINDS = {int: "a whole number", float: "a number", str: "text"}


def as_argument(keyword: str, value: Any, annotation: Any, space: Workspace) -> Any:
    """Frames become files in `space`, and one item stands for a list of one."""
    kinds = _kinds_in(annotation)
    if value is None and (NoneType in kinds or Sequence in kinds):
        return None if NoneType in kinds else ()
    if keyword == "matrix" and not isinstance(value, str | os.PathLike):
        from mglex_core.api._notebook.clusters import matrix_frame

        value = matrix_frame(value)
    if Sequence not in kinds:
        return _item(keyword, value, kinds, space)
    if _is_one_item(keyword, value):
        return [_item(keyword, value, kinds, space)]
    return [_item(keyword, item, kinds, space, place) for place, item in enumerate(value)]


def _kinds_in(annotation: Any) -> set[Any]:
    """`Sequence[StrPath] | None` has Sequence, str, PathLike and NoneType."""
    return {get_origin(annotation) or annotation}.union(*map(_kinds_in, get_args(annotation)))


def _is_one_item(keyword: str, value: object) -> bool:
    is_table = frames.is_frame(value) or (keyword in _BINNINGS and frames.is_labelled(value))
    return is_table or isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable)


def _item(keyword: str, value: Any, kinds: set[Any], space: Workspace, place: int | None = None) -> Any:
    if os.PathLike not in kinds:
        return _plain(keyword, value, kinds)
    if isinstance(value, str | os.PathLike):
        return value
    name = keyword if place is None else f"{keyword}[{place}]"
    # Tools name a sample or a binning after its file.
    path = space.place(keyword if place is None else f"{keyword}_{place + 1}", name)
    if isinstance(value, Stored):
        value.lay_file(keyword, path)
        return str(path)
    if frames.is_labelled(value) and keyword in (*_BINNINGS, *_SEQUENCES):
        column = "bin" if keyword in _BINNINGS else "sequence"
        value = frames.labelled_frame(value, "contig", column)
    if not frames.is_frame(value):
        raise UsageError(f"`{name}` must be a path or a data frame, not {type(value).__name__}")
    try:
        frame = frames.as_polars(value, "contig")
    except pl.exceptions.DuplicateError:
        raise UsageError(f"`{name}` has two columns of one name") from None
    if keyword in _SEQUENCES:
        if "sequence" not in frame.columns[1:]:
            raise UsageError(f"`{name}` must have a column of names, and after it the column 'sequence'")
        frames.write_sequences(path, frame.get_column("contig", default=frame[:, 0]), frame["sequence"])
        space.count_rows(path, 0, 2)
    else:
        header = bool(frame.width) and not frames.has_default_names(frame)
        frames.write_frame(path, frame, header=header)
        space.count_rows(path, header, 1)
    return str(path)


def _plain(keyword: str, value: Any, kinds: set[Any]) -> Any:
    """Numbers come in many types, and a bin or a sample may be named by one."""
    value = value.item() if isinstance(value, np.generic) else value
    wanted = [kind for kind in _KINDS if kind in kinds]
    if not wanted or isinstance(value, tuple(wanted)):
        return value
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer() and int in wanted):
        return wanted[0](value)
    raise UsageError(f"`{keyword}` must be {_KINDS[wanted[0]]}, not {value!r:.40}")
