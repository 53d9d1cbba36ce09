"""The two errors that users can mend. The command prints either as one line."""

from os import PathLike

StrPath = str | PathLike[str]


class InputError(ValueError):
    """Bad data: where it is, what is wrong, and what to do."""

    def __init__(
        self, problem: str, remedy: str, path: StrPath | None = None, line: int | None = None
    ) -> None:
        super().__init__(problem, remedy, path, line)
        self.problem, self.remedy, self.path, self.line = problem, remedy, path, line

    def __str__(self) -> str:
        place = "" if self.path is None else f"{self.path}: "
        if self.line is not None:
            place = f"{self.path}, line {self.line}: "
        return f"{place}{self.problem}; {self.remedy}"


class UsageError(ValueError):
    """Options that are out of range or do not fit together."""


def check_range(option: str, value: float, low: float, high: float = float("inf")) -> None:
    if not low <= value <= high or value == float("inf"):
        allowed = f"at least {low:g}" if high == float("inf") else f"from {low:g} to {high:g}"
        raise UsageError(f"{option} must be {allowed}, not {value}")


def check_choice(option: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"{option} must be one of {', '.join(choices)}, not {value!r}")
