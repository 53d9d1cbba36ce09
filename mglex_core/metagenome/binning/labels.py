"""Labels that contigs of one genome tend to share: their taxa, and their bins in the binnings to refine."""

from dataclasses import dataclass, replace

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.binning.genes import Genes
from mglex_core.metagenome.binning.members import pooled
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.membership import Membership
from mglex_core.runs import run_indices

_TRUSTS = 2.5, 0.3  # in a clean given bin, and in a plain mixture


@dataclass(frozen=True)
class Labelling:
    """One rank of the taxonomy, or one binning."""

    labels: Integers  # of each contig, or -1
    parents: Integers  # of each label: the labels of one parent are each other's alternatives
    usual: Floats  # of each label, its share of its parent's contigs
    weight: float
    trusts: Floats  # of each label, a further weight, except where parts are joined
    error: float

    @classmethod
    def of(cls, labels: Integers, parents: Integers, weight: float, error: float) -> Labelling:
        counts = np.bincount(labels[labels >= 0], minlength=len(parents))
        usual = counts / np.maximum(np.bincount(parents, counts), 1)[parents]
        return cls(labels, parents, usual, weight, np.ones(len(parents)), error)

    def log_ratios(self, members: Membership) -> Floats:
        """How much likelier each member's label is in the rest of its group than in the assembly."""
        some = np.flatnonzero(self.labels[members.rows] >= 0)
        labels, groups, shares = self.labels[members.rows[some]], members.bins[some], members.shares[some]
        counts = []
        for keys in (labels, self.parents[labels]):
            sums, places = pooled(keys, groups, shares)
            counts.append(np.maximum(sums.shares[places] - shares, 0))
        ratios = np.zeros(len(members.rows), np.float32)
        chances = (counts[0] / self.usual[labels] + 1) / (counts[1] + 1)
        ratios[some] = self.weight * self.trusts[labels] * np.log(self.error + (1 - self.error) * chances)
        return ratios

    def agreement(self, members: Membership, first: Integers, second: Integers) -> Floats:
        """For pairs of groups: from -1 where their labels differ to 1 where they are alike; 0 if unknown."""
        known = members.select(self.labels[members.rows] >= 0)
        counts, _ = pooled(self.labels[known.rows], known.bins, known.shares)
        if not len(counts.rows):
            return np.zeros(len(first))
        starts = np.searchsorted(counts.bins, np.arange(members.bin_count + 1))
        sizes = starts[second + 1] - starts[second]
        pairs, places = np.repeat(np.arange(len(first)), sizes), run_indices(starts[second], sizes)
        keys = counts.bins * len(self.parents) + counts.rows
        wanted = first[pairs] * len(self.parents) + counts.rows[places]
        matches = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        products = counts.shares[places] * counts.shares[matches] * (keys[matches] == wanted)
        norms = np.sqrt(np.bincount(counts.bins, counts.shares**2, members.bin_count)) + 1e-9
        cosines = np.bincount(pairs, products, len(first)) / (norms[first] * norms[second])
        labelled = np.minimum(known.totals(1.0), 1)
        return np.asarray((2 * cosines - 1) * labelled[first] * labelled[second])


def binning_labellings(given: Integers, error: float, genes: Genes, lengths: Integers) -> list[Labelling]:
    """`given` is (contigs, binnings). They are averaged, not multiplied: they saw the same evidence.

    A given bin changes only where the evidence is clearly against it, unless its marker genes show that it is
    a mixture. With no markers to vouch for them, given bins count no more than taxa.
    """
    labellings, binnings = [], given.T[given.max(axis=0, initial=-1) >= 0]
    for labels in binnings:
        count = labels.max() + 1
        labelling = Labelling.of(labels, np.zeros(count, np.int64), 1 / len(binnings), error)
        if len(genes.families):
            conflicts = genes.completeness_and_conflicts(Membership.from_labels(labels, count), lengths)[1]
            labelling = replace(labelling, trusts=np.interp(conflicts, [0, 1 / 3], _TRUSTS), error=error**2)
        labellings.append(labelling)
    return labellings


def taxonomy_labellings(evidence: Evidence, error: float) -> list[Labelling]:
    """At each rank, a contig's label is the taxon that has most of the weight that reaches the rank."""
    if (taxonomy := evidence.taxonomy) is None:
        return []
    lineages = sorted(set(taxonomy.lineages))
    numbers = {lineage: number for number, lineage in enumerate(lineages)}
    rows = positions(taxonomy.contigs, evidence.names)
    kinds = np.fromiter(map(numbers.__getitem__, taxonomy.lineages), np.int64, len(rows))
    labellings = []
    above: dict[tuple[str, ...], int] = {(): 0}
    for rank in range(1, max(map(len, lineages), default=0) + 1):
        paths = sorted({lineage[:rank] for lineage in lineages if len(lineage) >= rank})
        taxa = {path: number for number, path in enumerate(paths)}
        found = np.array([taxa.get(lineage[:rank], -1) for lineage in lineages])[kinds]
        kept = (rows >= 0) & (found >= 0)
        votes, _ = pooled(rows[kept], found[kept], taxonomy.weights[kept])
        votes = votes.select(2 * votes.shares > np.bincount(votes.rows, votes.shares)[votes.rows])
        labels = np.full(len(evidence.names), -1)
        labels[votes.rows] = votes.bins
        labellings.append(Labelling.of(labels, np.array([above[path[:-1]] for path in paths]), 1, error))
        above = taxa
    return labellings
