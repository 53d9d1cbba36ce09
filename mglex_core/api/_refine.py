from dataclasses import replace

from mglex_core.api._keywords import keywords_of
from mglex_core.api._run import tool_run
from mglex_core.metagenome.steps.binning import binning_files, load_inputs, write_binning
from mglex_core.metagenome.steps.binning_options import RefineOptions
from mglex_core.metagenome.steps.refinement import (
    bin_of_each_contig,
    named_binnings,
    with_binnings,
    write_changes,
)


@keywords_of(RefineOptions)
def refine(options: RefineOptions) -> None:
    """Improve and combine binnings. The folder is that of `bin`, with `changes.tsv` and `given_bins.tsv`.

    Each table or folder in `bins` is one binning. FASTA files are one bin each, and together one binning.
    """
    # As `bin`, so that either replaces all of the other's files in a folder.
    with tool_run("bin", options.inputs, options.threads) as outputs:
        folder = outputs.folder(options.output, *binning_files(options), "changes.tsv", "given_bins.tsv")
        sources = named_binnings(options)
        inputs = load_inputs(options, outputs)
        given = {name: bin_of_each_contig(bins, inputs.assembly.evidence) for name, bins in sources.items()}
        inputs = replace(inputs, assembly=with_binnings(inputs.assembly, given))
        write_changes(folder, inputs.assembly, given, write_binning(folder, "refine", options, inputs))
