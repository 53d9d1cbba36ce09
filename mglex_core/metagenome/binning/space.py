"""The contigs as points, with the noise that is expected of each.

A point has three blocks of coordinates, as the model has three submodels of them: composition, absolute
depth (all samples up or down together, as in a repeat) and relative depth (the other directions).
"""

from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Floats
from mglex_core.metagenome.binning.levels import absences, learn_levels, level_noise
from mglex_core.metagenome.binning.signatures import learn_signatures, signature_noise
from mglex_core.metagenome.binning.tuning import Tuning
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.membership import Membership

COMPOSITION, ABSOLUTE, RELATIVE = range(3)


class Space(NamedTuple):
    """In single precision, for the kernels."""

    signatures: Floats  # (contigs, dimensions)
    signature_precisions: Floats  # like `signatures`
    novelty: Floats  # of each dimension, the usual variance between genomes
    levels: Floats  # (contigs, samples)
    precisions: Floats  # (contigs, blocks); 0 for a block that the contig lacks
    floors: Floats  # (contigs, blocks): added to every squared distance, so that no fit is perfect
    sizes: Floats  # of each block, its dimensions
    weights: Floats  # the power of its likelihood
    tail: np.float32  # degrees of freedom
    prior_contigs: np.float32


def learn_space(evidence: Evidence, genomes: Membership, tuning: Tuning, threads: int) -> Space:
    """Every contig has k-mers. The `genomes` are a rough binning, and may be none."""
    assert evidence.counts is not None
    lengths = evidence.lengths
    signatures = learn_signatures(evidence.counts, lengths, genomes, tuning, threads)
    depth = np.zeros((len(lengths), 0), np.float32) if evidence.depth is None else evidence.depth
    levels = learn_levels(depth, lengths, genomes, tuning)
    has_depth, levels = ~np.isnan(levels).any(axis=1), np.nan_to_num(levels)
    samples = depth.shape[1]
    sizes = np.array([signatures.points.shape[1], min(samples, 1), max(samples - 1, 0)])

    depth_precisions = has_depth / level_noise(lengths, tuning)
    precisions = np.column_stack([1 / signature_noise(lengths, tuning), depth_precisions, depth_precisions])
    absence = absences(depth, lengths, tuning)
    floors = np.column_stack(
        [np.zeros(len(lengths)), absence.prod(axis=1), absence.sum(axis=1) / max(samples, 1)]
    )
    floors[:, ABSOLUTE:] += 0.1  # for depths that are rounded, or all the same
    arrays = (
        signatures.points,
        signatures.precisions,
        signatures.novelty,
        levels,
        precisions * (sizes > 0),
        tuning.absence_noise * floors * sizes,
        sizes,
        [tuning.composition_weight, 1, 1],
    )
    single = (np.ascontiguousarray(array, np.float32) for array in arrays)
    return Space._make([*single, np.float32(tuning.tail), np.float32(tuning.prior_contigs)])
