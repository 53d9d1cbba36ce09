"""Notes and progress go to the `logging` module; the command decides what to show."""

import logging

log = logging.getLogger("mglex")
progress_log = logging.getLogger("mglex.progress")


def report_progress(task: str, done: int, total: int | None = None) -> None:
    progress_log.debug(task, extra={"done": done, "total": total})
