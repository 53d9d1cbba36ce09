"""Completeness and contamination of bins, from their single-copy marker genes."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.metagenome.markers.genes import ARCHAEA, MarkerSet

GRADES = "high", "medium", "low"
GRADE_LIMITS = {"high": (0.9, 0.05), "medium": (0.5, 0.1)}  # of completeness and contamination, as in MIMAG
REDUCED = "reduced_bacteria"
_REDUCED_LOG_PRIOR = -3  # about one genome in twenty
_RELIABILITY = 4  # as a power of the prevalence: a family that one genome in six lacks counts half
_BY_CHANCE = 0.03  # the chance of a family in a bin whose genome should not supply it
# The most that one genome has of the other domain's families.
_ARCHAEAL_IN_BACTERIUM, _BACTERIAL_IN_ARCHAEON = 0.1, 0.35


@dataclass(frozen=True)
class Quality:
    """One value a bin, as shares of what a whole genome of its lineage has."""

    completeness: Floats  # markers that are present
    contamination: Floats  # copies beyond the first; over 1 in a bin of three genomes
    lineages: Integers  # the place in `MarkerSet.prevalences` of the lineage that the bin is judged as


def bin_quality(copies: Integers, marker_set: MarkerSet) -> Quality:
    """`copies` is as `count_copies` gives it. Each bin is judged as the lineage that explains them best."""
    present, extra = copies > 0, np.maximum(copies - 1, 0)
    figures = []
    for lineage, prevalence in marker_set.prevalences.items():
        weights = marker_set.weights * prevalence**_RELIABILITY
        weights /= weights.sum()
        completeness = np.minimum(present @ weights, 1)
        chances = _BY_CHANCE + (1 - 2 * _BY_CHANCE) * completeness[:, None] * prevalence
        fit = np.log(np.where(present, chances, 1 - chances)) @ marker_set.weights
        contamination = extra @ weights + _other_domain(present, marker_set, lineage)
        figures.append((completeness, contamination, fit + _REDUCED_LOG_PRIOR * (lineage == REDUCED)))
    completeness, contamination, fit = np.swapaxes(figures, 0, 1)
    best = fit.argmax(axis=0), np.arange(len(copies))
    return Quality(completeness[best], contamination[best], best[0])


def grade_bins(completeness: Floats, contamination: Floats) -> list[str]:
    (high, pure), (medium, fair) = GRADE_LIMITS.values()
    meets = [
        (completeness > high) & (contamination < pure),
        (completeness >= medium) & (contamination < fair),
    ]
    return list(np.select(meets, GRADES[:2], GRADES[2]).tolist())


def _other_domain(present: Flags, marker_set: MarkerSet, lineage: str) -> Floats:
    """An archaeon in a bacterium's bin repeats few of its markers, but brings its own; and the reverse."""
    bacterial, archaeal = marker_set.bacterial, marker_set.archaeal
    families, usual = (
        (bacterial & ~archaeal, _BACTERIAL_IN_ARCHAEON)
        if lineage == ARCHAEA
        else (archaeal & ~bacterial, _ARCHAEAL_IN_BACTERIUM)
    )
    weights = marker_set.weights * families
    excess: Floats = np.maximum(present @ weights / np.maximum(weights.sum(), 1) - usual, 0) / (1 - usual)
    return excess
