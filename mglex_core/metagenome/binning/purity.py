"""The chance that a contig which fits a group is from that group's main genome."""

from dataclasses import replace

import numpy as np

from mglex_core.arrays import Floats
from mglex_core.metagenome.binning.joining import Genomes
from mglex_core.metagenome.binning.levels import overall_levels
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.binning.signatures import LONG
from mglex_core.metagenome.model.membership import Membership

_PRIOR_PAIRS = 10  # of marker genes, so that one extra copy does not condemn a group that has few
_LARGE_PROKARYOTE = 8e6  # bases


def main_genome_chances(problem: Problem, genomes: Genomes) -> Floats:
    """For each member. A contig that is all of its group cannot be mistaken.

    A part's own chance enters as a square root, since the group's mean doubt already holds it once.
    """
    members, tuning = genomes.members, problem.tuning
    weights = [tuning.doubt_cost, tuning.conflict_cost, tuning.width_cost]
    terms, lengths = mixture_terms(problem, genomes), problem.lengths[members.rows]
    odds = tuning.purity_odds - weights @ terms
    impurities = np.maximum(
        1 / (1 + np.exp(odds.clip(-30, 30))), _least_impurities(problem, members, terms[1])
    )
    others = 1 - members.shares * lengths / (members.totals(lengths)[members.bins] + 1e-9)
    return np.asarray((1 - impurities[members.bins] * others) * np.sqrt(genomes.joining_chances))


def _least_impurities(problem: Problem, members: Membership, log_conflicts: Floats) -> Floats:
    """What the repeated markers show, whatever the other signs say: a half for two whole genomes, and
    next to nothing for the few repeats that an assembler makes.

    A eukaryote has several copies of many markers, and is known by how few it has for its size.
    """
    tally = problem.genes.tally(problem.genes.copies(members))
    sizes = members.totals(problem.lengths[members.rows]) + 1
    density = np.minimum((tally.found + tally.extra) / tally.whole * _LARGE_PROKARYOTE / sizes, 1)
    conflicts = np.clip((np.exp(log_conflicts) - 2 * problem.genes.extra_copy) * density**2, 0, 0.5)
    return np.asarray(2 * conflicts**2)


def mixture_terms(problem: Problem, genomes: Genomes) -> Floats:
    """(terms, groups): the three signs of a mixture.

    Its members are in doubt, since it lies where genomes crowd; its marker genes repeat; its depths spread.
    """
    members, genes = genomes.members, problem.genes
    lengths = problem.lengths[members.rows]
    doubt = members.totals(lengths * (1 - members.shares * genomes.joining_chances)) / (
        members.totals(lengths) + 1e-9
    )

    copies = genes.copies(replace(members, shares=(members.shares > 0.5).astype(np.float32)))
    tally = genes.tally(copies)
    repeats, by_chance = (
        copies * (copies - 1) / 2 @ genes.weights.max(axis=0),
        (tally.found + tally.extra) ** 2 / 2 / tally.whole,
    )
    # The chance that two of its genes are from different genomes.
    conflict = (repeats + 2 * genes.extra_copy * _PRIOR_PAIRS) / (by_chance + _PRIOR_PAIRS)

    # Strains spread a real genome's depths too, so that alone must not undo a bin that the user gave.
    is_new = np.all([binning.labels[members.rows] < 0 for binning in problem.binnings], axis=0)
    spread = (
        _depth_spreads(problem, members) * members.totals(lengths * is_new) / (members.totals(lengths) + 1e-9)
    )
    return np.array([np.log(doubt + 0.003), np.log(conflict), spread])


def _depth_spreads(problem: Problem, members: Membership) -> Floats:
    """The squared mean deviation of each group's levels, which a few repeats hardly raise."""
    if problem.evidence.depth is None:
        return np.zeros(members.bin_count)
    levels = overall_levels(problem.evidence.depth, problem.lengths, problem.tuning)[members.rows]
    weights = np.minimum(problem.lengths[members.rows], LONG) * ~np.isnan(levels)
    levels, totals = np.nan_to_num(levels), members.totals(weights) + 1e-9
    deviations = np.abs(levels - (members.totals(weights * levels) / totals)[members.bins])
    return (members.totals(weights * deviations) / totals) ** 2
