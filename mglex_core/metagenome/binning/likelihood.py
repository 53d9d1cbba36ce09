"""The likelihood of a contig in a group of contigs: Student's t in each block, without the contig itself.

Log densities here leave out the terms that depend on the contig alone.
"""

import math
from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.jit import summing_kernel
from mglex_core.metagenome.binning.signatures import LONG
from mglex_core.metagenome.binning.space import ABSOLUTE, COMPOSITION, RELATIVE, Space
from mglex_core.metagenome.model.membership import Membership
from mglex_core.parallel import slices

NO_DENSITY = -1e4  # of a contig that is alone in its group
_ALONE = 1e-3  # of a group's weight
_BLOCK = 8192


class Fits(NamedTuple):
    """A row for each group."""

    signatures: Floats
    levels: Floats
    directions: Floats  # of absolute depth among the samples, of length 1
    totals: Floats  # the precision of the centre in composition, and in depth
    scales: Floats  # of each block: the group's variance as a multiple of the usual


def fit_groups(space: Space, members: Membership, rounds: int = 2) -> tuple[Fits, Floats]:
    """The groups, and each member's log density in the rest of its own. Members are in order of group."""
    count, samples = members.bin_count, space.levels.shape[1]
    widths = space.signatures.shape[1], samples, samples, 2, 3
    fits = Fits(*(np.ones((count, width), np.float32) for width in widths))
    starts = np.searchsorted(members.bins, np.arange(count + 1))
    shares = members.shares.astype(np.float32)
    weights, densities = shares[:, None] * space.precisions[members.rows, :2], np.empty_like(shares)
    _fit(space, starts, members.rows, shares, rounds, fits, weights, densities)
    return fits, densities


def likeliest_groups(
    space: Space, fits: Fits, log_priors: Floats, rows: slice, candidates: Integers, most: int
) -> tuple[Integers, Floats]:
    """For each contig, the best of its row of `candidates` and their scores, best first; else -1."""
    found = np.full((len(candidates), most), -1, np.int64)
    scores = np.full(found.shape, np.finfo(np.float32).min, np.float32)
    widths = -0.5 * space.sizes * space.weights * np.log(fits.scales)
    _likeliest(space, fits, log_priors.astype(np.float32), widths, rows.start, candidates, found, scores)
    return found, scores


def background_densities(space: Space, lengths: Integers) -> Floats:
    """The log density of each contig in a genome of which nothing is known."""
    parts = np.minimum(lengths, LONG).astype(np.float32)
    parts /= parts.sum()
    size, tail = space.signatures.shape[1], float(space.tail)
    blocks, centre = slices(len(lengths), _BLOCK), parts @ space.signatures
    densities = np.empty(len(lengths), np.float32)
    for rows in blocks:
        precisions = space.signature_precisions[rows]
        widths = 1 + precisions * space.novelty
        squares = ((space.signatures[rows] - centre) ** 2 * precisions / widths).sum(axis=1)
        densities[rows] = np.log(widths).sum(axis=1) + (tail + size) * np.log1p(squares / tail)
    densities *= -0.5 * space.weights[COMPOSITION]

    if (known := space.precisions[:, ABSOLUTE] > 0).any():
        parts, size, tail = parts[known] / parts[known].sum(), space.levels.shape[1], float(space.tail)
        squares = (space.levels[known] - parts @ space.levels[known]) ** 2
        variances = parts @ squares + 1
        widths = np.log(variances).sum() + size * np.log(space.precisions[known, ABSOLUTE])
        densities[known] -= 0.5 * (widths + (tail + size) * np.log1p(squares @ (1 / variances) / tail))
        densities[known] += _log_constant(size, tail) - _log_constant(1, tail) - _log_constant(size - 1, tail)
    return densities


def _log_constant(size: float, tail: float) -> float:
    return math.lgamma((tail + size) / 2) - math.lgamma(tail / 2) - size / 2 * math.log(tail)


@summing_kernel
def _squares(space: Space, row: int, fits: Fits, group: int) -> tuple[np.float32, np.float32, np.float32]:
    """The squared distance from the group's centre in each block, in units of the contig's noise."""
    composition = along = whole = zero = np.float32(0)
    for place in range(space.signatures.shape[1]):
        error = space.signatures[row, place] - fits.signatures[group, place]
        composition += error * error * space.signature_precisions[row, place]
    for sample in range(space.levels.shape[1]):
        error = space.levels[row, sample] - fits.levels[group, sample]
        along += error * fits.directions[group, sample]
        whole += error * error
    along *= along
    across = max(whole - along, zero)
    return composition, along * space.precisions[row, ABSOLUTE], across * space.precisions[row, RELATIVE]


@summing_kernel
def _log_density(space: Space, block: int, square: np.float32, width: np.float32) -> np.float32:
    size, tail, half, one = space.sizes[block], space.tail, np.float32(0.5), np.float32(1)
    misfit: np.float32 = size * np.log(width) + (tail + size) * np.log(one + square / tail)
    return np.float32(-half * space.weights[block] * misfit)


