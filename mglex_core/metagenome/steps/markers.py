"""From a FASTA file to its marker genes."""

import numpy as np

from mglex_core.errors import StrPath, UsageError
from mglex_core.io.fasta import read_fasta
from mglex_core.metagenome.formats.marker_set import read_marker_set
from mglex_core.metagenome.markers.genes import Markers, custom_set
from mglex_core.parallel import ordered_map
from mglex_core.progress import log, report_progress


def check_marker_options(markers: StrPath | None, no_markers: bool) -> None:
    if markers is not None and no_markers:
        raise UsageError("give --markers or --no-markers, not both")


def find_markers(contigs: StrPath, hmm: StrPath | None, threads: int) -> Markers:
    # Imported here, so that `bin --no-markers` does not wait for HMMER.
    from mglex_core.metagenome.formats.profiles import read_default_profiles, read_profiles
    from mglex_core.metagenome.markers.search import MarkerSearch, tabulate

    if hmm is None:
        profiles, marker_set = read_default_profiles(), read_marker_set()
    else:
        profiles = read_profiles(hmm)
        lengths = np.array([profile.hmm.M for profile in profiles])
        marker_set = custom_set([profile.name for profile in profiles], lengths)
    search = MarkerSearch(profiles)
    genes = []
    for part in ordered_map(search.find_genes, read_fasta(contigs), threads):
        genes += part
        report_progress("Finding marker genes", len(genes))
    found = tabulate(genes, marker_set)
    log.info(f"found {len(genes):,} genes of {len(set(found.markers))} of the {found.set_size} markers")
    return found
