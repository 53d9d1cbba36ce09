"""Where `refine` starts: the best bins of the binnings that the user gives."""

import heapq

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.metagenome.binning.clues import Clues
from mglex_core.metagenome.binning.groups import rows_by_label

_CONTAMINATION_COST = 2.0


def best_bins(clues: Clues) -> list[Integers]:
    """Bins of all binnings, the best by their markers first, each without the contigs of a better one."""

    def rank(rows: Integers) -> tuple[float, int]:
        copies = clues.genes.copies(rows)
        present = np.count_nonzero(copies)
        return _CONTAMINATION_COST * (copies.sum() - present) - present, -int(clues.space.lengths[rows].sum())

    bins = [rows for labels in clues.given.T for rows in rows_by_label(labels)]
    queue = sorted((rank(rows), number) for number, rows in enumerate(bins))
    chosen, is_free = [], np.ones(len(clues.given), bool)
    while queue:
        _, number = heapq.heappop(queue)
        rows = bins[number][is_free[bins[number]]]
        if len(rows) == len(bins[number]):
            chosen.append(rows)
            is_free[rows] = False
        elif len(rows):
            bins[number] = rows
            heapq.heappush(queue, (rank(rows), number))
    return chosen
