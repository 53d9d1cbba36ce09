"""The page on what stayed unbinned, and why."""

from textwrap import fill

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from mglex_core.arrays import Integers
from mglex_core.metagenome.report.scene import Scene, bases_text, counted
from mglex_core.pages import GREEN, LEFT, MUTED, ORANGE, RED, RIGHT, TOP, Report, shortened

_COLORS = (ORANGE, RED, "#8a5cc2", GREEN, "#8c5a3c", MUTED)
_BINNED_COLOR = "#b7d3ec"


def draw_unbinned(report: Report, scene: Scene) -> None:
    lengths, unbinned = scene.evidence.lengths, scene.placements.bins < 0
    caption = "Every contig is in a bin." if len(lengths) else "There are no contigs."
    if unbinned.any():
        caption = f"In no bin: {unbinned.sum():,} of {counted(len(lengths), 'contig')}"
        if lengths.any():
            left = lengths[unbinned]
            caption += (
                f", with {bases_text(int(left.sum()))} or {left.sum() / lengths.sum():.1%} of the bases."
            )
            caption += f" The longest has {bases_text(int(left.max()))}"
        caption += "."
    page = report.page("What stayed unbinned", caption)
    reasons, causes = _reasons(scene)
    if reasons:
        _draw_reasons(page.add_axes((LEFT, 0.1, 0.38, TOP - 0.12)), scene, reasons, causes)
    if lengths.any():
        left_edge = 0.54 if reasons else LEFT + 0.04
        _draw_lengths(page.add_axes((left_edge, 0.1, RIGHT - left_edge, TOP - 0.12)), lengths, causes)


def _reasons(scene: Scene) -> tuple[list[str], Integers]:
    """The reasons that account for the most bases, and the one of each contig, or -1 for a binned one."""
    lengths, unbinned = scene.evidence.lengths, scene.placements.bins < 0
    shortest = 0 if unbinned.all() else int(lengths[~unbinned].min())
    guess = (
        pl.when(pl.col("length") < shortest)
        .then(pl.lit(f"shorter than any binned contig ({shortest:,} bases)"))
        .otherwise(pl.lit("the binning gives no reason"))
    )
    reasons = pl.Series(scene.placements.reasons, dtype=pl.String)
    contigs = (
        pl.DataFrame({"reason": reasons, "length": lengths, "weight": scene.placements.weights})
        .filter(unbinned)
        .with_columns(reason=pl.when(pl.col("reason") == "").then(guess).otherwise("reason"))
    )
    totals = contigs.group_by("reason").agg(pl.sum("weight")).sort("weight", "reason", descending=True)
    named = totals["reason"][: len(_COLORS)].to_list()
    if len(totals) > len(_COLORS):
        named[-1] = "other reasons"
    causes = np.full(len(lengths), -1)
    if named:
        causes[unbinned] = contigs["reason"].replace_strict(named, range(len(named)), default=len(named) - 1)
    return named, causes


def _draw_reasons(axes: Axes, scene: Scene, reasons: list[str], causes: Integers) -> None:
    contigs = np.bincount(causes + 1)[1:]
    amounts = np.bincount(causes + 1, scene.placements.weights)[1:]
    axes.set(xlim=(0, max(amounts.max(), 1)), ylim=(len(_COLORS) - 0.4, -0.6), title="Why")
    axes.set_axis_off()
    axes.barh(range(len(reasons)), amounts, height=0.22, color=_COLORS[: len(reasons)])
    for row, reason in enumerate(reasons):
        words = shortened(reason if " " in reason else reason.replace("_", " "), 120)
        axes.text(0, row - 0.16, fill(words[0].upper() + words[1:], 65), va="bottom")
        amount = f"{bases_text(amounts[row])} in " if scene.evidence.lengths.any() else ""
        axes.text(0, row + 0.16, amount + counted(contigs[row], "contig"), color=MUTED, size=8, va="top")


def _draw_lengths(axes: Axes, lengths: Integers, causes: Integers) -> None:
    """Stacked: the binned bases on top of those that each reason left out."""
    logarithms = np.log10(np.maximum(lengths, 1))
    edges = np.arange(np.floor(10 * logarithms.min()) - 1, np.floor(10 * logarithms.max()) + 3) / 10
    floor = np.zeros(len(edges) - 1)
    for cause in [*range(causes.max() + 1), -1]:
        chosen = causes == cause
        top = floor + np.histogram(logarithms[chosen], edges, weights=lengths[chosen])[0]
        color, label = (_BINNED_COLOR, "binned") if cause < 0 else (_COLORS[cause], None)
        axes.stairs(top, edges, baseline=floor, fill=True, color=color, linewidth=0, label=label)
        floor = top
    ticks = np.outer(10.0 ** np.arange(10), (1, 3) if np.ptp(edges) < 4.5 else (1,)).ravel()
    ticks = ticks[(np.log10(ticks) >= edges[0]) & (np.log10(ticks) <= edges[-1])]
    axes.set_xticks(np.log10(ticks), [bases_text(tick) for tick in ticks])
    axes.yaxis.set_major_formatter(lambda value, _: bases_text(value) if value else "0")
    axes.set(xlim=edges[[0, -1]], ylim=(0, 1.08 * floor.max()), xlabel="Contig length")
    axes.set_title("Bases by contig length")
    axes.legend(loc="upper right", fontsize=8)
