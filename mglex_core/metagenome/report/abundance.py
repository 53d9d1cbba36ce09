"""The page on depth: GC against depth, and bins by samples."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mglex_core.arrays import Floats
from mglex_core.metagenome.report.scene import MOST_BINS_DRAWN, MOST_LABELS, Scene, with_room_for_a_label
from mglex_core.pages import LEFT, RIGHT, TOP, Report, shortened

_MOST_SAMPLE_NAMES, _MOST_BIN_NAMES = 40, 40
_FLOOR = 0.1  # depths are drawn as log10(depth + floor), so that zero has a place


def draw_abundance(report: Report, scene: Scene) -> None:
    _draw_gc_page(report, scene)
    if scene.summary.depth is not None and scene.summary.names:
        _draw_samples_page(report, scene, np.nan_to_num(scene.summary.depth[:MOST_BINS_DRAWN]))


def _draw_gc_page(report: Report, scene: Scene) -> None:
    """Length stands in for whichever of GC and depth is missing."""
    evidence, summary, drawn = scene.evidence, scene.summary, scene.drawn
    sides: list[tuple[str, str, Floats, Floats | None]] = []
    if scene.placements.gc is not None and summary.gc is not None:
        sides.append(("GC", "GC content (%)", 100 * scene.placements.gc[drawn], 100 * summary.gc))
    if evidence.depth is not None and summary.depth is not None:
        label = "Depth, summed over samples" if len(evidence.samples) > 1 else "Depth"
        sides.append(("depth", label, _log(evidence.depth[drawn].sum(1)), _log(summary.depth.sum(1))))
    if len(sides) == 1 and evidence.lengths.any():
        sides.append(("length", "Contig length (bases)", _log(evidence.lengths[drawn] + 0.0), None))
    if len(sides) < 2:
        return
    (x_name, x_label, x, bin_x), (y_name, y_label, y, bin_y) = sides
    if not (known := np.isfinite(x + y)).any():
        return
    caption = f"{scene.describe_dots()} The contigs of one genome are alike in {x_name}"
    caption += (
        "." if bin_y is None else " and in depth; those far above their bin are often repeats or plasmids."
    )
    page = report.page(f"{x_name[0].upper()}{x_name[1:]} against {y_name}", caption)
    axes = page.add_axes((LEFT + 0.03, 0.1, RIGHT - LEFT - 0.03, TOP - 0.09), xlabel=x_label, ylabel=y_label)
    for name, values, axis in ((x_name, x[known], axes.xaxis), (y_name, y[known], axes.yaxis)):
        margin = 0.03 * np.ptp(values) + (0.5 if name == "GC" else 0.05)
        low, high = float(values.min() - margin), float(values.max() + margin)
        if name != "GC":
            axis.set_ticks(*_log_ticks(low, high))
        axes.set(**{f"{axis.axis_name}lim": (low, high)})
    scene.draw_contigs(axes, x, y)
    if bin_x is not None and bin_y is not None:
        _label_bins(axes, scene, bin_x, bin_y)


def _label_bins(axes: Axes, scene: Scene, x: Floats, y: Floats) -> None:
    size = 9 if len(x) < 20 else 6
    for row in with_room_for_a_label(axes, x, y):
        badge = {"boxstyle": "round,pad=0.18", "fc": "white", "ec": scene.color(row), "linewidth": 0.9}
        axes.text(x[row], y[row], scene.labels[row], size=size, ha="center", va="center", bbox=badge)


def _draw_samples_page(report: Report, scene: Scene, depth: Floats) -> None:
    samples, bins = scene.evidence.samples, len(depth)
    caption = (
        "The mean depth of each bin in each sample. Bins are ordered by the sample in which they are deepest."
    )
    page = report.page("Bins by samples", caption)
    order = np.lexsort((-depth.max(axis=1), depth.argmax(axis=1)))
    width, height = min(0.16 * bins, RIGHT - 0.16), min(0.16 * len(samples), 0.62)
    axes = page.add_axes((0.16, TOP - height, width, height))
    axes.set_axis_off()
    values = _log(depth[order].T)
    limits = min(float(values.min()), float(values.max()) - 1), float(values.max())
    axes.imshow(values, cmap="YlGnBu", aspect="auto", vmin=limits[0], vmax=limits[1])

    for row in range(0, len(samples), -(-len(samples) // _MOST_SAMPLE_NAMES)):
        name = f"{shortened(samples[row], 24)}  "
        axes.text(-0.5, row, name, size=8 if len(samples) < 30 else 6.5, ha="right", va="center")
    if bins <= MOST_LABELS:
        below, size, turn = len(samples) * (1 + 0.01 / height) - 0.5, min(8, 600 / bins), 90 * (bins > 5)
        for place, row in enumerate(order):
            name = shortened(scene.summary.names[row], 22) if bins <= _MOST_BIN_NAMES else scene.labels[row]
            axes.text(place, below, name, size=size, rotation=turn, ha="center", va="top")
    if values.size <= 100 and bins <= 20:
        for (row, place), value in np.ndenumerate(values):
            color = "white" if value > 0.4 * limits[0] + 0.6 * limits[1] else "black"
            text = f"{depth[order[place], row]:.1f}"
            axes.text(place, row, text, size=8, color=color, ha="center", va="center")
    _draw_color_scale(page, *limits)


def _draw_color_scale(page: Figure, low: float, high: float) -> None:
    axes = page.add_axes((RIGHT - 0.2, TOP + 0.04, 0.2, 0.012), yticks=[], frame_on=False)
    axes.imshow(np.linspace(0, 1, 64)[None], cmap="YlGnBu", aspect="auto", extent=(low, high, 0, 1))
    axes.set_xticks(*_log_ticks(low, high, most=6))
    page.text(RIGHT - 0.208, TOP + 0.041, "Depth", size=8, ha="right")


def _log(values: Floats) -> Floats:
    logarithms: Floats = np.log10(values + _FLOOR)
    return logarithms


def _log_ticks(low: float, high: float, most: int = 12) -> tuple[Floats, list[str]]:
    """Round numbers between two logarithms, as many as fit."""
    for steps in ((1, 1.5, 2, 3, 4, 5, 7), (1, 2, 5), (1, 3), (1,)):
        values = np.r_[0, np.outer(10.0 ** np.arange(31), steps).ravel()]
        values = values[(_log(values) >= low - 1e-6) & (_log(values) <= high)]
        if len(values) <= most:
            break
    return _log(values), [f"{value:,.10g}" for value in values]
