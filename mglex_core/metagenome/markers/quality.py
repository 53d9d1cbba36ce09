"""Completeness and contamination of bins, from their single-copy marker genes."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.markers.genes import Markers

# An alignment may run a little past a break in its gene, so only the middle of each piece counts.
_TRIMMED_SHARE = 0.2
_NEIGHBOURHOOD = 10_000  # bases within which genes tend to be binned or lost together


@dataclass(frozen=True)
class Quality:
    """One value a bin, as shares of the marker set's weight."""

    completeness: Floats  # markers that are present
    contamination: Floats  # copies beyond the first; over 1 in a bin of three genomes


def bin_quality(markers: Markers, gene_bins: Integers, bin_count: int) -> Quality:
    """`gene_bins` has the bin of each row of `markers`, from 0, or -1 for none."""
    copies = count_copies(markers, gene_bins, bin_count)
    weights = marker_weights(markers)
    present, extra = np.minimum(copies, 1), np.maximum(copies - 1, 0)
    total = weights.sum() if len(weights) else 1
    return Quality((present * weights).sum(axis=1) / total, (extra * weights).sum(axis=1) / total)


def marker_weights(markers: Markers) -> Floats:
    """For each column of `count_copies`, one over the mean number of genes in the marker's neighbourhood.

    Half of the universal markers lie in a few operons, and an operon is one sample of its genome, not twenty.
    A marker that was found nowhere gets the mean weight.
    """
    if not markers.contigs:
        return np.ones(markers.set_size)
    places = _numbered(markers.contigs) * (markers.ends.max() + _NEIGHBOURHOOD + 1)
    places += (markers.starts + markers.ends) // 2
    low, high = np.searchsorted(np.sort(places), [places - _NEIGHBOURHOOD, places + _NEIGHBOURHOOD + 1])
    columns = _numbered(markers.markers)
    weights = np.bincount(columns) / np.bincount(columns, high - low)
    return np.append(weights, np.full(markers.set_size - len(weights), weights.mean()))


def count_copies(markers: Markers, gene_bins: Integers, bin_count: int) -> Integers:
    """Copies of each marker, as (bins, set size); the markers found come first, in the order of their names.

    The count is the most pieces that cover one point of the profile. So the halves of a gene that a contig
    end or a frameshift has cut are one copy.
    """
    binned = gene_bins >= 0
    cells = (gene_bins.astype(np.int64) * markers.set_size + _numbered(markers.markers))[binned]
    starts, ends = markers.profile_starts[binned], markers.profile_ends[binned]
    trim = _TRIMMED_SHARE * (ends - starts)
    cells, steps = np.tile(cells, 2), np.repeat([1, -1], len(cells))
    order = np.lexsort((-steps, np.concatenate([starts + trim, ends - trim]), cells))
    copies = np.zeros(bin_count * markers.set_size, np.int64)
    np.maximum.at(copies, cells[order], np.cumsum(steps[order]))
    return copies.reshape(bin_count, markers.set_size)


def _numbered(names: list[str]) -> Integers:
    return positions(names, sorted(set(names)))
