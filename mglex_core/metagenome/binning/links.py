"""Reads that link contigs speak for their being in one genome."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.binning.members import best_groups
from mglex_core.metagenome.evidence.links import Links
from mglex_core.metagenome.model.membership import Membership

_FEWEST_READS = 2  # one may be a chimera
_MOST_NEIGHBOURS = 4  # two at each end; a contig with more is a repeat


@dataclass(frozen=True)
class Neighbours:
    rows: Integers  # (contigs, neighbours): each contig's best linked contigs, or -1
    log_odds: float

    def log_ratios(self, members: Membership) -> Floats:
        """For each member, by how many of its neighbours are in its group."""
        count = len(self.rows)
        keys = members.bins * count + members.rows
        order = np.argsort(keys)
        linked, slots = np.nonzero(self.rows[members.rows] >= 0)
        wanted = members.bins[linked] * count + self.rows[members.rows[linked], slots]
        places = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
        shares = members.shares[places] * (keys[places] == wanted)
        return (self.log_odds * np.bincount(linked, shares, len(keys))).astype(np.float32)

    def joining_odds(self, parts: Membership, genomes: Integers, first: Integers, second: Integers) -> Floats:
        """For pairs of a genome and a part, by the share of the links that leave the part for that genome.

        `genomes` has the genome of each part.
        """
        labels = best_groups(parts, parts.shares, len(self.rows))[0]
        rows, slots = np.nonzero(self.rows >= 0)
        sources, targets = labels[rows], labels[self.rows[rows, slots]]
        leaves, count = (sources >= 0) & (targets >= 0) & (sources != targets), len(genomes)
        keys = np.sort(sources[leaves] * count + genomes[targets[leaves]])

        def between(low: Integers, high: Integers) -> Integers:
            return np.searchsorted(keys, second * count + high) - np.searchsorted(keys, second * count + low)

        return self.log_odds * between(first, first + 1) / (between(first * 0, first * 0 + count) + 1)


def find_neighbours(links: Links, names: list[str], odds: float) -> Neighbours:
    places = positions(links.names, names)
    ends = places[np.append(links.first, links.second)], places[np.append(links.second, links.first)]
    counts = np.tile(links.counts, 2)
    kept = np.flatnonzero((ends[0] >= 0) & (ends[1] >= 0) & (counts >= _FEWEST_READS))
    kept = kept[np.lexsort((ends[1][kept], -counts[kept], ends[0][kept]))]
    rows, others = ends[0][kept], ends[1][kept]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    is_near = ranks < _MOST_NEIGHBOURS
    neighbours = np.full((len(names), _MOST_NEIGHBOURS), -1)
    neighbours[rows[is_near], ranks[is_near]] = others[is_near]
    return Neighbours(neighbours, float(np.log(odds)))
