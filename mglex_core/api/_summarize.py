from dataclasses import replace
from pathlib import Path

import numpy as np

from mglex_core.api._evidence import load_bins, load_evidence, load_markers
from mglex_core.api._run import tool_run
from mglex_core.binning.quality import bin_quality
from mglex_core.errors import StrPath
from mglex_core.evaluation.summary import summarize_bins
from mglex_core.formats.bins import BinSource, bin_paths, check_assembly
from mglex_core.formats.summary import write_summary_table
from mglex_core.limits import MAX_BINS, MAX_COMPARED_BINS, check_limit
from mglex_core.model.aggregate import Model
from mglex_core.model.neighbours import nearest_bins
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log
from mglex_core.records.arrays import positions
from mglex_core.records.bins import Bins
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
        evidence = load_evidence(
            contigs=contigs, composition=composition, coverage=coverage, taxonomy=taxonomy, threads=threads
        )
        genes = None if markers is None else load_markers(markers, evidence)
        binning, evidence = load_bins(bins, evidence)
        binning = binning.hard()
        places = check_assembly(binning, evidence.names, evidence.lengths, bins)
        if binning.lengths is not None and not evidence.lengths.any():
            evidence.lengths[places] = binning.lengths
        summary = write_summary(folder, evidence, binning, genes)
    log.info(f"described {len(summary.names):,} bins")


def write_summary(
    folder: Path, evidence: Evidence, bins: Bins, markers: Markers | None = None, model: Model | None = None
) -> Summary:
    """The files of `summarize`, for bins with at most one row for each contig of the evidence.

    The nearest bins are found with `model`, which has these bins by name, or else with a quick fit to them.
    """
    from mglex_core.report.bins import write_bin_report

    summary, placements = summarize_bins(evidence, bins)
    check_limit(len(summary.names), MAX_BINS, "bins")
    if markers is not None:
        gene_bins = np.append(placements.bins, -1)[positions(markers.contigs, evidence.names)]
        quality = bin_quality(markers, gene_bins, len(summary.names))
        summary = replace(summary, completeness=quality.completeness, contamination=quality.contamination)
    if len(summary.names) <= MAX_COMPARED_BINS:
        nearest, similarity = nearest_bins(evidence, placements.bins, summary.names, model)
        summary = replace(summary, nearest=nearest, similarity=similarity)
    else:
        log.info(f"the nearest bins are left out, since there are over {MAX_COMPARED_BINS:,} bins")
    write_summary_table(folder / "summary.tsv", summary, evidence.samples)
    write_bin_report(folder / "report.pdf", evidence, placements, summary)
    return summary
