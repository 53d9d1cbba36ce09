"""Holding training contigs out, to set what would be flattered by a fit to them."""

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.metagenome.model.membership import Membership


def deal_folds(members: Membership, count: int) -> Integers:
    """Each member's fold. Contigs are dealt out bin by bin, and all rows of a contig go to one fold."""
    folds = np.zeros(members.rows.max(initial=0) + 1, np.int64)
    order = np.lexsort((members.bins, members.shares > 0.5))
    folds[members.rows[order]] = np.arange(len(order)) % count
    return folds[members.rows]


def sample_each_bin(members: Membership, most: int) -> Membership:
    """At most so many evenly spaced members of each bin, bin by bin."""
    chosen = (group[:: max(1, -(-len(group) // most))] for group in members.groups())
    return members.select(np.concatenate([np.zeros(0, np.int64), *chosen]))
