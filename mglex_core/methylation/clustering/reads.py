"""The reads of one region, and their clusters."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers

PRIOR_RANGE = (1e-6, 1e6)

# Beta parameters (a, b) by chromosome and site. The chromosome is empty where any will do.
SitePriors = dict[tuple[str, str], tuple[float, float]]


@dataclass(frozen=True)
class RegionReads:
    name: str
    chrom: str  # empty for a matrix
    sites: list[str]  # positions, or the column names of a matrix
    reads: list[str]
    haplotypes: Integers
    offsets: Integers  # read i has cells[offsets[i]:offsets[i + 1]]
    cells: Integers  # int64, rising within a read: 2 * the site's index + the call

    @property
    def cell_reads(self) -> Integers:
        return np.repeat(np.arange(len(self.reads)), np.diff(self.offsets))


@dataclass(frozen=True)
class Clustering:
    region: RegionReads
    labels: Integers  # of each read, from 0 for the largest cluster
    probabilities: Floats
    tallies: Integers  # shape (clusters, sites, 2): the reads with each call
    log_score: float
    haplotype_association: float  # NaN unless reads of two haplotypes lie in two clusters

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.labels)
