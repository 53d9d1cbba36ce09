"""Quick, rough cuts of a cloud of points into compact pieces."""

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.parallel import ordered_map

_MOST_POINTS = 2000  # a cut is chosen on a sample, and applied to all
_ROUNDS, _POWER_STEPS = 4, 6


def cut_into_pieces(
    groups: list[Integers], points: Floats, noise: Floats, sizes: Floats, threads: int
) -> Integers:
    """Each point's piece. Groups are halved until their sizes add up to 1 or less, or are all alike."""

    def halves(rows: Integers) -> list[Integers]:
        side = _halve(points[rows], noise[rows]) if sizes[rows].sum() > 1 else np.zeros(len(rows), bool)
        return [part for part in (rows[side], rows[~side]) if len(part)]

    labels, count, waiting = np.zeros(len(points), np.int64), 0, groups
    while waiting:
        found = list(ordered_map(halves, waiting, threads))
        waiting = [rows for parts in found if len(parts) > 1 for rows in parts]
        for parts in found:
            if len(parts) == 1:
                labels[parts[0]], count = count, count + 1
    return labels


def _halve(points: Floats, noise: Floats) -> Flags:
    """Two-means from the first principal axis, with each point trusted by its noise."""
    step = 1 + len(points) // _MOST_POINTS
    sample, precision = points[::step], 1 / noise[::step]
    errors = sample - np.einsum("cd,cd->d", sample, precision) / precision.sum(axis=0)
    distances = np.mean(errors**2 * precision, axis=1, keepdims=True)
    weights = precision / np.maximum(distances / (np.median(distances) + 1e-9), 1)
    pulls = errors * np.sqrt(precision * weights / weights.sum(axis=0))
    weighted = sample * weights
    scatter = pulls.T @ pulls
    axis = scatter[scatter.diagonal().argmax()]
    for _ in range(_POWER_STEPS):
        axis = scatter @ (axis / (np.abs(axis).max() + 1e-30))
    side, centres = pulls @ axis > 0, np.zeros((2, points.shape[1]))
    for _ in range(_ROUNDS):
        if side.all() or not side.any():
            break
        halves = np.array([~side, side], np.float32)
        centres = (halves @ weighted) / (halves @ weights)
        side, before = _nearer_second(sample, precision, centres), side
        if (side == before).all():
            break
    return _nearer_second(points, 1 / noise, centres) if step > 1 else side


def _nearer_second(points: Floats, precision: Floats, centres: Floats) -> Flags:
    return np.asarray(((points - centres.mean(axis=0)) * precision) @ (centres[1] - centres[0]) > 0)
