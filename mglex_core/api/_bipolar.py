from mglex_core.api._keywords import keywords_of
from mglex_core.api._run import tool_run
from mglex_core.methylation.steps.bipolar import BipolarOptions, find_loci


@keywords_of(BipolarOptions)
def bipolar(options: BipolarOptions) -> None:
    """Find loci whose reads form a hypomethylated and a hypermethylated group.

    The input is one of `calls`, `alignments` and `segments`. The folder gets `segments.tsv`, `loci.bed`,
    `loci.tsv` and `report.pdf`.
    """
    with tool_run("bipolar", options.inputs, options.threads) as outputs:
        find_loci(outputs.folder(options.output), options, outputs)
