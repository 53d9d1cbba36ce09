"""One share and one test for each locus, from the levels of all its reads."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

import numpy as np
import polars as pl

from mglex_core.arrays import Floats, Integers
from mglex_core.io.regions import MAX_POSITION, places_of
from mglex_core.methylation.association import association, pooled_association
from mglex_core.methylation.bipolar.gap_test import gap_p_values
from mglex_core.methylation.bipolar.segments import MIN_WINDOW
from mglex_core.methylation.bipolar.testing import Rules
from mglex_core.methylation.calling.calls import ALLELE, Calls
from mglex_core.methylation.calling.pieces import take_ragged
from mglex_core.methylation.levels import cell_count, cell_levels, level_cells
from mglex_core.runs import run_bounds, run_numbers

MAX_CALLS = 8  # of a read: its calls are correlated, so more would add little but false certainty
_CELLS = cell_count(MAX_CALLS)
_SURE = 0.9  # the chance of its group that a read needs to count for the association
_STEPS = 50


def measure_loci(loci: pl.DataFrame, stream: Iterable[Calls], rules: Rules) -> pl.DataFrame:
    """The loci do not overlap, and are sorted."""
    counts, (owners, variants, alleles, cells) = _count(loci, stream)
    histograms = counts.sum(1)
    shares, levels, hyper = _two_groups(histograms)
    groups = np.stack([hyper < 1 - _SURE, hyper > _SURE], axis=1).astype(np.int64)
    follows = association(np.einsum("lgc,lhc->lgh", groups, counts[:, 1:]))

    pairs, tables_of = np.unique(places_of(owners, variants), return_inverse=True)
    tables = np.zeros((len(pairs), 2, 2))
    for group in range(2):
        np.add.at(tables[:, group], (tables_of, alleles), groups[owners, group, cells])
    follows = np.where(np.isnan(follows), pooled_association(tables, pairs >> 32, len(loci)), follows)

    reads, hyper_reads = histograms.sum(1), (histograms * (hyper > 0.5)).sum(1)
    return loci.with_columns(
        reads=reads,
        gap=levels[:, 1] - levels[:, 0],
        hypo_reads=reads - hyper_reads,
        hyper_reads=hyper_reads,
        haplotype_association=pl.Series(follows, nan_to_null=True),
        hyper_share=shares,
        p_value=gap_p_values(histograms, MAX_CALLS, np.zeros(len(loci)), rules.tau, rules.min_group),
    )


def _count(loci: pl.DataFrame, stream: Iterable[Calls]) -> tuple[Integers, Integers]:
    """Reads in shape (loci, haplotypes 0 to 2, cells), and rows of locus, variant, allele and cell."""
    counts, alleles = np.zeros((len(loci), 3, _CELLS), np.int64), [np.empty((4, 0), np.int32)]
    by_chrom = loci.with_row_index().partition_by("chrom", as_dict=True)
    for chrom, blocks in groupby(stream, attrgetter("chrom")):
        if (chrom,) not in by_chrom:
            continue
        numbers, starts, ends = by_chrom[chrom,].select("index", "start", "end").to_numpy().T
        following = np.append(starts, MAX_POSITION + 1)
        for block in blocks:
            rows = np.flatnonzero(
                following[np.searchsorted(ends, block.first_sites, "right")] <= block.last_sites
            )
            offsets, sites, calls = take_ragged(rows, block.offsets, block.sites, block.calls)
            fragments, owners = np.repeat(rows, np.diff(offsets)), np.searchsorted(ends, sites, "right")
            inside = np.flatnonzero((following[owners] <= sites) & (calls < ALLELE))
            bounds = run_bounds(places_of(fragments[inside], owners[inside]))
            ones = np.diff(np.append(0, np.cumsum(calls[inside], dtype=np.int64))[bounds])
            # A single call says little, and may lie in the flank that a segment at the edge takes in.
            enough = np.diff(bounds) >= MIN_WINDOW
            cells, first = level_cells(ones, np.diff(bounds), MAX_CALLS)[enough], inside[bounds[:-1][enough]]
            readers, places = fragments[first], numbers[owners[first]]
            haplotypes = block.haplotypes[readers]
            np.add.at(counts, (places, haplotypes * (haplotypes <= 2), cells), 1)
            if (calls >= ALLELE).any():
                offsets, variants, states = take_ragged(readers, *block.only(block.calls >= ALLELE))
                own = run_numbers(offsets)
                alleles.append(np.stack([places[own], variants, states, cells[own]]).astype(np.int32))
    return counts, np.concatenate(alleles, axis=1)


def _two_groups(histograms: Integers) -> tuple[Floats, Floats, Floats]:
    """By EM: the hyper group's share, both groups' levels, and each cell's chance to be hyper."""
    ones, calls = cell_levels(MAX_CALLS)
    shares, levels = np.full(len(histograms), 0.5), np.tile([0.1, 0.9], (len(histograms), 1))
    for _ in range(_STEPS):
        odds = np.diff(np.log(levels)) * ones + np.diff(np.log1p(-levels)) * (calls - ones)
        hyper = 1 / (1 + np.exp(-odds) * (1 / shares - 1)[:, None])
        weights = histograms[:, None] * np.stack([1 - hyper, hyper], axis=1)
        shares = (weights[:, 1].sum(1) / np.maximum(histograms.sum(1), 1)).clip(1e-9, 1 - 1e-9)
        levels = ((weights * ones).sum(2) + 1e-6) / ((weights * calls).sum(2) + 2e-6)
    return shares, levels, hyper
