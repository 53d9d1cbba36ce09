"""The report on a binning. Each page draws a bounded number of things, however large the assembly."""

from mglex_core.errors import StrPath
from mglex_core.metagenome.evidence.genome_axes import GenomeAxes
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.report.abundance import draw_abundance
from mglex_core.metagenome.report.overview import draw_overview
from mglex_core.metagenome.report.quality import draw_quality
from mglex_core.metagenome.report.scene import make_scene
from mglex_core.metagenome.report.summary import Placements, Summary
from mglex_core.metagenome.report.unbinned import draw_unbinned
from mglex_core.pages import pdf_report


def write_bin_report(
    path: StrPath, evidence: Evidence, placements: Placements, summary: Summary, axes: GenomeAxes
) -> None:
    scene = make_scene(evidence, placements, summary, axes)
    with pdf_report(path, "Genome bins") as report:
        for draw in (draw_overview, draw_quality, draw_abundance, draw_unbinned):
            draw(report, scene)
