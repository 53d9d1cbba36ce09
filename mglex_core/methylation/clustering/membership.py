"""Which cluster each read belongs to, by the sites at which the clusters differ."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.methylation.clustering.patterns import call_chances, site_levels, sum_over_calls, tally
from mglex_core.methylation.clustering.reads import UNASSIGNED
from mglex_core.methylation.clustering.search import Patterns
from mglex_core.methylation.clustering.separation import differing_sites

LEAST_PROBABILITY = 0.8
_LEAST_ODDS = 3  # that a read's own calls must give, whatever the clusters' shares
_ROUNDS, _SHARE_STEPS = 5, 30


@dataclass(frozen=True)
class Membership:
    labels: Integers  # of each pattern
    probabilities: Floats  # of its likeliest cluster
    shares: Floats
    differing: Flags  # of each site


def assign(patterns: Patterns, labels: Integers, sites: int) -> Membership:
    """Reads that cannot tell drop out, and the sites are judged again without them."""
    for _ in range(_ROUNDS):
        result = _assign_once(patterns, labels, tally(patterns, labels, sites))
        if (result.labels == labels).all() or result.labels.max() < 1:
            break
        labels = result.labels
    return result


def _assign_once(patterns: Patterns, labels: Integers, tallies: Integers) -> Membership:
    differing = differing_sites(tallies)
    chances = call_chances(tallies, site_levels(tallies), 1)
    sums = sum_over_calls(patterns, np.log(chances) * differing[:, None])
    logs = np.where(labels[:, None] == np.arange(len(tallies)), sums[:, 1], sums[:, 0])
    logs /= _inflation(patterns, labels, chances[0], differing)[:, None]
    likelihoods = np.exp(logs - logs.max(1, keepdims=True))
    tells = likelihoods.min(1) * _LEAST_ODDS < 1
    shares, weights = np.full(len(tallies), 1 / len(tallies)), patterns.counts * tells
    for _ in range(_SHARE_STEPS if tells.any() else 0):
        shares = shares * ((weights / (likelihoods @ shares)) @ likelihoods) / weights.sum()
    best = (likelihoods * shares).argmax(1)
    own = likelihoods[np.arange(len(best)), best]
    probabilities = own * shares[best] / (likelihoods @ shares)
    is_sure = (probabilities >= LEAST_PROBABILITY) & (likelihoods.min(1) * _LEAST_ODDS < own)
    return Membership(np.where(is_sure, best, UNASSIGNED), probabilities, shares, differing)


def _inflation(patterns: Patterns, labels: Integers, chances: Floats, differing: Flags) -> Floats:
    """How many of a read's calls are worth one, given their correlation within the reads of a cluster."""
    residuals = (np.arange(2) - chances[:, :, 1:]) * differing[:, None]
    rows = np.flatnonzero(labels != UNASSIGNED)
    sums = sum_over_calls(patterns, np.stack([residuals, residuals**2], axis=1))
    totals, squares = sums[rows, labels[rows]].T
    calls = sum_over_calls(patterns, np.repeat(differing[:, None], 2, axis=1))
    others, counts = np.maximum(calls - 1, 0), patterns.counts[rows]
    correlation = counts @ (totals**2 - squares) / max(counts @ (squares * others[rows]), 1e-9)
    return np.asarray(1 + others * np.clip(correlation, 0, 1))
