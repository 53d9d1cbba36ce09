from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath
from mglex_core.formats.fasta import read_fasta
from mglex_core.formats.markers import write_markers
from mglex_core.parallel import DEFAULT_THREADS, ordered_map
from mglex_core.progress import log, report_progress
from mglex_core.records.markers import Markers


def markers(
    *, contigs: StrPath, output: StrPath, hmm: StrPath | None = None, threads: int = DEFAULT_THREADS
) -> None:
    """Write a table of the single-copy marker genes in a FASTA file.

    `hmm` is a file of HMMER3 protein profiles to use in place of the 40 universal markers of fetchMGs.
    """
    with tool_run("markers", [contigs, hmm], threads) as outputs:
        write_markers(outputs.file(output), find_markers(contigs, hmm, threads))


def find_markers(contigs: StrPath, hmm: StrPath | None, threads: int) -> Markers:
    # Imported here, so that `bin --no-markers` does not wait for HMMER.
    from mglex_core.features.markers import MarkerSearch
    from mglex_core.formats.profiles import read_default_profiles, read_profiles

    search = MarkerSearch(read_default_profiles() if hmm is None else read_profiles(hmm))
    genes = []
    for part in ordered_map(search.find_genes, read_fasta(contigs), threads):
        genes += part
        report_progress("Finding marker genes", len(genes))
    found = search.tabulate(genes)
    log.info(f"found {len(genes):,} genes of {len(set(found.markers))} of the {found.set_size} markers")
    return found
