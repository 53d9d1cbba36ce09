"""Groups of contigs, and how far apart two of them are."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.clues import Clues

LONG_ENOUGH = 20_000  # bases; longer contigs weigh no more
_PRIOR_CONTIGS = 30  # a group's own scatter gets half the say when it has this many
_WIDEST = 6.0  # times the noise: a mixture of genomes must not pass for one wide genome


@dataclass(frozen=True)
class Group:
    rows: Integers
    size: int  # in bases
    count: float  # how many contigs of equal weight it is worth
    usual_length: float
    centre: Floats
    centre_noise: Floats
    noise: Floats
    covariance: Floats
    copies: Integers  # of each marker
    in_operons: int  # how many of those


def describe(rows: Integers, clues: Clues) -> Group:
    space = clues.space
    points, noise = space.points[rows], space.noise[rows]
    lengths = np.minimum(space.lengths[rows], LONG_ENOUGH).astype(np.float32)
    weights = lengths / lengths.sum()
    for _ in range(2):  # so that a few strangers do not widen the group
        weights = lengths / np.maximum(np.mean((points - weights @ points) ** 2 / noise, axis=1) / 2, 1)
        weights /= weights.sum()
    centre, count, usual_noise = weights @ points, 1 / float(weights @ weights), weights @ noise
    errors = points - centre
    unit = np.sqrt(np.outer(usual_noise, usual_noise))
    widths, axes = np.linalg.eigh((errors.T * weights) @ errors / unit)
    widths = np.minimum((widths * count + _PRIOR_CONTIGS + 1) / (count + _PRIOR_CONTIGS), _WIDEST)
    return Group(
        rows,
        int(space.lengths[rows].sum()),
        count,
        float(weights @ lengths),
        centre,
        weights**2 @ noise,
        usual_noise,
        (axes * widths) @ axes.T * unit,
        clues.genes.copies(rows),
        int(clues.genes.in_operons[rows].sum()),
    )


def separation(first: Group, second: Group, columns: slice = slice(None)) -> float:
    """The distance between the centres, in standard deviations along the direction that parts them best."""
    weight = np.clip(first.count / (first.count + second.count), 0.2, 0.8)
    covariance = (weight * first.covariance + (1 - weight) * second.covariance)[columns, columns]
    precision = np.linalg.inv(covariance)
    step = (first.centre - second.centre)[columns]
    by_chance = np.diag(precision) @ (first.centre_noise + second.centre_noise)[columns]
    return float(np.sqrt(max(step @ precision @ step - by_chance, 0)))


def rows_by_label(labels: Integers) -> list[Integers]:
    """The rows of each label that occurs, from 0 up."""
    order = np.argsort(labels, kind="stable")
    order = order[labels[order] >= 0]
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []
