"""Notes, warnings and progress go to the `logging` module; the command decides what to show."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from mglex_core.wording import output_wording

_run_warnings: ContextVar[list[str]] = ContextVar("run_warnings")


class _Log(logging.LoggerAdapter[logging.Logger]):
    """Keeps a run's warnings for its outputs, which must not depend on how logging is set up."""

    def warning(self, msg: object, *args: object, **options: Any) -> None:
        _run_warnings.get([]).append(str(msg) % args if args else str(msg))
        super().warning(msg, *args, **options)


log = _Log(logging.getLogger("mglex"))
progress_log = logging.getLogger("mglex.progress")


def report_progress(task: str, done: int, total: int | None = None) -> None:
    progress_log.debug(task, extra={"done": done, "total": total})


@contextmanager
def keeping_warnings() -> Iterator[None]:
    token = _run_warnings.set([])
    try:
        yield
    finally:
        _run_warnings.reset(token)


def warnings_so_far() -> list[str]:
    """Sorted, since threads may warn in any order."""
    return sorted(set(map(output_wording.get() or str, _run_warnings.get([]))))
