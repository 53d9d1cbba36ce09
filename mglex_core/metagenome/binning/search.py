"""The search for genomes: fit a mixture of components to the contigs, then join the components."""

from dataclasses import replace

import numpy as np

from mglex_core.metagenome.binning.joining import join_components
from mglex_core.metagenome.binning.members import best_groups, from_labels
from mglex_core.metagenome.binning.mixture import LEAST_FINAL_SHARE, reassigned, with_candidates, with_pieces
from mglex_core.metagenome.binning.moves import merge_components, split_components
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.model.membership import Membership
from mglex_core.progress import report_progress

_CYCLES = 3


def find_components(problem: Problem) -> tuple[Problem, Membership]:
    """The problem with the noise that its genomes showed, and each contig's probability of each component."""
    members = from_labels(np.zeros(0, np.int64))
    for cycle in range(_CYCLES):
        report_progress("Finding genomes, step", cycle + 1, _CYCLES + 1)
        members = merge_components(problem, _settled(problem, with_pieces(problem, members, 2**cycle)))
        if cycle < _CYCLES - 1 and (genomes := _rough_genomes(problem, members)).bin_count:
            # Start again from whole genomes, or components that the rougher noise made would stay.
            problem = problem.relearned(_likeliest(genomes, len(problem.lengths)))
            members = _split(problem, genomes)
        members = _split(problem, members)
    report_progress("Finding genomes, step", _CYCLES + 1, _CYCLES + 1)
    members = reassigned(problem, merge_components(problem, _settled(problem, members)))
    return problem, reassigned(
        problem, with_candidates(problem, members, LEAST_FINAL_SHARE), LEAST_FINAL_SHARE
    )


def _rough_genomes(problem: Problem, members: Membership) -> Membership:
    """While components still overlap, their contigs' doubt says nothing about crowding."""
    return join_components(replace(problem, tuning=replace(problem.tuning, crowding_cost=0)), members).members


def _settled(problem: Problem, members: Membership) -> Membership:
    return reassigned(problem, reassigned(problem, with_candidates(problem, members)))


def _split(problem: Problem, members: Membership) -> Membership:
    return split_components(problem, reassigned(problem, with_candidates(problem, members)))


def _likeliest(genomes: Membership, count: int) -> Membership:
    labels, shares = best_groups(genomes, genomes.shares, count)
    return from_labels(np.where(shares > 0.5, labels, -1))
