"""From bins and their evidence to the summary and the report."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mglex_core.arrays import positions
from mglex_core.limits import MAX_BINS, MAX_COMPARED_BINS, check_limit
from mglex_core.metagenome.bins import Bins
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.formats.summary import write_summary_table
from mglex_core.metagenome.markers.genes import Markers, count_copies
from mglex_core.metagenome.markers.quality import bin_quality
from mglex_core.metagenome.model.aggregate import Model
from mglex_core.metagenome.model.neighbours import nearest_bins
from mglex_core.metagenome.report.summary import Summary, summarize_bins
from mglex_core.progress import log


def write_summary(
    folder: Path,
    evidence: Evidence,
    bins: Bins,
    markers: Markers | None = None,
    model: Model | None = None,
    *,
    with_report: bool = True,
) -> Summary:
    """The files of `summarize`, for bins with at most one row for each contig of the evidence.

    The nearest bins are found with `model`, which has these bins by name, or else with a quick fit to them.
    """
    summary, placements = summarize_bins(evidence, bins)
    check_limit(len(summary.names), MAX_BINS, "bins")
    if markers is not None:
        gene_bins = np.append(placements.bins, -1)[positions(markers.contigs, evidence.names)]
        quality = bin_quality(count_copies(markers, gene_bins, len(summary.names)), markers.marker_set)
        summary = replace(summary, completeness=quality.completeness, contamination=quality.contamination)
    if len(summary.names) <= MAX_COMPARED_BINS:
        nearest, similarity = nearest_bins(evidence, placements.bins, summary.names, model)
        summary = replace(summary, nearest=nearest, similarity=similarity)
    else:
        log.info(f"the nearest bins are left out, since there are over {MAX_COMPARED_BINS:,} bins")
    write_summary_table(folder / "summary.tsv", summary, evidence.samples)
    if with_report:
        from mglex_core.metagenome.report.document import write_bin_report  # matplotlib is slow to import

        write_bin_report(folder / "report.pdf", evidence, placements, summary)
    return summary
