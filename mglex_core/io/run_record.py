"""`run.yml`: what a run was asked to do, and what came of it."""

import os
from collections.abc import Mapping
from pathlib import Path

import yaml

from mglex_core import __version__
from mglex_core.progress import warnings_so_far


def write_run_record(path: Path, tool: str, sections: Mapping[str, object]) -> None:
    record = {"tool": tool, "version": __version__, "warnings": warnings_so_far(), **sections}
    path.write_bytes(yaml.safe_dump(_plain(record), sort_keys=False, allow_unicode=True, encoding="utf-8"))


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
