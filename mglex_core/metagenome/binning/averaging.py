"""A second estimate of each contig's genome, from whole genomes instead of their components.

A component may gather the islands of two relatives, since they look alike, and then goes to one of them. As
a whole, each relative has its own depth, but fits its islands worse. The two estimates err on different
contigs, so their mean is better than either.
"""

from dataclasses import replace

import numpy as np

from mglex_core.metagenome.binning.joining import Genomes
from mglex_core.metagenome.binning.members import free_shares, pooled
from mglex_core.metagenome.binning.mixture import LEAST_FINAL_SHARE, posterior_shares, with_candidates
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.model.membership import Membership

_SHARPNESS = 1.5


def averaged(problem: Problem, genomes: Genomes) -> Genomes:
    """Long contigs keep their shares: they were weighed against whole genomes when these were joined."""
    first = genomes.members
    if not first.bin_count:
        return genomes
    # A genome's composition varies more than a component's.
    space = problem.space._replace(weights=problem.space.weights * np.array([0.5, 1, 1], np.float32))
    problem = problem.with_space(space)
    second = with_candidates(problem, first, LEAST_FINAL_SHARE)
    is_long = problem.lengths[second.rows] >= problem.tuning.long_contig
    shares = np.where(is_long, second.shares, posterior_shares(problem, second))
    members, places = pooled(
        np.append(first.rows, second.rows),
        np.append(first.bins, second.bins),
        np.append(first.shares, shares) / 2,
    )
    chances = np.ones(len(members.rows))
    chances[places[: len(first.rows)]] = genomes.joining_chances
    kept = members.shares > LEAST_FINAL_SHARE
    return Genomes(members.select(kept), chances[kept])


def sharpened(members: Membership, count: int) -> Membership:
    """The mean of two calibrated estimates is too doubtful."""
    free = free_shares(members.rows, members.shares, count)
    powers = members.shares**_SHARPNESS
    totals = np.bincount(members.rows, powers, count) + free**_SHARPNESS
    return replace(members, shares=(powers / totals[members.rows]).astype(np.float32))
