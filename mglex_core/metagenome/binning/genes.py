"""The likelihood of the single-copy marker genes in a group of contigs.

In one genome, each further gene is of a family that is still missing, but for a few extra copies. In a
random set of contigs it is of any family. The scores are the log ratio of the two likelihoods.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.markers.genes import ARCHAEA, BACTERIA, Markers
from mglex_core.metagenome.model.membership import Membership
from mglex_core.runs import run_indices

_PRIOR_PAIRS = 10  # of genes, so that one extra copy does not condemn a group that has few
_LARGE_PROKARYOTE = 8e6  # bases


class Tally(NamedTuple):
    """For each group, in genes weighted by their independence."""

    domains: Integers  # the one whose families it has more of
    whole: Floats  # the families of that domain
    found: Floats
    extra: Floats  # copies beyond the first, of any domain's families


@dataclass(frozen=True)
class Genes:
    """The families on contig i are `families[starts[i] : starts[i + 1]]`."""

    starts: Integers
    families: Integers
    weights: Floats  # (domains, families); 0 for a family that the domain lacks
    extra_copy: float

    def copies(self, members: Membership) -> Floats:
        """(groups, families)"""
        owners, families = self._genes_of(members.rows)
        size = self.weights.shape[1]
        copies = np.bincount(
            members.bins[owners] * size + families, members.shares[owners], members.bin_count * size
        )
        return copies.reshape(-1, size).astype(np.float32)

    def sure_copies(self, members: Membership) -> Floats:
        """Of the members that are likelier in the group than not, each counted whole."""
        return self.copies(replace(members, shares=(members.shares > 0.5).astype(np.float32)))

    def tally(self, copies: Floats) -> Tally:
        present = np.minimum(copies, 1)
        found, whole = present @ self.weights.T, self.weights.sum(axis=1)
        domains = (found / whole).argmax(axis=1)
        extra = (copies - present) @ self.weights.max(axis=0)
        return Tally(domains, whole[domains], found[np.arange(len(copies)), domains], extra)

    def scores(self, copies: Floats) -> Floats:
        tally = self.tally(copies)
        return np.asarray(_unrepeated(tally.found, tally.whole) + tally.extra * np.log(self.extra_copy))

    def log_ratios(self, members: Membership) -> Floats:
        """What each member's genes add to the score of the rest of its group."""
        owners, families = self._genes_of(members.rows)
        copies, groups, count = self.copies(members), members.bins[owners], len(members.rows)
        tally = self.tally(copies)
        weights, own = self.weights[tally.domains[groups], families], copies[groups, families]
        others = np.clip(own - members.shares[owners], 0, 1)
        repeated, new, given = (
            np.bincount(owners, weights * part, count).astype(np.float32)
            for part in (others, 1 - others, np.minimum(own, 1) - others)
        )
        some = np.flatnonzero(new)
        whole, before = tally.whole[members.bins[some]], tally.found[members.bins[some]] - given[some]
        ratios: Floats = repeated * np.float32(np.log(self.extra_copy))
        ratios[some] += _unrepeated(before + new[some], whole) - _unrepeated(before, whole)
        return ratios

    def completeness_and_conflicts(self, members: Membership, lengths: Integers) -> tuple[Floats, Floats]:
        """Each group's share of the families, and the chance that two of its genes are of different genomes.

        A eukaryote has several copies of many markers, and is known by how few it has for its size.
        """
        copies = self.sure_copies(members)
        tally, usual = self.tally(copies), 2 * self.extra_copy
        repeats = copies * (copies - 1) / 2 @ self.weights.max(axis=0)
        by_chance = (tally.found + tally.extra) ** 2 / 2 / tally.whole
        sizes = members.totals(lengths[members.rows]) + 1
        density = np.minimum((tally.found + tally.extra) / tally.whole * _LARGE_PROKARYOTE / sizes, 1)
        excess = (repeats - usual * by_chance) / (by_chance + _PRIOR_PAIRS)
        return tally.found / tally.whole, excess * density**2

    def _genes_of(self, rows: Integers) -> tuple[Integers, Integers]:
        """For each gene on these contigs, the place of its contig among them, and its family."""
        counts = self.starts[rows + 1] - self.starts[rows]
        some = np.flatnonzero(counts)
        return np.repeat(some, counts[some]), self.families[
            run_indices(self.starts[rows[some]], counts[some])
        ]


def _unrepeated(found: Floats, whole: Floats) -> Floats:
    """Minus the log chance that so many random genes are all of different families, by Stirling's formula."""
    missing = np.maximum(whole - found, 0) + 0.5
    return np.asarray(found + missing * np.log(missing / (whole + 0.5)))


def index_genes(markers: Markers | None, contigs: list[str], extra_copy: float) -> Genes:
    """Of the pieces of a broken gene, only the one that holds the middle of the profile counts.

    Copies on one contig count once: they are surely of one genome.
    """
    if markers is None or not markers.contigs:
        return Genes(np.zeros(len(contigs) + 1, np.int64), np.zeros(0, np.int64), np.ones((1, 1)), extra_copy)
    marker_set, rows = markers.marker_set, positions(markers.contigs, contigs)
    middles = (marker_set.lengths[markers.families] + 1) // 2
    kept = (rows >= 0) & (markers.profile_starts <= middles) & (middles <= markers.profile_ends)
    cells = np.unique(rows[kept] * markers.set_size + markers.families[kept])
    # An operon is less than one gene each, as it is lost whole, and more than one in all, as contigs cut it.
    weights = [
        np.sqrt(marker_set.weights) * (marker_set.prevalences[name] > 0.5) for name in (BACTERIA, ARCHAEA)
    ]
    starts = np.searchsorted(cells // markers.set_size, np.arange(len(contigs) + 1))
    return Genes(starts, cells % markers.set_size, np.array(weights, np.float32), extra_copy)
