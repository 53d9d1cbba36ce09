"""Depths as levels whose noise is the same at any depth: logarithms when deep, square roots near zero."""

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.signatures import LONG
from mglex_core.metagenome.binning.tuning import Tuning
from mglex_core.metagenome.model.membership import Membership

_ONE_DEVIATION = 0.68  # the share of a normal distribution within it
_FEWEST_CONTIGS, _ENOUGH_CONTIGS = 5, 50  # to measure a genome's noise


def level_noise(lengths: Floats | Integers | float, tuning: Tuning) -> Floats:
    """The usual variance of a contig's level within its genome."""
    return tuning.depth_noise * (1 + tuning.depth_noise_length / np.asarray(lengths, np.float32))


def presence(levels: Floats) -> Floats:
    """From 0 with no reads to 1 when deep: how far a level moves with the logarithm of the copy number."""
    return np.tanh(levels / 2)


def learn_levels(depth: Floats, lengths: Integers, genomes: Membership, tuning: Tuning) -> Floats:
    """(contigs, samples), the same in whatever unit each sample is. A row of NaN stays one."""
    is_known, units = (
        np.asarray(~np.isnan(depth).any(axis=1)),
        tuning.least_unit * _mean_depths(depth, lengths),
    )
    genomes = genomes.select(is_known[genomes.rows])
    groups = [genomes.rows[places] for places in genomes.groups() if len(places) >= _FEWEST_CONTIGS]
    if groups:
        needed = [_needed_units(depth[rows], level_noise(lengths[rows], tuning)) for rows in groups]
        sizes = np.minimum([len(rows) for rows in groups], _ENOUGH_CONTIGS)
        usual = np.quantile(needed, 0.75, axis=0, weights=sizes, method="inverted_cdf")
        units = np.maximum(units, usual)  # so a noisy sample gets a large unit, and counts for little
    return _levels(depth / units)


def absences(depth: Floats, lengths: Integers, tuning: Tuning) -> Floats:
    """From 1 with no reads to 0 when deep. By the least unit, as a learned one may exceed most depths."""
    return np.asarray(1 / (1 + np.nan_to_num(depth) / (tuning.least_unit * _mean_depths(depth, lengths))))


def overall_levels(depth: Floats, lengths: Integers, tuning: Tuning) -> Floats:
    """One level a contig, for all samples together, in a unit that owes nothing to any binning."""
    return _levels((depth / _mean_depths(depth, lengths)).mean(axis=1) / tuning.least_unit)


def _levels(depth: Floats) -> Floats:
    return np.asarray(2 * np.arcsinh(np.sqrt(depth)), np.float32)


def _mean_depths(depth: Floats, lengths: Integers) -> Floats:
    weights = np.minimum(lengths, LONG) * ~np.isnan(depth).any(axis=1)
    return np.asarray(np.maximum(weights @ np.nan_to_num(depth) / max(weights.sum(), 1), 1e-20))


def _needed_units(depth: Floats, noise: Floats) -> Floats:
    """For each sample, the unit at which one genome's levels have the usual noise.

    A level's variance is 4 / (unit + depth) times that of the square root of the depth.
    """
    roots = np.sqrt(depth)
    middles = np.median(roots, axis=0)
    return np.asarray(
        4 * np.quantile((roots - middles) ** 2 / noise[:, None], _ONE_DEVIATION, axis=0) - middles**2
    )
