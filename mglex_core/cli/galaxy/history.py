"""A job's messages, in the order in which they matter: the history shows only the start of them."""

import logging
import sys
from contextlib import AbstractContextManager
from typing import Self

from mglex_core.cli.display import logging_to, one_line
from mglex_core.errors import InputError, UsageError
from mglex_core.wording import Wording

BOX = 254  # characters that Galaxy keeps beside a dataset, after a line break of its own
_LEAST_OF_A_PROBLEM = 100


class History(logging.Handler):
    """Prints when the job ends: an error, then warnings, then the notes of a job that succeeded."""

    def __init__(self, wording: Wording) -> None:
        super().__init__()
        self._wording = wording
        self._errors: list[str] = []
        self._warnings: list[str] = []
        self._notes: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:  # Python adds the traceback
            self._errors = ["MGLEX failed through a fault of its own. Please report it with the bug icon."]
        for line in [*self._errors, *self._warnings, *([] if self._errors else self._notes)]:
            print(line, file=sys.stderr)

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self._warnings.append(self._line(f"Warning: {record.getMessage()}"))
        else:
            self._notes.append(self._line(record.getMessage()))

    def showing_notes(self, command: str, quiet: bool) -> AbstractContextManager[None]:
        return logging_to(self, logging.INFO)

    def show_error(self, command: str, error: InputError | UsageError) -> None:
        problem, remedy = str(error), ""
        if isinstance(error, InputError):
            problem, remedy = problem.removesuffix(f"; {error.remedy}"), f" {self._sentence(error.remedy)}"
        problem = self._sentence(problem)
        self._errors = [problem + remedy]
        if len(problem + remedy) > BOX:  # the remedy must not be what is cut off
            room = max(BOX - len(remedy), _LEAST_OF_A_PROBLEM)
            self._errors = [
                _shortened(_shortened(problem, room) + remedy, BOX),
                f"In full: {problem}{remedy}",
            ]

    def _line(self, message: str) -> str:
        return one_line(self._wording(message))

    def _sentence(self, message: str) -> str:
        text = self._line(message)
        return f"{text[:1].upper()}{text[1:]}."


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
