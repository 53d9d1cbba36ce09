import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mglex_core.api._run import tool_run
from mglex_core.errors import InputError, StrPath, UsageError, check_choice, check_range
from mglex_core.features.coverage import DEFAULT_FILTERS, DepthTally, ReadFilters
from mglex_core.features.samples import ContigList, SampleJoiner
from mglex_core.formats.alignments import Alignments, damaged_record, open_alignments
from mglex_core.formats.coverage import FORMATS, read_assembler_depth, read_coverage_table, write_coverage
from mglex_core.formats.coverage_headers import sample_name_problem
from mglex_core.formats.fasta import read_lengths
from mglex_core.formats.htslib import CramReference
from mglex_core.formats.links import write_links
from mglex_core.limits import MAX_CONTIG_LENGTH, MAX_SAMPLES, check_limit
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log, report_progress
from mglex_core.records.coverage import Coverage
from mglex_core.records.links import Links, sum_links

_FILE_ENDINGS = re.compile(r"(?<=.)(\.(bam|cram|sam|tsv|csv|txt|tabular|dat))?(\.(gz|bz2|xz|zst))?$", re.I)


def coverage(
    *,
    output: StrPath,
    alignments: Sequence[StrPath] = (),
    tables: Sequence[StrPath] = (),
    contigs: StrPath | None = None,
    names: Sequence[str] = (),
    format: str = FORMATS[0],
    links: StrPath | None = None,
    min_identity: float | None = DEFAULT_FILTERS.min_identity,
    min_mapq: int = DEFAULT_FILTERS.min_mapq,
    exclude_flags: int = DEFAULT_FILTERS.exclude_flags,
    trim_ends: int = DEFAULT_FILTERS.trim_ends,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Write the depth of each contig in each sample as a table.

    The depths are measured from `alignments`, joined from `tables`, or, with `contigs` alone, taken from the
    assembler's FASTA headers.
    """
    check_choice("--format", format, FORMATS)
    check_range("--min-identity", min_identity or 0, 0, 1)
    check_range("--min-mapq", min_mapq, 0, 255)
    check_range("--exclude-flags", exclude_flags, 0, 0xFFFF)
    check_range("--trim-ends", trim_ends, 0, MAX_CONTIG_LENGTH)
    filters = ReadFilters(exclude_flags, min_mapq, min_identity, trim_ends)
    if alignments and tables:
        raise UsageError("give --alignments or --tables, not both")
    if not alignments and (links is not None or filters != DEFAULT_FILTERS):
        raise UsageError("--links and the read filters need --alignments")
    if not (alignments or tables or contigs):
        raise UsageError("give --alignments, --tables or --contigs")
    with tool_run("coverage", [*alignments, *tables, contigs], threads) as outputs:
        table_path, links_path = outputs.file(output), None if links is None else outputs.file(links)
        if alignments:
            result, joins = measure_alignments(
                alignments,
                contigs,
                outputs.scratch(),
                threads,
                names,
                filters=filters,
                assembly=_list_contigs(contigs),
                with_links=links is not None,
            )
            if links_path is not None:
                write_links(links_path, joins)
        elif contigs is not None and not tables:
            result = _from_headers(contigs, names)
        else:
            result = _join_tables(tables, _list_contigs(contigs), names)
        if format == "metabat":
            _check_for_metabat(result)
        write_coverage(table_path, result, format)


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
    """One sample a file, and the links of all files together. `contigs` is read only as CRAM's reference."""
    samples = _choose_names(names, [_file_name(path) for path in paths])
    reference = None if contigs is None else CramReference(contigs, scratch)
    joiner = SampleJoiner(assembly)
    nothing = np.empty(0, np.int64)
    links = Links([], nothing, nothing, nothing)
    for path, sample in zip(paths, samples, strict=True):
        with open_alignments(path, threads, reference) as file:
            rows = joiner.place(ContigList(path, file.header.names, file.header.lengths))
            tally = DepthTally(file.header, filters, with_links=with_links)
            _count_reads(file, tally, sample)
        joiner.add(rows, tally.depth()[:, None], tally.variance()[:, None])
        found = tally.links()
        del tally  # before the next one takes its memory
        first, second = rows[found.first], rows[found.second]
        inside = (first >= 0) & (second >= 0)
        links = sum_links(
            joiner.names,
            np.append(links.first, first[inside]),
            np.append(links.second, second[inside]),
            np.append(links.counts, found.counts[inside]),
        )
    return _finish(joiner, samples), links


def _count_reads(file: Alignments, tally: DepthTally, sample: str) -> None:
    done = 0
    for count in file.map(tally.add):
        done += count
        report_progress(f"Reading the alignments of {sample}", done)
    if tally.saw_damaged_tags:
        raise damaged_record(file.path)
    reads, mapped, kept = tally.reads
    if reads and not file.header.names:
        raise InputError("the header lists no contigs", "give aligned reads, with their @SQ lines", file.path)
    share = kept / max(mapped, 1)
    log.info(f"{sample}: {mapped:,} of {reads:,} reads are mapped; kept {kept:,} of those ({share:.1%})")
    if mapped and share < 0.5:
        log.warning(f"{sample}: the filters left out most reads; see `mglex coverage --min-identity`")


def _join_tables(paths: Sequence[StrPath], assembly: ContigList | None, names: Sequence[str]) -> Coverage:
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
            samples.append(_file_name(path) if name is None else name)
        elif table.names_samples:
            samples += part.samples
            if name is not None:
                log.info(f"{name}: a table of several samples keeps their names")
        else:
            samples += [f"{name or _file_name(path)}_{sample}" for sample in part.samples]
        check_limit(len(samples), MAX_SAMPLES, "samples")
        report_progress("Reading tables", number + 1, len(paths))
    return _finish(joiner, _choose_names(() if len(names) == len(paths) else names, samples))


def _from_headers(contigs: StrPath, names: Sequence[str]) -> Coverage:
    result = read_assembler_depth(contigs)
    if result is None:
        remedy = "give --alignments or --tables (for Flye, its assembly_info.txt)"
        raise InputError("not every header states a depth as SPAdes and MEGAHIT do", remedy, contigs)
    log.info("took the assembler's depths from the FASTA headers; alignments give better ones")
    return replace(result, samples=_choose_names(names, result.samples))


def _list_contigs(path: StrPath | None) -> ContigList | None:
    return None if path is None else ContigList(path, *read_lengths(path))


def _finish(joiner: SampleJoiner, samples: list[str]) -> Coverage:
    result = joiner.finish(samples)
    if missing := len(joiner.names) - len(result.names):
        log.warning(f"{missing:,} of the {len(joiner.names):,} contigs are in no sample, and get no row")
    return result


def _file_name(path: StrPath) -> str:
    return _FILE_ENDINGS.sub("", Path(path).name, count=1)


def _choose_names(given: Sequence[str], found: list[str]) -> list[str]:
    check_limit(len(found), MAX_SAMPLES, "samples")
    if given and len(given) != len(found):
        raise UsageError(f"--names has {len(given)} names for {len(found)} samples")
    samples = [name.strip() for name in given or found]
    if problem := sample_name_problem(samples):
        raise InputError(problem, "give each sample a name of its own with --names")
    return samples


def _check_for_metabat(result: Coverage) -> None:
    if result.lengths is None:
        raise UsageError("--format metabat needs --contigs, since these tables have no lengths")
    if result.variance is None or np.isnan(result.variance[:1]).any():
        log.info("where a sample has no variance, its depth stands in for it")
