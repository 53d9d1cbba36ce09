"""Naive Bayes for k-mers, and for the taxa of each rank."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.submodel import Features, Score, Source
from mglex_core.metagenome.model.taxa import ROOT, Taxa, bin_sums, sparse

_DECIMALS = 7


@dataclass(frozen=True)
class KmerModel:
    kind: ClassVar[str] = "paper_composition"
    source: ClassVar[Source] = "composition"

    log_frequencies: Floats  # (bins, k-mers)

    @classmethod
    def fit(cls, lengths: Integers, features: Integers, members: Membership) -> KmerModel:
        """Equation 32. A k-mer that a bin lacks counts as seen half a time."""
        sums = np.zeros((members.bin_count, features.shape[1]))
        for number, group in enumerate(members.groups()):
            rows = members.rows[group]
            counts = features[rows]
            weights = members.shares[group] * lengths[rows] / np.maximum(counts.sum(axis=1), 1)
            sums[number] = weights @ counts
        sums[sums == 0] = 0.5
        return cls(np.log(sums / sums.sum(axis=1, keepdims=True)).round(_DECIMALS))

    @staticmethod
    def features(evidence: Evidence) -> Integers:
        assert evidence.counts is not None
        return evidence.counts

    def score(self, features: Floats, *, with_misfit: bool = False) -> Score:
        """Equations 24 and 25."""
        return Score(features @ self.log_frequencies.T / np.maximum(features.sum(axis=1, keepdims=True), 1))


@dataclass(frozen=True)
class RankModel:
    kind: ClassVar[str] = "paper_taxonomy"
    source: ClassVar[Source] = "taxonomy"

    taxa: Taxa
    bin_count: int
    least_share: float  # of a taxon in a bin; the same for all bins, so that small ones gain nothing by it
    terms: Floats  # (cells, 3): a taxon, a bin, and the log of its share there over the least share

    @staticmethod
    def weights(taxa: Taxa, evidence: Evidence) -> Features:
        """The features: the weight of each taxon. `ROOT` has the sum over all taxa, known or not."""
        assert evidence.taxonomy is not None
        taxonomy, count = evidence.taxonomy, len(taxa.names)
        rows = positions(taxonomy.contigs, evidence.names)
        sums = taxonomy.weights * np.fromiter(map(len, taxonomy.lineages), np.int64, len(rows))
        weights = taxa.weights(evidence)[:, :count]
        weights.data[weights.indices == ROOT] = 0
        known = rows >= 0
        return weights + sparse(sums[known], rows[known], np.full(known.sum(), ROOT), weights.shape)

    @classmethod
    def fit(cls, taxa: Taxa, features: Features, members: Membership) -> RankModel:
        """Equation 34."""
        cells = bin_sums(features, members).tocoo()
        _, layers = np.unique(taxa.ranks[cells.col] * members.bin_count + cells.row, return_inverse=True)
        shares = cells.data / np.bincount(layers, cells.data)[layers]
        least = 0.5 / (float(members.shares @ (np.diff(features.indptr)[members.rows] > 0)) + 1)
        kept = (cells.col != ROOT) & (shares > least)
        terms = np.column_stack([cells.col, cells.row, np.log(shares / least).round(_DECIMALS)])[kept]
        return cls(taxa, members.bin_count, least, terms[np.lexsort(terms.T[::-1])])

    def features(self, evidence: Evidence) -> Features:
        return self.weights(self.taxa, evidence)

    def score(self, features: Features, *, with_misfit: bool = False) -> Score:
        """The logarithm of equation 33."""
        least = features[:, [ROOT]].toarray() * np.log(self.least_share)
        return Score((features @ self._table).toarray() + least)

    @cached_property
    def _table(self) -> Features:
        taxa, bins, values = self.terms.reshape(-1, 3).T
        return sparse(values, taxa, bins, (len(self.taxa.names), self.bin_count))
