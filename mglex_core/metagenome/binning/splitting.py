"""Parting groups that hold more than one genome."""

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.metagenome.binning.clues import Clues
from mglex_core.metagenome.binning.distinctness import distinctness
from mglex_core.metagenome.binning.groups import LONG_ENOUGH, Group, describe

_COMPONENTS, _CONTIGS_PER_COMPONENT = 6, 8
_ROUNDS = 10
_CUTS = 2
_PLAINLY = 1.7


def split_genomes(rows: Integers, clues: Clues, smallest: int) -> list[Integers]:
    """Halve for as long as the halves are different genomes."""
    genomes, waiting = [], [rows]
    while waiting:
        rows = waiting.pop()
        sides = _clearest_cuts(rows, clues, smallest)
        values = [
            _worth(describe(rows[side], clues), describe(rows[~side], clues), clues, smallest)
            for side in sides
        ]
        if max(values, default=0) > 1:
            side = sides[int(np.argmax(values))]
            waiting += [rows[side], rows[~side]]
        else:
            genomes.append(rows)
    return genomes


def _worth(first: Group, second: Group, clues: Clues, smallest: int) -> float:
    """Over 1 for a cut to make. A part too small for a group must be plainly of another genome."""
    return distinctness(first, second, clues) / (1 if min(first.size, second.size) >= smallest else _PLAINLY)


def _clearest_cuts(rows: Integers, clues: Clues, smallest: int) -> list[Flags]:
    """Those that a mixture of two Gaussians finds among the group's first principal components."""
    lengths = clues.space.lengths[rows]
    if len(rows) < 2 or lengths.sum() < 2 * smallest:
        return []
    errors, weights = _standardised(clues.space.points[rows], clues.space.noise[rows], lengths)
    widths, axes = np.linalg.eigh((errors.T * weights) @ errors)
    count = int(np.clip(1 / (weights @ weights) / _CONTIGS_PER_COMPONENT, 1, _COMPONENTS))
    scores = errors @ (axes[:, -count:] / np.sqrt(np.abs(widths[-count:]) + 1e-9))

    starts = [*scores.T]
    if clues.space.has_depth:
        starts.append(errors[:, clues.space.signature_size])
    for first, second in clues.genes.rivals(rows):
        starts.append((errors - (errors[first] + errors[second]) / 2) @ (errors[first] - errors[second]))
    sides, clarity = _fit_mixtures(scores, weights, np.column_stack(starts))

    sizes = lengths @ sides
    usable = np.flatnonzero(np.minimum(sizes, lengths.sum() - sizes) >= min(smallest, lengths.sum() / 4))
    cuts: list[Flags] = []
    for start in usable[np.argsort(-clarity[usable], kind="stable")]:
        if len(cuts) < _CUTS and all(0.03 < weights @ (sides[:, start] == cut) < 0.97 for cut in cuts):
            cuts.append(sides[:, start])
    return cuts


def _standardised(points: Floats, noise: Floats, lengths: Integers) -> tuple[Floats, Floats]:
    """The points around their centre in units of the noise, and weights in which outliers count less."""
    capped = np.minimum(lengths, LONG_ENOUGH).astype(np.float32)
    weights = capped / capped.sum()
    for _ in range(2):
        distances = np.mean((points - weights @ points) ** 2 / noise, axis=1)
        weights = capped / np.maximum(distances / (2 * np.median(distances) + 1e-9), 1)
        weights /= weights.sum()
    return (points - weights @ points) / np.sqrt(weights @ noise), weights


def _fit_mixtures(scores: Floats, weights: Floats, starts: Floats) -> tuple[Flags, Floats]:
    """EM from a cut through the middle of each start, and from one through its longer tail.

    The scores are white, so the shared covariance follows from the step between the two means. The result is
    each contig's side in each run, and each run's squared separation.
    """
    starts = starts / (np.sqrt(weights @ starts**2) + 1e-9)
    shares = np.hstack([starts > 0, starts * np.sign(weights @ starts**3) > 1]).astype(np.float32)
    for _ in range(_ROUNDS):
        part = (weights @ shares).clip(1e-3, 1 - 1e-3)
        step = (scores.T * weights) @ shares / (part * (1 - part))
        square = (step**2).sum(axis=0)
        within = np.maximum(1 - part * (1 - part) * square, 1e-3)
        odds = (scores @ step - (0.5 - part) * square) / within + np.log(part / (1 - part))
        shares = 1 / (1 + np.exp(-odds.clip(-30, 30)))
    return odds > 0, square / within
