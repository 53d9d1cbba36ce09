"""Joining groups that are parts of one genome, the most alike first."""

import heapq

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.metagenome.binning.clues import Clues
from mglex_core.metagenome.binning.distinctness import distinctness
from mglex_core.metagenome.binning.groups import Group, describe

_NEIGHBOURS = 6


def merge_groups(parts: list[Integers], clues: Clues) -> list[Integers]:
    if len(parts) < 2:
        return parts
    groups = {number: describe(rows, clues) for number, rows in enumerate(parts)}
    unit = np.median([group.noise for group in groups.values()], axis=0) ** -0.5
    centres = np.zeros((2 * len(parts), len(unit)))
    norms = np.full(len(centres), np.inf)  # infinite for groups that do not exist
    queue: list[tuple[float, int, int]] = []
    compared: set[tuple[int, int]] = set()

    def place(number: int, group: Group) -> None:
        centres[number] = group.centre * unit
        norms[number] = centres[number] @ centres[number]

    def offer(number: int) -> None:
        distances = norms - 2 * centres @ centres[number]
        nearest = np.argpartition(distances, min(_NEIGHBOURS, len(distances) - 1))[: _NEIGHBOURS + 1]
        for other in nearest.tolist():
            pair = min(number, other), max(number, other)
            if other != number and other in groups and pair not in compared:
                compared.add(pair)
                if (value := distinctness(groups[number], groups[other], clues)) < 1:
                    heapq.heappush(queue, (value, *pair))

    for number, group in groups.items():
        place(number, group)
    for number in range(len(parts)):
        offer(number)
    joined = len(parts)
    while queue:
        _, first, second = heapq.heappop(queue)
        if first in groups and second in groups:
            rows = np.sort(np.concatenate([groups.pop(first).rows, groups.pop(second).rows]))
            norms[[first, second]] = np.inf
            groups[joined] = describe(rows, clues)
            place(joined, groups[joined])
            offer(joined)
            joined += 1
    return [group.rows for group in groups.values()]
