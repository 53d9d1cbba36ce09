"""Which sites a user wants, and whether a file of sites belongs to the reads at all."""

from collections.abc import Sequence

import numpy as np

from mglex_core.errors import InputError, StrPath
from mglex_core.io.regions import Regions
from mglex_core.io.sites import Intervals, Variants, among
from mglex_core.methylation.calling.pieces import Pieces

FEWEST_TO_JUDGE = 50
# At sites of another genome about half the bases fit by chance; noisy long reads misfit a sixth of the time.
_MOST_MISFITS = 0.35


class SiteFilter:
    def __init__(self, chroms: Sequence[str], regions: Regions | None, mask: Variants | None) -> None:
        self.regions = None if regions is None else Intervals.of(regions, chroms)
        # A variant of either base changes a CpG.
        self._masked = None if mask is None else np.union1d(mask.places, mask.places - 1)

    def apply(self, pieces: Pieces) -> Pieces:
        if self.regions is None and self._masked is None:
            return pieces
        places = pieces.site_places
        keep = np.ones(len(places), bool)
        if self.regions is not None:
            keep &= self.regions.overlap(places, places + 1)
        if self._masked is not None:
            keep &= ~among(places, self._masked)
        return pieces.with_calls(keep)


def check_fit(compared: int, misfits: int, path: StrPath | None) -> None:
    if compared >= FEWEST_TO_JUDGE and misfits > _MOST_MISFITS * compared:
        problem = f"the reads do not fit this file at {misfits / compared:.0%} of their sites"
        raise InputError(problem, "give one for the version of the genome that they were aligned to", path)
