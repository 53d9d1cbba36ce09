"""A map of contigs in two dimensions, cheap enough for every run.

Each bin, and each of some clusters of unbinned contigs, is an island, and alike islands are neighbours. A
contig is drawn by its own evidence and not by its bin: on the island that it resembles most, or between two.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mglex_core.arrays import Floats, Integers
from mglex_core.parallel import slices

Points = NDArray[np.complex64]

_KMER_AXES, _DEPTH_AXES, _CONTIGS_FOR_AXES = 24, 16, 1_500
_CONTIGS_IN_CLUSTER, _MOST_CLUSTERS = 150, 30
_SHARPNESS = 10  # how much nearer a contig must be to one island than to the next to be drawn wholly on it
_LAND_SHARE = 0.55


@dataclass(frozen=True)
class ContigMap:
    """Places are complex numbers, with the map's longer side along the real axis."""

    contigs: Points
    islands: Points  # the bins come first
    radii: Floats


def map_features(counts: Integers | None, depth: Floats | None, lengths: Floats) -> Floats:
    """A few dozen numbers for each contig. Long contigs, whose evidence is the least noisy, set the axes."""
    longest = np.argsort(-lengths, kind="stable")[:_CONTIGS_FOR_AXES]
    parts = [np.zeros((len(lengths), 0), np.float32)]
    if counts is not None:
        roots = np.sqrt(counts + np.float32(3 / 8), dtype=np.float32)
        roots /= np.sqrt(np.einsum("ck,ck->c", roots, roots))[:, None]
        parts.append(_project(roots, longest, _KMER_AXES))
    if depth is not None:
        parts.append(_project(np.log(np.nan_to_num(depth) + np.float32(0.5)), longest, _DEPTH_AXES))
    return np.hstack(parts)


def make_map(features: Floats, bins: Integers, weights: Floats, sizes: Floats, aspect: float) -> ContigMap:
    """`bins` is -1 for unbinned contigs, and names every bin of `sizes` at least once."""
    features = _whiten(features, bins, weights)
    groups = bins.copy()
    groups[bins < 0] = len(sizes) + _cluster(features[bins < 0], weights[bins < 0])
    centres = _means(features, groups, weights)
    held = np.bincount(groups, weights)
    if count := len(sizes):
        # A cluster that is only the short contigs of a bin gets no island: they are drawn on the bin's.
        spread = np.median(((features - centres[groups])[bins >= 0] ** 2).sum(axis=1))
        apart = _squared_distances(centres[count:], centres[:count]).min(axis=1) > spread / 2
        centres = np.r_[centres[:count], centres[count:][apart]]
        held = np.r_[sizes, np.full(apart.sum(), np.median(sizes) / 2)]
    # Sizes count for less than their due, so that a small bin stays visible.
    radii = (held + 0.02 * held.max()) ** 0.35
    radii *= np.sqrt(_LAND_SHARE * aspect / (np.pi * (radii**2).sum()))
    islands = _separate(_fill_page(_embed(centres), aspect), radii)

    nearest, squares = _two_nearest(features, centres)
    coasts = radii[nearest[:, 0]] * _offsets(features - centres[nearest[:, 0]], nearest[:, 0], weights)
    pull = (squares[:, 0] / squares[:, 1]) ** _SHARPNESS
    pull /= 1 + pull
    first, second = islands[nearest.T]
    # Between far islands lie others, so a doubtful contig only moves off the shore.
    way = second - first
    way *= np.minimum(1, 2.4 * radii[nearest[:, 0]] / (np.abs(way) + 1e-9))
    return ContigMap(first + coasts * (1 - pull) + way * pull, islands, radii)


def _project(values: Floats, reference: Integers, count: int) -> Floats:
    """The leading principal components, by subspace iteration."""
    centre = values[reference].mean(axis=0)
    centred = values[reference] - centre
    axes = np.random.default_rng(0).standard_normal((values.shape[1], count), np.float32)
    for _ in range(3):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    projected: Floats = values @ axes - centre @ axes
    projected /= projected.std() + 1e-9
    return projected


def _means(features: Floats, groups: Integers, weights: Floats) -> Floats:
    sums = np.stack([np.bincount(groups, column * weights) for column in features.T], axis=1)
    means: Floats = sums / np.maximum(np.bincount(groups, weights), 1e-9)[:, None]
    return means.astype(np.float32)


def _whiten(features: Floats, bins: Integers, weights: Floats) -> Floats:
    """Measure each direction by how much contigs vary along it within a bin."""
    residuals = (features - _means(features, bins + 1, weights)[bins + 1])[bins >= 0]
    if len(residuals) < 2 * features.shape[1]:
        return features
    variances, axes = np.linalg.eigh(residuals.T.astype(np.float64) @ residuals / len(residuals))
    scaled: Floats = axes / np.sqrt(variances + 0.01 * variances.mean() + 1e-9)
    return features @ scaled.astype(np.float32)


