"""Notes and warnings on standard error, and a progress bar if that is a terminal."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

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
def showing_notes(prefix: str, quiet: bool) -> Iterator[None]:
    display, level = _Display(prefix), log.logger.level
    log.setLevel(logging.WARNING if quiet else logging.DEBUG if sys.stderr.isatty() else logging.INFO)
    log.logger.addHandler(display)
    try:
        yield
    finally:
        display.clear()
        log.logger.removeHandler(display)
        log.setLevel(level)
