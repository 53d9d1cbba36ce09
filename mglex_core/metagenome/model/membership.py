"""Training labels as numbers."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers, rows_of_groups


@dataclass(frozen=True)
class Membership:
    """Contig `rows[i]` belongs to bin `bins[i]` with the share `shares[i]`."""

    rows: Integers
    bins: Integers
    shares: Floats
    bin_count: int

    @classmethod
    def from_labels(cls, labels: Integers, bin_count: int) -> Membership:
        """From one bin a contig, with -1 for none."""
        rows = np.flatnonzero(labels >= 0)
        return cls(rows, labels[rows], np.ones(len(rows)), bin_count)

    def select(self, keep: Flags | Integers | slice) -> Membership:
        return Membership(self.rows[keep], self.bins[keep], self.shares[keep], self.bin_count)

    def sample(self, most: int) -> Membership:
        """Evenly spaced members."""
        return self.select(slice(None, None, max(1, -(-len(self.rows) // most))))

    def totals(self, values: Floats | Integers | float) -> Floats:
        """The sum over each bin of one value a member, times its share."""
        return np.bincount(self.bins, self.shares * values, self.bin_count).astype(np.float64)

    def sums(self, vectors: Floats, weights: Floats) -> Floats:
        """The sum over each bin of one vector a member, times its weight and share: (bins, dimensions)."""
        weights = (self.shares * weights).astype(vectors.dtype)
        sums = np.zeros((self.bin_count, vectors.shape[1]))
        for number, members in enumerate(self.groups()):
            sums[number] = weights[members] @ vectors.take(members, axis=0)
        return sums

    def groups(self) -> list[Integers]:
        """The positions of each bin's members."""
        return rows_of_groups(self.bins, self.bin_count)
