"""Marker genes: the families that are looked for, where they were found, and how many copies that makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers, positions

if TYPE_CHECKING:
    from pyhmmer.plan7 import HMM

CUSTOM_SET = "custom"
BACTERIA, ARCHAEA = "bacteria", "archaea"
_WHOLE = 0.75  # a match to this share of a profile is a whole gene, whose ends are too changed to align
_LEAST_FIT = 0.7  # in bits a column, as a share of the best gene's
_MOST_PARALOGUES = 10  # families that one genome may have twice; the public ones have up to five


@dataclass(frozen=True)
class MarkerProfile:
    name: str
    hmm: HMM[Any]
    cutoff: float  # the lowest bit score of a true gene


@dataclass(frozen=True)
class MarkerSet:
    """Families of single-copy genes. Each array has one value a family."""

    name: str
    families: list[str]
    lengths: Integers  # columns of the profile
    weights: Floats  # 1 for a gene that stands alone; the genes of an operon share that
    prevalences: dict[str, Floats]  # for each lineage, the share of its genomes that have the family

    @property
    def bacterial(self) -> Flags:
        return self.prevalences[BACTERIA] > 0

    @property
    def archaeal(self) -> Flags:
        return self.prevalences[ARCHAEA] > 0


def custom_set(families: Sequence[str], lengths: Integers) -> MarkerSet:
    """A user's families: every genome is expected to have all, and they weigh the same."""
    ones = np.ones(len(families))
    return MarkerSet(CUSTOM_SET, list(families), lengths, ones, {BACTERIA: ones, ARCHAEA: ones})


@dataclass(frozen=True)
class Markers:
    """One row a gene, or a piece of one. Positions count from 1 and include both ends."""

    marker_set: MarkerSet
    contigs: list[str]
    markers: list[str]
    starts: Integers
    ends: Integers
    forward: Flags
    scores: Floats
    profile_starts: Integers  # which part of the marker's profile the piece covers
    profile_ends: Integers

    @property
    def set_size(self) -> int:
        return len(self.marker_set.families)

    @cached_property
    def families(self) -> Integers:
        """The place of each gene's family in the set."""
        return positions(self.markers, self.marker_set.families)

    @cached_property
    def shares(self) -> Floats:
        """How much of a copy each row is: 1 for a whole gene, and for a piece its share of the profile.

        The copies on one contig are paralogues, which tell of no second genome, so they share one copy.
        A contig that has many families twice is a chimera, and there all count.
        """
        covered = (self.profile_ends - self.profile_starts + 1) / self.marker_set.lengths[self.families]
        shares = np.where(covered >= _WHOLE, 1, covered)
        contigs = positions(self.contigs, list(dict.fromkeys(self.contigs)))
        pairs, places = np.unique(contigs * self.set_size + self.families, return_inverse=True)
        sums = np.bincount(places, shares)
        doubled = np.bincount(pairs // self.set_size, whole_copies(sums) > 1)
        return np.where(doubled[contigs] > _MOST_PARALOGUES, shares, shares / np.maximum(sums[places], 1))


def count_copies(markers: Markers, gene_groups: Integers, group_count: int) -> Integers:
    """The copies of each family, as (groups, families). `gene_groups` has the group of each gene, or -1.

    A gene that fits the profile far worse than its group's best is of a related family, and no copy.
    """
    kept = gene_groups >= 0
    cells = gene_groups[kept].astype(np.int64) * markers.set_size + markers.families[kept]
    fits = (markers.scores / (markers.profile_ends - markers.profile_starts + 1))[kept]
    best = np.zeros(group_count * markers.set_size)
    np.maximum.at(best, cells, fits)
    related = (fits < _LEAST_FIT * best[cells]) & (markers.marker_set.name != CUSTOM_SET)
    shares = np.bincount(cells, markers.shares[kept] * ~related, len(best))
    return whole_copies(shares).reshape(group_count, markers.set_size)


def whole_copies(shares: Floats | Integers) -> Integers:
    """Copies from summed `Markers.shares`: the pieces of a gene that is cut or frameshifted make one."""
    copies: Integers = np.maximum(np.ceil(shares - 0.5), shares > 1e-6).astype(np.int64)
    return copies
