"""What all pages share: which contigs are drawn, and the colour and label of each bin."""

import re
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from mglex_core.arrays import Floats, Integers, rows_of_groups, weighted_median
from mglex_core.metagenome.evidence.genome_axes import GenomeAxes, has_signatures
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.report.contig_map import depth_features, make_map
from mglex_core.metagenome.report.summary import Placements, Summary
from mglex_core.pages import BLUE, FAINT, GREEN, MUTED, draw_dots, shortened
from mglex_core.runs import run_indices

GRADE_COLORS = {"high": GREEN, "medium": BLUE, "low": MUTED}
MOST_BINS_DRAWN, MOST_LABELS = 1_000, 120
_CONTIGS_DRAWN, _CONTIGS_OF_A_BIN = 6_000, 12
_DISC_BASES = (100_000, 300_000, 1_000_000)  # from these lengths, a contig is drawn ever larger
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
    map: Floats | None  # the places of that sample
    centres: Floats  # where the map has the middle of each bin, or NaN
    shades: Integers  # the place of each bin's colour in the palette
    labels: list[str]  # a few characters for each bin
    labels_are_ranks: bool

    def color(self, row: int) -> str:
        return _PALETTE[int(self.shades[row])]

    def draw_contigs(self, axes: Axes, x: Floats, y: Floats) -> None:
        """Dots for the sample in the colours of its bins: larger for long contigs, grey for unbinned ones."""
        shades = np.append(self.shades, -1)[self.placements.bins[self.drawn]]
        lengths = self.placements.weights[self.drawn]
        small = np.clip(170 / np.sqrt(len(lengths)), 1.2, 5)
        diameters = small * np.array([1, 1.5, 2.2, 3.4, 5.5])
        sizes = np.digitize(lengths, (min(2 * float(np.median(lengths)) + 1, _DISC_BASES[0]), *_DISC_BASES))
        known = np.isfinite(x + y)
        for size in np.unique(sizes)[::-1]:  # the large ones would hide the small
            for shade in np.unique(shades[(sizes == size) & known]):
                chosen = (shades == shade) & (sizes == size) & known
                color = FAINT if shade < 0 else _PALETTE[shade]
                draw_dots(axes, x[chosen], y[chosen], color, diameters[size], alpha=0.8)

    def full_label(self, row: int, width: int) -> str:
        """The bin's name, after its label if the name does not hold that."""
        number = f"{self.labels[row]}  " if self.labels_are_ranks else ""
        return number + shortened(self.summary.names[row], width - len(number))

    def describe_dots(self) -> str:
        shown, total = len(self.drawn), len(self.evidence.names)
        sample = f" ({shown:,} of the {total:,} are drawn)" if shown < total else ""
        return f"A dot is a contig{sample}, in the colour of its bin or grey if it has none."


def make_scene(evidence: Evidence, placements: Placements, summary: Summary, axes: GenomeAxes) -> Scene:
    count = min(len(summary.names), MOST_BINS_DRAWN)
    drawable = np.flatnonzero(evidence.is_counted)
    drawn = drawable[_sample_contigs(placements.bins[drawable], count)]
    sample, lengths = evidence.take(drawn), placements.weights[drawn]
    features = [np.zeros((len(drawn), 0), np.float32)]
    if sample.counts is not None and has_signatures(sample.counts):
        features.append(axes.signatures(sample.counts))
    if sample.depth is not None and len(drawn):
        features.append(depth_features(sample.depth))
    places, centres = None, np.full((count, 2), np.nan)
    if len(drawn) > 1 and sum(part.shape[1] for part in features) > 1:
        places = make_map(np.hstack(features), lengths)
        for row, own in enumerate(rows_of_groups(placements.bins[drawn], count)):
            if len(own):  # at a contig, since the middle of two clouds is empty
                offsets = places[own] - weighted_median(places[own], lengths[own])
                centres[row] = places[own[(offsets**2).sum(axis=1).argmin()]]
    shades = np.arange(len(summary.names)) % len(_PALETTE)
    shades[:count] = _shades_unlike_neighbours(centres)

    numbers = [match[1] for name in summary.names if (match := re.search(r"(?<!\d)0*(\d{1,5})$", name))]
    use_ranks = len(set(numbers)) < len(summary.names)
    labels = [str(row + 1) for row in range(len(summary.names))] if use_ranks else numbers
    return Scene(evidence, placements, summary, drawn, places, centres, shades, labels, use_ranks)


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
    ranks = run_indices(np.zeros_like(counts), counts)
    return np.asarray(np.sort(ordered[ranks < np.repeat(quotas, counts)]))


def _shades_unlike_neighbours(centres: Floats) -> Integers:
    """Each bin in turn takes the colour whose nearest use is farthest away."""
    places = np.nan_to_num(centres) @ [1, 1j]
    nearest_use = np.full((len(_PALETTE), len(places)), np.inf)
    shades = np.empty(len(places), np.int64)
    for row in range(len(places)):
        uses = np.roll(nearest_use[:, row], -row)  # among equals, the colours take turns
        shade = shades[row] = (uses.argmax() + row) % len(_PALETTE)
        nearest_use[shade] = np.minimum(nearest_use[shade], np.abs(places - places[row]))
    return shades
