"""The chance that a contig which fits a group is from that group's main genome."""

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.joining import Genomes
from mglex_core.metagenome.binning.levels import overall_levels
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.binning.signatures import LONG
from mglex_core.metagenome.model.membership import Membership

_LEAST_DOUBT = 0.01  # less says nothing more, and would outweigh every other sign
_SURE_LENGTH = 10_000  # bases; shorter contigs are in some doubt even in a pure group


def main_genome_chances(problem: Problem, genomes: Genomes) -> Floats:
    """For each member. A contig that is all of its group cannot be mistaken.

    A part's own chance counts for little, since the group's mean doubt already holds it.
    """
    members, tuning = genomes.members, problem.tuning
    lengths = problem.lengths[members.rows]
    sizes = members.totals(lengths) + 1e-9
    completeness, conflicts = problem.genes.completeness_and_conflicts(members, problem.lengths)
    # Strains spread a real genome's depths too, so that alone must not undo a bin that the user gave.
    is_new = np.all([binning.labels[members.rows] < 0 for binning in problem.binnings], axis=0)
    odds = (
        tuning.purity_odds
        - tuning.doubt_cost * np.log(_doubts(genomes, lengths, sizes))
        - tuning.width_cost * _depth_spreads(problem, members) * members.totals(lengths * is_new) / sizes
        + tuning.marker_support * completeness * (1 - 2 * conflicts.clip(0, 1))
    )
    # Whatever the other signs say, the markers of two whole genomes leave a half.
    least = 2 * conflicts.clip(0, 0.5) ** 2
    impurities = np.maximum(1 / (1 + np.exp(odds.clip(-30, 30))), least)
    others = 1 - members.shares * lengths / sizes[members.bins]
    return np.asarray((1 - impurities[members.bins] * others) * genomes.joining_chances**0.25)


def _doubts(genomes: Genomes, lengths: Integers, sizes: Floats) -> Floats:
    """Of each group's members, as if they were long. It is high where genomes crowd."""
    members = genomes.members
    doubts = members.totals(lengths * (1 - members.shares * genomes.joining_chances)) / sizes
    usual_lengths = (members.totals(lengths**2.0) + 1e-9) / sizes
    return np.maximum(doubts * np.sqrt(np.minimum(usual_lengths / _SURE_LENGTH, 1)), _LEAST_DOUBT)


def _depth_spreads(problem: Problem, members: Membership) -> Floats:
    """The squared mean deviation of each group's levels, which a few repeats hardly raise."""
    if problem.evidence.depth is None:
        return np.zeros(members.bin_count)
    levels = overall_levels(problem.evidence.depth, problem.lengths, problem.tuning)[members.rows]
    weights = np.minimum(problem.lengths[members.rows], LONG) * ~np.isnan(levels)
    levels, totals = np.nan_to_num(levels), members.totals(weights) + 1e-9
    deviations = np.abs(levels - (members.totals(weights * levels) / totals)[members.bins])
    return (members.totals(weights * deviations) / totals) ** 2
