from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath
from mglex_core.metagenome.formats.taxonomy import read_taxonomy, write_taxonomy
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log


def taxonomy(
    *,
    annotations: StrPath,
    output: StrPath,
    taxdump: StrPath | None = None,
    subjects: StrPath | None = None,
    proteins: bool = False,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Write a classifier's or an aligner's output as the table `contig lineage weight`."""
    with tool_run("taxonomy", [annotations, taxdump, subjects], threads) as outputs:
        table = outputs.file(output, r"contig\tlineage\tweight")
        lineages = read_taxonomy(annotations, taxdump, subjects, proteins=proteins)
        write_taxonomy(table, lineages)
        log.info(f"{len(set(lineages.contigs)):,} contigs have a lineage")
