"""Taxonomy: at each fork of the tree, the way that a bin's contigs go against the way that all contigs go.

A contig is one observation, which its lineages share by weight. How far labels can be trusted is learned from
held-out contigs, so labels that say nothing about the bins get no say.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.folds import deal_folds
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.submodel import Features, Score, Source
from mglex_core.metagenome.model.taxa import ROOT, Taxa, bin_sums, sparse

_SMOOTHINGS = 4.0 ** np.arange(-1, 7)  # in contigs
_WRONG_SHARES = np.array([0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 0.95])
_USUAL_SMOOTHING, _USUAL_WRONG_SHARE = 1.0, 0.1
_HELD_OUT_CONTIGS = 2000
_FOLDS = 4
_SMALL_BIN = 3.0
_LARGEST_MISFIT = 2.0  # a wrong label alone must not rule a contig out


@dataclass(frozen=True)
class TaxonomyModel:
    kind: ClassVar[str] = "taxonomy"
    source: ClassVar[Source] = "taxonomy"

    taxa: Taxa
    bin_count: int
    terms: Floats  # (cells, 3): a column of the features, a bin, and what it adds to the log ratio
    wrong_share: float  # of contigs have labels that are unrelated to their bin
    usual_score: float  # of a contig in its own bin

    @staticmethod
    def shares(taxa: Taxa, evidence: Evidence) -> Features:
        """The features: each contig's weights, as shares of its total."""
        weights = taxa.weights(evidence)
        totals = weights[:, [ROOT]].toarray()[:, 0]
        weights.data /= np.repeat(totals, np.diff(weights.indptr))
        return weights

    @staticmethod
    def background(taxa: Taxa, features: Features, order: Integers) -> Floats:
        """Of all contigs that go on below a taxon's parent, the share that go to the taxon."""
        reach, go_on = features[order].sum(axis=0).reshape(2, -1)
        return np.asarray(np.maximum(reach, 1e-30) / np.maximum(go_on[taxa.parents], 1e-30))

    @classmethod
    def fit(cls, taxa: Taxa, background: Floats, features: Features, members: Membership) -> TaxonomyModel:
        members = members.select(np.diff(features.indptr)[members.rows] > 0)
        is_held = deal_folds(members, _FOLDS) == 0
        smoothing, wrong_share, usual_score = _fit_trust(
            _surpluses(taxa, background, features, members.select(~is_held)),
            features,
            members.select(is_held).sample(_HELD_OUT_CONTIGS),
        )
        cells = _surpluses(taxa, background, features, members).tocoo()
        terms = np.column_stack([cells.col, cells.row, _log_terms(cells.data, smoothing).round(4)])
        return cls(taxa, members.bin_count, terms, wrong_share, usual_score)

    def features(self, evidence: Evidence) -> Features:
        return self.shares(self.taxa, evidence)

    def score(self, features: Features, *, with_misfit: bool = False) -> Score:
        ratios = _allowing_for(self.wrong_share, (features @ self._table).toarray())
        ratios[(has_none := np.diff(features.indptr) == 0)] = 0
        if not with_misfit:
            return Score(ratios)
        misfit = np.clip((self.usual_score - ratios) / _LARGEST_MISFIT, -1, _LARGEST_MISFIT)
        misfit[has_none] = 0
        return Score(ratios, misfit)

    @cached_property
    def _table(self) -> Features:
        columns, bins, values = self.terms.reshape(-1, 3).T
        return sparse(values, columns, bins, (2 * len(self.taxa.names), self.bin_count))


def _surpluses(taxa: Taxa, background: Floats, features: Features, members: Membership) -> Features:
    """(bins, columns of the features): each count over its background, then minus the counts below a taxon.

    A large bin's counts are first lowered by one contig, or a wrong label would tie its contig to the bin.
    """
    count = len(taxa.names)
    cells = bin_sums(features, members).tocoo()
    sizes = members.totals(1.0)
    counts = cells.data - (sizes / (sizes + _SMALL_BIN))[cells.row]
    kept = (counts > 0) & (cells.col > ROOT) & (cells.col < count)
    bins, nodes, counts = cells.row[kept], cells.col[kept], counts[kept]
    return sparse(
        np.append(counts / background[nodes], -counts),
        np.append(bins, bins),
        np.append(nodes, count + taxa.parents[nodes]),
        cells.shape,
    )


def _log_terms(surpluses: Floats, smoothing: float) -> Floats:
    """A fork's ratio is (count / background + smoothing) / (all counts at the fork + smoothing)."""
    return np.asarray(np.sign(surpluses) * np.log1p(np.abs(surpluses) / smoothing))


def _allowing_for(wrong_share: float, log_ratios: Floats) -> Floats:
    return np.asarray(np.log(wrong_share + (1 - wrong_share) * np.exp(log_ratios.clip(-30, 30))))


def _fit_trust(surpluses: Features, features: Features, held: Membership) -> tuple[float, float, float]:
    """The smoothing and wrong share that best predict held-out labels, and the mean score that they give."""
    if not len(held.rows):
        return _USUAL_SMOOTHING, _USUAL_WRONG_SHARE, 0.0
    cells = features[held.rows].tocoo()
    own = surpluses[held.bins[cells.row], cells.col]
    trials = []
    for smoothing in _SMOOTHINGS.tolist():
        terms = cells.data * _log_terms(own, smoothing)
        ratios = np.bincount(cells.row, terms, len(held.rows)).astype(np.float64)
        for wrong_share in _WRONG_SHARES.tolist():
            gain = float(np.dot(held.shares, _allowing_for(wrong_share, ratios)))
            oddness = (
                np.log(smoothing / _USUAL_SMOOTHING) ** 2 / 8 + np.log(wrong_share / _USUAL_WRONG_SHARE) ** 2
            )
            trials.append((gain - oddness, smoothing, wrong_share, round(gain / float(held.shares.sum()), 4)))
    return max(trials)[1:]
