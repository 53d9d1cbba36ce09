"""Lineages as sparse matrices. A taxon is its whole path, and its weight includes all that lies below it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.taxonomy import Lineage
from mglex_core.metagenome.model.membership import Membership

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ROOT = 0


@dataclass(frozen=True)
class Taxa:
    """A tree whose nodes are numbered after their parents. Node `ROOT` has no name."""

    names: list[str]
    parent_numbers: Floats

    @classmethod
    def of(cls, evidence: Evidence) -> Taxa:
        """The taxa of the evidence's contigs."""
        assert evidence.taxonomy is not None
        wanted, rows = (
            set(evidence.names),
            zip(evidence.taxonomy.contigs, evidence.taxonomy.lineages, strict=True),
        )
        lineages = {lineage for contig, lineage in rows if contig in wanted}
        paths = sorted({lineage[:rank] for lineage in lineages for rank in range(1, len(lineage) + 1)})
        numbers = {path: number for number, path in enumerate([(), *paths])}
        parents = [ROOT, *(numbers[path[:-1]] for path in paths)]
        return cls(["", *(path[-1] for path in paths)], np.array(parents, float))

    @property
    def parents(self) -> Integers:
        return self.parent_numbers.astype(np.int64)

    @property
    def ranks(self) -> Integers:
        ranks = [0]
        for parent in self.parents[1:].tolist():
            ranks.append(ranks[parent] + 1)
        return np.array(ranks)

    def weights(self, evidence: Evidence) -> csr_array:
        """(contigs, 2 * taxa): the weight that reaches each taxon, then the weight that goes on below it.

        A lineage that leaves the tree goes on below its last known taxon, and reaches no other.
        """
        assert evidence.taxonomy is not None
        taxonomy = evidence.taxonomy
        numbers = {lineage: number for number, lineage in enumerate(sorted(set(taxonomy.lineages)))}
        columns = np.fromiter(map(numbers.__getitem__, taxonomy.lineages), np.int64, len(taxonomy.lineages))
        rows = positions(taxonomy.contigs, evidence.names)
        known = rows >= 0
        shape = len(evidence.names), len(numbers)
        lineages = sparse(taxonomy.weights[known], rows[known], columns[known], shape)
        weights: csr_array = lineages @ self._paths(list(numbers))
        weights.sort_indices()
        return weights

    def _paths(self, lineages: Sequence[Lineage]) -> csr_array:
        count = len(self.names)
        children = {key: node for node, key in enumerate(zip(self.parents.tolist(), self.names, strict=True))}
        rows, columns = [], []
        for row, lineage in enumerate(lineages):
            node, path = ROOT, [ROOT]
            for name in lineage:
                path.append(count + node)
                if (child := children.get((node, name))) is None:
                    break
                path.append(node := child)
            rows += [row] * len(path)
            columns += path
        return sparse(np.ones(len(rows)), np.array(rows), np.array(columns), (len(lineages), 2 * count))


def bin_sums(features: csr_array, members: Membership) -> csr_array:
    """(bins, columns): the sum of the members' rows, each times its share."""
    shares = sparse(members.shares, members.bins, members.rows, (members.bin_count, features.shape[0]))
    sums: csr_array = shares @ features
    return sums


def sparse(
    values: Floats, rows: Floats | Integers, columns: Floats | Integers, shape: tuple[int, int]
) -> csr_array:
    """Values in the same cell add up."""
    from scipy.sparse import csr_array  # only runs with taxonomy pay for this import

    return csr_array((values, (rows.astype(np.int64), columns.astype(np.int64))), shape)
