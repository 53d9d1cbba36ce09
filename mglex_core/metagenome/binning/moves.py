"""Splits and merges of components. One is made only if it raises the score.

The score of a set of contigs is their held-out log likelihood, plus that of each component's marker genes,
less a cost for each component.
"""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.metagenome.binning.likelihood import Fits
from mglex_core.metagenome.binning.members import grouped, pooled
from mglex_core.metagenome.binning.mixture import LEAST_SHARE
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.binning.proximity import best_matching, merged_numbers, nearby_pairs
from mglex_core.metagenome.model.membership import Membership
from mglex_core.parallel import ordered_map, slices
from mglex_core.runs import run_indices

_CORE = 0.15  # members with less have no say in a move, which halves its time
_PARTNERS = 2
_EM_STEPS, _POWER_STEPS = 3, 5
_PAIRS = 32


def split_components(problem: Problem, members: Membership) -> Membership:
    is_core = members.shares > _CORE
    sides = np.zeros(len(members.rows), np.float32)
    sides[is_core] = np.concatenate(problem.by_block(partial(_best_splits, problem), members.select(is_core)))
    both = _halves(members, sides)
    both = both.select((both.shares > LEAST_SHARE) | np.append(sides <= 0.5, sides > 0.5))
    return grouped(both.rows, both.bins, both.shares)


def merge_components(problem: Problem, members: Membership) -> Membership:
    is_new = np.ones(members.bin_count, bool)
    while members.bin_count > 1 and is_new.any():
        core = members.select(members.shares > _CORE)
        fits, starts = problem.fit(core), np.searchsorted(core.bins, np.arange(core.bin_count + 1))
        pairs = nearby_pairs(problem, fits.signatures, fits.levels, is_new, _PARTNERS)
        parts = (pairs[part] for part in slices(len(pairs), _PAIRS))
        gains = list(ordered_map(partial(_merging_gains, problem, core, starts), parts, problem.threads))
        chosen = best_matching(pairs, np.concatenate(gains), members.bin_count)
        numbers, is_new = merged_numbers(pairs[chosen], members.bin_count)
        members = pooled(members.rows, numbers[members.bins], members.shares)[0]
    return members


def _merging_gains(problem: Problem, members: Membership, starts: Integers, pairs: Integers) -> Floats:
    groups = pairs.ravel()
    counts = starts[groups + 1] - starts[groups]
    parts, which = (
        members.select(run_indices(starts[groups], counts)),
        np.repeat(np.arange(len(groups)), counts),
    )
    both, places = pooled(parts.rows, which // 2, parts.shares)
    both = replace(both, bin_count=len(pairs))
    sides = (np.bincount(places, parts.shares * (which % 2)) / both.shares).astype(np.float32)
    return _score_as_one(problem, both)[0] - _score_as_two(problem, both, sides.clip(0, 1))[0]


def _best_splits(problem: Problem, members: Membership) -> Floats:
    """Each member's share in the second half of its component; 0 where the component stays whole."""
    whole, fits = _score_as_one(problem, members)
    trials = [_score_as_two(problem, members, cut) for cut in _cuts(problem, members, fits)]
    best = np.argmax([scores for scores, _ in trials], axis=0)
    sides = np.choose(best[members.bins], [sides for _, sides in trials])
    for _ in range(_EM_STEPS):
        scores, sides = _score_as_two(problem, members, sides)
    return np.asarray(sides * (scores > whole)[members.bins])


def _cuts(problem: Problem, members: Membership, fits: Fits) -> list[Floats]:
    """Through each component: across its first two principal axes, its depth, and its commonest label."""
    space, rows = problem.space, members.rows
    depth = (space.levels[rows] - fits.levels[members.bins]) * np.sqrt(space.precisions[rows, 1:2])
    composition = (space.signatures[rows] - fits.signatures[members.bins]) * np.sqrt(
        space.signature_precisions[rows]
    )
    errors = np.hstack([composition, depth])
    outlying = np.maximum(np.einsum("md,md->m", errors, errors) / errors.shape[1], 1)
    weighted = (
        errors * np.sqrt(members.shares * np.minimum(space.precisions[rows, 0], 10) / outlying)[:, None]
    )
    starts = np.searchsorted(members.bins, np.arange(members.bin_count + 1)).tolist()
    parts = [slice(first, last) for first, last in pairwise(starts)]
    scatters = np.array([weighted[part].T @ weighted[part] for part in parts])
    axes = np.random.default_rng(0).standard_normal((errors.shape[1], 2), np.float32)
    for _ in range(_POWER_STEPS):  # many times quicker than finding all axes
        axes = np.linalg.qr(scatters @ (scatters @ axes))[0]
    cuts = [*np.concatenate([errors[part] @ axis for part, axis in zip(parts, axes, strict=True)]).T]
    if depth.shape[1]:
        cuts.append(np.einsum("md,md->m", depth, fits.directions[members.bins]))
    if labellings := [*problem.taxa, *problem.binnings]:
        support = sum(labelling.log_ratios(members) for labelling in labellings)
        cuts.append(support - (members.totals(support) / (members.totals(1.0) + 1e-9))[members.bins])
    return [(cut > 0).astype(np.float32) for cut in cuts]


def _score_as_one(problem: Problem, members: Membership) -> tuple[Floats, Fits]:
    fits, values = _log_likelihoods(problem, members)
    return np.add(members.totals(values), _gene_scores(problem, members, members.shares > 0.5)), fits


def _score_as_two(problem: Problem, members: Membership, sides: Floats) -> tuple[Floats, Floats]:
    """After a step of EM from each member's share in the second half: the scores, and the new shares."""
    both = _halves(members, sides)
    sizes = both.totals(1.0).reshape(2, -1) + 1e-6
    values = (
        _log_likelihoods(problem, both)[1]
        + np.log(sizes / sizes.sum(axis=0), dtype=np.float32).ravel()[both.bins]
    )
    first, second = (values + problem.genes.log_ratios(both)).reshape(2, -1)
    sides = 1 / (1 + np.exp((first - second).clip(-15, 15)))
    # The genes are scored for the half as a whole, so the rest is EM's lower bound for these shares.
    parts = np.append(1 - sides, sides)
    scores = _halves(members, sides).totals(values - np.log(parts + 1e-12))
    is_in = np.tile(members.shares > 0.5, 2) & np.append(sides <= 0.5, sides > 0.5)
    scores += _gene_scores(problem, both, is_in)
    return scores.reshape(2, -1).sum(axis=0) - problem.tuning.component_cost, sides


def _log_likelihoods(problem: Problem, members: Membership) -> tuple[Fits, Floats]:
    """A contig that fits very badly would go to the background, which holds about one in a hundred.

    Links have no say: reads of shared sequence link close relatives, which only a split can part.
    """
    fits, values = replace(problem, neighbours=None).log_likelihoods(members)
    return fits, np.maximum(values, problem.background[members.rows] - 5)


def _gene_scores(problem: Problem, members: Membership, is_in: Flags) -> Floats:
    return problem.genes.scores(problem.genes.copies(replace(members, shares=is_in.astype(np.float32))))


def _halves(members: Membership, sides: Floats) -> Membership:
    count = members.bin_count
    shares = np.append(members.shares * (1 - sides), members.shares * sides)
    return Membership(
        np.tile(members.rows, 2), np.append(members.bins, members.bins + count), shares, 2 * count
    )
