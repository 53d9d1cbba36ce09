"""Notes, warnings and errors on standard error, and a progress bar if that is a terminal."""

import logging
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, NoReturn, Protocol

from mglex_core.errors import InputError, UsageError
from mglex_core.progress import log, progress_log

if TYPE_CHECKING:
    from tqdm import tqdm


def one_line(message: str) -> str:
    """Users' text may hold line breaks and terminal codes; show them as escapes."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in message)


class _Display(logging.Handler):
    def __init__(self, prefix: str) -> None:
        super().__init__()
        self._prefix = prefix
        self._bar: tqdm[NoReturn] | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.name == progress_log.name:
            self._advance(str(record.msg), record.__dict__["done"], record.__dict__["total"])
        else:
            self.clear()
            mark = "warning: " if record.levelno >= logging.WARNING else ""
            print(one_line(f"{self._prefix}: {mark}{record.getMessage()}"), file=sys.stderr)

    def _advance(self, task: str, done: int, total: int | None) -> None:
        from tqdm import tqdm

        task = one_line(task)
        if self._bar is None or self._bar.desc != task:
            self.clear()
            self._bar = tqdm(desc=task, total=total, leave=False, unit="", unit_scale=(total or 1000) >= 1000)
        self._bar.update(done - self._bar.n)

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


@contextmanager
def logging_to(handler: logging.Handler, level: int) -> Iterator[None]:
    earlier = log.logger.level
    log.setLevel(level)
    log.logger.addHandler(handler)
    try:
        yield
    finally:
        log.logger.removeHandler(handler)
        log.setLevel(earlier)


class Audience(Protocol):
    """Where messages go. `command` is such as "mglex bin"."""

    def showing_notes(self, command: str, quiet: bool) -> AbstractContextManager[None]: ...

    def show_error(self, command: str, error: InputError | UsageError) -> None: ...


class Terminal:
    @contextmanager
    def showing_notes(self, command: str, quiet: bool) -> Iterator[None]:
        display = _Display(command)
        level = logging.WARNING if quiet else logging.DEBUG if sys.stderr.isatty() else logging.INFO
        try:
            with logging_to(display, level):
                yield
        finally:
            display.clear()

    def show_error(self, command: str, error: InputError | UsageError) -> None:
        hint = f"; see `{command} --help`" if isinstance(error, UsageError) else ""
        print(one_line(f"{command}: error: {error}{hint}"), file=sys.stderr)
