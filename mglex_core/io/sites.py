"""Sets of positions on a genome, as sorted places: see `places_of`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Bytes, Flags, Integers, positions
from mglex_core.errors import InputError, StrPath
from mglex_core.io.regions import Regions, places_of

# As BAM stores bases: a bit each, so that a set of bases is their sum.
BASE_A, BASE_C, BASE_G, BASE_T = 1, 2, 4, 8


@dataclass(frozen=True)
class Variants:
    """Substitutions of single bases."""

    places: Integers
    alleles: Bytes  # the reference base times 16, plus the set of alternative bases
    is_heterozygous: Flags  # or of unknown genotype

    def heterozygous(self) -> Variants:
        keep = self.is_heterozygous
        return Variants(self.places[keep], self.alleles[keep], keep[keep])


@dataclass(frozen=True)
class Intervals:
    """The union of some regions."""

    starts: Integers
    reach: Integers  # for each count of starts, the furthest end among those regions

    @classmethod
    def of(cls, regions: Regions, chroms: Sequence[str]) -> Intervals:
        check_shared_chromosome(regions.chroms, chroms, regions.path)
        numbers = positions(regions.chroms, chroms)
        starts, ends = places_of(numbers, regions.starts), places_of(numbers, regions.ends)
        order = np.argsort(starts)
        return cls(starts[order], np.maximum.accumulate(np.r_[-1, ends[order]]))

    def overlap(self, starts: Integers, ends: Integers) -> Flags:
        return self.reach[np.searchsorted(self.starts, ends)] > starts


def among(places: Integers, known: Integers) -> Flags:
    if not len(known):
        return np.zeros(len(places), bool)
    found: Flags = known.take(np.searchsorted(known, places), mode="clip") == places
    return found


def check_shared_chromosome(names: Sequence[str], chroms: Sequence[str], path: StrPath) -> None:
    if names and chroms and set(chroms).isdisjoint(names):
        problem = f"its chromosomes, such as {names[0]!r}, are not those of the reads, such as {chroms[0]!r}"
        raise InputError(problem, "use the same names in both files", path)
