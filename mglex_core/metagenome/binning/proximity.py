"""Which groups lie near each other. Only those are compared, which keeps the search's time nearly linear."""

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.metagenome.binning.levels import level_noise
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.binning.signatures import LONG, SHORT, signature_noise
from mglex_core.parallel import ordered_map, slices

_CELLS = 2**19


def nearest_groups(
    problem: Problem, signatures: Floats, levels: Floats, wanted: Integers, most: int, *, length: int = SHORT
) -> Integers:
    """For each wanted group, those in which a contig of this length at its centre is likeliest, unordered.

    The group itself is one of them.
    """
    space, tuning, most = problem.space, problem.tuning, min(most, len(signatures))
    signatures, levels = signatures.astype(np.float32), levels.astype(np.float32)
    sizes = signatures.shape[1], levels.shape[1]
    noises = signature_noise(length, tuning), level_noise(length, tuning)

    def nearest(part: slice) -> Integers:
        groups = wanted[part]
        costs = np.zeros((len(groups), len(signatures)), np.float32)
        for block, (points, size, noise) in enumerate(zip((signatures, levels), sizes, noises, strict=True)):
            norms, freedom = np.einsum("gd,gd->g", points, points), space.tail + size
            squares = (-2 * points[groups]) @ points.T
            squares += norms
            squares += norms[groups, None] + freedom * noise
            costs += (
                space.weights[block] * freedom * np.log(np.maximum(squares, noise, out=squares), out=squares)
            )
        costs[np.arange(len(groups)), groups] = -np.inf
        return np.argpartition(costs, most - 1, axis=1)[:, :most].copy()

    parts = slices(len(wanted), 1 + _CELLS // len(signatures))
    return np.concatenate(list(ordered_map(nearest, parts, problem.threads)))


def nearby_pairs(problem: Problem, signatures: Floats, levels: Floats, is_new: Flags, most: int) -> Integers:
    """(pairs, 2): each new group with its `most` nearest. Each pair is there once."""
    wanted, count = np.flatnonzero(is_new), len(is_new)
    nearest = nearest_groups(problem, signatures, levels, wanted, most + 1, length=LONG)
    return distinct_pairs(np.repeat(wanted, nearest.shape[1]), nearest.ravel(), count)


def distinct_pairs(first: Integers, second: Integers, count: int) -> Integers:
    keys = np.unique((np.minimum(first, second) * count + np.maximum(first, second))[first != second])
    return np.column_stack([keys // count, keys % count])


def best_matching(pairs: Integers, gains: Floats, count: int) -> Integers:
    """The places of pairs to merge at once: those that gain, best first, with each group in one at most."""
    is_taken, chosen = [False] * count, []
    order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]
    for place, (first, second) in zip(order.tolist(), pairs[order].tolist(), strict=True):
        if not is_taken[first] and not is_taken[second]:
            is_taken[first] = is_taken[second] = True
            chosen.append(place)
    return np.array(chosen, np.int64)


def merged_numbers(pairs: Integers, count: int) -> tuple[Integers, Flags]:
    """Each group's number once each pair is one group, and which of the groups are then new."""
    targets = np.arange(count)
    targets[pairs[:, 1]] = pairs[:, 0]
    numbers = np.unique(targets, return_inverse=True)[1]
    return numbers, np.bincount(numbers) > 1
