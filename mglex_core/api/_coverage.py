from collections.abc import Sequence

import numpy as np

from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath, UsageError, check_choice, check_range
from mglex_core.limits import MAX_CONTIG_LENGTH
from mglex_core.metagenome.evidence.alignment_depth import DEFAULT_FILTERS, ReadFilters
from mglex_core.metagenome.evidence.coverage import Coverage
from mglex_core.metagenome.formats.coverage import FORMATS, write_coverage
from mglex_core.metagenome.formats.links import write_links
from mglex_core.metagenome.steps.depth import (
    from_headers,
    join_tables,
    list_contigs,
    measure_alignments,
)
from mglex_core.metagenome.steps.reads import MIN_PLACED, ReadFiles, measure_reads
from mglex_core.metagenome.steps.samples import Splitting, assembly_samples
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log


def coverage(
    *,
    output: StrPath,
    reads: Sequence[StrPath] = (),
    mates: Sequence[StrPath] = (),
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
    min_placed: float = MIN_PLACED,
    split_by: str | None = None,
    no_split: bool = False,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Write the depth of each contig in each sample as a table.

    The depths are measured from `reads` or `alignments`, joined from `tables`, or, with `contigs` alone,
    taken from the assembler's FASTA headers.
    """
    check_choice("--format", format, FORMATS)
    check_range("--min-identity", min_identity or 0, 0, 1)
    check_range("--min-mapq", min_mapq, 0, 255)
    check_range("--exclude-flags", exclude_flags, 0, 0xFFFF)
    check_range("--trim-ends", trim_ends, 0, MAX_CONTIG_LENGTH)
    filters = ReadFilters(exclude_flags, min_mapq, min_identity, trim_ends)
    files, splitting = ReadFiles(reads, mates, min_placed), Splitting(split_by, no_split)
    if bool(reads) + bool(alignments) + bool(tables) > 1:
        raise UsageError("give only one of --reads, --alignments and --tables")
    if not (reads or alignments) and (links is not None or filters != DEFAULT_FILTERS):
        raise UsageError("--links and the read filters need --reads or --alignments")
    if reads and filters != ReadFilters(min_identity=min_identity, trim_ends=trim_ends):
        raise UsageError("--min-mapq and --exclude-flags need --alignments")
    if splitting != Splitting() and not reads:
        raise UsageError("--split-by and --no-split need --reads")
    if not (alignments or tables or contigs):
        raise UsageError(
            "--reads needs --contigs" if reads else "give --reads, --alignments, --tables or --contigs"
        )
    with tool_run("coverage", [*files.stored, *alignments, *tables, contigs], threads) as outputs:
        table_path = outputs.file(output, r"contig\tlength\t(?!bin\t|A+\tA*C\t)|contigName\tcontigLen\t")
        links_path = None if links is None else outputs.file(links, r"contig_a\tcontig_b\t")
        if reads and contigs is not None:
            result, joins = measure_reads(
                files,
                contigs,
                threads,
                names,
                filters=filters,
                parts=lambda found: assembly_samples(found, contigs, splitting)[1],
                with_links=links is not None,
            )
        elif alignments:
            result, joins = measure_alignments(
                alignments,
                contigs,
                outputs.scratch(),
                threads,
                names,
                filters=filters,
                assembly=list_contigs(contigs),
                with_links=links is not None,
            )
        elif contigs is not None and not tables:
            result = from_headers(contigs, names)
        else:
            result = join_tables(tables, list_contigs(contigs), names)
        if links_path is not None:
            write_links(links_path, joins)
        if format == "metabat":
            _check_for_metabat(result)
        write_coverage(table_path, result, format)


def _check_for_metabat(result: Coverage) -> None:
    if result.lengths is None:
        raise UsageError("--format metabat needs --contigs, since these tables have no lengths")
    if result.variance is None or np.isnan(result.variance[:1]).any():
        log.info("where a sample has no variance, m + (0.2 m)^2 of its depth m stands in for it")
