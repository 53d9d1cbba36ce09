"""Depths by sample, from alignments, tables or FASTA headers."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mglex_core.errors import InputError, StrPath, UsageError
from mglex_core.io.bam.htslib import CramReference
from mglex_core.io.bam.reader import open_alignments
from mglex_core.io.fasta import read_lengths
from mglex_core.limits import MAX_SAMPLES, check_limit
from mglex_core.metagenome.evidence.alignment_depth import DEFAULT_FILTERS, ReadFilters
from mglex_core.metagenome.evidence.coverage import Coverage
from mglex_core.metagenome.evidence.links import Links, sum_links
from mglex_core.metagenome.evidence.samples import ContigList, SampleJoiner
from mglex_core.metagenome.formats.coverage import (
    read_assembler_depth,
    read_coverage_table,
)
from mglex_core.metagenome.formats.coverage_headers import sample_name_problem
from mglex_core.metagenome.steps.alignments import measure_samples
from mglex_core.progress import log, report_progress

_FILE_ENDINGS = re.compile(
    r"(?<=.)(\.(bam|cram|sam|fq|fastq|fastqsanger|fa|fna|fasta|tsv|csv|txt|tabular|dat))?(\.(gz|bz2|xz|zst))?$",
    re.I,
)


def measure_alignments(
    paths: Sequence[StrPath],
    contigs: StrPath | None,
    scratch: Path,
    threads: int,
    names: Sequence[str] = (),
    *,
    filters: ReadFilters = DEFAULT_FILTERS,
    assembly: ContigList | None = None,
    with_links: bool = True,
) -> tuple[Coverage, Links]:
    """The samples of each file, and the links of all together. `contigs` is read only as CRAM's reference."""
    # With one name a file, as Galaxy gives them, a file of several samples keeps their own.
    sample_names = names if len(names) > len(paths) else ()
    file_names = [file_name(path) for path in paths]
    file_names = file_names if sample_names else choose_names(names, file_names)
    reference = None if contigs is None else CramReference(contigs, scratch)
    joiner = SampleJoiner(assembly)
    nothing = np.empty(0, np.int64)
    links = Links([], nothing, nothing, nothing)
    samples: list[str] = []
    for path, name in zip(paths, file_names, strict=True):
        with open_alignments(path, threads, reference) as file:
            rows = joiner.place(ContigList(path, file.header.names, file.header.lengths))
            measured = measure_samples(file, name, filters, with_links=with_links)
        for sample in measured:
            samples.append(sample.name or name)
            joiner.add(rows, sample.depth[:, None], sample.variance[:, None])
            first, second = rows[sample.links.first], rows[sample.links.second]
            inside = (first >= 0) & (second >= 0)
            links = sum_links(
                joiner.names,
                np.append(links.first, first[inside]),
                np.append(links.second, second[inside]),
                np.append(links.counts, sample.links.counts[inside]),
            )
    return _finish(joiner, choose_names(sample_names, samples)), links


def join_tables(paths: Sequence[StrPath], assembly: ContigList | None, names: Sequence[str]) -> Coverage:
    joiner = SampleJoiner(assembly)
    samples: list[str] = []
    for number, path in enumerate(paths):
        table = read_coverage_table(path, assembly.names if assembly else ())
        part = table.coverage
        joiner.add(
            joiner.place(ContigList(path, part.names, part.lengths, table.omits_zeros)),
            part.depth,
            part.variance,
        )
        # With one name a table, as Galaxy gives them, a table of several named samples keeps its own.
        name = names[number] if len(names) == len(paths) else None
        if len(part.samples) == 1 and (name is not None or not table.names_samples):
            samples.append(file_name(path) if name is None else name)
        elif table.names_samples:
            samples += part.samples
            if name is not None:
                log.info(f"{name}: a table of several samples keeps their names")
        else:
            samples += [f"{name or file_name(path)}_{sample}" for sample in part.samples]
        check_limit(len(samples), MAX_SAMPLES, "samples")
        report_progress("Reading tables", number + 1, len(paths))
    return _finish(joiner, choose_names(() if len(names) == len(paths) else names, samples))


def from_headers(contigs: StrPath, names: Sequence[str]) -> Coverage:
    result = read_assembler_depth(contigs)
    if result is None:
        remedy = "give --reads, --alignments or --tables (for Flye, its assembly_info.txt)"
        raise InputError("not every header states a depth as SPAdes and MEGAHIT do", remedy, contigs)
    log.info("took the assembler's depths from the FASTA headers; reads give better ones")
    return replace(result, samples=choose_names(names, result.samples))


def list_contigs(path: StrPath | None) -> ContigList | None:
    return None if path is None else ContigList(path, *read_lengths(path))


def _finish(joiner: SampleJoiner, samples: list[str]) -> Coverage:
    result = joiner.finish(samples)
    if missing := len(joiner.names) - len(result.names):
        log.warning(f"{missing:,} of the {len(joiner.names):,} contigs are in no sample, and get no row")
    return result


def file_name(path: StrPath) -> str:
    return _FILE_ENDINGS.sub("", Path(path).name, count=1)


def choose_names(given: Sequence[str], found: list[str]) -> list[str]:
    check_limit(len(found), MAX_SAMPLES, "samples")
    if given and len(given) != len(found):
        raise UsageError(f"--names has {len(given)} names for {len(found)} samples")
    samples = [name.strip() for name in given or found]
    if problem := sample_name_problem(samples):
        raise InputError(problem, "give each sample a name of its own with --names")
    return samples
