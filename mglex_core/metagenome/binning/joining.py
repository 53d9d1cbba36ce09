"""Joining parts into genomes.

A genome is more than one component wherever it has islands, plasmids or a gradient of depth. Their likelihood
cannot tell that from two genomes: both gain in proportion to the number of contigs. So parts are joined by
log odds that depend on how far apart they lie, not on how many contigs show it.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.metagenome.binning.levels import presence
from mglex_core.metagenome.binning.members import best_groups, pooled
from mglex_core.metagenome.binning.parts import Parts, cut_into_parts, describe_parts
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.binning.proximity import (
    best_matching,
    distinct_pairs,
    merged_numbers,
    nearby_pairs,
)
from mglex_core.metagenome.binning.signatures import signature_noise
from mglex_core.metagenome.model.membership import Membership
from mglex_core.parallel import ordered_map, slices

_PARTNERS = 8
_PAIRS = 2048
_SURE = 3  # log odds at which the order of joining no longer matters


@dataclass(frozen=True)
class Genomes:
    members: Membership
    joining_chances: Floats  # of each member: that its part does belong with the core of its genome


def join_components(problem: Problem, components: Membership) -> Genomes:
    """Join the likeliest pairs first, until no pair is likelier one genome than two."""
    members = cut_into_parts(problem, components)
    count = members.bin_count
    if not count:
        return Genomes(members, members.shares)
    parts, chances = describe_parts(problem, members), np.ones(count)
    is_new: Flags = np.ones(count, bool)
    usual_profile, odds = _usual_profile_distance(problem, parts), np.zeros(0)
    labels: Integers = np.arange(count)
    pairs: Integers = np.zeros((0, 2), np.int64)
    while count > 1 and is_new.any():
        is_stale = is_new[pairs].any(axis=1)
        new = np.vstack([pairs[is_stale], nearby_pairs(problem, *parts.centres, is_new, _PARTNERS)])
        new = distinct_pairs(new[:, 0], new[:, 1], count)
        new = np.where(parts.bases[new[:, :1], 0] < parts.bases[new[:, 1:], 0], new[:, ::-1], new)
        blocks = (new[block] for block in slices(len(new), _PAIRS))
        found = ordered_map(partial(_log_odds, problem, parts, usual_profile), blocks, problem.threads)
        found = np.concatenate(list(found)) + _other_log_odds(problem, members, labels, new)
        pairs, odds = np.vstack([pairs[~is_stale], new]), np.append(odds[~is_stale], found)

        chosen = best_matching(pairs, odds * _is_due(pairs, odds, count), count)
        factors = np.ones(count)
        factors[pairs[chosen, 1]] = 1 / (1 + np.exp(-odds[chosen]))
        chances *= factors[labels]
        numbers, is_new = merged_numbers(pairs[chosen], count)
        labels, parts, pairs, count = numbers[labels], parts.added(numbers), numbers[pairs], len(is_new)
    genomes, places = pooled(members.rows, labels[members.bins], members.shares)
    return Genomes(
        genomes, np.bincount(places, members.shares * chances[members.bins]) / (genomes.shares + 1e-30)
    )


def _is_due(pairs: Integers, odds: Floats, count: int) -> Flags:
    """A doubtful pair waits for surer ones, which may change it, and a part waits for its best partner."""
    best = np.full(count, -np.inf)
    np.maximum.at(best, pairs.ravel(), odds.repeat(2))
    return np.asarray((odds >= best[pairs[:, 1]] - 1) & (odds >= min(_SURE, (odds.max() - 1) / 2)))


def _log_odds(problem: Problem, parts: Parts, usual_profile: float, pairs: Integers) -> Floats:
    """That the two parts of each pair are one genome. The first is the larger."""
    tuning = problem.tuning
    weights = [
        -tuning.composition_cost,
        -tuning.depth_cost,
        -tuning.profile_cost,
        -tuning.length_cost,
        tuning.marker_weight,
    ]
    return np.asarray(tuning.joining_odds + weights @ pair_terms(problem, parts, usual_profile, pairs))


def pair_terms(problem: Problem, parts: Parts, usual_profile: float, pairs: Integers) -> Floats:
    """(terms, pairs): distances in composition, depth, depth profile and contig length; the markers' gain."""
    first, second, tuning, genes = (
        parts.take(pairs[:, 0]),
        parts.take(pairs[:, 1]),
        problem.tuning,
        problem.genes,
    )
    (signatures, levels), (other_signatures, other_levels) = first.centres, second.centres
    noise = (
        signature_noise(tuning.long_contig, tuning) / 2
        + 2 * (first.uncertainties + second.uncertainties)[:, :1]
    )
    composition = np.log1p(((signatures - other_signatures) ** 2 / noise).mean(axis=1))

    has_depth = np.minimum(first.bases[:, 1], second.bases[:, 1]) >= 1
    spread = first.level_variances + second.level_variances + tuning.depth_noise / 2
    samples = np.maximum((presence((levels + other_levels) / 2) ** 2).sum(axis=1), 1)
    depth = np.log1p(((levels - other_levels) ** 2 / spread).sum(axis=1) / samples)
    profile = _profile_distances(problem, first, second) - usual_profile

    least = signature_noise(tuning.long_contig, tuning)
    shortness, other_shortness = (
        np.log(np.maximum(part.noise[:, 0] / part.bases[:, 0], least)) for part in (first, second)
    )
    length = shortness + np.abs(shortness - other_shortness)
    markers = (
        genes.scores(first.copies + second.copies) - genes.scores(first.copies) - genes.scores(second.copies)
    )
    return np.array([composition, depth * has_depth, profile * has_depth, length, markers])


