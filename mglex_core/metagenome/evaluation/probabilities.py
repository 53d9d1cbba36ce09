"""How good soft assignments are. `truth` is (contigs, genomes) and `prediction` is (contigs, bins)."""

from dataclasses import dataclass
from math import nan

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from mglex_core.arrays import Flags, Floats, Integers

INTERVALS = 10


def shared_bases(truth: csr_array, prediction: csr_array, lengths: Integers) -> csr_array:
    """The expected bases that each bin (row) has of each genome."""
    return csr_array(prediction.T @ diags_array(lengths.astype(np.float64)) @ truth)


def match_bins(shared: csr_array, fixed: Integers) -> Integers:
    """Each bin's genome, or -1: the `fixed` ones, and for the rest the pairing that shares the most bases.

    No genome is used twice. Of all such pairings, this one has the least mean squared error.
    """
    bins = np.flatnonzero(fixed < 0)
    genomes = np.setdiff1d(np.arange(shared.shape[1]), fixed)
    gains = shared[bins][:, genomes]
    gains.eliminate_zeros()
    # A private column lets each bin go unmatched. Zero would mean no edge, so every edge gains one.
    gains.data += 1
    rows, columns = min_weight_full_bipartite_matching(
        csr_array(hstack([gains, eye_array(len(bins))])), maximize=True
    )
    matched, real = fixed.copy(), columns < len(genomes)
    matched[bins[rows[real]]] = genomes[columns[real]]
    return matched


def mean_squared_error(
    truth: csr_array, prediction: csr_array, lengths: Integers, matched: Integers
) -> float:
    """Equation 36 of the MGLEX supplement, which is a root. An unmatched bin is a genome with no contigs."""
    genomes, bins = truth.shape[1], len(matched)
    columns = np.where(matched >= 0, matched, genomes + np.arange(bins))
    difference = truth @ eye_array(genomes, genomes + bins) - prediction @ csr_array(
        (np.ones(bins), (np.arange(bins), columns)), (bins, genomes + bins)
    )
    return float(np.sqrt(lengths @ difference.power(2).sum(axis=1) / (4 * lengths.sum())))


def mean_pairwise_coclustering(truth: csr_array, prediction: csr_array) -> float:
    """Equation 37: the chance that two contigs of a genome share a bin, averaged over genomes with two.

    The sum over pairs is the square of a sum less its diagonal, so no pair is visited.
    """
    squares = truth.power(2)
    together = (truth.T @ prediction).power(2).sum(axis=1) - squares.T @ prediction.power(2).sum(axis=1)
    pairs = truth.sum(axis=0) ** 2 - squares.sum(axis=0)
    has_pairs = pairs > 1e-9
    return float(np.mean(np.maximum(together[has_pairs], 0) / pairs[has_pairs])) if has_pairs.any() else nan


@dataclass(frozen=True)
class Calibration:
    """Stated against observed chances, in those tenths of the range that hold any contig."""

    intervals: Integers
    contigs: Integers
    stated: Floats
    observed: Floats

    @property
    def expected_error(self) -> float:
        gaps = np.abs(self.stated - self.observed)
        return float(np.average(gaps, weights=self.contigs)) if len(gaps) else nan


def calibrate(probabilities: Floats, right: Flags) -> Calibration:
    intervals = np.minimum((probabilities * INTERVALS).astype(np.int64), INTERVALS - 1)
    used, places, contigs = np.unique(intervals, return_inverse=True, return_counts=True)
    stated, observed = (np.bincount(places, values) / contigs for values in (probabilities, right))
    return Calibration(used, contigs, stated, observed)
