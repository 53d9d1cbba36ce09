"""From bins and their evidence to the summary and the report."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mglex_core.arrays import Integers, positions
from mglex_core.errors import StrPath
from mglex_core.limits import MAX_BINS, MAX_COMPARED_BINS, check_limit
from mglex_core.metagenome.bins import Bins
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.formats.circular import read_circular
from mglex_core.metagenome.formats.composition import read_genome_axes
from mglex_core.metagenome.formats.summary import write_summary_table
from mglex_core.metagenome.markers.genes import Markers, count_copies
from mglex_core.metagenome.markers.quality import bin_quality, grade_bins
from mglex_core.metagenome.model.aggregate import Model
from mglex_core.metagenome.model.neighbours import nearest_bins
from mglex_core.metagenome.report.bin_warnings import BinMarkers, warn_of_bins
from mglex_core.metagenome.report.summary import Summary, summarize_bins
from mglex_core.progress import log


def write_summary(
    folder: Path,
    evidence: Evidence,
    bins: Bins,
    markers: Markers | None = None,
    model: Model | None = None,
    *,
    contigs: StrPath | None = None,
    with_report: bool = True,
) -> Summary:
    """The files of `summarize`, for bins with at most one row for each contig of the evidence.

    The nearest bins are found with `model`, which has these bins by name, or else with a quick fit to them.
    The headers of `contigs` tell which are circular.
    """
    summary, placements = summarize_bins(evidence, bins)
    check_limit(len(summary.names), MAX_BINS, "bins")
    found = None
    if markers is not None:
        gene_bins = np.append(placements.bins, -1)[positions(markers.contigs, evidence.names)]
        found = BinMarkers(count_copies(markers, gene_bins, len(summary.names)), markers.marker_set)
        quality = bin_quality(found.copies, found.marker_set)
        summary = replace(
            summary,
            completeness=quality.completeness,
            contamination=quality.contamination,
            grades=grade_bins(quality.completeness, quality.contamination),
        )
    summary = replace(
        summary,
        warnings=warn_of_bins(evidence, placements.bins, summary, found, read_genome_axes()),
        circular=None if contigs is None else _circular(contigs, evidence, placements.bins, summary),
    )
    if len(summary.names) <= MAX_COMPARED_BINS:
        nearest, similarity = nearest_bins(evidence, placements.bins, summary.names, model)
        summary = replace(summary, nearest=nearest, similarity=similarity)
    else:
        log.info(f"the nearest bins are left out, since there are over {MAX_COMPARED_BINS:,} bins")
    write_summary_table(folder / "summary.tsv", summary, evidence.samples)
    if with_report:
        from mglex_core.metagenome.report.document import write_bin_report  # matplotlib is slow to import

        write_bin_report(folder / "report.pdf", evidence, placements, summary, read_genome_axes())
    return summary


def _circular(contigs: StrPath, evidence: Evidence, labels: Integers, summary: Summary) -> list[bool | None]:
    """Whether each bin is one circular contig; None for one contig whose header does not tell."""
    alone = np.flatnonzero(np.append(summary.contigs, 0)[labels] == 1)
    names = {int(labels[contig]): evidence.names[contig] for contig in alone}
    told = read_circular(contigs, set(names.values()))
    return [told.get(names[row]) if row in names else False for row in range(len(summary.names))]
