"""The sites that files name: of the genome, of variants and of regions. And whether they fit the reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Flags, Integers
from mglex_core.errors import InputError, StrPath
from mglex_core.io.regions import Regions
from mglex_core.io.sites import Intervals, Variants, among
from mglex_core.methylation.calling.calls import ALLELE, CallOptions
from mglex_core.methylation.calling.motifs import Motif
from mglex_core.methylation.calling.pieces import Pieces
from mglex_core.methylation.formats.reference import Reference, read_reference

FEWEST_TO_JUDGE = 50
# At sites of another genome about half the bases fit by chance; noisy long reads misfit a sixth of the time.
_MOST_MISFITS = 0.35


@dataclass(frozen=True)
class KnownSites:
    chroms: Sequence[str]
    path: StrPath | None  # of the sites that are called
    reference: Reference | None
    in_place_of_motifs: Variants | None
    heterozygous: Variants | None  # whose alleles go with the methylation calls
    regions: Intervals | None
    masked: Integers

    @classmethod
    def read(
        cls, chroms: Sequence[str], options: CallOptions, regions: Regions | None, sites: StrPath | None
    ) -> KnownSites:
        intervals = None if regions is None else Intervals.of(regions, chroms)
        mask, alleles = _variants(options.mask, chroms), _variants(sites, chroms)
        own = _variants(options.variants, chroms, genotypes=True)
        masked: list[Integers] = [np.empty(0, np.int64)]
        for variants in (mask, own):
            masked += [] if variants is None else _changed_sites(variants, options.motifs)
        reference = None
        if options.reference is not None and sites is None:
            reference = read_reference(options.reference, options.motifs, chroms)
        heterozygous = None if own is None else own.heterozygous()
        places = np.unique(np.concatenate(masked))
        return cls(chroms, sites or options.reference, reference, alleles, heterozygous, intervals, places)

    def select(self, pieces: Pieces) -> Pieces:
        """Alleles beside methylation calls stay wherever they are, since they describe the whole read."""
        if self.regions is None and not len(self.masked):
            return pieces
        places = pieces.site_places
        keep: Flags = ~among(places, self.masked)
        if self.regions is not None:
            keep &= self.regions.overlap(places, places + 1)
        return pieces.with_calls(keep | (pieces.calls >= ALLELE))


def _changed_sites(variants: Variants, motifs: Sequence[Motif]) -> list[Integers]:
    """A site is changed by a variant of its modified base on either strand, as a CpG is by its C and G."""
    return [variants.places - shift for shift in {0, *(motif.shift for motif in motifs)}]


def _variants(path: StrPath | None, chroms: Sequence[str], genotypes: bool = False) -> Variants | None:
    if path is None:
        return None
    from mglex_core.io.vcf import read_variants  # pysam takes a while to import

    return read_variants(path, chroms, genotypes)


def check_fit(compared: int, misfits: int, path: StrPath | None) -> None:
    if compared >= FEWEST_TO_JUDGE and misfits > _MOST_MISFITS * compared:
        problem = f"the reads do not fit this file at {misfits / compared:.0%} of their sites"
        raise InputError(problem, "give one for the version of the genome that they were aligned to", path)
