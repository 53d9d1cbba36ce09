"""Single-copy marker genes as a check on groups of contigs."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.markers.genes import Markers
from mglex_core.metagenome.markers.quality import marker_weights

_OPERON_GAP = 2000  # bases


@dataclass(frozen=True)
class Genes:
    """The markers of contig i are `markers[starts[i] : starts[i + 1]]`."""

    starts: Integers
    markers: Integers
    weights: Floats  # of each marker of the set; the genes of an operon share one
    in_operons: Integers  # how many of each contig's genes closely follow another marker

    @property
    def set_size(self) -> int:
        return len(self.weights)

    def copies(self, rows: Integers) -> Integers:
        """How often these contigs have each marker."""
        counts = self.starts[rows + 1] - self.starts[rows]
        places = np.repeat(self.starts[rows] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        return np.bincount(self.markers[places], minlength=self.set_size)

    def rivals(self, rows: Integers) -> list[tuple[int, int]]:
        """Positions in `rows` of the few pairs of contigs that have the most markers in common."""
        richest = np.argsort(self.starts[rows] - self.starts[rows + 1], kind="stable")[:8].tolist()
        found = {
            place: set(self.markers[self.starts[rows[place]] : self.starts[rows[place] + 1]])
            for place in richest
        }
        shared = {pair: len(found[pair[0]] & found[pair[1]]) for pair in combinations(richest, 2)}
        return [pair for pair in sorted(shared, key=lambda pair: -shared[pair])[:2] if shared[pair] > 1]


def index_genes(markers: Markers | None, contigs: list[str]) -> Genes:
    """Of the pieces of a broken gene, only the one that holds the middle of the profile counts."""
    if markers is None or not markers.contigs:
        starts = np.zeros(len(contigs) + 1, np.int64)
        return Genes(starts, np.zeros(0, np.int64), np.zeros(0), starts[1:])
    rows, numbers = positions(markers.contigs, contigs), np.unique(markers.markers, return_inverse=True)[1]
    ends = np.zeros(markers.set_size)
    np.maximum.at(ends, numbers, markers.profile_ends)
    middles = (ends[numbers] + 1) // 2
    kept = np.flatnonzero(
        (rows >= 0) & (markers.profile_starts <= middles) & (middles <= markers.profile_ends)
    )
    kept = kept[np.lexsort((markers.starts[kept], rows[kept]))]
    rows, numbers = rows[kept], numbers[kept]
    gaps = markers.starts[kept[1:]] - markers.ends[kept[:-1]]
    follows = (np.diff(rows) == 0) & (np.diff(numbers) != 0) & (gaps < _OPERON_GAP)
    return Genes(
        np.searchsorted(rows, np.arange(len(contigs) + 1)),
        numbers,
        marker_weights(markers),
        np.bincount(rows[1:][follows], minlength=len(contigs)),
    )
