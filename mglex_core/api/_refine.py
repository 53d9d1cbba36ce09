from dataclasses import replace

import numpy as np
import polars as pl

from mglex_core.api._keywords import keywords_of
from mglex_core.api._run import tool_run
from mglex_core.arrays import positions
from mglex_core.errors import UsageError
from mglex_core.io.tables import write_table
from mglex_core.metagenome.binning.changes import describe_changes
from mglex_core.metagenome.bins import UNBINNED
from mglex_core.metagenome.formats.bins import separate_binnings
from mglex_core.metagenome.steps.binning import (
    BINNING_FILES,
    bin_of_each_contig,
    load_assembly,
    write_binning,
)
from mglex_core.metagenome.steps.binning_options import RefineOptions


@keywords_of(RefineOptions)
def refine(options: RefineOptions) -> None:
    """Improve and combine binnings, and write a binning folder as `bin` does, with `changes.tsv`.

    Each table or folder in `bins` is one binning. FASTA files are one bin each, and together one binning.
    """
    if not (sources := separate_binnings(options.bins)):
        raise UsageError("--bins needs at least one binning")
    # As `bin`, so that either replaces all of the other's files in a folder.
    with tool_run("bin", options.inputs, options.threads) as outputs:
        folder = outputs.folder(options.output, *BINNING_FILES, "changes.tsv")
        assembly = load_assembly(options, outputs)
        before = [bin_of_each_contig(source, assembly.evidence) for source in sources]
        given = np.column_stack([positions(names, sorted(set(names) - {UNBINNED})) for names in before])
        after = write_binning(folder, "refine", options, replace(assembly, given=given))
        changes = (describe_changes(number, names, after) for number, names in enumerate(before, 1))
        write_table(folder / "changes.tsv", pl.concat(changes))
