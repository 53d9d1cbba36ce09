"""The search for genomes: cut the contigs too finely, then merge, split and reassign until groups settle."""

from functools import partial

import numpy as np

from mglex_core.binning.absorption import absorb_satellites
from mglex_core.binning.clues import Clues
from mglex_core.binning.halving import cut_into_pieces
from mglex_core.binning.merging import merge_groups
from mglex_core.binning.reassignment import as_members, expectation, reassign_all, reassign_nearby
from mglex_core.binning.splitting import SMALLEST_GROUP, split_genomes
from mglex_core.binning.strains import part_strains
from mglex_core.parallel import ordered_map
from mglex_core.progress import report_progress
from mglex_core.records.arrays import Integers
from mglex_core.records.membership import Membership

_PIECE = 1_500_000  # bases; less than most genomes
_CYCLES = 2
_EM_ROUNDS = 2


def find_genomes(clues: Clues, start: list[Integers], min_size: int, threads: int) -> Membership:
    """`start` holds groups to build on, or none."""
    smallest = min(SMALLEST_GROUP, min_size // 2)

    def merged(groups: list[Integers]) -> list[Integers]:
        return [rows for rows in merge_groups(groups, clues) if clues.space.lengths[rows].sum() >= smallest]

    groups = reassign_nearby(start + _pieces_of_strays(start, clues), clues, _EM_ROUNDS, threads)
    for cycle in range(_CYCLES):
        report_progress("Finding genomes, step", cycle + 1, _CYCLES + 1)
        groups = reassign_all(merged(groups), clues, threads)
        parts = ordered_map(partial(split_genomes, clues=clues), groups, threads)
        groups = [rows for part in parts for rows in part] + _pieces_of_strays(groups, clues)
        groups = reassign_nearby(groups, clues, _EM_ROUNDS, threads)
    report_progress("Finding genomes, step", _CYCLES + 1, _CYCLES + 1)
    groups = absorb_satellites(merged(groups), clues, threads)
    if not groups:
        return Membership.from_labels(np.zeros(0, np.int64), 0)
    return part_strains(
        expectation(clues.learners, as_members(groups), clues.space.lengths, threads)[1], clues
    )


def _pieces_of_strays(groups: list[Integers], clues: Clues) -> list[Integers]:
    space = clues.space
    is_stray = np.ones(len(space.lengths), bool)
    for rows in groups:
        is_stray[rows] = False
    return cut_into_pieces(np.flatnonzero(is_stray), space.points, space.noise, space.lengths, _PIECE)
