"""Strangers in groups that cannot show their own spread, such as a closed chromosome and a few plasmids.

The model would take them for the usual scatter and keep them, so they are judged by the noise alone.
"""

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.metagenome.binning.space import Space

_FEW_CONTIGS = 20
# Mean squares in units of the noise. Half of a genome's contigs are under 1.5.
_MIXTURE, _SIGNATURE_LIMIT, _DEPTH_LIMIT = 3.0, 4.0, 8.0


def without_strangers(rows: Integers, space: Space) -> Integers:
    points, lengths = space.points[rows], space.lengths[rows]
    squares = (points - np.average(points, axis=0, weights=lengths)) ** 2 / space.noise[rows]
    by_signature = squares[:, : space.signature_size].mean(axis=1)
    if len(rows) > _FEW_CONTIGS and np.median(by_signature) < _MIXTURE:
        return rows
    fits = by_signature < _SIGNATURE_LIMIT
    if space.has_depth:
        fits &= squares[:, space.depth_columns].mean(axis=1) < _DEPTH_LIMIT
    fits[lengths.argmax()] = True
    return np.asarray(rows[fits])
