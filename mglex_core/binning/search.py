"""The search for genomes: cut the contigs too finely, then merge, split and reassign until groups settle."""

import numpy as np

from mglex_core.binning.absorption import absorb_satellites
from mglex_core.binning.clues import Clues
from mglex_core.binning.given import best_bins
from mglex_core.binning.groups import rows_by_label
from mglex_core.binning.halving import cut_into_pieces
from mglex_core.binning.merging import merge_groups
from mglex_core.binning.reassignment import likeliest, reassign_nearby, reassign_widely, strays_of
from mglex_core.binning.splitting import split_genomes
from mglex_core.binning.strains import part_strains
from mglex_core.binning.strangers import without_strangers
from mglex_core.progress import report_progress
from mglex_core.records.arrays import Integers
from mglex_core.records.membership import Membership

_PIECE = 1_500_000  # bases; less than most genomes
_SMALLEST_GROUP = 100_000
_CYCLES = 2
_EM_ROUNDS = 2


def find_genomes(clues: Clues, min_size: int, threads: int) -> Membership:
    """The last group is no genome: it holds the strangers that were taken out of the others, if any."""
    lengths, smallest = clues.space.lengths, min(_SMALLEST_GROUP, min_size // 2)

    def split_if_mixed(rows: Integers) -> list[Integers]:
        """So that a second genome is not taken for strangers."""
        is_mixed = len(without_strangers(rows, clues.space)) < len(rows)
        return split_genomes(rows, clues, smallest) if is_mixed else [rows]

    def merged(groups: list[Integers], least: int) -> tuple[list[Integers], Integers]:
        """The groups that are large enough, and the strangers."""
        groups = [part for rows in merge_groups(groups, clues) for part in split_if_mixed(rows)]
        cleaned = [without_strangers(rows, clues.space) for rows in groups]
        strangers = np.setdiff1d(strays_of(cleaned, len(lengths)), strays_of(groups, len(lengths)))
        return [rows for rows in cleaned if lengths[rows].sum() >= least], strangers

    start = best_bins(clues)
    groups = reassign_nearby(start + _pieces_of_strays(start, clues), clues, _EM_ROUNDS, threads)
    for cycle in range(_CYCLES):
        report_progress("Finding genomes, step", cycle + 1, _CYCLES + 1)
        members = reassign_widely(merged(groups, smallest)[0], clues, clues.learners, threads)
        groups = rows_by_label(likeliest(members, len(lengths)))
        parts = [split_genomes(rows, clues, smallest) for rows in groups]  # too fine-grained for threads
        groups = [rows for part in parts for rows in part] + _pieces_of_strays(groups, clues)
        groups = reassign_nearby(groups, clues, _EM_ROUNDS, threads)
    report_progress("Finding genomes, step", _CYCLES + 1, _CYCLES + 1)
    groups, strangers = merged(groups, smallest // 2)  # absorption judges these, and the rest guard the bins
    groups = absorb_satellites(groups, clues, threads)
    members = part_strains(reassign_widely(groups, clues, clues.tolerant_learners, threads), clues)
    return _with_group(members.select(~np.isin(members.rows, strangers)), strangers)


def _with_group(members: Membership, rows: Integers) -> Membership:
    bins, shares = np.full(len(rows), members.bin_count), np.ones(len(rows))
    return Membership(
        np.append(members.rows, rows),
        np.append(members.bins, bins),
        np.append(members.shares, shares),
        members.bin_count + 1,
    )


def _pieces_of_strays(groups: list[Integers], clues: Clues) -> list[Integers]:
    space = clues.space
    return cut_into_pieces(
        strays_of(groups, len(space.lengths)), space.points, space.noise, space.lengths, _PIECE
    )
