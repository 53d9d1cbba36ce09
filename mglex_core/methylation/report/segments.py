"""The report on bipolar segments."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mglex_core.arrays import Floats
from mglex_core.errors import StrPath
from mglex_core.methylation.report.clusters import CALL_COLORS
from mglex_core.pages import FAINT, LEFT, MUTED, ORANGE, RIGHT, TOP, pdf_report, shortened

_BINS = 20
_DEPTH_DOUBLINGS = 24
_COLUMNS, _ROWS = 6, 2
_PIXEL_ROWS, _RULED_ROWS = 300, 80


class Overview:
    """Histograms of the tested segments, each with shape (2, bins): the others, then the bipolar ones."""

    def __init__(self, min_reads: int) -> None:
        self.min_reads = min_reads
        self.levels, self.gaps, self.associations = np.zeros((3, 2, _BINS))
        self.depths = np.zeros((2, 2 * _DEPTH_DOUBLINGS))

    def add(self, frame: pl.DataFrame) -> None:
        reads, called = frame["reads"].to_numpy(), frame["bipolar"].to_numpy()
        tested = reads >= self.min_reads
        for histogram, shares, known in (
            (self.levels, frame["methylation"].to_numpy(), tested),
            (self.gaps, frame["gap"].to_numpy(), frame["hypo_reads"].to_numpy() > 0),
            (self.associations, frame["haplotype_association"].to_numpy(), called),
            (self.depths, np.log2(reads / self.min_reads) / _DEPTH_DOUBLINGS, tested),
        ):
            bins, keep = histogram.shape[1], known & tested & ~np.isnan(shares)
            slots = np.minimum(shares[keep] * bins + 1e-9, bins - 1).astype(np.int64) + bins * called[keep]
            histogram += np.bincount(slots, minlength=2 * bins).reshape(2, bins)


def write_segment_report(
    path: StrPath, overview: Overview, called: pl.DataFrame, loci: pl.DataFrame, rule: str, untested: str
) -> None:
    caption = (
        f"Segments tested: {overview.levels.sum():,.0f}. Bipolar: {len(called):,}. Loci: {len(loci):,}. "
        f"A segment is bipolar {rule}. Bipolar segments are orange, and the others grey. {untested}"
    )
    with pdf_report(path, "Bipolar methylation") as report:
        _draw_overview(report.page("Bipolar methylation", caption), overview)
        if len(called):
            caption = (
                "The reads of the best segment of each locus. Each row is a read and each column a site: "
                "red is methylated, blue is not, and white has no call. The dpm tool draws whole loci."
            )
            named = called.join(
                loci.select("locus", segment="best_segment"), "segment", "left", maintain_order="left"
            )
            best = named.filter(pl.col("locus").is_not_null() | pl.col("chrom").is_null())
            _draw_best(
                report.page("The strongest loci", caption),
                best.sort("p_value", "segment").head(_COLUMNS * _ROWS),
            )


def _draw_overview(page: Figure, overview: Overview) -> None:
    steps = int(np.flatnonzero(overview.depths.sum(0)).max(initial=3)) + 1
    shares = np.linspace(0, 1, _BINS + 1)
    panels = [
        ("Methylation", "mean over reads and sites", overview.levels, shares),
        ("Gap between the groups", "in segments with a hypo and a hyper group", overview.gaps, shares),
        ("Depth", "reads that count in the segment", overview.depths[:, :steps], np.arange(steps + 1) / 2),
        (
            "Do the groups follow haplotypes?",
            "association: near 0 is cell-specific, near 1 allele-specific",
            overview.associations,
            shares,
        ),
    ]
    for number, (title, label, counts, edges) in enumerate(panels):
        axes = page.add_axes((0.09 + 0.47 * (number % 2), 0.53 - 0.43 * (number // 2), 0.39, 0.29))
        _draw_histogram(axes, counts, edges)
        axes.set(title=title, xlabel=label, ylabel="segments")
        if title == "Depth":
            ticks = np.arange(0, steps // 2 + 1, steps // 14 + 1)
            axes.set_xticks(ticks, [f"{overview.min_reads * 2**tick:,}" for tick in ticks.tolist()])
        if not counts.any():
            reason = (
                "no bipolar segment has reads of two haplotypes"
                if counts is overview.associations
                else "no such segment"
            )
            axes.text(0.5, 0.5, reason, transform=axes.transAxes, ha="center", color=MUTED)


def _draw_histogram(axes: Axes, counts: Floats, edges: Floats) -> None:
    axes.stairs(counts.sum(0), edges, fill=True, color=FAINT)
    axes.stairs(counts[1], edges, fill=True, color=ORANGE)
    axes.set(xlim=(0, edges[-1]), ylim=(0, 1.05 * counts.sum(0).max(initial=1)))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.yaxis.set_major_formatter("{x:,.0f}")


def _draw_best(page: Figure, best: pl.DataFrame) -> None:
    """All on one pair of axes, since each further pair costs a hundredth of a second."""
    axes = page.add_axes((LEFT, 0.05, RIGHT - LEFT, TOP - 0.03))
    axes.set_axis_off()
    lines: list[list[tuple[float, float]]] = []
    for number, row in enumerate(best.iter_rows(named=True)):
        y, x = divmod(number, _COLUMNS)
        extent = (x, x + 0.82, y + 0.92, y + 0.2)
        pixels = _read_pixels(row["patterns"])
        axes.imshow(pixels, cmap=CALL_COLORS, vmin=0, vmax=1, aspect="auto", extent=extent)
        lines += [[(at, y + 0.2), (at, y + 0.92)] for at in np.linspace(*extent[:2], pixels.shape[1] + 1)]
        if len(pixels) <= _RULED_ROWS:
            lines += [[(x, at), (x + 0.82, at)] for at in np.linspace(*extent[2:], len(pixels) + 1)]
        axes.text(x, y + 0.05, shortened(row["locus"] or row["segment"], 26), size=7.5, weight="bold")
        figures = f"{row['hypo_reads']:,} + {row['hyper_reads']:,} reads, gap {row['gap']:.2f}"
        figures += f"\nq = {row['q_value']:.2g}"
        if row["haplotype_association"] is not None:
            figures += f", haplotypes {row['haplotype_association']:.2f}"
        axes.text(x, y + 0.075, figures, size=7.5, color=MUTED, va="top", linespacing=1.4)
    axes.add_collection(LineCollection(lines, colors="white", linewidths=0.5))
    axes.set(xlim=(0, _COLUMNS - 0.18), ylim=(_ROWS, 0))


def _read_pixels(text: str) -> Floats:
    entries = sorted(
        (entry.split(":") for entry in text.split(";")[:-1]),
        key=lambda entry: entry[0].count("1") - entry[0].count("0"),
    )
    calls = np.array([[np.nan if call == "." else float(call) for call in pattern] for pattern, _ in entries])
    ends = np.cumsum([int(count) for _, count in entries])
    return calls[np.searchsorted(ends, np.linspace(1, ends[-1], min(ends[-1], _PIXEL_ROWS)).round())]
