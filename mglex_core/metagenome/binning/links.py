"""Reads that link contigs, as one more submodel of the search. It is never saved."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.evidence.links import Links
from mglex_core.metagenome.model.calibrated.learners import Learner
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.submodel import Score

_FEWEST_READS = 2  # one may be a chimera
_MOST_NEIGHBOURS = 4
_LOG_ODDS = np.log(30.0)  # in favour of the group of a linked contig


@dataclass(frozen=True)
class Neighbours:
    """The features are a contig's number, then those of its best linked contigs, or -1."""

    numbers: Integers  # of the contigs in groups, ascending
    bins: Integers
    bin_count: int

    @classmethod
    def fit(cls, features: Integers, members: Membership) -> "Neighbours":
        members = members.select(members.shares > 0.5)
        order = np.argsort(features[members.rows, 0])
        return cls(features[members.rows[order], 0], members.bins[order], members.bin_count)

    def score(self, features: Integers) -> Score:
        rows, columns = np.nonzero(np.isin(features[:, 1:], self.numbers))
        odds: Floats = np.zeros((len(features), self.bin_count), np.float32)
        np.add.at(
            odds, (rows, self.bins[np.searchsorted(self.numbers, features[rows, columns + 1])]), _LOG_ODDS
        )
        return Score(odds)


def links_learner(links: Links, names: list[str]) -> Learner:
    places = positions(links.names, names)
    ends = places[np.append(links.first, links.second)], places[np.append(links.second, links.first)]
    counts = np.tile(links.counts, 2)
    kept = np.flatnonzero((ends[0] >= 0) & (ends[1] >= 0) & (counts >= _FEWEST_READS))
    kept = kept[np.lexsort((ends[1][kept], -counts[kept], ends[0][kept]))]
    rows, others = ends[0][kept], ends[1][kept]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    features = np.full((len(names), 1 + _MOST_NEIGHBOURS), -1)
    features[:, 0] = np.arange(len(names))
    is_near = ranks < _MOST_NEIGHBOURS
    features[rows[is_near], 1 + ranks[is_near]] = others[is_near]
    # The search only scores, so it does not miss the rest of a submodel's interface.
    return Learner("links", features, Neighbours.fit, 1.0)  # type: ignore[arg-type]
