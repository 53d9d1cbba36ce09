"""The one rule that says whether two groups of contigs are the same genome."""

import numpy as np

from mglex_core.metagenome.binning.clues import Clues
from mglex_core.metagenome.binning.groups import Group, separation

# The largest separation of two parts of one genome: in short contigs, and in long ones. Long contigs have
# little noise, so that the differences between a genome's own strands and regions stand out more.
_LENGTHS = np.log([3000, 8000])
_SIGNATURE_LIMITS = (3.6, 4.5)
_DEPTH_LIMITS = (4.2, 6.0)
_FEW_CONTIGS = 8.0
_RIVAL_LIMIT = 3.3  # any cut through one cloud parts its halves by about 2.7
_NORM = 1.5
# What is added to the limits, as a share of them, where markers speak for one genome.
_FOR_COMPLEMENT, _FOR_WHOLE, _FOR_DEPTH = 0.8, 0.5, 0.25


def distinctness(first: Group, second: Group, clues: Clues) -> float:
    """Under 1 if the two are parts of one genome."""
    space = clues.space
    by_signature = separation(first, second, slice(0, space.signature_size))
    by_depth = separation(first, second, space.depth_columns) if space.has_depth else 0.0
    if are_rivals(first, second):
        if _told_apart(first, second, clues):
            return np.inf
        return float(np.hypot(by_signature, by_depth)) / _RIVAL_LIMIT
    assembled = how_assembled(max(first, second, key=lambda group: group.size))
    signature_limit = np.interp(assembled, [0, 1], _SIGNATURE_LIMITS)
    signature_limit += _FEW_CONTIGS / min(first.count, second.count)
    complement, whole = _marker_support(first, second)
    signature_limit *= 1 + max(_FOR_COMPLEMENT * complement, _FOR_WHOLE * whole * assembled)
    depth_limit = np.interp(assembled, [0, 1], _DEPTH_LIMITS)
    depth_limit *= 1 + _FOR_DEPTH * max(complement, whole * assembled)
    return float(
        ((by_signature / signature_limit) ** _NORM + (by_depth / depth_limit) ** _NORM) ** (1 / _NORM)
    )


def are_rivals(first: Group, second: Group) -> bool:
    """Whether too many markers are in both for one genome."""
    shared, fewest = _shared_markers(first, second)
    return shared >= 4 and shared > 0.4 * fewest and not lacks_operons(first, second)


def _told_apart(first: Group, second: Group, clues: Clues) -> bool:
    """Whether a given binning has most of the one in a bin, and most of the other in another."""
    for labels in clues.given.T:
        bases = [
            np.bincount(labels[part.rows] + 1, clues.space.lengths[part.rows]) for part in (first, second)
        ]
        bins = [int(part.argmax()) if part.max() > 0.5 * part.sum() else 0 for part in bases]
        if 0 not in bins and bins[0] != bins[1]:
            return True
    return False


def lacks_operons(*groups: Group) -> bool:
    """The sign of a eukaryote, whose extra copies of markers are no sign of a second genome."""
    genes = sum(group.copies.sum() for group in groups)
    return bool(genes >= 20 and sum(group.in_operons for group in groups) < 0.1 * genes)


def how_assembled(group: Group) -> float:
    """From 0 for short contigs to 1 for long ones."""
    return float(np.interp(np.log(group.usual_length), _LENGTHS, [0, 1]))


def _shared_markers(first: Group, second: Group) -> tuple[int, int]:
    return int(np.minimum(first.copies, second.copies).sum()), int(
        min(first.copies.sum(), second.copies.sum())
    )


def _marker_support(first: Group, second: Group) -> tuple[float, float]:
    """From 0 to 1: they share fewer markers than two genomes would; and they have one whole set together."""
    shared, fewest = _shared_markers(first, second)
    set_size = max(len(first.copies), 1)
    by_chance = first.copies.sum() * second.copies.sum() / set_size
    complete = np.count_nonzero(first.copies + second.copies) / set_size
    whole = float(np.interp(complete, [0.3, 0.7], [0, 1])) * (shared <= 0.15 * fewest + 1)
    return float(np.interp(by_chance - 2 * shared, [0.5, 4], [0, 1])), whole
