"""How many differences from its contig a short read may have, given the errors of its own sample.

Damaged ancient DNA and noisy runs often fall below the usual least identity. Their error rate is taken from
the reads with no difference or one, since reads of related species, which have many, must not raise it.
"""

import numpy as np

from mglex_core.arrays import Integers

SHORT_READ_IDENTITY, LONG_READ_IDENTITY = 0.97, 0.75
LONGEST_SHORT_READ = 350
_PRIOR_BASES = 5_000  # flawless bases, so that a handful of reads cannot loosen the filter
_TOLERATED_LOSS = 0.02  # of a sample's bases; less is not worth reading the file again
_KEPT_SHARE = 0.999


def error_rate(flawless_bases: int, reads_with_one_error: int) -> float:
    """Among reads of length L, those with one error are `L * rate / (1 - rate)` times those with none."""
    return reads_with_one_error / (flawless_bases + reads_with_one_error + _PRIOR_BASES)


def allowed_errors(rate: float, reads_by_length: Integers, all_bases: int) -> Integers | None:
    """For each length, the errors that nearly all reads stay within. None if the usual identity serves."""
    lengths = np.arange(LONGEST_SHORT_READ + 1)
    chances = np.zeros((len(lengths), len(lengths)))  # binomial, by length and number of errors
    chances[0, 0] = 1
    for length in lengths[1:]:
        chances[length] = (1 - rate) * chances[length - 1]
        chances[length, 1:] += rate * chances[length - 1, :-1]
    at_most = chances.cumsum(axis=1)
    lost = 1 - at_most[lengths, (lengths * (1 - SHORT_READ_IDENTITY)).astype(np.int64)]
    if (lost * lengths * reads_by_length).sum() <= _TOLERATED_LOSS * all_bases:
        return None
    allowed: Integers = np.sum(at_most < _KEPT_SHARE, axis=1)
    return allowed
