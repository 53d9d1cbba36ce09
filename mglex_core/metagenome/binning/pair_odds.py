"""The log odds that two parts are one genome.

A genome is more than one component wherever it has islands, plasmids or a gradient of depth. The likelihood
cannot tell that from two genomes: both gain in proportion to the number of contigs. So these odds depend on
how far apart the parts lie, not on how many contigs show it.
"""

from functools import partial

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.levels import presence
from mglex_core.metagenome.binning.parts import Parts
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.binning.signatures import signature_noise
from mglex_core.metagenome.model.membership import Membership
from mglex_core.parallel import ordered_map, slices

_PAIRS = 2048


def pair_log_odds(problem: Problem, parts: Parts, usual_profile: float, pairs: Integers) -> Floats:
    """By composition, depth, crowding and markers. The first of each pair is the larger."""
    tuning = problem.tuning
    costs = [
        tuning.composition_cost,
        tuning.depth_cost,
        tuning.profile_cost,
        tuning.crowding_cost,
        -tuning.marker_weight,
    ]
    blocks = (pairs[block] for block in slices(len(pairs), _PAIRS))
    terms = ordered_map(partial(_pair_terms, problem, parts, usual_profile), blocks, problem.threads)
    return np.concatenate([np.zeros(0), *(tuning.joining_odds - costs @ block for block in terms)])


def _pair_terms(problem: Problem, parts: Parts, usual_profile: float, pairs: Integers) -> Floats:
    """(terms, pairs): distances in composition, depth and depth profile; the doubt; the markers' gain."""
    first, second, tuning, genes = (
        parts.take(pairs[:, 0]),
        parts.take(pairs[:, 1]),
        problem.tuning,
        problem.genes,
    )
    (signatures, levels), (other_signatures, other_levels) = first.centres, second.centres
    noise = (
        signature_noise(tuning.long_contig, tuning) / 2
        + 2 * (first.uncertainties + second.uncertainties)[:, :1]
    )
    composition = np.log1p(((signatures - other_signatures) ** 2 / noise).mean(axis=1))

    has_depth = np.minimum(first.bases[:, 1], second.bases[:, 1]) >= 1
    # Limited, or a wide mixture would seem close to everything.
    spread = np.minimum(first.level_variances + second.level_variances, 10 * tuning.depth_noise)
    spread += tuning.depth_noise / 2
    samples = np.maximum((presence((levels + other_levels) / 2) ** 2).sum(axis=1), 1)
    depth = np.log1p(((levels - other_levels) ** 2 / spread).sum(axis=1) / samples)
    # An island or a repeat may lie off its genome's depth, but they are small.
    size = np.log1p(second.bases[:, 0] / (4 * tuning.long_contig))
    depth *= 1 + size / 2
    profile = _profile_distances(problem, first, second) - usual_profile

    doubt = np.maximum(*(part.doubts[:, 0] / part.bases[:, 0] for part in (first, second)))
    markers = (
        genes.scores(first.copies + second.copies) - genes.scores(first.copies) - genes.scores(second.copies)
    )
    # Two large parts are seldom joined rightly where no marker could show that it is wrong.
    markers -= 2 * size * ~(first.copies + second.copies).any(axis=1)
    return np.array([composition, depth * has_depth, profile * has_depth, doubt, markers])


def _profile_distances(problem: Problem, first: Parts, second: Parts) -> Floats:
    """How far the depths differ beyond one factor for all samples."""
    levels, other_levels = first.centres[1], second.centres[1]
    step, direction = levels - other_levels, presence((levels + other_levels) / 2) + 1e-3
    samples = (direction**2).sum(axis=1) + 1e-12
    across = np.maximum((step**2).sum(axis=1) - (step * direction).sum(axis=1) ** 2 / samples, 0)
    noise = problem.tuning.depth_noise / 2 + (first.uncertainties + second.uncertainties)[:, 1]
    return np.asarray(np.log1p(across / noise / np.maximum(samples, 1)))


def usual_profile_distance(problem: Problem, parts: Parts) -> float:
    """Between parts of different genomes. It is what samples add: 0 for one sample, or for its replicates."""
    ends = np.cumsum(np.minimum(parts.bases[:, 1], problem.tuning.piece_size))
    first, second = np.searchsorted(ends, np.random.default_rng(0).random((2, _PAIRS)) * ends[-1])
    return float(np.quantile(_profile_distances(problem, parts.take(first), parts.take(second)), 0.75))


def label_log_odds(problem: Problem, groups: Membership, pairs: Integers) -> Floats:
    """By given bins and taxa. Only a conflict of taxa counts: neighbours share most ranks anyway."""
    odds, first, second = np.zeros(len(pairs)), pairs[:, 0], pairs[:, 1]
    for binning in problem.binnings:
        agreement = binning.agreement(groups, first, second)
        # Binners cut a genome in two more often than they join two.
        odds -= binning.weight * np.log(binning.error) * np.maximum(agreement, agreement / 2)
    conflicts = [-np.log(rank.error) * rank.agreement(groups, first, second) for rank in problem.taxa]
    odds += np.min([np.zeros(len(pairs)), *conflicts], axis=0)
    return odds
