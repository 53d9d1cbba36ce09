"""The first page: the headline figures, the map of the contigs, and the largest bins."""

from collections.abc import Callable

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.markers.quality import GRADE_LIMITS
from mglex_core.metagenome.report.scene import (
    GRADE_COLORS,
    MOST_BINS_DRAWN,
    Scene,
    bases_text,
    counted,
    with_room_for_a_label,
)
from mglex_core.pages import LEFT, MUTED, RED, RIGHT, Report, shortened

_ROWS, _ROW_HEIGHT, _TABLE_TOP = 20, 0.0315, 0.715
_MAP_BOX = (LEFT - 0.01, 0.05, 0.51, 0.7)
_TABLE_LEFT = 0.56


def draw_overview(report: Report, scene: Scene) -> None:
    caption = "A map of the contigs needs their composition or their depth in several samples."
    if scene.map is not None:
        caption = (
            f"{scene.describe_dots()} Long contigs are larger. Contigs are placed by their composition and "
            "depth alone, so a genome is a cloud; distances between clouds mean little. One cloud in several "
            "colours may be a split genome, and two clouds of one colour may be two genomes in a bin."
        )
    page = report.page("Genome bins", caption if len(scene.drawn) > 1 else "")
    for place, (figure, meaning) in enumerate(_headlines(scene)):
        page.text(LEFT + 0.185 * place, 0.805, figure, size=19, weight="bold")
        page.text(LEFT + 0.185 * place, 0.78, meaning, color=MUTED)
    if scene.map is not None:
        _draw_map(page, scene, scene.map)
    if scene.summary.names:
        _draw_table(page, scene, LEFT if scene.map is None else _TABLE_LEFT)


def _headlines(scene: Scene) -> list[tuple[str, str]]:
    summary, binned = scene.summary, scene.placements.bins >= 0
    headlines = [
        (f"{len(summary.names):,}", "bin" if len(summary.names) == 1 else "bins"),
        (f"{binned.sum():,}", f"of {counted(len(binned), 'contig')} binned"),
    ]
    if total := scene.evidence.lengths.sum():
        share = scene.evidence.lengths[binned].sum() / total
        headlines.append((f"{np.floor(1000 * share) / 10:g}%", f"of {bases_text(int(total))} binned"))
    if summary.grades is not None:
        headlines += [(f"{summary.grades.count(grade):,}", f"of {grade} quality") for grade in GRADE_LIMITS]
    return headlines


def _draw_map(page: Figure, scene: Scene, places: Floats) -> None:
    axes = page.add_axes(_MAP_BOX)
    axes.set_axis_off()
    margins = 0.05 * np.ptp(places, axis=0) + 0.5
    lows, highs = places.min(axis=0) - margins, places.max(axis=0) + margins
    axes.set(xlim=(lows[0], highs[0]), ylim=(lows[1], highs[1]))
    scene.draw_contigs(axes, *places.T)
    size = np.clip(60 / np.sqrt(len(scene.centres) + 1), 5.5, 12)
    for row in with_room_for_a_label(axes, *scene.centres.T):
        darker = tuple(0.45 * part for part in to_rgb(scene.color(row)))
        x, y = scene.centres[row]
        y += 0.015 * (highs[1] - lows[1])
        axes.text(x, y, scene.labels[row], size=size, weight="bold", color=darker, ha="center")


def _percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def _draw_table(page: Figure, scene: Scene, left: float) -> None:
    summary = scene.summary
    depth = None if summary.depth is None else summary.depth.sum(axis=1)
    offered: list[tuple[str, Floats | Integers | None, Callable[[float], str]]] = [
        ("Size", summary.sizes, bases_text),
        ("Contigs", summary.contigs, "{:,}".format),
        ("GC", summary.gc, "{:.0%}".format),
        ("Depth", depth, lambda value: f"{value:,.{int(value < 100)}f}"),
        ("Compl.", summary.completeness, _percent),
        ("Cont.", summary.contamination, _percent),
    ]
    columns = [(title, values, write) for title, values, write in offered if values is not None]
    step, rows = 0.04, min(len(summary.names), _ROWS)
    right = min(left + 0.45, RIGHT)
    if summary.grades is not None or any(summary.warnings or ()):
        right -= step + 0.004
        _draw_grades(page, scene, right + 0.01, rows)
    name_width = int((right - left - step * len(columns) - 0.005) / 0.0045)

    page.text(left, _TABLE_TOP, "Bin", size=7, color=MUTED)
    for place, (title, values, write) in enumerate(reversed(columns)):
        x = right - step * place
        page.text(x, _TABLE_TOP, title, size=7, color=MUTED, ha="right")
        for row, value in enumerate(values[:rows]):
            text = "" if np.isnan(value) else write(value)
            page.text(x, _TABLE_TOP - _ROW_HEIGHT * (row + 1), text, size=7, ha="right")
    for row in range(rows):
        y = _TABLE_TOP - _ROW_HEIGHT * (row + 1)
        page.text(left, y, "●", size=9, color=scene.color(row))
        page.text(left + 0.013, y, scene.full_label(row, name_width), size=7)
        if summary.lineages and summary.lineages[row]:
            taxon = shortened(summary.lineages[row][-1], 36)
            page.text(left + 0.013, y - 0.0125, taxon, size=5.5, color=MUTED, style="italic")
    if rest := len(summary.names) - rows:
        note = f"summary.tsv has these and {rest:,} more."
        note += " Bins are numbered by size." if scene.labels_are_ranks else ""
        if len(summary.names) > MOST_BINS_DRAWN:
            note += f"\nThe figures show the largest {MOST_BINS_DRAWN:,}."
        page.text(left, _TABLE_TOP - _ROW_HEIGHT * (rows + 0.7), note, size=7, color=MUTED, va="top")


def _draw_grades(page: Figure, scene: Scene, left: float, rows: int) -> None:
    grades, warnings = scene.summary.grades, scene.summary.warnings
    if grades is not None:
        page.text(left, _TABLE_TOP, "Grade", size=7, color=MUTED)
    for row in range(rows):
        y = _TABLE_TOP - _ROW_HEIGHT * (row + 1)
        if grades is not None:
            page.text(left, y, grades[row], size=7, color=GRADE_COLORS[grades[row]])
        if warnings and warnings[row]:
            text = shortened("; ".join(warnings[row]), 72)
            page.text(left + 0.034, y - 0.0125, text, size=5.5, color=RED, ha="right")
