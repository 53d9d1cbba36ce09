"""The word of the binnings that the user gives, as one more submodel. It is never saved."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.calibrated.learners import Learner
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.submodel import Score, Source

_ODDS = 50.0  # in favour of the group that the given binnings put a contig in


@dataclass(frozen=True)
class Votes:
    """A given bin speaks for a group as far as the group consists of it."""

    kind: ClassVar[str] = "votes"
    source: ClassVar[Source] = "composition"  # which `refine` always has

    names: list[str]
    given: Integers  # (contigs, binnings): each contig's bin, or -1
    shares: list[Floats]  # for each binning (its bins + 1, groups); the last row, for no bin, is 0

    @classmethod
    def fit(cls, names: list[str], given: Integers, features: Integers, members: Membership) -> "Votes":
        bases, tables = members.shares * features[members.rows, 0], []
        for labels in features[:, 1:].T:
            table = np.zeros((labels.max(initial=-1) + 2, members.bin_count), np.float32)
            np.add.at(table, (labels[members.rows], members.bins), bases)
            table[-1] = 0
            tables.append(table / np.maximum(table.sum(axis=0), 1))
        return cls(names, given, tables)

    def features(self, evidence: Evidence) -> Integers:
        return np.column_stack([evidence.lengths, self.given[positions(evidence.names, self.names)]])

    def score(self, features: Floats, *, with_misfit: bool = False) -> Score:
        """The binnings are averaged, not multiplied: they saw the same evidence."""
        given = features[:, 1:].astype(np.int64)
        support = sum(table[labels] for labels, table in zip(given.T, self.shares, strict=True))
        return Score(np.log1p(_ODDS * support / np.maximum((given >= 0).sum(axis=1, keepdims=True), 1)))


def votes_learner(evidence: Evidence, given: Integers) -> Learner:
    features = np.column_stack([evidence.lengths, given])
    return Learner(Votes.kind, features, partial(Votes.fit, evidence.names, given), 1.0)
