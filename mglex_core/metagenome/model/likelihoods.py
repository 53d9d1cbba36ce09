"""Scores of contigs against bins, in long form."""

from dataclasses import dataclass

from mglex_core.arrays import Floats, Integers

# A pruned table holds every row that has this share of its contig at this beta, or this p-value.
LOWEST_BETA, LOWEST_SHARE, LOWEST_P_VALUE = 0.25, 0.001, 0.001
DECIMALS = 4


@dataclass(frozen=True)
class Likelihoods:
    """Row i scores contig `names[contigs[i]]` against bin `bin_names[bins[i]]`. `contigs` ascends."""

    names: list[str]
    lengths: Integers
    bin_names: list[str]  # may include `UNBINNED`
    contigs: Integers
    bins: Integers
    log_likelihoods: Floats  # ready to normalise
    p_values: Floats  # NaN for `UNBINNED`
    pruned: bool
