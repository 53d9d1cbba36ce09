"""Depths and links of one sample, from the places of its reads."""

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.jit import lean_kernel
from mglex_core.metagenome.evidence.links import LinkCounter
from mglex_core.metagenome.evidence.pileup import Pileup, Totals, add_stretch, prefetch_step
from mglex_core.metagenome.mapping import placements as at
from mglex_core.metagenome.mapping.blocks import PlacedBlock
from mglex_core.metagenome.mapping.index import END, PART, START, Index
from mglex_core.metagenome.mapping.tolerance import ReadErrors, Tolerance

_AHEAD = 24
_PROBES = 1 << 20  # reads come in no order, so their totals should fit a cache
_ROUNDING = 1e-9


class ReadTally:
    def __init__(self, index: Index, errors: ReadErrors, trim_ends: int, links: LinkCounter | None) -> None:
        self._contigs, self.errors, self._links = index.contigs, errors, links
        self._pileup = Pileup(index.contigs[:, END] - index.contigs[:, START], trim_ends, _PROBES)
        self.reads = self.placed = self.bases = self.placed_bases = 0

    def add(self, block: PlacedBlock) -> None:
        placed = np.zeros(len(block.lengths), np.int64)
        for rows, tolerance in (block.short, self.errors.short), (block.long, self.errors.long):
            links = np.empty((len(rows), 2), np.int64)
            count = _count(
                rows, block.stated_errors, tolerance, self._contigs, self._pileup.totals, placed, links
            )
            if self._links is not None and count:
                self._links.add(links[:count].copy())
        self.reads += len(placed)
        self.placed += int(np.count_nonzero(placed))
        self.bases += int(block.lengths.sum())
        self.placed_bases += int(np.minimum(placed, block.lengths).sum())

    def depth_and_variance(self) -> tuple[Floats, Floats]:
        unit = at.WHOLE_READ * self.errors.found_share
        return self._pileup.depth() / unit, self._pileup.variance() / unit**2


@lean_kernel
def _count(
    rows: Integers,
    stated_errors: Floats,
    tolerance: Tolerance,
    contigs: Integers,
    totals: Totals,
    placed: Integers,
    links: Integers,
) -> int:
    """Pile up the rows that pass, and list the contigs that they link. Returns the number of links."""
    count = first_link = 0
    molecule = previous = -1
    for row in range(len(rows)):
        later = min(row + _AHEAD, len(rows) - 1)
        prefetch_step(totals, rows[later, at.CONTIG], rows[later, at.START])
        prefetch_step(totals, rows[later, at.CONTIG], rows[later, at.END])
        read, contig, errors = rows[row, at.READ], rows[row, at.CONTIG], rows[row, at.ERRORS]
        width = rows[row, at.END] - rows[row, at.START]
        rate = max(tolerance.least, tolerance.stated_factor * stated_errors[read])
        allowed = min(rate, tolerance.most) * width + _ROUNDING
        if errors > allowed and errors > tolerance.errors[min(width, len(tolerance.errors) - 1)]:
            continue
        placed[read] += width // rows[row, at.SHARES]
        add_stretch(
            totals, contig, rows[row, at.START], rows[row, at.END], at.WHOLE_READ // rows[row, at.SHARES]
        )
        if rows[row, at.SHARES] > 1 or rows[row, at.MOLECULE] == at.NO_MOLECULE:
            continue
        if rows[row, at.MOLECULE] != molecule:
            molecule, first_link = rows[row, at.MOLECULE], count
        elif contig != previous and contigs[contig, PART] == contigs[previous, PART]:
            links[count, 0], links[count, 1] = min(contig, previous), max(contig, previous)
            count += _is_new(links, first_link, count)
        previous = contig
    return count


@lean_kernel
def _is_new(links: Integers, first: int, last: int) -> bool:
    """A read that runs from one contig to another and back counts once."""
    while first < last and (links[first, 0] != links[last, 0] or links[first, 1] != links[last, 1]):
        first += 1
    return first == last
