"""From likelihoods to probabilities, and from those to one bin a contig."""

from dataclasses import replace

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.model.likelihoods import Likelihoods

DEFAULT_MIN_PROBABILITY = 0.6
FITS_NO_BIN, AMBIGUOUS = "fits_no_bin", "ambiguous"
_LEAST_NEXT_PROBABILITY = 0.0001  # tables have four decimals


def posterior_probabilities(table: Likelihoods, beta: float = 1.0) -> Floats:
    """One probability for each row of the table; a contig's add up to 1."""
    values = table.log_likelihoods
    shares = np.exp(beta * (values - values[_best_rows(table, values)][table.contigs]))
    probabilities: Floats = shares / np.bincount(table.contigs, shares)[table.contigs]
    return probabilities


def assign_contigs(table: Likelihoods, probabilities: Floats, min_probability: float) -> Bins:
    """Each contig's most probable bin, if that is probable enough.

    For an unbinned contig the probability is that of the outcome that came first: none of the bins, or a bin.
    """
    best = _best_rows(table, table.log_likelihoods)
    names = np.array(table.bin_names, object)[table.bins[best]]
    chances = probabilities[best]
    reasons = np.where(names == UNBINNED, FITS_NO_BIN, np.where(chances < min_probability, AMBIGUOUS, ""))
    bins = np.where(reasons == "", names, UNBINNED)
    return Bins(table.names, bins.tolist(), chances, table.lengths, reasons.tolist())


def with_next_bins(bins: Bins, table: Likelihoods, probabilities: Floats) -> Bins:
    """Add each contig's likeliest bin other than its own. `bins` has the contigs of the table."""
    names = np.array(table.bin_names, object)
    is_own = table.bins == positions(bins.bins, table.bin_names)[table.contigs]
    others = np.where(is_own | (names == UNBINNED)[table.bins], 0, probabilities)
    best = _best_rows(table, others)
    has_next = others[best] >= _LEAST_NEXT_PROBABILITY
    next_bins = np.where(has_next, names[table.bins[best]], "")
    return replace(bins, next_bins=next_bins.tolist(), next_probabilities=others[best] * has_next)


def _best_rows(table: Likelihoods, values: Floats) -> Integers:
    """Of equal rows, the one whose bin's name comes first."""
    if not len(values):
        return np.zeros(0, np.int64)
    starts = np.flatnonzero(np.diff(table.contigs, prepend=-1))
    best = np.flatnonzero(values == np.maximum.reduceat(values, starts)[table.contigs])
    rank = np.argsort(np.argsort(table.bin_names))
    best = best[np.lexsort((rank[table.bins[best]], table.contigs[best]))]
    return best[np.flatnonzero(np.diff(table.contigs[best], prepend=-1))]
