"""The search for genomes: cut the contigs too finely, then merge, split and reassign until groups settle."""

from functools import partial

from mglex_core.binning.absorption import absorb_satellites
from mglex_core.binning.clues import Clues
from mglex_core.binning.given import best_bins
from mglex_core.binning.groups import rows_by_label
from mglex_core.binning.halving import cut_into_pieces
from mglex_core.binning.merging import merge_groups
from mglex_core.binning.reassignment import likeliest, reassign_nearby, reassign_widely, strays_of
from mglex_core.binning.splitting import SMALLEST_GROUP, split_genomes
from mglex_core.binning.strains import part_strains
from mglex_core.parallel import ordered_map
from mglex_core.progress import report_progress
from mglex_core.records.arrays import Integers
from mglex_core.records.membership import Membership

_PIECE = 1_500_000  # bases; less than most genomes
_CYCLES = 2
_EM_ROUNDS = 2


def find_genomes(clues: Clues, min_size: int, threads: int) -> Membership:
    smallest = min(SMALLEST_GROUP, min_size // 2)

    def merged(groups: list[Integers]) -> list[Integers]:
        return [rows for rows in merge_groups(groups, clues) if clues.space.lengths[rows].sum() >= smallest]

    start = best_bins(clues)
    groups = reassign_nearby(start + _pieces_of_strays(start, clues), clues, _EM_ROUNDS, threads)
    for cycle in range(_CYCLES):
        report_progress("Finding genomes, step", cycle + 1, _CYCLES + 1)
        members = reassign_widely(merged(groups), clues, clues.learners, threads)
        groups = rows_by_label(likeliest(members, len(clues.space.lengths)))
        parts = ordered_map(partial(split_genomes, clues=clues), groups, threads)
        groups = [rows for part in parts for rows in part] + _pieces_of_strays(groups, clues)
        groups = reassign_nearby(groups, clues, _EM_ROUNDS, threads)
    report_progress("Finding genomes, step", _CYCLES + 1, _CYCLES + 1)
    groups = absorb_satellites(merged(groups), clues, threads)
    return part_strains(reassign_widely(groups, clues, clues.tolerant_learners, threads), clues)


def _pieces_of_strays(groups: list[Integers], clues: Clues) -> list[Integers]:
    space = clues.space
    return cut_into_pieces(
        strays_of(groups, len(space.lengths)), space.points, space.noise, space.lengths, _PIECE
    )
