"""Groups whose markers show several genomes that no clear cut parts, as with strains at a like depth.

Left whole, such a group would give each contig a probability near 1 that is not true. So it becomes one group
for each genome, ordered by depth, with every contig shared among them as far as its depth leaves open.
"""

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.clues import Clues
from mglex_core.metagenome.binning.distinctness import lacks_operons
from mglex_core.metagenome.binning.groups import LONG_ENOUGH, Group, describe
from mglex_core.metagenome.model.aggregate import softmax
from mglex_core.metagenome.model.membership import Membership

_LEAST_COMPLETE = 0.5
_COMMON = 0.45  # of the markers present: so many copies count as a genome
_LEAST_BETWEEN = 0.2  # of the variance in depth: two strains one standard deviation apart
_DOUBT = 0.3  # this share stays with the unparted group, since the parting may be wrong
_LEAST_SHARE = 0.01


def part_strains(members: Membership, clues: Clues) -> Membership:
    if not clues.space.has_depth or not clues.genes.set_size:
        return members
    places = [part for part in members.groups() if (members.shares[part] > 0.5).any()]
    groups = [describe(members.rows[part[members.shares[part] > 0.5]], clues) for part in places]
    counts = [genome_count(group, clues.genes.weights) for group in groups]
    if max(counts, default=1) == 1:
        return members
    widths = [
        _widest_axis(group, clues)[0] for group, count in zip(groups, counts, strict=True) if count == 1
    ]
    usual_width = float(np.median(widths)) if widths else 1.0
    rows, bins, shares, first = [], [], [], 0
    for part, group, count in zip(places, groups, counts, strict=True):
        chances = members.shares[part, None] * _chances(members.rows[part], group, count, usual_width, clues)
        kept, strains = np.nonzero(chances >= _LEAST_SHARE)
        rows.append(members.rows[part[kept]])
        bins.append(first + strains)
        shares.append(chances[kept, strains])
        first += chances.shape[1]
    return Membership(np.concatenate(rows), np.concatenate(bins), np.concatenate(shares), first)


def genome_count(group: Group, weights: Floats) -> int:
    """The most copies that a good part of the markers have."""
    present = weights @ (group.copies > 0)
    if present < _LEAST_COMPLETE * weights.sum() or lacks_operons(group):
        return 1
    with_more = weights @ (group.copies[:, None] > np.arange(group.copies.max()))
    return int(np.count_nonzero(with_more >= _COMMON * present))


def _widest_axis(group: Group, clues: Clues) -> tuple[float, Floats]:
    """The direction in which the depths scatter most, and that variance in units of the noise."""
    columns = clues.space.depth_columns
    unit = np.sqrt(group.noise[columns])
    widths, axes = np.linalg.eigh(group.covariance[columns, columns] / np.outer(unit, unit))
    return float(widths[-1]), axes[:, -1] / unit


def _chances(rows: Integers, group: Group, count: int, usual_width: float, clues: Clues) -> Floats:
    """(contigs, new groups). What a group is wider than others is put down to its strains."""
    if count == 1:
        return np.ones((len(rows), 1))
    space, (width, axis) = clues.space, _widest_axis(group, clues)
    levels = (space.points[rows] - group.centre)[:, space.depth_columns] @ axis
    between = max(width - usual_width, _LEAST_BETWEEN * width)
    lengths = np.minimum(space.lengths[rows], LONG_ENOUGH)
    means = np.quantile(levels, (np.arange(count) + 0.5) / count, weights=lengths, method="inverted_cdf")
    means *= np.sqrt(between) / (means.std() + 1e-9)
    variance = (width - between) * (space.noise[rows, space.depth_columns] @ axis**2)
    chances = softmax(-((levels[:, None] - means) ** 2) / (2 * variance[:, None]))
    return np.column_stack([(1 - _DOUBT) * chances, np.full(len(rows), _DOUBT)])
