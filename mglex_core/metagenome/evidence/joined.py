"""All that is known about a set of contigs, joined by name."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers, positions
from mglex_core.metagenome.evidence.composition import gc_content
from mglex_core.metagenome.evidence.taxonomy import Taxonomy

USUAL_LENGTH = 5000


@dataclass(frozen=True)
class Uncounted:
    """Raw assemblies have millions of contigs too short to bin, whose counts would take a kilobyte each."""

    count_rows: Integers  # each contig's row of the counts, or -1
    gc: Floats  # of each contig


@dataclass(frozen=True)
class Evidence:
    names: list[str]
    lengths: Integers  # 0 where no input gives it
    counts: Integers | None = None  # (contigs, strand-merged k-mers)
    depth: Floats | None = None  # (contigs, samples); a row of NaN where the table lacks the contig
    samples: list[str] = field(default_factory=list)
    taxonomy: Taxonomy | None = None
    kmer: int = 0  # the k of `counts`
    # Where this is set, `counts` lacks rows. Taking only contigs that have one gives the usual form.
    uncounted: Uncounted | None = None

    @cached_property
    def gc(self) -> Floats | None:
        """NaN for a contig without k-mers."""
        if self.uncounted is not None:
            return self.uncounted.gc
        return None if self.counts is None else gc_content(self.counts)

    @property
    def is_counted(self) -> Flags:
        return np.ones(len(self.names), bool) if self.uncounted is None else self.uncounted.count_rows >= 0

    @property
    def assumed_lengths(self) -> Integers:
        return np.where(self.lengths > 0, self.lengths, USUAL_LENGTH)

    @property
    def sources(self) -> list[str]:
        given = {"composition": self.counts, "coverage": self.depth, "taxonomy": self.taxonomy}
        return [source for source, values in given.items() if values is not None]

    def with_samples(self, samples: list[str]) -> Evidence:
        if self.depth is None or not samples:
            return replace(self, depth=None, samples=[])
        depth = (
            self.depth
            if samples == self.samples
            else self.depth.take(positions(samples, self.samples), axis=1)
        )
        return replace(self, depth=depth, samples=samples)

    def take(self, rows: Integers) -> Evidence:
        count_rows = rows if self.uncounted is None else self.uncounted.count_rows[rows]
        if self.uncounted is not None and (count_rows < 0).any():
            counts, uncounted = self.counts, Uncounted(count_rows, self.uncounted.gc[rows])
        else:
            counts, uncounted = None if self.counts is None else self.counts[count_rows], None
        return replace(
            self,
            names=[self.names[row] for row in rows.tolist()],
            lengths=self.lengths[rows],
            counts=counts,
            uncounted=uncounted,
            depth=None if self.depth is None else self.depth[rows],
        )