@summing_kernel
def _centre(
    space: Space, rows: Integers, weights: Floats, first: int, last: int, fits: Fits, group: int
) -> None:
    for place in range(space.signatures.shape[1]):
        fits.signatures[group, place] = 0
    for sample in range(space.levels.shape[1]):
        fits.levels[group, sample] = 0
    in_composition = in_depth = length = 1e-12
    for member in range(first, last):
        row, weight, depth_weight = rows[member], weights[member, 0], weights[member, 1]
        if weight > 0:
            in_composition += weight
            in_depth += depth_weight
            for place in range(space.signatures.shape[1]):
                fits.signatures[group, place] += weight * space.signatures[row, place]
            for sample in range(space.levels.shape[1]):
                fits.levels[group, sample] += depth_weight * space.levels[row, sample]
    fits.totals[group, 0], fits.totals[group, 1] = in_composition, in_depth
    for place in range(space.signatures.shape[1]):
        fits.signatures[group, place] /= in_composition
    for sample in range(space.levels.shape[1]):
        fits.levels[group, sample] /= in_depth
        fits.directions[group, sample] = math.tanh(fits.levels[group, sample] / 2) + 1e-3
        length += fits.directions[group, sample] ** 2
    for sample in range(space.levels.shape[1]):
        fits.directions[group, sample] /= math.sqrt(length)


@summing_kernel
def _fit(
    space: Space,
    starts: Integers,
    rows: Integers,
    shares: Floats,
    rounds: int,
    fits: Fits,
    weights: Floats,
    densities: Floats,
) -> None:
    """EM for each group. A member's `weights` in the two centres fall as it proves an outlier."""
    one, alone, sizes, tail = np.float32(1), np.float32(_ALONE), space.sizes, space.tail
    for group in range(len(starts) - 1):
        for turn in range(rounds):
            _centre(space, rows, weights, starts[group], starts[group + 1], fits, group)
            total0, total1 = fits.totals[group, 0], fits.totals[group, 1]
            scale0, scale1, scale2 = fits.scales[group, 0], fits.scales[group, 1], fits.scales[group, 2]
            sum0 = sum1 = sum2 = count0 = count1 = count2 = space.prior_contigs
            is_last = turn == rounds - 1
            for member in range(starts[group], starts[group + 1]):
                row, share = rows[member], shares[member]
                rest0, rest1 = total0 - weights[member, 0], max(total1 - weights[member, 1], alone * total1)
                densities[member] = NO_DENSITY
                if rest0 < alone * max(total0, one) or (share == 0 and not is_last):
                    continue
                # Without the member, the centre is further from it, and less certain.
                width0, width1 = (
                    one + space.precisions[row, 0] / rest0,
                    one + space.precisions[row, 1] / rest1,
                )
                square0, square1, square2 = _squares(space, row, fits, group)
                square0 *= (total0 / rest0) ** 2 / width0
                square1 = square1 * (total1 / rest1) ** 2 / width1 + space.floors[row, 1]
                square2 = square2 * (total1 / rest1) ** 2 / width1 + space.floors[row, 2]
                has_absolute, has_relative = space.precisions[row, 1] > 0, space.precisions[row, 2] > 0
                if is_last:
                    density = _log_density(space, 0, square0 / scale0, scale0 * width0)
                    if has_absolute:
                        density += _log_density(space, 1, square1 / scale1, scale1 * width1)
                    if has_relative:
                        density += _log_density(space, 2, square2 / scale2, scale2 * width1)
                    densities[member] = density
                    continue
                trust = share * (tail + sizes[0]) / (tail + square0 / scale0)
                sum0, count0 = sum0 + trust * square0 / sizes[0], count0 + trust
                weights[member, 0] = trust * space.precisions[row, 0]
                if has_absolute:
                    trust = share * (tail + one) / (tail + square1 / scale1)
                    sum1, count1 = sum1 + trust * square1, count1 + trust
                    if has_relative:
                        other = share * (tail + sizes[2]) / (tail + square2 / scale2)
                        sum2, count2 = sum2 + other * square2 / sizes[2], count2 + other
                        trust = min(trust, other)
                    weights[member, 1] = trust * space.precisions[row, 1]
            if not is_last:
                fits.scales[group, 0] = sum0 / count0
                fits.scales[group, 1] = sum1 / count1
                fits.scales[group, 2] = sum2 / count2


@summing_kernel
def _likeliest(
    space: Space,
    fits: Fits,
    log_priors: Floats,
    widths: Floats,
    first_row: int,
    candidates: Integers,
    found: Integers,
    scores: Floats,
) -> None:
    one, most = np.float32(1), found.shape[1]
    for contig in range(len(candidates)):
        row = first_row + contig
        for place in range(candidates.shape[1]):
            group = candidates[contig, place]
            squares, score = _squares(space, row, fits, group), log_priors[group]
            for block in range(3):
                if space.precisions[row, block] > 0:
                    width = one + space.precisions[row, block] / fits.totals[group, min(block, 1)]
                    square = (squares[block] / width + space.floors[row, block]) / fits.scales[group, block]
                    score += widths[group, block] + _log_density(space, block, square, width)
            slot = most
            while slot and score > scores[contig, slot - 1]:
                slot -= 1
                if slot + 1 < most:
                    scores[contig, slot + 1], found[contig, slot + 1] = (
                        scores[contig, slot],
                        found[contig, slot],
                    )
                scores[contig, slot], found[contig, slot] = score, group
