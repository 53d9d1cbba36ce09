"""Where frames and unnamed outputs lie as files, and what messages call them."""

import logging
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from mglex_core.errors import InputError, UsageError
from mglex_core.progress import log
from mglex_core.wording import Wording, output_wording


class Workspace:
    """A temporary folder that is made when first needed, and lasts as long as this object."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # by path
        self._layouts: dict[str, tuple[int, int]] = {}

    def place(self, file: str, name: str) -> Path:
        """The path of a new file, which messages will call `name`."""
        self.names[str(self._folder / file)] = name
        return self._folder / file

    def holds(self, path: Path) -> bool:
        return any(str(place) in self.names for place in (path, *path.parents))

    def count_rows(self, path: Path, header_lines: int, lines_a_row: int) -> None:
        """Have errors give the frame's row, from 0, in place of the file's line."""
        self._layouts[str(path)] = header_lines, lines_a_row

    @contextmanager
    def python_wording(self) -> Iterator[None]:
        """Errors, notes and warnings name keywords and frames, not options and temporary files."""
        wording = Wording(_keyword, _function, self.names)

        def reword(record: logging.LogRecord) -> bool:
            record.msg, record.args = wording(record.getMessage()), None
            return True

        token = output_wording.set(wording)
        log.logger.addFilter(reword)
        try:
            yield
        except UsageError as error:
            raise UsageError(wording(str(error))) from None
        except InputError as error:
            raise InputError(wording(error.problem), wording(error.remedy), *self._where(error)) from None
        finally:
            log.logger.removeFilter(reword)
            output_wording.reset(token)

    def _where(self, error: InputError) -> tuple[str | os.PathLike[str] | None, int | None]:
        path = str(error.path)
        if error.line is None or path not in self._layouts:
            return self.names.get(path, error.path), error.line
        header_lines, lines_a_row = self._layouts[path]
        row = (error.line - 1 - header_lines) // lines_a_row
        return self.names[path] + f", row {row}" * (row >= 0), None

    @cached_property
    def _folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="mglex-")
        weakref.finalize(self, _remove, folder, os.getpid())
        return Path(folder)


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave its parent's results
        shutil.rmtree(folder, ignore_errors=True)


def _keyword(option: str) -> str:
    return f"`{_identifier(option)}`"


def _function(tool: str, options: list[str]) -> str:
    keywords = ", ".join(f"{_identifier(option)}=..." for option in options)
    return f"`api.{tool}({keywords})`" if options else f"`api.{tool}`"


def _identifier(option: str) -> str:
    return option.removeprefix("--").replace("-", "_")
