from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath
from mglex_core.metagenome.formats.bins import BinSource, bin_paths, check_assembly
from mglex_core.metagenome.steps.evidence import load_bins, load_evidence, load_markers
from mglex_core.metagenome.steps.markers import check_marker_options, find_markers
from mglex_core.metagenome.steps.summary import write_summary
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log


def summarize(
    *,
    bins: BinSource,
    output: StrPath,
    contigs: StrPath | None = None,
    composition: StrPath | None = None,
    coverage: StrPath | None = None,
    taxonomy: StrPath | None = None,
    markers: StrPath | None = None,
    no_markers: bool = False,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Describe a binning in a folder: `summary.tsv`, with a row for each bin, and `report.pdf`.

    `bins` is a table, a folder of FASTA files, or a list of FASTA files. Without a table of `markers`,
    the `contigs` are searched for them.
    """
    check_marker_options(markers, no_markers)
    inputs = [contigs, composition, coverage, taxonomy, markers, *bin_paths(bins)]
    with tool_run("summarize", inputs, threads) as outputs:
        folder = outputs.folder(output, "summary.tsv", "report.pdf")
        evidence = load_evidence(
            contigs=contigs, composition=composition, coverage=coverage, taxonomy=taxonomy, threads=threads
        )
        genes = None if markers is None else load_markers(markers, evidence)
        binning, evidence = load_bins(bins, evidence)
        binning = binning.hard()
        places = check_assembly(binning, evidence.names, evidence.lengths, bins)
        if binning.lengths is not None and not evidence.lengths.any():
            evidence.lengths[places] = binning.lengths
        if genes is None and contigs is not None and not no_markers:
            genes = find_markers(contigs, None, threads)
        summary = write_summary(folder, evidence, binning, genes, contigs=contigs)
    log.info(f"described {len(summary.names):,} bins")
