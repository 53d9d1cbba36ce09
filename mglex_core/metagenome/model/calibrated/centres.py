"""What the calibrated submodels share in estimating a bin's centre."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats
from mglex_core.metagenome.model.membership import Membership

REFERENCE_LENGTH = 1000.0


@dataclass(frozen=True)
class Centres:
    """Weighted means, and for each member the mean of the rest of its bin."""

    means: Floats  # (bins, dimensions)
    weights: Floats  # (bins,)
    others: Floats  # (members, dimensions)
    own_part: Floats  # (members,) the member's part in its bin's mean
    shares: Floats  # (members,) as in the membership, but 0 for a member that is alone


def fit_centres(points: Floats, weights: Floats, members: Membership) -> Centres:
    """`points` and `weights` have a row for each member."""
    totals = members.totals(weights)
    means = members.sums(points, weights) / np.maximum(totals, 1e-30)[:, None]
    own_part = members.shares * weights / totals[members.bins]
    has_others = own_part < 0.99
    own_part *= has_others
    others = means.astype(points.dtype).take(members.bins, axis=0)
    others -= points
    others *= (1 / (1 - own_part)).astype(points.dtype)[:, None]
    others += points
    return Centres(means, totals, others, own_part, members.shares * has_others)
