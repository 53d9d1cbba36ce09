"""Completeness and contamination of bins, from their single-copy marker genes."""

from dataclasses import dataclass

import numpy as np

from mglex_core.records.arrays import Floats, Integers
from mglex_core.records.markers import Markers

# An alignment may run a little past a break in its gene, so only the middle of each piece counts.
_TRIMMED_SHARE = 0.2


@dataclass(frozen=True)
class Quality:
    """One value a bin, as shares of the marker set."""

    completeness: Floats  # markers that are present
    contamination: Floats  # copies beyond the first; over 1 in a bin of three genomes


def bin_quality(markers: Markers, gene_bins: Integers, bin_count: int) -> Quality:
    """`gene_bins` has the bin of each row of `markers`, from 0, or -1 for none."""
    copies = count_copies(markers, gene_bins, bin_count)
    present = np.count_nonzero(copies, axis=1)
    set_size = max(markers.set_size, 1)
    return Quality(present / set_size, (copies.sum(axis=1) - present) / set_size)


def count_copies(markers: Markers, gene_bins: Integers, bin_count: int) -> Integers:
    """Copies of each marker, as (bins, set size); the markers found come first, in the order of their names.

    The count is the most pieces that cover one point of the profile. So the halves of a gene that a contig end
    or a frameshift has cut are one copy.
    """
    binned = gene_bins >= 0
    columns = np.unique(markers.markers, return_inverse=True)[1]
    cells = (gene_bins.astype(np.int64) * markers.set_size + columns)[binned]
    starts, ends = markers.profile_starts[binned], markers.profile_ends[binned]
    trim = _TRIMMED_SHARE * (ends - starts)
    cells, steps = np.tile(cells, 2), np.repeat([1, -1], len(cells))
    order = np.lexsort((-steps, np.concatenate([starts + trim, ends - trim]), cells))
    copies = np.zeros(bin_count * markers.set_size, np.int64)
    np.maximum.at(copies, cells[order], np.cumsum(steps[order]))
    return copies.reshape(bin_count, markers.set_size)
