from mglex_core.api._keywords import keywords_of
from mglex_core.api._run import tool_run
from mglex_core.metagenome.steps.binning import binning_files, load_inputs, write_binning
from mglex_core.metagenome.steps.binning_options import BinOptions


@keywords_of(BinOptions)
def bin(options: BinOptions) -> None:
    """Sort contigs into genome bins, and write a binning folder.

    The folder has `assignments.tsv`, `contigs.tsv`, `unbinned.fasta`, `model.json`, `run.yml`, the depths
    and markers that were used, and all that `extract` and `summarize` write.
    """
    with tool_run("bin", options.inputs, options.threads) as outputs:
        folder = outputs.folder(options.output, *binning_files(options))
        write_binning(folder, "bin", options, load_inputs(options, outputs))
