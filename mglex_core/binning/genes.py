"""Single-copy marker genes as a check on groups of contigs."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mglex_core.records.arrays import Integers, positions
from mglex_core.records.markers import Markers


@dataclass(frozen=True)
class Genes:
    """The markers of contig i are `markers[starts[i] : starts[i + 1]]`."""

    starts: Integers
    markers: Integers
    set_size: int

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
        return Genes(np.zeros(len(contigs) + 1, np.int64), np.zeros(0, np.int64), 0)
    rows, numbers = positions(markers.contigs, contigs), np.unique(markers.markers, return_inverse=True)[1]
    ends = np.zeros(markers.set_size)
    np.maximum.at(ends, numbers, markers.profile_ends)
    middles = (ends[numbers] + 1) // 2
    kept = np.flatnonzero(
        (rows >= 0) & (markers.profile_starts <= middles) & (middles <= markers.profile_ends)
    )
    kept = kept[np.argsort(rows[kept], kind="stable")]
    return Genes(np.searchsorted(rows[kept], np.arange(len(contigs) + 1)), numbers[kept], markers.set_size)


def genome_count(copies: Integers) -> int:
    """The most copies that a good part of the markers have. A eukaryote's few extra ones do not count."""
    needed = max(0.2 * len(copies), 0.3 * np.count_nonzero(copies), 3)
    return max(1, int(np.sum(np.cumsum(np.bincount(copies)[:0:-1]) >= needed)))
