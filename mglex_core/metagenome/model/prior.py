"""The chance of each bin before any evidence, by contig length: rare genomes assemble into short pieces."""

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.model.membership import Membership

_KNOTS = np.log(1000.0 * 3.0 ** np.arange(6))
_EVEN_SHARE = 0.05  # of the prior is spread evenly, since training contigs are seldom a fair sample


def fit_prior(lengths: Floats | Integers, members: Membership) -> Floats:
    """(knots, bins): the probability of each bin at each of a few lengths."""
    closeness = length_closeness(lengths[members.rows])
    counts = members.sums(closeness, np.ones(len(closeness))).T + 1
    prior: Floats = (1 - _EVEN_SHARE) * counts / counts.sum(
        axis=1, keepdims=True
    ) + _EVEN_SHARE / counts.shape[1]
    return prior


def flat_prior(bin_count: int) -> Floats:
    return np.full((len(_KNOTS), bin_count), 1 / max(bin_count, 1))


def log_prior(prior: Floats, lengths: Floats | Integers) -> Floats:
    return np.asarray(np.log(length_closeness(lengths) @ prior))


def length_closeness(lengths: Floats | Integers) -> Floats:
    """Weights that interpolate between the two nearest knots."""
    place = np.interp(np.log(lengths), _KNOTS, np.arange(len(_KNOTS)))
    return np.asarray(np.maximum(1 - np.abs(place[:, None] - np.arange(len(_KNOTS))), 0))
