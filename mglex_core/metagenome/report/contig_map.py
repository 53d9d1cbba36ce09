"""A map of contigs in two dimensions, from their composition and depth. It knows nothing of bins.

As in UMAP, each contig is drawn towards its nearest neighbours and pushed away from contigs taken at random.
"""

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.jit import kernel
from mglex_core.parallel import slices

_DEPTH_AXES = 16
_DEPTH_SPREAD = 0.15  # of the logarithm within a genome, to match the signatures' 1
_NEIGHBOURS, _REPULSIONS, _ROUNDS = 8, 3, 80
_PUSH = 15  # against a pull of 2; more makes the clouds wider
# A long contig enters as several points, or a closed genome would cling to the nearest other genome.
_BASES_A_POINT, _MOST_POINTS = 100_000, 12


def depth_features(depth: Floats) -> Floats:
    """Logarithms, with a floor in each sample's own unit; for many samples their principal components."""
    depth = np.nan_to_num(depth)
    usual = np.array([np.median(sample[sample > 0]) if sample.any() else 1 for sample in depth.T])
    logarithms = np.log(depth / usual + 0.1)
    logarithms -= logarithms.mean(axis=0)
    if depth.shape[1] > _DEPTH_AXES:
        logarithms = _principal_components(logarithms, _DEPTH_AXES)
    features: Floats = logarithms / _DEPTH_SPREAD / depth.shape[1] ** 0.25
    return features


def make_map(features: Floats, lengths: Floats) -> Floats:
    """The places of two or more contigs, as (contigs, 2)."""
    repeats = np.clip(lengths // _BASES_A_POINT, 1, _MOST_POINTS).astype(np.int64)
    contigs = np.repeat(np.arange(len(features)), repeats)
    random = np.random.default_rng(0)
    noise = random.standard_normal((len(contigs), features.shape[1]), np.float32)
    points = (features - features.mean(axis=0)).astype(np.float32)[contigs]
    points += noise * np.where(repeats[contigs, None] > 1, np.float32(1), np.float32(1e-3))
    places = _principal_components(points, 2).astype(np.float64)
    places *= 5 / places.std(axis=0)
    others = random.integers(len(points), size=1 << 16)
    _lay_out(places, _nearest(points), others)
    means: Floats = np.add.reduceat(places, np.cumsum(repeats) - repeats) / repeats[:, None]
    return means


def _principal_components(centred: Floats, count: int) -> Floats:
    """By subspace iteration."""
    axes: Floats = np.random.default_rng(0).standard_normal((centred.shape[1], count), np.float32)
    for _ in range(5):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    components: Floats = centred @ axes
    return components


def _nearest(points: Floats) -> Integers:
    nearest = np.empty((len(points), min(_NEIGHBOURS, len(points) - 1)), np.int64)
    halves = (points**2).sum(axis=1) / 2
    for part in slices(len(points), 128):
        products = points[part] @ points.T
        np.fill_diagonal(products[:, part], -np.inf)
        _keep_nearest(products, halves, np.full(nearest[part].shape, np.inf), nearest[part])
    return nearest


@kernel
def _keep_nearest(products: Floats, halves: Floats, distances: Floats, nearest: Integers) -> None:
    last = nearest.shape[1] - 1
    for row in range(len(products)):
        limit = np.inf
        for other in range(len(halves)):
            distance = halves[other] - products[row, other]
            if distance < limit:
                place = last
                while place and distances[row, place - 1] > distance:
                    distances[row, place] = distances[row, place - 1]
                    nearest[row, place] = nearest[row, place - 1]
                    place -= 1
                distances[row, place], nearest[row, place] = distance, other
                limit = distances[row, last]


@kernel
def _lay_out(places: Floats, nearest: Integers, others: Integers) -> None:
    drawn = 0
    for done in range(_ROUNDS):
        rate = 1 - done / _ROUNDS
        for rank in range(nearest.shape[1]):
            for point in range(len(places)):
                x, y, other = places[point, 0], places[point, 1], nearest[point, rank]
                across, up = places[other, 0] - x, places[other, 1] - y
                pull = rate * min(2 / (1 + across * across + up * up), 0.5)
                places[other, 0] -= pull * across
                places[other, 1] -= pull * up
                right, top = pull * across, pull * up
                for _ in range(_REPULSIONS):
                    drawn = (drawn + 1) & (len(others) - 1)
                    across, up = x - places[others[drawn], 0], y - places[others[drawn], 1]
                    square = across * across + up * up
                    push = _PUSH * rate / (1 + square) ** 2
                    right, top = right + push * across, top + push * up
                places[point, 0], places[point, 1] = x + right, y + top
