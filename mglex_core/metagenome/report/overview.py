"""The first page: the headline figures, the map of the contigs, and the largest bins."""

from collections.abc import Callable

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.report.contig_map import ContigMap
from mglex_core.metagenome.report.quality import GRADES, grade_bins
from mglex_core.metagenome.report.scene import MOST_BINS_DRAWN, MOST_LABELS, Scene, bases_text, counted
from mglex_core.pages import LEFT, MUTED, RIGHT, Report, shortened

_ROWS, _ROW_HEIGHT, _TABLE_TOP = 20, 0.0315, 0.715
_MAP_BOX = (LEFT - 0.01, 0.05, 0.545, 0.7)
_TABLE_LEFT = 0.6


def draw_overview(report: Report, scene: Scene) -> None:
    caption = "A map of the contigs needs their composition or their depth in several samples."
    if scene.map is not None:
        caption = (
            f"{scene.describe_dots()} Each bin is an island, and alike bins are neighbours; distances are "
            "not to scale. A contig is placed by its own evidence, on the island that it resembles "
            "most, or offshore if it resembles two. So a dot of another colour is a doubtful contig, and an "
            "island with two lobes may be two genomes."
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
        headlines.append((f"{np.floor(1000 * share) / 10:g}%", f"of {bases_text(total)} binned"))
    if (grades := grade_bins(summary)) is not None:
        headlines += [
            (f"{(grades == rank).sum():,}", f"{grade.name} bins") for rank, grade in enumerate(GRADES)
        ]
    return headlines


def _draw_map(page: Figure, scene: Scene, contig_map: ContigMap) -> None:
    axes = page.add_axes(_MAP_BOX, aspect="equal")
    axes.set_axis_off()
    islands, reach = contig_map.islands, 1.15 * contig_map.radii
    axes.set_xlim((islands.real - reach).min(), (islands.real + reach).max())
    axes.set_ylim((islands.imag - reach).min(), (islands.imag + reach).max())
    scene.draw_contigs(axes, contig_map.contigs.real, contig_map.contigs.imag)
    size = np.clip(70 / np.sqrt(len(islands)), 4.5, 12)
    for row, label in enumerate(scene.labels[:MOST_LABELS]):
        x, y = islands[row].real, islands[row].imag + 0.97 * contig_map.radii[row]
        darker = tuple(0.72 * part for part in to_rgb(scene.color(row)))
        axes.text(x, y, label, size=size, weight="bold", color=darker, ha="center")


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
    step, rows = 0.042, min(len(summary.names), _ROWS)
    right = min(left + 0.45, RIGHT)
    name_width = int((right - left - step * len(columns) - 0.03) / 0.0045)

    page.text(left, _TABLE_TOP, "Bin", size=7, color=MUTED)
    for place, (title, values, write) in enumerate(reversed(columns)):
        x = right - step * place
        page.text(x, _TABLE_TOP, title, size=7, color=MUTED, ha="right")
        for row, value in enumerate(values[:rows]):
            text = "" if np.isnan(value) else write(value)
            page.text(x, _TABLE_TOP - _ROW_HEIGHT * (row + 1), text, size=7, ha="right")
    for row in range(rows):
        y = _TABLE_TOP - _ROW_HEIGHT * (row + 1)
        number = f"{scene.labels[row]}  " if scene.labels_are_ranks else ""
        page.text(left, y, "●", size=9, color=scene.color(row))
        page.text(left + 0.013, y, number + shortened(summary.names[row], name_width - len(number)), size=7)
        if summary.lineages and summary.lineages[row]:
            taxon = shortened(summary.lineages[row][-1], 50)
            page.text(left + 0.013, y - 0.0125, taxon, size=5.5, color=MUTED, style="italic")
    if rest := len(summary.names) - rows:
        note = f"summary.tsv has these and {rest:,} more."
        note += " Bins are numbered by size." if scene.labels_are_ranks else ""
        if len(summary.names) > MOST_BINS_DRAWN:
            note += f"\nThe figures show the largest {MOST_BINS_DRAWN:,}."
        page.text(left, _TABLE_TOP - _ROW_HEIGHT * (rows + 0.7), note, size=7, color=MUTED, va="top")
