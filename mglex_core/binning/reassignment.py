"""Expectation-maximisation: fit the model to the groups, and let each contig choose again."""

import numpy as np

from mglex_core.binning.clues import Clues
from mglex_core.binning.groups import rows_by_label
from mglex_core.binning.halving import cut_into_pieces
from mglex_core.model.aggregate import block_rows, combine_scores, softmax
from mglex_core.model.calibrated.learners import Learner
from mglex_core.model.calibrated.training import USUAL_UNBINNED_PRIOR
from mglex_core.model.prior import fit_prior
from mglex_core.parallel import ordered_map, slices
from mglex_core.records.arrays import Floats, Integers
from mglex_core.records.membership import Membership

# Only groups near each other compete, so that time is linear in the contigs.
_NEIGHBOURHOOD = 64
_LEAST_SHARE = 0.1


def reassign_nearby(groups: list[Integers], clues: Clues, rounds: int, threads: int) -> list[Integers]:
    """Contigs move among neighbouring groups. Those that fit none of them drop out."""

    def work(numbers: Integers) -> list[Integers]:
        rows, members = _gathered([groups[number] for number in numbers])
        learners = [learner.on_rows(rows) for learner in clues.learners]
        for _ in range(rounds):
            labels, members = expectation(learners, members, clues.space.lengths[rows])
        return [np.sort(rows[places]) for places in rows_by_label(labels)]

    return [
        rows
        for part in ordered_map(work, neighbourhoods(groups, clues, _NEIGHBOURHOOD), threads)
        for rows in part
    ]


def reassign_all(groups: list[Integers], clues: Clues, threads: int) -> list[Integers]:
    """Every contig, in a group or not, chooses among all groups."""
    if not groups:
        return []
    return rows_by_label(expectation(clues.learners, as_members(groups), clues.space.lengths, threads)[0])


def as_members(groups: list[Integers]) -> Membership:
    rows, members = _gathered(groups)
    return Membership(rows, members.bins, members.shares, len(groups))


def expectation(
    learners: list[Learner],
    members: Membership,
    lengths: Integers,
    threads: int = 1,
    asked: Integers | None = None,
) -> tuple[Integers, Membership]:
    """Each asked contig's likeliest group, or -1 for none; and its shares of those that have a real one."""
    asked = np.arange(len(lengths)) if asked is None else asked
    submodels = [learner.fit(learner.features, members) for learner in learners]
    weights, prior = np.array([learner.usual_weight for learner in learners]), fit_prior(lengths, members)

    def work(block: Integers) -> tuple[Integers, Integers, Integers, Floats]:
        scores = [
            part.score(learner.features[block].astype(np.float32))
            for part, learner in zip(submodels, learners, strict=True)
        ]
        chances = softmax(combine_scores(scores, weights, prior, USUAL_UNBINNED_PRIOR, lengths[block]))
        rows, bins = np.nonzero(chances[:, :-1] >= _LEAST_SHARE)
        return chances.argmax(axis=1), block[rows], bins, chances[rows, bins]

    parts = ordered_map(
        work, (asked[part] for part in slices(len(asked), block_rows(members.bin_count))), threads
    )
    labels, rows, bins, shares = (np.concatenate(column) for column in zip(*parts, strict=True))
    labels[labels == members.bin_count] = -1
    return labels, Membership(rows, bins, shares.astype(np.float64), members.bin_count)


def neighbourhoods(groups: list[Integers], clues: Clues, most: int) -> list[Integers]:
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
    labels = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    return np.concatenate(groups), Membership.from_labels(labels, len(groups))
