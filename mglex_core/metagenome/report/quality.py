"""The page on completeness and contamination."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.report.scene import MOST_BINS_DRAWN, Scene, with_room_for_a_label
from mglex_core.metagenome.report.summary import Summary
from mglex_core.pages import BLUE, GREEN, LEFT, MUTED, RED, RIGHT, TOP, Report


@dataclass(frozen=True)
class Grade:
    name: str
    completeness: float  # more than this
    contamination: float  # less than this
    color: str


GRADES = (Grade("near-complete", 0.9, 0.05, GREEN), Grade("medium-quality", 0.5, 0.1, BLUE))


def grade_bins(summary: Summary) -> Integers | None:
    """The best grade that each bin meets, or the number of grades. None where no marker says anything."""
    if summary.completeness is None or summary.contamination is None or not summary.completeness.any():
        return None
    meets = [
        (summary.completeness > grade.completeness) & (summary.contamination < grade.contamination)
        for grade in GRADES
    ]
    return np.select(meets, range(len(GRADES)), len(GRADES))


def draw_quality(report: Report, scene: Scene) -> None:
    summary, grades = scene.summary, grade_bins(scene.summary)
    if summary.completeness is None or summary.contamination is None or not summary.names:
        return
    caption = (
        "Completeness is the share of single-copy marker genes that a bin has, and contamination the share "
        "that it has again. Plasmids and viruses have none of these genes, and eukaryotes have extra copies."
    )
    if grades is None:
        report.page("Completeness and contamination", f"No bin has a marker gene. {caption}")
        return
    caption += " A grey dot stands for as many bins as it says."
    page = report.page("Completeness and contamination", caption)
    complete, extra = 100 * summary.completeness, 100 * summary.contamination
    _draw_plane(page.add_axes((LEFT + 0.02, 0.1, 0.52, TOP - 0.12)), scene, complete, extra)
    _draw_ranking(page.add_axes((0.66, 0.1, RIGHT - 0.66, TOP - 0.12)), complete, extra, grades)


def _draw_plane(axes: Axes, scene: Scene, complete: Floats, extra: Floats) -> None:
    ceiling = float(np.clip(extra.max(), 15, 100))
    axes.set(
        xlim=(-3, 104), ylim=(-0.04 * ceiling, 1.05 * ceiling), title="Each bin, with the two grades shaded"
    )
    axes.set(xlabel="Completeness (%)", ylabel="Contamination (%)" + ", cut at 100" * bool(extra.max() > 100))
    for grade in GRADES:
        corner = 100 * grade.completeness, -ceiling
        box = Rectangle(corner, 100, ceiling + 100 * grade.contamination, color=grade.color, alpha=0.12, lw=0)
        axes.add_artist(box)
    # A set of markers allows few values, so bins that share a point become one larger dot with their number.
    points, first, counts = np.unique(
        np.c_[complete, np.minimum(extra, ceiling)], axis=0, return_index=True, return_counts=True
    )
    order = np.lexsort((first, -counts))[::-1]  # those that get a label first are drawn last, on top
    points, first, counts = points[order], first[order], counts[order]
    colors = [scene.color(row) if count == 1 else MUTED for row, count in zip(first, counts, strict=True)]
    areas = np.where(counts > 1, 110, 45 if len(complete) > 20 else 110)
    axes.scatter(
        points[:, 0], points[:, 1], s=areas, c=colors, edgecolors="white", linewidths=0.5, clip_on=False
    )
    size = 5 if len(complete) > 20 else 9
    for rank in with_room_for_a_label(axes, *points[::-1].T):
        place = -1 - rank
        x, y = points[place]
        if counts[place] > 1:
            axes.text(x, y, str(counts[place]), size=5, color="white", ha="center", va="center")
        else:
            axes.text(x, y + 0.017 * ceiling, scene.labels[first[place]], size=size, ha="center")


def _draw_ranking(axes: Axes, complete: Floats, extra: Floats, grades: Integers) -> None:
    order = np.lexsort((extra, -complete, grades))[:MOST_BINS_DRAWN]
    edges = np.arange(len(order) + 1) + 0.5
    names = [f"{g.name} (over {g.completeness:.0%}, under {g.contamination:.0%})" for g in GRADES]
    styles = zip([*names, "other"], [*(grade.color for grade in GRADES), MUTED], strict=True)
    for rank, (name, color) in enumerate(styles):
        heights = complete[order] * (grades[order] == rank)
        label = f"{(grades == rank).sum():,} {name}"
        axes.stairs(heights, edges, fill=True, color=color, alpha=0.75, linewidth=0, label=label)
    axes.stairs(-np.minimum(extra[order], 50), edges, fill=True, color=RED, alpha=0.75, linewidth=0)
    lowest = -float(np.clip(extra.max(), 10, 50))
    ticks = [tick for tick in (-50, -25, -10, 0, 25, 50, 75, 100) if tick >= lowest]
    axes.set_yticks(ticks, ["50+" if tick == -50 else str(abs(tick)) for tick in ticks])
    axes.set(xlim=edges[[0, -1]], ylim=(lowest, 122), title="Bins in order of quality", xlabel="Rank")
    axes.set_ylabel("Contamination below zero, completeness above (%)")
    axes.locator_params(axis="x", integer=True, nbins=6, min_n_ticks=1)
    axes.legend(loc="upper right", fontsize=8, borderaxespad=0)
