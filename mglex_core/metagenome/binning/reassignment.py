"""Expectation-maximisation: fit the model to the groups, and let each contig choose again.

Only groups near each other compete for their members, so that time is linear in the contigs.
"""

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.metagenome.binning.clues import Clues
from mglex_core.metagenome.binning.groups import rows_by_label
from mglex_core.metagenome.binning.halving import cut_into_pieces
from mglex_core.metagenome.model.aggregate import block_rows, combine_scores, softmax
from mglex_core.metagenome.model.calibrated.learners import Learner
from mglex_core.metagenome.model.calibrated.training import USUAL_UNBINNED_PRIOR
from mglex_core.metagenome.model.folds import sample_each_bin
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.prior import fit_prior
from mglex_core.metagenome.model.submodel import Features
from mglex_core.parallel import ordered_map, slices

_NEARBY, _WIDELY = 64, 200  # the most groups that compete
_LEAST_SHARE = 0.1
_MOST_FITTED, _FITTED_OF_A_GROUP = 250_000, 200  # past the first, a sample of each group is fitted


def reassign_nearby(groups: list[Integers], clues: Clues, rounds: int, threads: int) -> list[Integers]:
    """Contigs move among neighbouring groups. Those that fit none of them drop out."""

    def work(numbers: Integers) -> list[Integers]:
        rows, members = _gathered([groups[number] for number in numbers])
        learners = [learner.on_rows(rows) for learner in clues.learners]
        for _ in range(rounds):
            members = expectation(learners, members, clues.space.lengths[rows])
        return [np.sort(rows[places]) for places in rows_by_label(likeliest(members, len(rows)))]

    parts = ordered_map(work, _neighbourhoods(groups, clues, _NEARBY), threads)
    return [rows for part in parts for rows in part]


def reassign_widely(
    groups: list[Integers], clues: Clues, learners: list[Learner], threads: int
) -> Membership:
    """Every contig, in a group or not, chooses among all groups that it could be of."""
    lengths = clues.space.lengths
    if len(groups) <= _WIDELY:
        return expectation(learners, as_members(groups), lengths, threads)
    everyone, strays = as_members(groups), strays_of(groups, len(lengths))
    nearest = likeliest(expectation(learners, everyone, lengths, threads, strays), len(lengths))[strays]

    def work(numbers: Integers) -> Membership:
        rows, members = _gathered([groups[number] for number in numbers])
        rows = np.concatenate([rows, strays[np.isin(nearest, numbers)]])
        found = expectation([learner.on_rows(rows) for learner in learners], members, lengths[rows])
        return Membership(rows[found.rows], numbers[found.bins], found.shares, len(groups))

    return _joined(list(ordered_map(work, _neighbourhoods(groups, clues, _WIDELY), threads)))


def expectation(
    learners: list[Learner],
    members: Membership,
    lengths: Integers,
    threads: int = 1,
    asked: Integers | None = None,
) -> Membership:
    """The real shares that groups have of the asked contigs, or of all."""
    asked = np.arange(len(lengths)) if asked is None else asked
    if not len(members.rows) or not len(asked):
        return members.select(slice(0))
    fitted = members if len(members.rows) <= _MOST_FITTED else sample_each_bin(members, _FITTED_OF_A_GROUP)
    submodels = list(ordered_map(lambda learner: learner.fit(learner.features, fitted), learners, threads))
    weights, prior = np.array([learner.usual_weight for learner in learners]), fit_prior(lengths, members)

    def work(block: Integers) -> Membership:
        scores = [
            part.score(_single(learner.features[block]))
            for part, learner in zip(submodels, learners, strict=True)
        ]
        chances = softmax(combine_scores(scores, weights, prior, USUAL_UNBINNED_PRIOR, lengths[block]))
        rows, bins = np.nonzero(chances[:, :-1] >= _LEAST_SHARE)
        return Membership(block[rows], bins, chances[rows, bins].astype(np.float64), members.bin_count)

    blocks = (asked[part] for part in slices(len(asked), block_rows(members.bin_count)))
    return _joined(list(ordered_map(work, blocks, threads)))


def likeliest(members: Membership, count: int) -> Integers:
    """The group of each of `count` contigs, or -1 where none of them is likelier."""
    best, labels = 1 - np.bincount(members.rows, members.shares, count), np.full(count, -1)
    np.maximum.at(best, members.rows, members.shares)
    is_best = members.shares == best[members.rows]
    np.maximum.at(labels, members.rows[is_best], members.bins[is_best])
    return labels


def as_members(groups: list[Integers]) -> Membership:
    rows, members = _gathered(groups)
    return Membership(rows, members.bins, members.shares, len(groups))


def strays_of(groups: list[Integers], count: int) -> Integers:
    is_stray = np.ones(count, bool)
    is_stray[_gathered(groups)[0]] = False
    return np.flatnonzero(is_stray)


def _neighbourhoods(groups: list[Integers], clues: Clues, most: int) -> list[Integers]:
    """The numbers of the groups, in sets of at most `most` that lie near each other."""
    space = clues.space
    centres = np.array(
        [np.average(space.points[rows], axis=0, weights=space.lengths[rows]) for rows in groups]
    )
    noise = np.broadcast_to(
        np.median(space.noise[:: 1 + len(space.noise) // 10_000], axis=0), (len(groups), space.noise.shape[1])
    )
    return cut_into_pieces(np.arange(len(groups)), centres, noise, np.ones(len(groups), np.int64), most)


def _gathered(groups: list[Integers]) -> tuple[Integers, Membership]:
    """The groups' rows one after another, and the membership of the places in that list."""
    labels = np.repeat(np.arange(len(groups)), np.array([len(rows) for rows in groups], np.int64))
    return np.concatenate([np.zeros(0, np.int64), *groups]), Membership.from_labels(labels, len(groups))


def _single(features: Features) -> Features:
    """Single precision is quicker, and enough for the search."""
    return features.astype(np.float32) if features.dtype.kind == "f" else features


def _joined(parts: list[Membership]) -> Membership:
    rows, bins = np.concatenate([part.rows for part in parts]), np.concatenate([part.bins for part in parts])
    return Membership(rows, bins, np.concatenate([part.shares for part in parts]), parts[0].bin_count)
