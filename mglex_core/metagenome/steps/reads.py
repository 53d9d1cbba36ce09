"""Depths and links from reads that are not aligned."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.errors import InputError, StrPath, UsageError, check_range
from mglex_core.io.fasta import read_fasta
from mglex_core.io.fastq import map_reads
from mglex_core.limits import MAX_INDEXED_BASES, check_limit
from mglex_core.metagenome.evidence.alignment_depth import ReadFilters
from mglex_core.metagenome.evidence.coverage import Coverage
from mglex_core.metagenome.evidence.links import LinkCounter, Links
from mglex_core.metagenome.mapping.blocks import PlacedBlock, place_block
from mglex_core.metagenome.mapping.index import Index, build_index, pack_contigs
from mglex_core.metagenome.mapping.tally import ReadTally
from mglex_core.metagenome.mapping.tolerance import blocks_to_learn_from, learn_errors
from mglex_core.metagenome.steps.depth import choose_names, file_name
from mglex_core.progress import log, report_progress

MIN_PLACED = 0.005
_FIRST_MATE = re.compile(r"[._-](?:R|read)?(1)(?:_001)?(?=$|[._-])", re.I)
_SRA_NAME = re.compile(r"[SED]RR\d+\.")  # the archive gives both mates one header


@dataclass(frozen=True)
class ReadFiles:
    reads: Sequence[StrPath]
    mates: Sequence[StrPath]
    min_placed: float

    def __post_init__(self) -> None:
        check_range("--min-placed", self.min_placed, 0, 1)
        if not self.reads and (self.mates or self.min_placed != MIN_PLACED):
            raise UsageError("--mates and --min-placed need --reads")
        if self.mates and len(self.mates) != len(self.reads):
            raise UsageError(
                f"--reads has {len(self.reads)} files and --mates has {len(self.mates)}: "
                "give each sample one in both, in the same order"
            )

    @property
    def stored(self) -> list[StrPath]:
        """Reads are streamed, so unlike other inputs they may come through pipes."""
        return [path for path in (*self.reads, *self.mates) if not Path(path).is_fifo()]

    @property
    def samples(self) -> list[tuple[StrPath, StrPath | None]]:
        return list(zip_longest(self.reads, self.mates))


def measure_reads(
    files: ReadFiles,
    contigs: StrPath,
    threads: int,
    names: Sequence[str],
    *,
    filters: ReadFilters,
    parts: Callable[[list[str]], Integers],
    with_links: bool = True,
) -> tuple[Coverage, Links]:
    """One sample a file or pair of files, and the links of all together.

    `parts` tells from the contigs' names which of several joined assemblies each is in.
    """
    samples = choose_names(names, [_sample_name(*pair) for pair in files.samples])
    _check_files(files)
    contig_names, lengths, cells = pack_contigs(read_fasta(contigs))
    check_limit(int(lengths.sum()), MAX_INDEXED_BASES, "bases", contigs)
    index = build_index(cells, lengths, parts(contig_names), threads)
    links = LinkCounter(contig_names)
    depth, variance = np.zeros((2, len(lengths), len(samples)), np.float32)
    for column, (sample, pair) in enumerate(zip(samples, files.samples, strict=True)):
        with closing(map_reads(partial(place_block, index), *pair, threads)) as blocks:
            tally = _count_reads(blocks, index, sample, filters, links if with_links else None)
        # By bases, since parts of many reads fit the ribosomal genes of any assembly.
        if contig_names and tally.placed_bases < files.min_placed * tally.bases:
            share = tally.placed_bases / tally.bases
            problem = (
                f"only {share:.2%} of the reads' bases fit {contigs}, so they seem to be of another project"
            )
            raise InputError(problem, "leave this sample out, or keep it with --min-placed 0", pair[0])
        placed = f"{tally.placed:,} of {tally.reads:,} reads ({tally.placed / tally.reads:.1%})"
        log.info(f"{sample}: placed {placed}; their error rate is {tally.errors.rate:.2%}")
        depth[:, column], variance[:, column] = tally.depth_and_variance()
        del tally  # before the next one takes its memory
    return Coverage(contig_names, lengths, samples, depth, variance), links.total()


def _count_reads(
    blocks: Iterator[PlacedBlock], index: Index, sample: str, filters: ReadFilters, links: LinkCounter | None
) -> ReadTally:
    first = blocks_to_learn_from(blocks)
    tally = ReadTally(index, learn_errors(first, filters.min_identity), filters.trim_ends, links)
    for block in chain(first, blocks):
        tally.add(block)
        report_progress(f"Placing the reads of {sample}", tally.reads)
    return tally


def _sample_name(reads: StrPath, mates: StrPath | None) -> str:
    """`gut_R1_001.fastq.gz` with `gut_R2_001.fastq.gz` is `gut`."""
    name = file_name(reads)
    for mark in _FIRST_MATE.finditer(name) if mates is not None else ():
        if mark.start() and f"{name[: mark.start(1)]}2{name[mark.end(1) :]}" == file_name(mates or ""):
            return name[: mark.start()] + name[mark.end() :]
    return name


def _check_files(files: ReadFiles) -> None:
    """Find at once what the first reads show, and not after hours spent on other samples."""
    seen: dict[str, tuple[StrPath, str]] = {}
    for reads, mates in files.samples:
        if Path(reads).is_fifo() or Path(mates or reads).is_fifo():  # it can be read only once
            continue
        if mates is not None and Path(reads).samefile(mates):
            raise InputError("the file is given as its own mates", "give --mates the second reads", reads)
        with closing(map_reads(lambda block: block.files[0].header(0), reads, mates, 1)) as headers:
            header = next(headers)
        name = re.sub(r"(/[12])?(\s.*)?$", "", header)
        if name in seen and mates is None and _are_mates(*seen[name], reads, header):
            problem = f"these are the mates of {seen[name][0]}, and not a sample of their own"
            raise InputError(problem, "give the first reads to --reads and the second to --mates", reads)
        seen[name] = reads, header


def _are_mates(first: StrPath, first_header: str, second: StrPath, second_header: str) -> bool:
    """Of two files whose first reads have one name. Simulated samples may have that by chance."""
    numbers = [
        re.findall(r"^\S+(?:/|\s)([12])(?::|\s|$)", header) for header in (first_header, second_header)
    ]
    if all(numbers) and numbers[0] != numbers[1]:
        return True
    return _SRA_NAME.match(first_header) is not None and _sample_name(first, second) != file_name(first)
