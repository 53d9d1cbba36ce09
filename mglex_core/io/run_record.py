"""`run.yml`: what a run was asked to do, and what came of it."""

import os
from collections.abc import Mapping
from pathlib import Path

import yaml

from mglex_core import __version__
from mglex_core.progress import warnings_so_far
from mglex_core.wording import output_wording


def write_run_record(path: Path, tool: str, sections: Mapping[str, object]) -> None:
    record = {"tool": tool, "version": __version__, "warnings": warnings_so_far(), **sections}
    path.write_bytes(yaml.safe_dump(_plain(record), sort_keys=False, allow_unicode=True, encoding="utf-8"))


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    wording = output_wording.get()
    return wording.files.get(value, value) if wording and isinstance(value, str) else value