def _cluster(features: Floats, weights: Floats) -> Integers:
    """k-means, started from contigs evenly spaced in the list. The clusters are numbered without gaps."""
    count = min(len(features) // _CONTIGS_IN_CLUSTER, _MOST_CLUSTERS)
    if count < 2:
        return np.zeros(len(features), np.int64)
    centres = features[np.linspace(0, len(features) - 1, count).astype(np.int64)]
    for _ in range(8):
        groups = np.unique(_squared_distances(features, centres).argmin(axis=1), return_inverse=True)[1]
        centres = _means(features, groups, weights)
    return groups


def _squared_distances(points: Floats, centres: Floats) -> Floats:
    squares = (points**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * points @ centres.T
    floored: Floats = np.maximum(squares, 1e-6)
    return floored


def _two_nearest(features: Floats, centres: Floats) -> tuple[Integers, Floats]:
    nearest, squares = np.empty((len(features), 2), np.int64), np.empty((len(features), 2))
    for part in slices(len(features), 2_048):
        distances = _squared_distances(features[part], centres)
        rows = np.arange(len(distances))
        for rank in range(2):
            found = nearest[part, rank] = distances.argmin(axis=1)
            squares[part, rank] = distances[rows, found]
            distances[rows, found] = np.inf
    return nearest, squares


def _offsets(residuals: Floats, groups: Integers, weights: Floats) -> Points:
    """Each island shows the two directions in which its contigs differ most, within the unit circle."""
    offsets = np.zeros(len(groups), np.complex64)
    order = np.argsort(groups, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        own = residuals[members].astype(np.float64)
        axes = np.linalg.eigh((own.T * np.sqrt(weights[members])) @ own)[1][:, -2:]
        flat = own @ axes
        flat /= np.sqrt((flat**2).mean(axis=0)) + 1e-6
        offsets[members] = flat[:, -1] + 1j * flat[:, 0]
    squeezed: Points = offsets / np.sqrt(2 + np.abs(offsets) ** 2)
    return squeezed


def _embed(centres: Floats) -> Points:
    """t-SNE of the islands, started from their principal components."""
    count = len(centres)
    centred = centres - centres.mean(axis=0)
    start = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    start = start / (start.std() + 1e-9) + np.random.default_rng(0).normal(0, 0.01, start.shape)
    places = start.astype(np.float32)
    if count > 3:
        ranks = np.argsort(np.argsort(_squared_distances(centres, centres) + np.diag([np.inf] * count)))
        affinity = np.exp(-np.minimum(ranks, 60) / 2, dtype=np.float32) * (
            1 - np.eye(count, dtype=np.float32)
        )
        affinity = (affinity + affinity.T) / (2 * affinity.sum())
        velocity = np.zeros_like(places)
        steps = 200 if count < 400 else 80
        for step in range(steps):
            closeness = 1 / (1 + _squared_distances(places, places))
            early = 4 if step < steps // 4 else 1
            forces = (early * affinity - closeness / (closeness.sum() - count + 1e-6)) * closeness
            velocity = 0.8 * velocity + count / 4 * (forces @ places - forces.sum(axis=1)[:, None] * places)
            places += velocity
    return np.ascontiguousarray(places).view(np.complex64)[:, 0]


def _fill_page(places: Points, aspect: float) -> Points:
    """Spread the islands evenly, in columns that keep their order from left to right and bottom to top."""
    columns = max(round(np.sqrt(len(places) * aspect)), 1)
    even = np.empty_like(places)
    for column, members in enumerate(np.array_split(np.argsort(places.real, kind="stable"), columns)):
        heights = (np.argsort(np.argsort(places[members].imag, kind="stable")) + 0.5) / len(members)
        even[members] = (column + 0.5) / columns * aspect + 1j * heights
    # Some of the uneven layout stays, since its gaps show which islands belong together.
    x, y = ((side - side.min()) / (np.ptp(side) + 1e-9) for side in (places.real, places.imag))
    mixed: Points = 0.5 * even + 0.5 * (x * aspect + 1j * y)
    return mixed


def _separate(places: Points, radii: Floats) -> Points:
    """Push overlapping islands apart."""
    room = 1.15 * (radii[:, None] + radii)
    for _ in range(6):
        first, second = np.nonzero(np.triu(np.abs(places[:, None] - places) < 2 * room, 1))
        for _ in range(15):
            gaps = places[first] - places[second] + 1e-6
            push = 0.4 * gaps * np.maximum(room[first, second] / np.abs(gaps) - 1, 0)
            np.add.at(places, first, push)
            np.subtract.at(places, second, push)
    return places
