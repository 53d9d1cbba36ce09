"""Joining parts into genomes, and the doubt that this leaves."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.metagenome.binning.members import pooled
from mglex_core.metagenome.binning.mixture import LEAST_FINAL_SHARE
from mglex_core.metagenome.binning.pair_odds import label_log_odds, pair_log_odds, usual_profile_distance
from mglex_core.metagenome.binning.parts import Parts, cut_into_parts, describe_parts
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.binning.proximity import (
    best_matching,
    distinct_pairs,
    merged_numbers,
    nearby_pairs,
    nearest_groups,
)
from mglex_core.metagenome.binning.signatures import LONG
from mglex_core.metagenome.model.aggregate import softmax
from mglex_core.metagenome.model.membership import Membership

_PARTNERS = 8
_SURE = 3  # log odds at which the order of joining no longer matters


@dataclass(frozen=True)
class Genomes:
    members: Membership
    joining_chances: Floats  # of each member: that its part does belong with the core of a genome


def join_components(problem: Problem, components: Membership) -> Genomes:
    members = cut_into_parts(problem, components)
    if not members.bin_count:
        return Genomes(members, members.shares)
    parts = describe_parts(problem, members)
    usual_profile = usual_profile_distance(problem, parts)
    labels, chances = _join(problem, members, parts, usual_profile)
    hosts, shares = _share_out(problem, members, parts, usual_profile, labels)
    which, slots = np.nonzero((shares > LEAST_FINAL_SHARE)[members.bins])
    own = members.bins[which]
    shares = members.shares[which] * shares[own, slots]
    numbers = np.unique(hosts[own, slots], return_inverse=True)[1]  # a genome may have lost all its parts
    genomes, places = pooled(members.rows[which], numbers, shares)
    return Genomes(genomes, np.bincount(places, shares * chances[own]) / (genomes.shares + 1e-30))


def _join(
    problem: Problem, members: Membership, parts: Parts, usual_profile: float
) -> tuple[Integers, Floats]:
    """Each part's genome, and the product of the chances of the steps in which it joined something larger.

    The likeliest pairs are joined first, until no pair is likelier one genome than two.
    """
    count = members.bin_count
    chances, odds = np.ones(count), np.zeros(0)
    is_new: Flags = np.ones(count, bool)
    labels: Integers = np.arange(count)
    pairs: Integers = np.zeros((0, 2), np.int64)
    while count > 1 and is_new.any():
        is_stale = is_new[pairs].any(axis=1)
        new = np.vstack([pairs[is_stale], nearby_pairs(problem, *parts.centres, is_new, _PARTNERS)])
        new = distinct_pairs(new[:, 0], new[:, 1], count)
        new = np.where(parts.bases[new[:, :1], 0] < parts.bases[new[:, 1:], 0], new[:, ::-1], new)
        found = pair_log_odds(problem, parts, usual_profile, new)
        if problem.has_labels:
            groups = pooled(members.rows, labels[members.bins], members.shares)[0]
            found += label_log_odds(problem, groups, new)
            if problem.neighbours is not None:
                found += problem.neighbours.joining_odds(groups, np.arange(count), *new.T)
        pairs, odds = np.vstack([pairs[~is_stale], new]), np.append(odds[~is_stale], found)

        chosen = best_matching(pairs, odds * _is_due(pairs, odds, count), count)
        factors = np.ones(count)
        factors[pairs[chosen, 1]] = 1 / (1 + np.exp(-odds[chosen]))
        chances *= factors[labels]
        numbers, is_new = merged_numbers(pairs[chosen], count)
        labels, parts, pairs, count = numbers[labels], parts.added(numbers), numbers[pairs], len(is_new)
    return labels, chances


def _is_due(pairs: Integers, odds: Floats, count: int) -> Flags:
    """A doubtful pair waits for surer ones, which may change it, and a part waits for its best partner."""
    best = np.full(count, -np.inf)
    np.maximum.at(best, pairs.ravel(), odds.repeat(2))
    return np.asarray((odds >= best[pairs[:, 1]] - 1) & (odds >= np.minimum(_SURE, (odds.max() - 1) / 2)))


def _share_out(
    problem: Problem, members: Membership, parts: Parts, usual_profile: float, labels: Integers
) -> tuple[Integers, Floats]:
    """(parts, hosts) twice: the genomes near each part's own, and its probability of each.

    A part that is most of its genome stays. Any other is weighed against the rest of its own genome.
    """
    genomes, count = parts.added(labels), labels.max() + 1
    hosts = nearest_groups(problem, *genomes.centres, np.arange(count), _PARTNERS, length=LONG)[labels]
    is_own = hosts == labels[:, None]
    minor = np.flatnonzero(2 * parts.bases[:, 0] < genomes.bases[labels, 0])
    rests = (whole[labels[minor]] - part[minor] for whole, part in zip(genomes, parts, strict=True))
    every = Parts(*map(np.concatenate, zip(genomes, parts, rests, strict=True)))
    others = np.where(is_own[minor], count + len(labels) + np.arange(len(minor))[:, None], hosts[minor])
    pairs = np.column_stack([others.ravel(), count + minor.repeat(hosts.shape[1])])
    odds = pair_log_odds(problem, every, usual_profile, pairs)
    if problem.has_labels:
        groups = np.append(labels[members.bins], count + members.bins)
        both = pooled(np.tile(members.rows, 2), groups, np.tile(members.shares, 2))[0]
        odds += label_log_odds(problem, both, np.column_stack([hosts[minor].ravel(), pairs[:, 1]]))
    if problem.neighbours is not None:
        odds += problem.neighbours.joining_odds(members, labels, hosts[minor].ravel(), pairs[:, 1] - count)
    odds[every.bases[pairs[:, 0], 0] < every.bases[pairs[:, 1], 0]] = -np.inf
    shares = is_own.astype(float)
    shares[minor] = softmax(problem.tuning.host_sharpness * odds.reshape(others.shape))
    return hosts, shares
