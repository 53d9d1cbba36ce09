"""The ordered stream of fragments of any files that hold reads' methylation or alleles."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from mglex_core.arrays import positions
from mglex_core.errors import InputError, StrPath
from mglex_core.io.bam.htslib import CramReference
from mglex_core.io.bam.index import excerpt
from mglex_core.io.bam.reader import open_alignments
from mglex_core.io.bam.records import AlignmentHeader
from mglex_core.io.regions import Regions
from mglex_core.methylation.calling.alignment_calls import BlockCaller, BlockCalls, accounted
from mglex_core.methylation.calling.calls import CallOptions, Calls
from mglex_core.methylation.calling.fragments import Batch, fragments_in_order, sort_pieces
from mglex_core.methylation.calling.motifs import CPG, MAX_MOTIF_LENGTH
from mglex_core.methylation.calling.pieces import Pieces
from mglex_core.methylation.calling.samples import FileSamples, assign_samples
from mglex_core.methylation.calling.site_filter import KnownSites
from mglex_core.methylation.formats.extractor import is_extractor_text, read_extractor
from mglex_core.methylation.formats.reference import read_cpgs_or_list

BLOCKS_ON_TRIAL = 16  # that must be in order before a header's claim is believed
_BLOCKS_AHEAD = 32  # so that reading goes on while a batch of fragments is tested; a block's calls are small
_CLAIMS_ORDER = re.compile(r"@HD\t.*\bSO:coordinate\b")


def read_fragments(
    paths: Sequence[StrPath],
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
    is_text = list(map(is_extractor_text, paths))
    if all(is_text):
        yield from _from_extractor(paths, options, scratch, regions, sites, names)
        return
    if any(is_text):
        problem = "extractor text cannot be read together with alignments"
        raise InputError(problem, "give all samples in one form", paths[is_text.index(True)])
    for_cram = None if options.reference is None else CramReference(options.reference, scratch)
    headers = []
    for path in paths:
        with open_alignments(path, 1, for_cram) as source:
            headers.append(source.header)
    chroms = _shared_chromosomes(paths, headers)
    texts = [header.text for header in headers]
    samples, samples_of = assign_samples(paths, texts, options.names, options.read_groups)
    known = KnownSites.read(chroms, options, regions, sites)
    reader = _Reader(options, known, for_cram, scratch, threads, regions, names)
    files = map(reader.blocks, paths, headers, samples_of, strict=True)
    blocks = chain.from_iterable(files)
    trial = list(islice(blocks, BLOCKS_ON_TRIAL))
    places = np.concatenate([block.record_places for block in trial])
    blocks = chain(trial, blocks)
    if len(paths) == 1 and _CLAIMS_ORDER.match(texts[0]) and (np.diff(places) >= 0).all():
        batches = _with_floors(blocks, paths[0])
    else:
        batches = sort_pieces((block.pieces for block in blocks), scratch)
    yield from fragments_in_order(batches, chroms, samples)


@dataclass(frozen=True)
class _Reader:
    options: CallOptions
    known: KnownSites
    for_cram: CramReference | None
    scratch: Path
    threads: int
    regions: Regions | None
    keep_names: bool

    def blocks(self, path: StrPath, header: AlignmentHeader, samples: FileSamples) -> Iterator[BlockCalls]:
        numbers = positions(header.names, self.known.chroms)
        options = self.options.for_header(header.text, path)
        caller = BlockCaller(path, header, numbers, options, self.known, samples, self.keep_names)
        with ExitStack() as stack:
            near = None if self.regions is None else self.regions.widened(MAX_MOTIF_LENGTH)
            part = None if near is None else excerpt(path, header, near, self.scratch)
            source = stack.enter_context(open_alignments(part or path, self.threads, self.for_cram))
            yield from accounted(source.map(caller, _BLOCKS_AHEAD), path, options, self.known.path)


def _shared_chromosomes(paths: Sequence[StrPath], headers: Sequence[AlignmentHeader]) -> list[str]:
    lengths: dict[str, int] = {}
    for path, header in zip(paths, headers, strict=True):
        own = dict(zip(header.names, header.lengths.tolist(), strict=True))
        other = next((name for name in own if lengths.get(name, own[name]) != own[name]), None)
        if other or (lengths and own and lengths.keys().isdisjoint(own)):
            problem = f"{other!r} has another length" if other else "the chromosomes have other names"
            raise InputError(f"{problem} than in {paths[0]}", "align all samples to one genome", path)
        lengths |= own
    return list(lengths)


def _with_floors(blocks: Iterator[BlockCalls], path: StrPath) -> Iterator[Batch]:
    last = 0
    for block in blocks:
        if (np.diff(block.record_places, prepend=last) < 0).any():
            problem = "the header says that the alignments are sorted by position, but they are not"
            raise InputError(problem, "sort them with `samtools sort`", path)
        last = int(block.record_places.max(initial=last))
        yield block.pieces, last - MAX_MOTIF_LENGTH  # a read that starts with a CpG's G has a site before it


def _from_extractor(
    paths: Sequence[StrPath],
    options: CallOptions,
    scratch: Path,
    regions: Regions | None,
    sites: StrPath | None,
    names: bool,
) -> Iterator[Calls]:
    if sites or options.variants or any(options.trims) or options.motifs != [CPG]:
        problem = "extractor text has no bases to trim, or to compare with variants or motifs"
        raise InputError(problem, "give the alignments themselves", paths[0])
    if options.modification != CallOptions.modification:
        raise InputError("extractor text has only 5mC", "leave out --modification", paths[0])
    if (reference := options.reference) is None:
        problem = "extractor text does not say which strand a call is on"
        raise InputError(problem, "give the genome with --reference", paths[0])
    samples, samples_of = assign_samples(paths, [""] * len(paths), options.names, options.read_groups)
    cpgs = read_cpgs_or_list(reference)
    known = KnownSites.read(cpgs.chroms, replace(options, reference=None), regions, None)

    def pieces(path: StrPath, own: FileSamples) -> Iterator[Pieces]:
        return map(known.select, read_extractor(path, cpgs, reference, int(own.numbers[0]), names))

    parts = chain.from_iterable(map(pieces, paths, samples_of, strict=True))
    return fragments_in_order(sort_pieces(parts, scratch), cpgs.chroms, samples)
