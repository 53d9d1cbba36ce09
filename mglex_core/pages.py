"""The look of every report, and the PDF file that holds its pages.

with pdf_report(path, "Genome bins") as report:
    page = report.page("A title", "A sentence on how to read the page.")
    axes = page.add_axes((0.08, 0.1, 0.86, TOP - 0.1))

Layout engines draw a page twice, so axes are placed by hand. A text costs a millisecond: bound their number.
"""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill, wrap
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.transforms import Bbox

from mglex_core import __version__
from mglex_core.arrays import Floats
from mglex_core.errors import StrPath
from mglex_core.figures import keep_figure
from mglex_core.progress import warnings_so_far

PAGE_INCHES = (11.69, 8.27)  # A4, landscape
LEFT, RIGHT, TOP = 0.05, 0.95, 0.84  # of the room under the heading, as shares of the page

INK, MUTED, FAINT = "#1f2933", "#66727f", "#c5cbd3"
BLUE, ORANGE, GREEN, RED = "#2a6fb0", "#e68a1e", "#2a9d6f", "#c9403a"

_MOST_WARNINGS = 8
_STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",  # comes with matplotlib, so every machine gives the same bytes
    "font.size": 9,
    "text.parse_math": False,  # names with dollar signs stay text; so log axes need a plain formatter
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titley": 1.02,  # a fixed place saves measuring every label
    "legend.frameon": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "image.interpolation": "none",
    "path.simplify": False,
}


class Page(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain figure only once pyplot has been used."""
        image = io.BytesIO()
        with _style():
            self.savefig(image, format="png", bbox_inches="tight")
        return image.getvalue()


class Report:
    def __init__(self, pdf: PdfPages) -> None:
        self._pdf = pdf
        self._open_page: Figure | None = None
        self._pages = 0

    def page(self, title: str, caption: str = "") -> Figure:
        """Finish the last page and start another. The caption has room for three lines."""
        self.finish_page()
        self._pages += 1
        page = self._open_page = Page(PAGE_INCHES)
        keep_figure(page)
        page.text(LEFT, 0.94, title, size=17, weight="bold")
        page.text(LEFT, 0.92, fill(caption, 160), color=MUTED, va="top", linespacing=1.4)
        footer = f"mglex {__version__}  ·  page {self._pages}"
        page.text(RIGHT, 0.02, footer, color=MUTED, size=7, ha="right")
        return page

    def finish_page(self) -> None:
        if self._open_page is not None:
            extent = _add_warnings(self._open_page) if self._pages == 1 else None
            self._pdf.savefig(self._open_page, bbox_inches=extent)  # type: ignore[no-untyped-call]
            self._open_page = None


def _add_warnings(page: Figure) -> Bbox | None:
    """Write the run's warnings above the page, and return its extent, which has grown to hold them."""
    if not (messages := warnings_so_far()):
        return None
    lines = [
        line for text in messages[:_MOST_WARNINGS] for line in wrap(f"Warning: {shortened(text, 450)}", 150)
    ]
    if len(messages) > _MOST_WARNINGS:
        lines.append(f"The run's log has {len(messages) - _MOST_WARNINGS:,} more warnings.")
    page.text(LEFT, 1, "\n".join(lines), color=RED, va="bottom", linespacing=1.4)
    width, height = page.get_size_inches()
    return Bbox.from_bounds(0, 0, width, height + 0.3 + 0.18 * len(lines))


@contextmanager
def pdf_report(path: StrPath, title: str) -> Iterator[Report]:
    """A report of at least one page, whose bytes depend on neither the date nor the user's matplotlibrc."""
    metadata = {"Title": title, "Creator": f"mglex {__version__}", "Producer": None, "CreationDate": None}
    with _style():
        # In memory, and closed only when whole: closing after a full disk or an interrupt hides the cause.
        content = io.BytesIO()
        report = Report(pdf := PdfPages(content, metadata=metadata))
        yield report
        report.finish_page()
        pdf.close()  # type: ignore[no-untyped-call]
    Path(path).write_bytes(content.getbuffer())


@contextmanager
def _style() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def shortened(text: str, width: int) -> str:
    """A user's name for something, cut in the middle to fit. Names often differ only at their ends."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if len(text) <= width:
        return text
    return f"{text[: width // 2]}…{text[len(text) - (width - 1) // 2 :]}"


def draw_dots(axes: Axes, x: Floats, y: Floats, color: Any, diameter: float, alpha: float = 1) -> None:
    """Many dots of one colour and size, much faster than `scatter`. Set the limits yourself.

    Each dot is a tiny line with round ends, and all are one path. Some viewers skip a line of no length,
    as matplotlib does once it has snapped the ends to pixels.
    """
    codes = np.tile([Outline.MOVETO, Outline.LINETO], len(x))
    step = 1e-5 * (np.ptp(x) or 1) if len(x) else 0
    outline = Outline(np.c_[x, y, x + np.float64(step), y].reshape(-1, 2), codes)
    axes.add_artist(
        PathPatch(
            outline, fill=False, color=color, linewidth=diameter, alpha=alpha, capstyle="round", snap=False
        )
    )
