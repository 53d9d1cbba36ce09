"""The ordered stream of fragments of any file that holds reads' methylation or alleles."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

import numpy as np

from mglex_core.errors import InputError, StrPath
from mglex_core.io.bam.htslib import CramReference
from mglex_core.io.bam.index import excerpt
from mglex_core.io.bam.reader import open_alignments
from mglex_core.io.regions import Regions
from mglex_core.io.sites import Variants
from mglex_core.methylation.calling.alignment_calls import BlockCaller, BlockCalls, accounted
from mglex_core.methylation.calling.calls import CallOptions, Calls
from mglex_core.methylation.calling.fragments import Batch, fragments_in_order, sort_pieces
from mglex_core.methylation.calling.site_filter import SiteFilter
from mglex_core.methylation.formats.cpgs import read_cpgs, read_cpgs_or_list
from mglex_core.methylation.formats.extractor import is_extractor_text, read_extractor

BLOCKS_ON_TRIAL = 16  # that must be in order before a header's claim is believed
_CLAIMS_ORDER = re.compile(r"@HD\t.*\bSO:coordinate\b")


def read_fragments(
    path: StrPath,
    options: CallOptions,
    scratch: Path,
    threads: int,
    *,
    regions: Regions | None = None,
    sites: StrPath | None = None,
    names: bool = True,
) -> Iterator[Calls]:
    """The fragments of alignments or extractor text, as the ordered stream that `Calls` describes.

    With `regions`, fragments keep only their calls inside them. Leaving out the read `names` saves time.
    """
    if is_extractor_text(path):
        yield from _from_extractor(path, options, scratch, regions, sites, names)
        return
    reference = options.reference
    with ExitStack() as stack:
        for_cram = None if reference is None else CramReference(reference, scratch)
        source = stack.enter_context(open_alignments(path, threads, for_cram))
        if regions is not None and (part := excerpt(path, source.header, regions, scratch)):
            source = stack.enter_context(open_alignments(part, threads))
        chroms = source.header.names
        wanted = SiteFilter(chroms, regions, _variants(options.mask, chroms))
        cpgs = read_cpgs(reference, chroms) if reference is not None and sites is None else None
        caller = BlockCaller(path, source.header, options, cpgs, _variants(sites, chroms), wanted, names)
        blocks = accounted(source.map(caller), path, sites or reference)
        trial = list(islice(blocks, BLOCKS_ON_TRIAL))
        places = np.concatenate([block.record_places for block in trial])
        blocks = chain(trial, blocks)
        if _CLAIMS_ORDER.match(source.header.text) and (np.diff(places) >= 0).all():
            yield from fragments_in_order(_with_floors(blocks, path), chroms)
        else:
            yield from fragments_in_order(sort_pieces((block.pieces for block in blocks), scratch), chroms)


def _with_floors(blocks: Iterator[BlockCalls], path: StrPath) -> Iterator[Batch]:
    last = 0
    for block in blocks:
        if (np.diff(block.record_places, prepend=last) < 0).any():
            problem = "the header says that the alignments are sorted by position, but they are not"
            raise InputError(problem, "sort them with `samtools sort`", path)
        last = int(block.record_places.max(initial=last))
        yield block.pieces, last - 1  # a read that starts with a CpG's G has a site before its start


def _from_extractor(
    path: StrPath,
    options: CallOptions,
    scratch: Path,
    regions: Regions | None,
    sites: StrPath | None,
    names: bool,
) -> Iterator[Calls]:
    if sites is not None or any(options.trims):
        problem = "extractor text has no bases to trim or to compare with variants"
        raise InputError(problem, "give the alignments themselves", path)
    if options.reference is None:
        problem = "extractor text does not say which strand a call is on"
        raise InputError(problem, "give the genome with --reference", path)
    cpgs = read_cpgs_or_list(options.reference)
    wanted = SiteFilter(cpgs.chroms, regions, _variants(options.mask, cpgs.chroms))
    parts = map(wanted.apply, read_extractor(path, cpgs, options.reference, names))
    return fragments_in_order(sort_pieces(parts, scratch), cpgs.chroms)


def _variants(path: StrPath | None, chroms: Sequence[str]) -> Variants | None:
    if path is None:
        return None
    from mglex_core.io.vcf import read_variants

    return read_variants(path, chroms)
