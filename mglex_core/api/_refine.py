from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from mglex_core.api._run import tool_run
from mglex_core.arrays import positions
from mglex_core.errors import StrPath, UsageError
from mglex_core.io.tables import write_table
from mglex_core.metagenome.binning.changes import describe_changes
from mglex_core.metagenome.binning.recovery import Settings
from mglex_core.metagenome.bins import UNBINNED
from mglex_core.metagenome.formats.bins import (
    BinSource,
    bin_paths,
    separate_binnings,
)
from mglex_core.metagenome.steps.binning import Request, bin_of_each_contig, load_assembly, write_binning
from mglex_core.parallel import DEFAULT_THREADS


def refine(
    *,
    contigs: StrPath,
    bins: BinSource,
    output: StrPath,
    coverage: StrPath | None = None,
    alignments: Sequence[StrPath] = (),
    names: Sequence[str] = (),
    min_identity: float | None = None,
    taxonomy: StrPath | None = None,
    links: Sequence[StrPath] = (),
    markers: StrPath | None = None,
    no_markers: bool = False,
    min_length: int = Settings.min_length,
    min_bin_size: int = Settings.min_bin_size,
    min_probability: float = Settings.min_probability,
    split_by: str | None = None,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Improve and combine binnings, and write a binning folder as `bin` does, with `changes.tsv`.

    Each table or folder in `bins` is one binning. FASTA files are one bin each, and together one binning.
    """
    settings = Settings(min_length, min_bin_size, min_probability)
    request = Request(
        contigs,
        coverage,
        alignments,
        names,
        min_identity,
        taxonomy,
        links,
        markers,
        no_markers,
        split_by,
        settings,
    )
    if not (sources := separate_binnings(bins)):
        raise UsageError("--bins needs at least one binning")
    # As `bin`, so that either replaces all of the other's files in a folder.
    with tool_run("bin", [*request.inputs, *bin_paths(bins)], threads) as outputs:
        folder = outputs.folder(output)
        assembly = load_assembly(request, outputs, threads)
        before = [bin_of_each_contig(source, assembly.evidence) for source in sources]
        given = np.column_stack([positions(names, sorted(set(names) - {UNBINNED})) for names in before])
        after = write_binning(
            folder, "refine", request, replace(assembly, given=given), threads, bins=bin_paths(bins)
        )
        changes = (describe_changes(number, names, after) for number, names in enumerate(before, 1))
        write_table(folder / "changes.tsv", pl.concat(changes))
