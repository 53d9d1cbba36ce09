"""The page on completeness and contamination, which names the good bins."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from mglex_core.arrays import Floats
from mglex_core.metagenome.markers.quality import GRADE_LIMITS
from mglex_core.metagenome.report.scene import GRADE_COLORS, Scene, with_room_for_a_label
from mglex_core.pages import INK, LEFT, MUTED, RED, TOP, Report

_TITLE = "Completeness and contamination"
_CAPTION = (
    "Completeness is the share of single-copy marker genes that a bin has, and contamination the share that "
    "it has again. Plasmids and viruses have none of these genes. The figures are estimates for choosing "
    "bins: those that you publish should come from CheckM2."
)
_LIST_LEFT, _LIST_WIDTH, _LIST_ROWS, _LIST_COLUMNS, _ROW_HEIGHT = 0.5, 0.235, 44, 2, 0.0175


def draw_quality(report: Report, scene: Scene) -> None:
    summary = scene.summary
    if summary.completeness is None or summary.contamination is None or not summary.names:
        return
    if not summary.completeness.any():
        report.page(_TITLE, f"No bin has a marker gene. {_CAPTION}")
        return
    page = report.page(_TITLE, _CAPTION)
    complete, extra = 100 * summary.completeness, 100 * summary.contamination
    _draw_plane(page.add_axes((LEFT + 0.02, 0.1, 0.39, TOP - 0.12)), scene, complete, extra)
    _list_good_bins(page, scene, complete, extra)


def _draw_plane(axes: Axes, scene: Scene, complete: Floats, extra: Floats) -> None:
    ceiling = float(np.clip(extra.max(), 15, 30))
    axes.set(xlim=(-3, 104), ylim=(-0.04 * ceiling, 1.05 * ceiling), xlabel="Completeness (%)")
    axes.set_ylabel("Contamination (%)" + f", cut at {ceiling:g}" * bool(extra.max() > ceiling))
    axes.set_title("Each bin, with the two grades shaded")
    for grade, (least, most) in GRADE_LIMITS.items():
        color = GRADE_COLORS[grade]
        axes.add_artist(
            Rectangle((100 * least, -ceiling), 100, ceiling + 100 * most, color=color, alpha=0.12, lw=0)
        )
    extra, few = np.minimum(extra, ceiling), len(complete) <= 20
    colors = [scene.color(row) for row in range(len(complete))]
    axes.scatter(complete, extra, s=90 if few else 35, c=colors, edgecolors="white", linewidths=0.5)
    for row in with_room_for_a_label(axes, complete, extra):
        axes.text(
            complete[row], extra[row] + 0.017 * ceiling, scene.labels[row], size=9 if few else 5, ha="center"
        )


def _list_good_bins(page: Figure, scene: Scene, complete: Floats, extra: Floats) -> None:
    summary = scene.summary
    assert summary.grades is not None and summary.warnings is not None
    lines = []  # the text on the left and on the right, and its colour
    for grade, (least, most) in GRADE_LIMITS.items():
        rows = [
            row for row in np.argsort(5 * extra - complete, kind="stable") if summary.grades[row] == grade
        ]
        limits = f"{'over' if grade == 'high' else 'from'} {least:.0%}, under {most:.0%}"
        lines.append((f"{len(rows):,} {grade} quality", limits, GRADE_COLORS[grade]))
        for row in rows:
            figures = f"{complete[row]:.1f}%,  {extra[row]:.1f}%"
            lines.append((scene.full_label(row, 28), figures, RED if summary.warnings[row] else INK))
        lines.append(("", "", INK))
    room = _LIST_ROWS * _LIST_COLUMNS
    for place, (name, figures, color) in enumerate(lines[:room]):
        x, y = _LIST_LEFT + place // _LIST_ROWS * _LIST_WIDTH, TOP - place % _LIST_ROWS * _ROW_HEIGHT
        page.text(x, y, name, size=7, color=color)
        page.text(x + _LIST_WIDTH - 0.025, y, figures, size=7, color=color, ha="right")
    note = "Bins in red have a warning in summary.tsv. " * any(color == RED for *_, color in lines)
    note += "The list goes on in summary.tsv." * (len(lines) > room + 1)
    page.text(_LIST_LEFT, 0.055, note, size=7, color=MUTED)
