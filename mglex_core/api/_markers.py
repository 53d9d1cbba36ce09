from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath
from mglex_core.metagenome.formats.markers import write_markers
from mglex_core.metagenome.steps.markers import find_markers
from mglex_core.parallel import DEFAULT_THREADS


def markers(
    *, contigs: StrPath, output: StrPath, hmm: StrPath | None = None, threads: int = DEFAULT_THREADS
) -> None:
    """Write a table of the single-copy marker genes in a FASTA file.

    `hmm` is a file of HMMER3 protein profiles to use in place of the default set.
    """
    with tool_run("markers", [contigs, hmm], threads) as outputs:
        write_markers(outputs.file(output, r"contig\tmarker\t"), find_markers(contigs, hmm, threads))
