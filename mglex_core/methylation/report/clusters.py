"""Pictures of reads by cluster."""

import heapq
import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mglex_core.arrays import Floats, Integers
from mglex_core.errors import StrPath
from mglex_core.methylation.calling.calls import NO_HAPLOTYPE
from mglex_core.methylation.clustering.reads import UNASSIGNED, Clustering, RegionReads
from mglex_core.pages import BLUE, FAINT, GREEN, LEFT, MUTED, ORANGE, RED, TOP, pdf_report, shortened

CALL_COLORS = LinearSegmentedColormap.from_list("calls", [BLUE, "#e9e2dc", RED])
_HAPLOTYPE_COLORS = ListedColormap(["white", GREEN, ORANGE, MUTED])
_SAMPLE_COLORS = colormaps["tab10"]
_MAX_PIXELS = 600
_NAMED_CLUSTERS, _NAMED_SAMPLES = 10, 10
_BOTTOM, _PROFILE_HEIGHT, _START, _WIDTH = 0.13, 0.12, 0.16, 0.68
_LEAST_BAND, _BAND_GAP = 0.045, 0.012  # of the height of all reads
_WIDEST_SITE = 8  # pixels on each side


class Gallery:
    """Keeps the regions where samples differ most surely, and then those with most calls."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._heap: list[tuple[float, int, int, Clustering]] = []
        self.regions = 0

    def consider(self, result: Clustering) -> Clustering:
        self.regions += 1
        p_value = result.sample_p if result.sample_p < 1 else 1
        heapq.heappush(self._heap, (-p_value, len(result.region.cells), -self.regions, result))
        if len(self._heap) > self._size:
            heapq.heappop(self._heap)
        return result

    def chosen(self) -> list[Clustering]:
        return [
            result for *_, result in sorted(self._heap, key=lambda item: (item[0], item[2]), reverse=True)
        ]


def write_cluster_report(path: StrPath, gallery: Gallery) -> None:
    chosen = gallery.chosen()
    with pdf_report(path, "Read clusters") as report:
        if not chosen:
            report.page(
                "Read clusters", "No pictures were asked for." if gallery.regions else "No region has a read."
            )
        for result in chosen:
            page = report.page(shortened(result.region.name, 70), _caption(result))
            scale = _Scale(result.region)
            _draw_reads(page, result, scale)
            _draw_profiles(page, result, scale)
            if len(result.region.sample_names) > 1:
                _name_samples(page, result)
            if len(chosen) < gallery.regions:
                note = f"Shown: {len(chosen):,} of {gallery.regions:,} regions."
                page.text(LEFT, 0.02, note, color=MUTED, size=7)


def _caption(result: Clustering) -> str:
    caption = (
        f"Reads: {len(result.labels):,}. Sites: {len(result.region.sites):,}. "
        f"Clusters: {len(result.tallies)}. Each row is a read; small clusters are drawn enlarged. "
        "Red is call 1 (methylated, or the alternative allele), blue is call 0, and white is no call."
    )
    if (result.region.haplotypes != NO_HAPLOTYPE).any():
        caption += " Haplotype 1 is green, 2 is orange, and any other is grey."
    if not math.isnan(result.haplotype_association):
        caption += (
            f" Association of clusters with haplotypes, from 0 to 1: {result.haplotype_association:.2f}."
        )
    if not math.isnan(result.sample_p):
        caption += f" Test that the samples have the same shares: p = {result.sample_p:.2g}."
    return caption


class _Scale:
    """Where each site is drawn: at its position on the genome, or evenly for a matrix."""

    def __init__(self, region: RegionReads) -> None:
        count = len(region.sites)
        places = np.array(region.sites).astype(np.int64) + 1 if region.chrom else np.arange(count)
        margin = max(np.ptp(places) / 100, 0.5)
        self.limits = places[0] - margin, places[-1] + margin
        pixels = ((places - self.limits[0]) * _MAX_PIXELS / np.ptp(self.limits)).astype(np.int64)
        used, self._columns = np.unique(pixels, return_inverse=True)
        # Each pixel shows the nearest column of sites, or past the last column, nothing.
        nearest = np.searchsorted((used[1:] + used[:-1]) / 2, np.arange(_MAX_PIXELS))
        is_near = np.abs(used[nearest] - np.arange(_MAX_PIXELS)) <= _WIDEST_SITE
        self._shown = np.where(is_near | (not region.chrom), nearest, len(used))
        self._width = len(used) + 1

    def image(self, rows: Integers, count: int, sites: Integers, values: Floats | Integers) -> Floats:
        """Neighbouring rows or sites share a pixel if there are too many to draw."""
        height = min(count, _MAX_PIXELS)
        pixels = rows * height // count * self._width + self._columns[sites]
        counts = np.bincount(pixels, minlength=height * self._width)
        means = np.bincount(pixels, values, len(counts)) / np.maximum(counts, 1)
        return np.where(counts, means, np.nan).reshape(height, -1)[:, self._shown]


def _draw_reads(page: Figure, result: Clustering, scale: _Scale) -> None:
    """Each cluster is a band with white around it, so that no line can hide a small one."""
    region, floor = result.region, _BOTTOM + _PROFILE_HEIGHT + 0.05
    bands = np.where(result.labels == UNASSIGNED, _NAMED_CLUSTERS + 1, result.labels.clip(0, _NAMED_CLUSTERS))
    order, owners, sizes = _drawing_order(result), region.cell_reads, np.bincount(bands)
    axes, strips = (
        page.add_axes((left, floor, width, TOP - floor))
        for left, width in ((_START, _WIDTH), (_START + _WIDTH + 0.01, 0.1))
    )
    top, rows = 0.0, np.empty_like(order)
    for band in np.flatnonzero(sizes).tolist():
        members, calls = order[bands[order] == band], bands[owners] == band
        rows[members], bottom = np.arange(len(members)), top + max(len(members) / len(order), _LEAST_BAND)
        cells = region.cells[calls]
        _show(axes, scale.image(rows[owners[calls]], len(members), cells >> 1, cells & 1), 0, 1, bottom, top)
        name = f"{'other clusters' if band == _NAMED_CLUSTERS else 'unassigned'}  ({len(members):,})"
        if band < _NAMED_CLUSTERS:
            name = f"cluster {band + 1}  ({len(members):,}; {result.shares[band]:.0%})"
        axes.text(-0.01, (top + bottom) / 2, name, ha="right", va="center", size=8)
        _draw_strips(strips, result, members, top, bottom)
        top = bottom + _BAND_GAP
    for part in (axes, strips):
        part.set(xlim=(0, 1), ylim=(top - _BAND_GAP, 0))
        part.set_axis_off()
    has_samples, is_phased = len(region.sample_names) > 1, (region.haplotypes != NO_HAPLOTYPE).any()
    for place, name in ((0.07, "HP" * int(is_phased)), (0.28, "sample" * has_samples), (0.72, "probability")):
        strips.text(place, top, name, ha="center", va="top", size=7, rotation=90 * (place < 0.5))


def _draw_strips(axes: Axes, result: Clustering, members: Integers, top: float, bottom: float) -> None:
    region = result.region
    shown = members[np.linspace(0, len(members) - 1, min(len(members), _MAX_PIXELS)).astype(np.int64)]
    if (region.haplotypes != NO_HAPLOTYPE).any():
        _show(axes, _HAPLOTYPE_COLORS(region.haplotypes[shown, None].clip(0, 3)), 0, 0.14, bottom, top)
    if len(region.sample_names) > 1:
        _show(axes, _SAMPLE_COLORS(region.samples[shown, None] % _NAMED_SAMPLES), 0.21, 0.35, bottom, top)
    bars = 0.45 + 0.55 * np.nan_to_num(result.probabilities[shown])
    edges = np.linspace(top, bottom, len(shown) + 1)
    axes.stairs(bars, edges, baseline=0.45, orientation="horizontal", fill=True, color=FAINT)


def _draw_profiles(page: Figure, result: Clustering, scale: _Scale) -> None:
    tallies, names = result.tallies[:_NAMED_CLUSTERS], result.region.sites
    height = min(_PROFILE_HEIGHT, 0.03 * len(tallies))
    axes = page.add_axes((_START, _BOTTOM + _PROFILE_HEIGHT - height, _WIDTH, height))
    clusters, sites = np.nonzero(depths := tallies.sum(2))
    levels = tallies[clusters, sites, 1] / depths[clusters, sites]
    _show(axes, scale.image(clusters, len(tallies), sites, levels), *scale.limits, len(tallies), 0)
    axes.hlines(range(1, len(tallies)), *scale.limits, color="white", linewidth=1.5)
    axes.spines["left"].set_visible(False)
    axes.set_yticks(np.arange(len(tallies)) + 0.5, map(str, range(1, len(tallies) + 1)))
    axes.tick_params(axis="y", length=0)
    axes.set_title("Share of call 1 in each cluster", y=1, pad=4)
    if chrom := shortened(result.region.chrom, 40):
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
        axes.xaxis.set_major_formatter("{x:,.0f}")
    else:
        ticks = range(0, len(names), math.ceil(len(names) / 10))
        axes.set_xticks(ticks, [shortened(names[tick], 14) for tick in ticks])
    axes.set(xlim=scale.limits, xlabel=f"bases on {chrom}" if chrom else "sites", ylabel="cluster")


def _name_samples(page: Figure, result: Clustering) -> None:
    names, counts = result.region.sample_names[:_NAMED_SAMPLES], result.sample_counts[:4].T
    for number, (name, own) in enumerate(zip(names, counts, strict=False)):
        text = f"■ {shortened(name, 16)}: {' + '.join(f'{count:,.0f}' for count in own)}"
        row, column = divmod(number, 5)
        page.text(_START + 0.16 * column, 0.062 - 0.02 * row, text, color=_SAMPLE_COLORS(number), size=8)


def _drawing_order(result: Clustering) -> Integers:
    """By cluster, sample, start and calls, so that the input's order leaves no trace."""
    region = result.region
    owners, reads = region.cell_reads, len(region.reads)
    first = np.append(region.cells >> 1, 0)[region.offsets[:-1]] * (np.diff(region.offsets) > 0)
    levels = np.bincount(owners, region.cells & 1, reads) / np.maximum(np.diff(region.offsets), 1)
    scramble = np.bincount(owners, np.sin(region.cells**2), reads)  # any orderly key would draw false stripes
    samples = region.samples if region.sample_names else np.zeros(reads)
    starts = first * 10 // len(region.sites)
    return np.lexsort((region.haplotypes, scramble, levels, starts, samples, result.labels))


def _show(axes: Axes, pixels: Floats, left: float, right: float, bottom: float, top: float) -> None:
    axes.imshow(pixels, cmap=CALL_COLORS, vmin=0, vmax=1, aspect="auto", extent=(left, right, bottom, top))
