"""Contigs as points with known noise: the plain geometry in which groups are cut and joined."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.model.calibrated.centres import REFERENCE_LENGTH

# The noise only has to be roughly right: decisions rest on each group's own scatter wherever it has one.
_SIGNATURE_NOISE = (1.3, 0.002)
_LEVEL_NOISE = (0.04, 0.01)
_PROFILE_NOISE = (0.02, 0.004)
_FEWEST_READS = 8  # what it takes to assemble a contig: this sets the unit of depth
_PROFILE_DIMENSIONS = 32


@dataclass(frozen=True)
class Space:
    points: Floats  # (contigs, dimensions): the k-mer signature, then the depth's level and profile
    noise: Floats  # like points: their variance within a genome
    lengths: Integers
    signature_size: int

    @property
    def depth_columns(self) -> slice:
        return slice(self.signature_size, self.points.shape[1])

    @property
    def has_depth(self) -> bool:
        return bool(self.points.shape[1] > self.signature_size)


def make_space(signatures: Floats, long_range: Floats, lengths: Integers, depth: Floats | None) -> Space:
    shortness = (REFERENCE_LENGTH / lengths).astype(np.float32)[:, None]
    short, floor = _SIGNATURE_NOISE
    own_noise = short * shortness + long_range.astype(np.float32) * np.sqrt(shortness) + floor
    parts: list[tuple[Floats, Floats]] = [(signatures, own_noise)]
    if depth is not None and (depth > 0).any():
        depth = np.nan_to_num(depth)
        total = depth.sum(axis=1, keepdims=True)
        has_reads = total > 0
        reads = total / shortness
        counting = 1 / (reads * (_FEWEST_READS / float(np.quantile(reads[has_reads], 0.02))) + 0.5)
        level = np.log(total / float(np.quantile(total[has_reads], 0.02)) + 0.25)
        parts.append((level, counting + _LEVEL_NOISE[0] * shortness + _LEVEL_NOISE[1]))
        if depth.shape[1] > 1:
            shares = np.where(has_reads, depth / np.where(has_reads, total, 1), 1 / depth.shape[1])
            roughness = _PROFILE_NOISE[0] * shortness + _PROFILE_NOISE[1]
            parts.append(
                _reduced(2 * np.sqrt(shares), counting + roughness * (shares + 0.2 / depth.shape[1]))
            )
    points, noise = (np.hstack(columns, dtype=np.float32) for columns in zip(*parts, strict=True))
    return Space(points, noise, lengths, signatures.shape[1])


def _reduced(points: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Very many samples are cut to their principal components."""
    if points.shape[1] <= _PROFILE_DIMENSIONS:
        return points, noise
    axes = np.linalg.eigh(np.cov(points[:: 1 + len(points) // 20_000].T))[1][:, -_PROFILE_DIMENSIONS:]
    axes = axes.astype(np.float32)
    return points @ axes, noise @ axes**2
