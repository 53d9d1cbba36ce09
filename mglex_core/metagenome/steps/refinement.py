"""What `refine` adds to `bin`: reading the given binnings, and saying what became of them."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.arrays import Integers, positions
from mglex_core.errors import StrPath, UsageError
from mglex_core.io.tables import write_table
from mglex_core.limits import MAX_BINS, check_limit
from mglex_core.metagenome.binning.recovery import Assembly
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.evaluation.changes import describe_changes, main_destinations
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.formats.bins import (
    BinSource,
    bin_paths,
    check_assembly,
    name_binnings,
    read_bins,
    separate_binnings,
)
from mglex_core.metagenome.markers.genes import count_copies
from mglex_core.metagenome.markers.quality import bin_quality, grade_bins
from mglex_core.metagenome.steps.binning_options import RefineOptions
from mglex_core.progress import log


def named_binnings(options: RefineOptions) -> dict[str, BinSource]:
    if not (sources := separate_binnings(options.bins)):
        raise UsageError("--bins needs at least one binning")
    # Loose FASTA files go by the name of their folder.
    paths: list[StrPath] = [
        Path(source[0]).absolute().parent if isinstance(source, list) else bin_paths(source)[0]
        for source in sources
    ]
    return dict(zip(name_binnings(paths, options.binning_names, "--binning-names"), sources, strict=True))


def bin_of_each_contig(source: BinSource, evidence: Evidence) -> list[str]:
    binning = read_bins(source, evidence.names, evidence.lengths).hard()
    if not set(binning.bins) - {UNBINNED}:
        log.warning(f"{bin_paths(source)[0]} has no bins")
    check_limit(len(set(binning.bins)), MAX_BINS, "bins", bin_paths(source)[0])
    names = np.full(len(evidence.names), UNBINNED, object)
    names[check_assembly(binning, evidence.names, evidence.lengths, source)] = binning.bins
    return list(names)


def with_binnings(assembly: Assembly, given: dict[str, list[str]]) -> Assembly:
    return replace(assembly, given=np.column_stack([_numbered(bins)[1] for bins in given.values()]))


def write_changes(folder: Path, assembly: Assembly, given: dict[str, list[str]], after: Bins) -> None:
    """`changes.tsv`, and `given_bins.tsv` with each given bin beside the new bin that has most of it."""
    new_bins = _describe_bins(assembly, after.bins, "after refining")
    changes, comparisons = [], []
    for name, before in given.items():
        changes.append(describe_changes(name, before, after))
        comparisons.append(
            _describe_bins(assembly, before, f"in {name!r}")
            .select(pl.lit(name).alias("binning"), pl.all().name.prefix("given_"))
            .join(main_destinations(changes[-1]), "given_bin", "left", maintain_order="left")
            .join(new_bins, "bin", "left", maintain_order="left")
        )
    write_table(folder / "changes.tsv", pl.concat(changes))
    write_table(folder / "given_bins.tsv", pl.concat(comparisons), decimals=4)


def _numbered(bins: list[str]) -> tuple[list[str], Integers]:
    names = sorted(set(bins) - {UNBINNED})
    return names, positions(bins, names)


def _describe_bins(assembly: Assembly, bins: list[str], which: str) -> pl.DataFrame:
    """A row a bin, largest first. `bins` has the bin of each contig."""
    evidence, markers = assembly.evidence, assembly.markers
    names, labels = _numbered(bins)
    sizes = np.bincount(labels + 1, evidence.lengths, len(names) + 1)[1:].astype(np.int64)
    figures: list[object] = [[None] * len(names)] * 3
    if markers is not None:
        gene_bins = labels[positions(markers.contigs, evidence.names)]
        quality = bin_quality(count_copies(markers, gene_bins, len(names)), markers.marker_set)
        grades = grade_bins(quality.completeness, quality.contamination)
        figures = [quality.completeness, quality.contamination, grades]
        counts = Counter(grades)
        log.info(f"bins {which}: {counts['high']:,} high, {counts['medium']:,} medium, {counts['low']:,} low")
    shares = dict.fromkeys(("completeness", "contamination"), pl.Float64)
    schema = {"bin": pl.String, "size": pl.Int64, **shares, "grade": pl.String}
    table = pl.DataFrame(dict(zip(schema, [names, sizes, *figures], strict=True)), schema)
    return table.sort("size", descending=True, maintain_order=True)
