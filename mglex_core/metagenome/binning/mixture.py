"""Expectation maximisation for the mixture of components and the background."""

from functools import partial

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.halving import cut_into_pieces
from mglex_core.metagenome.binning.likelihood import likeliest_groups
from mglex_core.metagenome.binning.members import best_groups, free_shares, grouped, rows_by_label
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.binning.proximity import nearest_groups
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.prior import length_closeness
from mglex_core.parallel import ordered_map, slices

LEAST_SHARE, LEAST_FINAL_SHARE = 0.02, 0.001  # smaller shares are dropped while searching, and at the end
_NEIGHBOURS, _CANDIDATES = 24, 5
_BLOCK = 4096


def with_pieces(problem: Problem, members: Membership, fineness: float) -> Membership:
    """Make new components of the contigs that are mostly in the background.

    With a `fineness` of 2 they are half as large.
    """
    space, lengths = problem.space, problem.lengths
    is_free = np.bincount(members.rows, members.shares, len(lengths)) < 0.5
    rows, members = np.flatnonzero(is_free), members.select(~is_free[members.rows])
    depth_noise = 1 / np.maximum(space.precisions[rows, 1:2], 1e-6)
    points = np.hstack([space.signatures[rows], space.levels[rows]])
    noise = np.hstack(
        [1 / space.signature_precisions[rows], depth_noise.repeat(space.levels.shape[1], axis=1)]
    )
    # Short contigs count as longer, since rare genomes are small, and long ones as shorter, to have company.
    sizes = np.clip(fineness * lengths[rows] / problem.tuning.piece_size, 1 / 150, 1 / 5)
    labels = cut_into_pieces(_given_groups(problem, rows), points, noise, sizes, problem.threads)
    labels += members.bin_count
    return grouped(
        np.append(members.rows, rows),
        np.append(members.bins, labels),
        np.append(members.shares, np.ones(len(rows))),
    )


def _given_groups(problem: Problem, rows: Integers) -> list[Integers]:
    """The places of the contigs on which all given binnings agree, set by set. Small sets go together."""
    labels = np.zeros(len(rows), np.int64)
    for binning in problem.binnings:
        labels = np.unique(labels * (len(binning.parents) + 1) + binning.labels[rows], return_inverse=True)[1]
    is_large = np.bincount(labels, problem.lengths[rows]) >= problem.tuning.long_contig
    return rows_by_label((labels + 1) * is_large[labels])


def with_candidates(problem: Problem, members: Membership, least: float = LEAST_SHARE) -> Membership:
    """Make each contig a member, with no share yet, of the nearby components that it may belong to."""
    count, fits = len(problem.lengths), problem.fit(members)
    sizes, everyone = members.totals(1.0), np.arange(members.bin_count)
    neighbours = nearest_groups(problem, fits.signatures, fits.levels, everyone, _NEIGHBOURS)
    homes, log_priors = best_groups(members, members.shares, count)[0], np.log(sizes + 1e-9)

    def candidates(rows: slice) -> Integers:
        found, scores = likeliest_groups(
            problem.space, fits, log_priors, rows, neighbours[homes[rows]], _CANDIDATES
        )
        is_kept = scores > scores[:, :1] + np.log(least)
        # A contig's own component flatters it here, most of all if the contig is long.
        is_kept[:, 1] |= problem.lengths[rows] > np.sqrt(problem.tuning.long_contig * 1000)
        return np.where(is_kept, found, -1)

    found = np.concatenate(list(ordered_map(candidates, slices(count, _BLOCK), problem.threads)))
    places, slots = np.nonzero(found[members.rows] == members.bins[:, None])
    found[members.rows[places], slots] = -1
    rows, slots = np.nonzero(found >= 0)
    return grouped(
        np.append(members.rows, rows),
        np.append(members.bins, found[rows, slots]),
        np.append(members.shares, np.zeros(len(rows))),
    )


def reassigned(problem: Problem, members: Membership, least: float = LEAST_SHARE) -> Membership:
    """One step of EM. Each contig keeps its best component."""
    shares = posterior_shares(problem, members)
    kept = (shares > least) | (
        best_groups(members, shares, len(problem.lengths))[0][members.rows] == members.bins
    )
    return grouped(members.rows[kept], members.bins[kept], shares[kept])


def posterior_shares(problem: Problem, members: Membership) -> Floats:
    """Each member's probability of its group, against the contig's other groups and the background."""
    count = len(problem.lengths)
    closeness = length_closeness(problem.lengths).astype(np.float32)
    usual = closeness.mean(axis=0)
    values = np.concatenate(problem.by_block(partial(_log_posteriors, problem, closeness, usual), members))
    free = free_shares(members.rows, members.shares, count)
    background = problem.background + np.log(closeness @ (free @ closeness + 0.5))
    highest = np.maximum(best_groups(members, values, count)[1], background)
    shares = np.exp(values - highest[members.rows])
    return np.asarray(
        shares / (np.bincount(members.rows, shares, count) + np.exp(background - highest))[members.rows]
    )


def _log_posteriors(problem: Problem, closeness: Floats, usual: Floats, members: Membership) -> Floats:
    """A component's prior is its number of contigs of about the member's length."""
    closeness, starts = closeness[members.rows], np.searchsorted(members.bins, np.arange(members.bin_count))
    counts = np.add.reduceat(closeness * members.shares[:, None], starts)
    sizes = counts.sum(axis=1, keepdims=True)
    own = sizes / (sizes + 2 * problem.tuning.prior_contigs) * 0.95
    counts = own * counts + (1 - own) * sizes * usual
    values = problem.log_likelihoods(members, 3)[1]
    return np.asarray(values + np.log(np.einsum("mk,mk->m", closeness, counts[members.bins]) + 1e-9))
