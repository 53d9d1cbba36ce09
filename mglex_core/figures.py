"""The pages of a run's report, kept for a Python caller. Importing this does not load matplotlib."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_kept: ContextVar[list[Figure]] = ContextVar("kept_figures")


@contextmanager
def keeping_figures() -> Iterator[list[Figure]]:
    figures: list[Figure] = []
    token = _kept.set(figures)
    try:
        yield figures
    finally:
        _kept.reset(token)


def keep_figure(figure: Figure) -> None:
    _kept.get([]).append(figure)
