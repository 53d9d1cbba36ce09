"""Whether the contigs of a bin come from one genome, judged by their composition and depth alone."""

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers, weighted_median

# Islands and plasmids seldom make up more of a genome than this share; of a small bin, these bases or share.
_LEAST_SHARE, _ISLAND_BASES, _ISLAND_SHARE = 0.13, 100_000, 0.25
# Squared, in units of the spread of 20 kb pieces of one genome. Two genera typically lie 500 apart.
_APART = 45
_SCATTERED = 1.5  # times the variance of one genome, for half of the bases
_DEGREES = 10  # of Student's t, whose heavy tails keep a few odd contigs from forming a group
_ROUNDS = 10
_OTHER_DEPTH, _OTHER_DEPTH_SHARE = 0.4, 0.18  # 0.4 is a factor of 2.3 in all samples


def mixed_by_composition(signatures: Floats, variances: Floats, lengths: Integers) -> bool:
    """True if the contigs form two distinct groups, or scatter like those of many genomes."""
    precisions = 1 / variances.mean(axis=1)
    weights = precisions / precisions.sum()
    residuals = signatures - weights @ signatures
    misfits = (residuals**2 / variances).mean(axis=1)
    if weighted_median(misfits, lengths) > _SCATTERED:
        return True
    tamed = residuals / np.sqrt(np.maximum(misfits, 1))[:, None]
    excess, directions = np.linalg.eigh((tamed.T * weights) @ tamed - np.diag(weights @ variances))
    return any(
        _separation(residuals, variances, lengths, residuals @ directions[:, axis] > 0) > _APART
        for axis in (-1, -2)
        if excess[axis] > _APART * _LEAST_SHARE / 4  # two such groups would add more than this
    )


def mixed_by_depth(depth: Floats, lengths: Integers) -> bool:
    """True if a good part of the bases is far from the bin's median depths."""
    far = depth_difference(depth, weighted_median(depth, lengths)) > _OTHER_DEPTH
    return bool(lengths[far].sum() > _OTHER_DEPTH_SHARE * lengths.sum())


def depth_difference(one: Floats, other: Floats) -> Floats:
    """Bray-Curtis, over the last axis. The 1 keeps the few reads of depths near zero from counting."""
    difference: Floats = np.abs(one - other).sum(axis=-1) / (one.sum(axis=-1) + other.sum(axis=-1) + 1)
    return difference


def _separation(points: Floats, variances: Floats, lengths: Integers, start: Flags) -> float:
    """The squared distance between two fitted groups, less if they are wide along the line that joins them.

    One genome's contigs often stretch far in one direction, but with no gap.
    """
    axes, second = points.shape[1], start.astype(np.float64)
    inverse, precisions = 1 / variances, 1 / variances.mean(axis=1)
    scaled = points * inverse
    squares = (points * scaled).sum(axis=1)
    misfits = np.zeros((2, len(points)))
    for _ in range(_ROUNDS):
        weights = np.array([1 - second, second]) * precisions / np.maximum(misfits / axes, 1)
        totals = weights.sum(axis=1) + 1e-9
        centres = weights @ points / totals[:, None]
        misfits = squares - 2 * centres @ scaled.T + centres**2 @ inverse.T
        prior = min(max(second.mean(), 0.01), 0.99)
        ratios = ((_DEGREES + misfits[1]) / (_DEGREES + misfits[0])) ** ((_DEGREES + axes) / 2)
        last, second = second, prior / (prior + (1 - prior) * ratios)
        if np.abs(second - last).max() < 0.01:
            break
    least = np.clip(_ISLAND_BASES / lengths.sum(), _LEAST_SHARE, _ISLAND_SHARE)
    if not least < lengths @ second / lengths.sum() < 1 - least:
        return 0
    line = centres[1] - centres[0]
    offsets = (points - centres[(second > 0.5).astype(np.int64)]) @ line
    width = weighted_median(np.abs(offsets) / np.sqrt(variances @ line**2), lengths) / 0.675
    return float((line @ line - axes * (1 / totals).sum()) / max(float(width), 1) ** 2)
