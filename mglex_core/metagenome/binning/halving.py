"""Quick, rough cuts of a cloud of points into compact pieces."""

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers

_MOST_POINTS = 2000  # a cut is chosen on a sample, and applied to all
_ROUNDS = 6


def cut_into_pieces(
    rows: Integers, points: Floats, noise: Floats, sizes: Integers, most: float
) -> list[Integers]:
    """Halve until the sizes in each piece add up to `most` or less, or its points are all alike."""
    pieces, waiting = [], [rows] if len(rows) else []
    while waiting:
        rows = waiting.pop()
        side = _halve(points[rows], noise[rows]) if len(rows) > 1 and sizes[rows].sum() > most else None
        if side is None or side.all() or not side.any():
            pieces.append(rows)
        else:
            waiting += [rows[side], rows[~side]]
    return pieces


def _halve(points: Floats, noise: Floats) -> Flags:
    """Two-means from the first principal axis, with each point trusted by its noise."""
    step = 1 + len(points) // _MOST_POINTS
    sample, precision = points[::step], 1 / noise[::step]
    errors = sample - np.einsum("cd,cd->d", sample, precision) / precision.sum(axis=0)
    distances = np.mean(errors**2 * precision, axis=1, keepdims=True)
    weights = precision / np.maximum(distances / (np.median(distances) + 1e-9), 1)
    pulls = errors * np.sqrt(precision * weights / weights.sum(axis=0))
    weighted = sample * weights
    side, centres = pulls @ np.linalg.eigh(pulls.T @ pulls)[1][:, -1] > 0, np.zeros((2, points.shape[1]))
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
