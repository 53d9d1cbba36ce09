"""From a FASTA file to its marker genes."""

from mglex_core.errors import StrPath
from mglex_core.io.fasta import read_fasta
from mglex_core.metagenome.markers.genes import Markers
from mglex_core.parallel import ordered_map
from mglex_core.progress import log, report_progress


def find_markers(contigs: StrPath, hmm: StrPath | None, threads: int) -> Markers:
    # Imported here, so that `bin --no-markers` does not wait for HMMER.
    from mglex_core.metagenome.formats.profiles import read_default_profiles, read_profiles
    from mglex_core.metagenome.markers.search import MarkerSearch

    search = MarkerSearch(read_default_profiles() if hmm is None else read_profiles(hmm))
    genes = []
    for part in ordered_map(search.find_genes, read_fasta(contigs), threads):
        genes += part
        report_progress("Finding marker genes", len(genes))
    found = search.tabulate(genes)
    log.info(f"found {len(genes):,} genes of {len(set(found.markers))} of the {found.set_size} markers")
    return found
