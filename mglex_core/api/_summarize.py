from dataclasses import replace
from pathlib import Path

import numpy as np

from mglex_core.api._evidence import load_evidence
from mglex_core.api._run import tool_run
from mglex_core.binning.quality import bin_quality
from mglex_core.errors import InputError, StrPath
from mglex_core.evaluation.summary import summarize_bins
from mglex_core.formats.bins import BinSource, bin_paths, check_assembly, read_bins
from mglex_core.formats.markers import read_markers
from mglex_core.formats.summary import write_summary_table
from mglex_core.limits import MAX_BINS, check_limit
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log
from mglex_core.records.arrays import positions
from mglex_core.records.bins import UNBINNED, Bins
from mglex_core.records.evidence import Evidence
from mglex_core.records.markers import Markers
from mglex_core.records.summary import Summary


def summarize(
    *,
    bins: BinSource,
    output: StrPath,
    contigs: StrPath | None = None,
    composition: StrPath | None = None,
    coverage: StrPath | None = None,
    taxonomy: StrPath | None = None,
    markers: StrPath | None = None,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Describe a binning in a folder: `summary.tsv`, with a row for each bin, and `report.pdf`.

    `bins` is a table, a folder of FASTA files, or a list of FASTA files.
    """
    inputs = [contigs, composition, coverage, taxonomy, markers, *bin_paths(bins)]
    with tool_run("summarize", inputs, threads) as outputs:
        folder = outputs.folder(output)
        genes = None if markers is None else read_markers(markers)
        evidence = load_evidence(
            contigs=contigs, composition=composition, coverage=coverage, taxonomy=taxonomy, threads=threads
        )
        lists_assembly = evidence.counts is not None or evidence.depth is not None
        binning = read_bins(bins, evidence.names if lists_assembly else None).hard()
        if not lists_assembly:  # a taxonomy leaves out the contigs that it knows nothing of
            names = list(dict.fromkeys([*binning.contigs, *evidence.names]))
            evidence = replace(evidence, names=names, lengths=np.zeros(len(names), np.int64))
        elif evidence.counts is None:  # a depth table may leave out short contigs, which no bin holds
            listed = positions(binning.contigs, evidence.names) >= 0
            binning = binning.take(np.flatnonzero(listed | (positions(binning.bins, [UNBINNED]) < 0)))
        places = check_assembly(binning, evidence.names, evidence.lengths, bins)
        if binning.lengths is not None and not evidence.lengths.any():
            evidence.lengths[places] = binning.lengths
        if genes is not None and lists_assembly:
            for row in np.flatnonzero(positions(genes.contigs, evidence.names) < 0)[:1]:
                problem = f"contig {genes.contigs[row]!r} is not in the assembly"
                raise InputError(problem, "check that the markers are of this assembly", markers)
        summary = write_summary(folder, evidence, binning, genes)
    log.info(f"described {len(summary.names):,} bins")


def write_summary(folder: Path, evidence: Evidence, bins: Bins, markers: Markers | None = None) -> Summary:
    """The files of `summarize`, for bins with at most one row for each contig of the evidence."""
    from mglex_core.report.bins import write_bin_report

    summary, placements = summarize_bins(evidence, bins)
    check_limit(len(summary.names), MAX_BINS, "bins")
    if markers is not None:
        gene_bins = np.append(placements.bins, -1)[positions(markers.contigs, evidence.names)]
        quality = bin_quality(markers, gene_bins, len(summary.names))
        summary = replace(summary, completeness=quality.completeness, contamination=quality.contamination)
    write_summary_table(folder / "summary.tsv", summary, evidence.samples)
    write_bin_report(folder / "report.pdf", evidence, placements, summary)
    return summary