def _profile_distances(problem: Problem, first: Parts, second: Parts) -> Floats:
    """How far the depths differ beyond one factor for all samples."""
    levels, other_levels = first.centres[1], second.centres[1]
    step, direction = levels - other_levels, presence((levels + other_levels) / 2) + 1e-3
    samples = (direction**2).sum(axis=1) + 1e-12
    across = np.maximum((step**2).sum(axis=1) - (step * direction).sum(axis=1) ** 2 / samples, 0)
    noise = problem.tuning.depth_noise / 2 + (first.uncertainties + second.uncertainties)[:, 1]
    return np.asarray(np.log1p(across / noise / np.maximum(samples, 1)))


def _usual_profile_distance(problem: Problem, parts: Parts) -> float:
    """Between parts of different genomes. It is what samples add: 0 for one sample, or for its replicates."""
    ends = np.cumsum(np.minimum(parts.bases[:, 1], problem.tuning.piece_size))
    first, second = np.searchsorted(ends, np.random.default_rng(0).random((2, _PAIRS)) * ends[-1])
    return float(np.quantile(_profile_distances(problem, parts.take(first), parts.take(second)), 0.75))


def _other_log_odds(problem: Problem, members: Membership, labels: Integers, pairs: Integers) -> Floats:
    """From given bins, taxa and links. Only a conflict of taxa counts: neighbours share most ranks anyway."""
    odds, first, second = np.zeros(len(pairs)), pairs[:, 0], pairs[:, 1]
    if not (problem.binnings or problem.taxa or problem.neighbours):
        return odds
    groups = pooled(members.rows, labels[members.bins], members.shares)[0]
    for binning in problem.binnings:
        agreement = binning.agreement(groups, first, second)
        # Binners cut a genome in two more often than they join two.
        odds -= binning.weight * np.log(binning.error) * np.maximum(agreement, agreement / 2)
    conflicts = [-np.log(rank.error) * rank.agreement(groups, first, second) for rank in problem.taxa]
    odds += np.min([np.zeros(len(pairs)), *conflicts], axis=0)
    if problem.neighbours is not None:
        odds += problem.neighbours.joining_odds(
            best_groups(groups, groups.shares, len(problem.lengths))[0], first, second
        )
    return odds
