from mglex_core.api._keywords import keywords_of
from mglex_core.api._run import tool_run
from mglex_core.methylation.steps.dpm import DpmOptions, find_clusters


@keywords_of(DpmOptions)
def dpm(options: DpmOptions) -> None:
    """Cluster the reads of each region of `calls`, or those of a `matrix`, by their binary patterns.

    The folder gets `assignments.tsv`, `clusters.tsv`, `regions.tsv`, `samples.tsv` and `report.pdf`.
    """
    with tool_run("dpm", options.inputs, options.threads) as outputs:
        find_clusters(outputs.folder(options.output), options, outputs.scratch())
