"""The reads of one region, and their clusters."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.methylation.association import association, pooled_association
from mglex_core.methylation.calling.calls import NO_HAPLOTYPE
from mglex_core.methylation.clustering.comparison import sample_p_value
from mglex_core.runs import offsets_of, run_numbers

PRIOR_RANGE = (1e-6, 1e6)
UNASSIGNED = -1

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
    sample_names: tuple[str, ...] = ()  # of the whole input
    samples: Integers = field(default_factory=lambda: np.empty(0, np.int64))  # if they have names
    # Rows: a read, the position of a heterozygous variant, and the read's allele there.
    alleles: Integers = field(default_factory=lambda: np.empty((3, 0), np.int64))

    @classmethod
    def of_matrix(cls, calls: Integers, sites: list[str], reads: list[str]) -> RegionReads:
        """`calls` has a row for each read, with 0, 1, or -1 for none."""
        called = calls >= 0
        cells = 2 * np.nonzero(called)[1] + calls[called]
        return cls(
            "matrix", "", sites, reads, np.full(len(reads), NO_HAPLOTYPE), offsets_of(called.sum(1)), cells
        )

    @property
    def cell_reads(self) -> Integers:
        return run_numbers(self.offsets)


@dataclass(frozen=True)
class Clustering:
    region: RegionReads
    labels: Integers  # of each read: from 0 for the largest cluster, or UNASSIGNED
    probabilities: Floats  # NaN where unassigned
    tallies: Integers  # shape (clusters, sites, 2): the reads with each call
    shares: Floats
    log_score: float
    blocks: int | None = None  # of the sites at which clusters differ, with no read from one to the next

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.labels + 1)[1:]

    @cached_property
    def haplotype_association(self) -> float:
        """By haplotypes, or else by alleles. NaN unless reads of two of them lie in two clusters."""
        phased = self.region.haplotypes != NO_HAPLOTYPE
        known, columns = np.unique(self.region.haplotypes[phased], return_inverse=True)
        if np.isfinite(result := association(self._count(self.labels[phased], columns, len(known))[None])[0]):
            return float(result)
        reads, positions, alleles = self.region.alleles
        known, variants = np.unique(positions, return_inverse=True)
        counts = self._count(self.labels[reads], 2 * variants + alleles, 2 * len(known))
        tables = counts.reshape(len(counts), len(known), 2).swapaxes(0, 1)
        return float(pooled_association(tables, np.zeros(len(known), np.int64), 1)[0])

    @property
    def sample_counts(self) -> Floats:
        """The assigned reads, in shape (clusters, samples)."""
        return self._count(self.labels, self.region.samples, len(self.region.sample_names))

    @cached_property
    def sample_p(self) -> float:
        """NaN unless two samples have reads here."""
        levels = self.tallies[:, :, 1].sum(1) / np.maximum(self.tallies.sum((1, 2)), 1)
        return sample_p_value(self.sample_counts, levels) if self.region.sample_names else np.nan

    def _count(self, labels: Integers, columns: Integers, width: int) -> Floats:
        rows = len(self.tallies) + 1
        counts = np.bincount((labels + 1) * width + columns, minlength=rows * width)
        return counts.reshape(rows, width)[1:].astype(np.float64)


def numbered_by_size(labels: Integers, counts: Integers) -> tuple[Integers, Integers]:
    """New labels with 0 for the largest cluster, and the former label of each. Ties go to the earlier."""
    used = labels != UNASSIGNED
    former, first, inverse = np.unique(labels[used], return_index=True, return_inverse=True)
    order = np.lexsort((first, -np.bincount(inverse, counts[used])))
    renumbered = np.full_like(labels, UNASSIGNED)
    renumbered[used] = np.argsort(order)[inverse]
    return renumbered, former[order]
