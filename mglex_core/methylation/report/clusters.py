"""Pictures of reads by cluster."""

import heapq
import math
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure

from mglex_core.arrays import Floats, Integers
from mglex_core.errors import StrPath
from mglex_core.methylation.calling.calls import NO_HAPLOTYPE
from mglex_core.methylation.clustering.reads import Clustering
from mglex_core.pages import BLUE, FAINT, GREEN, INK, LEFT, MUTED, ORANGE, RED, TOP, pdf_report, shortened

CALL_COLORS = LinearSegmentedColormap.from_list("calls", [BLUE, "#e9e2dc", RED])
_HAPLOTYPE_COLORS = ListedColormap(["white", GREEN, ORANGE, MUTED])
_MAX_PIXELS = 600
_NAMED_CLUSTERS = 12
_BOTTOM, _PROFILE_HEIGHT, _START, _WIDTH = 0.1, 0.15, 0.14, 0.72


class Gallery:
    """Keeps the regions with most calls."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._heap: list[tuple[int, int, Clustering]] = []
        self.regions = 0

    def consider(self, result: Clustering) -> Clustering:
        self.regions += 1
        heapq.heappush(self._heap, (len(result.region.cells), -self.regions, result))
        if len(self._heap) > self._size:
            heapq.heappop(self._heap)
        return result

    def chosen(self) -> list[Clustering]:
        return [result for *_, result in sorted(self._heap, key=lambda item: -item[1])]


def write_cluster_report(path: StrPath, gallery: Gallery) -> None:
    chosen = gallery.chosen()
    with pdf_report(path, "Read clusters") as report:
        if not chosen:
            report.page(
                "Read clusters", "No pictures were asked for." if gallery.regions else "No region has a read."
            )
        for result in chosen:
            page = report.page(shortened(result.region.name, 70), _caption(result))
            _draw_region(page, result)
            if len(chosen) < gallery.regions:
                note = f"Shown: the {len(chosen):,} regions with most calls, of {gallery.regions:,}."
                page.text(LEFT, 0.02, note, color=MUTED, size=7)


def _caption(result: Clustering) -> str:
    caption = (
        f"Reads: {len(result.labels):,}. Sites: {len(result.region.sites):,}. "
        f"Clusters: {len(result.tallies)}. Each row is a read. "
        "Red is call 1 (methylated, or the alternative allele), blue is call 0, and white is no call."
    )
    if (result.region.haplotypes != NO_HAPLOTYPE).any():
        caption += " Haplotype 1 is green, 2 is orange, and any other is grey."
    if not math.isnan(result.haplotype_association):
        caption += (
            f" Association of clusters with haplotypes, from 0 to 1: {result.haplotype_association:.2f}."
        )
    return caption


def _draw_region(page: Figure, result: Clustering) -> None:
    region, reads, sites = result.region, len(result.labels), len(result.region.sites)
    rows = np.argsort(order := _drawing_order(result))
    floor = _BOTTOM + _PROFILE_HEIGHT + 0.05
    axes = page.add_axes((_START, floor, _WIDTH, TOP - floor))
    pixels = _mean_pixels(rows[region.cell_reads], region.cells >> 1, region.cells & 1, (reads, sites))
    _show(axes, pixels, reads, sites)
    edges = np.append(0, np.cumsum(result.sizes))
    axes.hlines(edges[1:-1], 0, sites, color=INK, linewidth=1 if len(edges) <= _NAMED_CLUSTERS else 0.3)
    last = -math.inf
    for label, (top, bottom) in enumerate(pairwise(edges[: _NAMED_CLUSTERS + 1]), 1):
        if (middle := (top + bottom) / 2) - last > 0.03 * reads:
            axes.text(
                -0.01 * sites, middle, f"cluster {label}  ({bottom - top:,})", ha="right", va="center", size=8
            )
            last = middle

    shown = order[np.linspace(0, reads - 1, min(reads, _MAX_PIXELS)).astype(np.int64)]
    bars = page.add_axes((_START + _WIDTH + 0.035, floor, 0.055, TOP - floor))
    bars.stairs(result.probabilities[shown], orientation="horizontal", fill=True, color=FAINT)
    bars.set(xlim=(0, 1), ylim=(len(shown), 0), yticks=[], xticks=[0, 1], xlabel="probability")
    if (region.haplotypes != NO_HAPLOTYPE).any():
        strip = page.add_axes((_START + _WIDTH + 0.01, floor, 0.015, TOP - floor))
        strip.imshow(
            region.haplotypes[shown, None].clip(0, 3), cmap=_HAPLOTYPE_COLORS, vmin=0, vmax=3, aspect="auto"
        )
        strip.set_axis_off()
        strip.text(0.5, -0.015, "HP", transform=strip.transAxes, ha="center", va="top", size=8)
    _draw_profiles(page, result)


def _draw_profiles(page: Figure, result: Clustering) -> None:
    tallies, names = result.tallies[:_NAMED_CLUSTERS], result.region.sites
    height = min(_PROFILE_HEIGHT, 0.03 * len(tallies))
    axes = page.add_axes((_START, _BOTTOM + _PROFILE_HEIGHT - height, _WIDTH, height))
    clusters, sites = np.nonzero(depths := tallies.sum(2))
    levels = tallies[clusters, sites, 1] / depths[clusters, sites]
    _show(axes, _mean_pixels(clusters, sites, levels, depths.shape), *depths.shape)
    axes.hlines(range(1, len(tallies)), 0, len(names), color="white", linewidth=1.5)
    ticks = np.arange(0, len(names), math.ceil(len(names) / 10))
    axes.set_xticks(ticks + 0.5, [shortened(names[tick], 14) for tick in ticks])
    axes.set_yticks(np.arange(len(tallies)) + 0.5, map(str, range(1, len(tallies) + 1)))
    axes.tick_params(axis="y", length=0)
    axes.set_title("Share of call 1 in each cluster", y=1, pad=4)
    chrom = shortened(result.region.chrom, 40)
    axes.set(xlabel=f"sites on {chrom}, evenly spaced" if chrom else "sites", ylabel="cluster")


def _drawing_order(result: Clustering) -> Integers:
    """By cluster, then by where reads begin and what they show, so that the input's order leaves no trace."""
    region = result.region
    owners, reads = region.cell_reads, len(region.reads)
    first = np.append(region.cells >> 1, 0)[region.offsets[:-1]] * (np.diff(region.offsets) > 0)
    levels = np.bincount(owners, region.cells & 1, reads) / np.maximum(np.diff(region.offsets), 1)
    scramble = np.bincount(owners, np.sin(region.cells**2), reads)  # any orderly key would draw false stripes
    return np.lexsort((region.haplotypes, scramble, levels, first * 10 // len(region.sites), result.labels))


def _mean_pixels(
    rows: Integers, columns: Integers, values: Floats | Integers, shape: tuple[int, ...]
) -> Floats:
    """Neighbouring reads or sites share a pixel if there are too many to draw."""
    height, width = (min(size, _MAX_PIXELS) for size in shape)
    pixels = rows * height // shape[0] * width + columns * width // shape[1]
    counts = np.bincount(pixels, minlength=height * width)
    sums = np.bincount(pixels, values, height * width)
    return np.where(counts, sums / np.maximum(counts, 1), np.nan).reshape(height, width)


def _show(axes: Axes, pixels: Floats, rows: int, columns: int) -> None:
    axes.imshow(pixels, cmap=CALL_COLORS, vmin=0, vmax=1, aspect="auto", extent=(0, columns, rows, 0))
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
