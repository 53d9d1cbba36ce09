"""All that is known about a set of contigs, joined by name."""

from dataclasses import dataclass, field, replace

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.evidence.taxonomy import Taxonomy

USUAL_LENGTH = 5000


@dataclass(frozen=True)
class Evidence:
    names: list[str]
    lengths: Integers  # 0 where no input gives it
    counts: Integers | None = None  # (contigs, strand-merged k-mers)
    depth: Floats | None = None  # (contigs, samples); a row of NaN where the table lacks the contig
    samples: list[str] = field(default_factory=list)
    taxonomy: Taxonomy | None = None
    kmer: int = 0  # the k of `counts`

    @property
    def assumed_lengths(self) -> Integers:
        return np.where(self.lengths > 0, self.lengths, USUAL_LENGTH)

    @property
    def sources(self) -> list[str]:
        given = {"composition": self.counts, "coverage": self.depth, "taxonomy": self.taxonomy}
        return [source for source, values in given.items() if values is not None]

    def with_samples(self, samples: list[str]) -> "Evidence":
        if self.depth is None or not samples:
            return replace(self, depth=None, samples=[])
        depth = (
            self.depth
            if samples == self.samples
            else self.depth.take(positions(samples, self.samples), axis=1)
        )
        return replace(self, depth=depth, samples=samples)

    def take(self, rows: Integers) -> "Evidence":
        return replace(
            self,
            names=[self.names[row] for row in rows.tolist()],
            lengths=self.lengths[rows],
            counts=None if self.counts is None else self.counts[rows],
            depth=None if self.depth is None else self.depth[rows],
        )
