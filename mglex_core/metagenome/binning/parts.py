"""Parts of genomes, described by sums over their bases, so that two are joined by adding them."""

from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.members import grouped
from mglex_core.metagenome.binning.problem import Problem
from mglex_core.metagenome.binning.space import ABSOLUTE, COMPOSITION
from mglex_core.metagenome.model.membership import Membership


class Parts(NamedTuple):
    """A row a part."""

    bases: Floats  # (parts, 2): all, and those with a depth
    signatures: Floats  # in units of the noise of long contigs
    levels: Floats
    level_squares: Floats
    sum_variances: Floats  # (parts, 2): of the sums of signatures, and of levels
    doubts: Floats  # (parts, 1): the contigs' probabilities of being elsewhere
    copies: Floats  # of each marker; not a sum over bases

    def take(self, rows: Integers) -> Parts:
        return Parts(*(column[rows] for column in self))

    def added(self, numbers: Integers) -> Parts:
        """The sums of the parts that have the same number."""
        order = np.argsort(numbers, kind="stable")
        starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
        return Parts(*(np.add.reduceat(column[order], starts) for column in self))

    @property
    def centres(self) -> tuple[Floats, Floats]:
        return self.signatures / self.bases[:, :1], self.levels / self.bases[:, 1:]

    @property
    def uncertainties(self) -> Floats:
        """The variances of the two centres."""
        return self.sum_variances / self.bases**2

    @property
    def level_variances(self) -> Floats:
        """Among the part's contigs, in each sample."""
        return np.maximum(self.level_squares / self.bases[:, 1:] - self.centres[1] ** 2, 0)


def cut_into_parts(problem: Problem, components: Membership) -> Membership:
    """Each long contig is a part, and so is the rest of each component."""
    is_long = problem.lengths >= problem.tuning.long_contig
    rest, rows = components.select(~is_long[components.rows]), np.flatnonzero(is_long)
    rest = rest.select((rest.totals(1.0) > 0.5)[rest.bins])
    return grouped(
        np.append(rest.rows, rows),
        np.append(rest.bins, components.bin_count + np.arange(len(rows))),
        np.append(rest.shares, np.ones(len(rows))),
    )


def describe_parts(problem: Problem, members: Membership) -> Parts:
    space, fits, lengths = problem.space, problem.fit(members, 3), problem.lengths[members.rows]
    has_depth = space.precisions[members.rows, ABSOLUTE] > 0
    bases = np.column_stack([members.totals(lengths), members.totals(lengths * has_depth) + 1e-3])
    longest = problem.lengths.argmax()
    units = np.sqrt(space.signature_precisions[longest] / space.precisions[longest, COMPOSITION])
    spread = members.sums((space.levels[members.rows] - fits.levels[members.bins]) ** 2, lengths * has_depth)
    return Parts(
        bases,
        fits.signatures * units * bases[:, :1],
        fits.levels * bases[:, 1:],
        fits.levels**2 * bases[:, 1:] + spread,
        fits.scales[:, :2] / fits.totals * bases**2,
        members.totals(lengths * (1 - members.shares))[:, None],
        problem.genes.sure_copies(members),
    )
