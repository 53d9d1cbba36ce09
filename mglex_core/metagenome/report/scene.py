"""What all pages share: which contigs are drawn, and the colour and label of each bin."""

import re
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.report.contig_map import ContigMap, make_map, map_features
from mglex_core.metagenome.report.summary import Placements, Summary
from mglex_core.pages import FAINT, draw_dots

MAP_ASPECT = 1.15
MOST_BINS_DRAWN, MOST_LABELS = 1_000, 120
_CONTIGS_DRAWN, _CONTIGS_OF_A_BIN = 12_000, 30
_PALETTE = [
    "#2a6fb0", "#e68a1e", "#2a9d6f", "#c9403a", "#8a5cc2", "#18a9c4", "#d65fa8", "#8f9a1c",
    "#8c5a3c", "#27408b", "#e3b800", "#0f6b5c", "#f2785c", "#7aa7e8", "#9c1f5f", "#6cc24a",
]  # fmt: skip


@dataclass(frozen=True)
class Scene:
    evidence: Evidence
    placements: Placements
    summary: Summary
    drawn: Integers  # a sample of the contigs
    map: ContigMap | None  # of that sample
    shades: Integers  # the place of each bin's colour in the palette
    labels: list[str]  # a few characters for each bin
    labels_are_ranks: bool

    def color(self, row: int) -> str:
        return _PALETTE[int(self.shades[row])]

    def draw_contigs(self, axes: Axes, x: Floats, y: Floats) -> None:
        """Dots for the sample in the colours of its bins: larger for long contigs, grey for unbinned ones."""
        shades = np.append(self.shades, -1)[self.placements.bins[self.drawn]]
        lengths = self.placements.weights[self.drawn]
        is_long = lengths > 2 * np.median(lengths)
        diameter = np.clip(190 / np.sqrt(len(lengths)), 1.2, 5)
        for shade in np.unique(shades):
            for long, scale in ((False, 1), (True, 1.6)):
                chosen = (shades == shade) & (is_long == long) & np.isfinite(x + y)
                if chosen.any():
                    color = FAINT if shade < 0 else _PALETTE[shade]
                    draw_dots(axes, x[chosen], y[chosen], color, diameter * scale, alpha=0.8)

    def describe_dots(self) -> str:
        shown, total = len(self.drawn), len(self.evidence.names)
        sample = f" ({shown:,} of the {total:,} are drawn)" if shown < total else ""
        return f"A dot is a contig{sample}, in the colour of its bin or grey if it has none."


def make_scene(evidence: Evidence, placements: Placements, summary: Summary) -> Scene:
    count = min(len(summary.names), MOST_BINS_DRAWN)
    drawable = np.flatnonzero(evidence.is_counted)
    drawn = drawable[_sample_contigs(placements.bins[drawable], count)]
    contig_map = None
    if len(drawn) > 1:
        counts = evidence.take(drawn).counts
        depth = None if evidence.depth is None else evidence.depth[drawn]
        features = map_features(counts, depth, placements.weights[drawn])
        if features.shape[1] > 1:
            sizes = np.bincount(placements.bins + 1, placements.weights)[1 : count + 1]
            weights = np.maximum(placements.weights[drawn], 1)
            contig_map = make_map(features, placements.bins[drawn], weights, sizes + 1.0, MAP_ASPECT)
    shades = np.arange(len(summary.names)) % len(_PALETTE)
    if contig_map is not None:
        shades[:count] = _shades_unlike_neighbours(contig_map, count)

    numbers = [match[1] for name in summary.names if (match := re.search(r"(?<!\d)0*(\d{1,5})$", name))]
    use_ranks = len(set(numbers)) < len(summary.names)
    labels = [str(row + 1) for row in range(len(summary.names))] if use_ranks else numbers
    return Scene(evidence, placements, summary, drawn, contig_map, shades, labels, use_ranks)


def with_room_for_a_label(axes: Axes, x: Floats, y: Floats) -> list[int]:
    """The points that get a label, the earliest first; one whose label would cover another's is left out."""
    room = 0.022 * np.ptp(axes.get_xlim()), 0.025 * np.ptp(axes.get_ylim())
    shown: list[int] = []
    for row in np.flatnonzero(np.isfinite(x + y)[:MOST_LABELS]).tolist():
        if not ((np.abs(x[shown] - x[row]) < room[0]) & (np.abs(y[shown] - y[row]) < room[1])).any():
            shown.append(row)
    return shown


def bases_text(bases: float, digits: int = 3) -> str:
    rounded = float(f"{bases:.{digits}g}")
    for unit, size in (("Gb", 1e9), ("Mb", 1e6), ("kb", 1e3)):
        if rounded >= size:
            return f"{rounded / size:g} {unit}"
    return f"{rounded:g} b"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _sample_contigs(bins: Integers, bin_count: int) -> Integers:
    """The same share of each bin and of the unbinned contigs, but enough of a small bin to see it."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(bins < bin_count))
    ordered = shuffled[np.argsort(bins[shuffled].astype(np.int16), kind="stable")]
    counts = np.unique_counts(bins[ordered]).counts
    quotas = np.maximum(counts * _CONTIGS_DRAWN / max(len(ordered), 1), _CONTIGS_OF_A_BIN)
    ranks = np.arange(len(ordered)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.sort(ordered[ranks < np.repeat(quotas, counts)])


def _shades_unlike_neighbours(contig_map: ContigMap, count: int) -> Integers:
    """Each bin in turn takes the colour whose nearest use is farthest away."""
    islands = contig_map.islands[:count]
    nearest_use = np.full((len(_PALETTE), count), np.inf)
    shades = np.empty(count, np.int64)
    for row in range(count):
        shade = shades[row] = nearest_use[:, row].argmax()
        nearest_use[shade] = np.minimum(nearest_use[shade], np.abs(islands - islands[row]))
    return shades
