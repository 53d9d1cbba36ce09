"""The search for genomes: cut the contigs too finely, then merge, split and reassign until groups settle."""

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.metagenome.binning.absorption import absorb_satellites
from mglex_core.metagenome.binning.clues import Clues
from mglex_core.metagenome.binning.given import best_bins
from mglex_core.metagenome.binning.groups import rows_by_label
from mglex_core.metagenome.binning.halving import cut_into_pieces
from mglex_core.metagenome.binning.merging import merge_groups
from mglex_core.metagenome.binning.reassignment import likeliest, reassign_nearby, reassign_widely, strays_of
from mglex_core.metagenome.binning.splitting import split_genomes
from mglex_core.metagenome.binning.strains import part_strains
from mglex_core.metagenome.binning.strangers import without_strangers
from mglex_core.metagenome.model.membership import Membership
from mglex_core.progress import report_progress

_PIECE = 1_500_000  # bases; less than most genomes
_SMALLEST_GROUP = 100_000
_CYCLES = 2
_EM_ROUNDS = 2


def find_genomes(clues: Clues, min_size: int, threads: int) -> Membership:
    """The last group is no genome: it holds the strangers that were taken out of the others, if any."""
    lengths, smallest = clues.space.lengths, min(_SMALLEST_GROUP, min_size // 2)
    start = best_bins(clues)
    groups = reassign_nearby(start + _pieces_of_strays(start, clues), clues, _EM_ROUNDS, threads)
    for cycle in range(_CYCLES):
        report_progress("Finding genomes, step", cycle + 1, _CYCLES + 1)
        groups, _ = _cleaned(merge_groups(groups, clues), clues, smallest)
        groups = [rows for rows in groups if lengths[rows].sum() >= smallest]
        members = reassign_widely(groups, clues, clues.learners, threads)
        groups = rows_by_label(likeliest(members, len(lengths)))
        parts = [split_genomes(rows, clues, smallest) for rows in groups]  # too fine-grained for threads
        groups = [rows for part in parts for rows in part] + _pieces_of_strays(groups, clues)
        groups = reassign_nearby(groups, clues, _EM_ROUNDS, threads)
    report_progress("Finding genomes, step", _CYCLES + 1, _CYCLES + 1)
    groups, strangers = _cleaned(merge_groups(groups, clues), clues, smallest)
    # Smaller groups stay this time: absorption judges them, and those that it leaves guard the bins.
    groups = [rows for rows in groups if lengths[rows].sum() >= smallest // 2]
    groups = absorb_satellites(groups, clues, threads)
    members = part_strains(reassign_widely(groups, clues, clues.tolerant_learners, threads), clues)
    return _with_group(members.select(~np.isin(members.rows, strangers)), strangers)


def _cleaned(groups: list[Integers], clues: Clues, smallest: int) -> tuple[list[Integers], Integers]:
    """The groups without their strangers, and the strangers."""
    cleaned, is_stranger = [], np.zeros(len(clues.space.lengths), bool)
    for rows in groups:
        if len(without_strangers(rows, clues.space)) == len(rows):
            cleaned.append(rows)
            continue
        is_stranger[rows] = True
        # Split first, so that a second genome is not taken for strangers.
        for part in split_genomes(rows, clues, smallest):
            cleaned.append(without_strangers(part, clues.space))
            is_stranger[cleaned[-1]] = False
    return cleaned, np.flatnonzero(is_stranger)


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
