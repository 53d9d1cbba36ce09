"""Loci: runs of bipolar segments."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from mglex_core.arrays import Flags, Integers
from mglex_core.io.regions import places_of
from mglex_core.methylation.bipolar.testing import Rules

MAX_GAP = 1000  # bases between two runs of one locus
# What is kept in memory of each bipolar segment, and what is read again of all.
CALLED_SCHEMA = pl.Schema(
    dict.fromkeys(("segment", "chrom", "patterns"), pl.String())
    | dict.fromkeys(("start", "end", "reads", "hypo_reads", "hyper_reads"), pl.Int64())
    | dict.fromkeys(("gap", "p_value", "q_value", "haplotype_association"), pl.Float64())
)
BETWEEN_COLUMNS = ["chrom", "start", "end", "reads", "gap"]


def merge_loci(called: pl.DataFrame, segments: Iterable[pl.DataFrame], rules: Rules) -> pl.DataFrame:
    """Sorted as bedtools expects. Until its reads are measured, a locus has its best segment's figures."""
    placed = called.drop_nulls("chrom").sort("chrom", "start", "end", "segment")
    placed = placed.with_columns(reach=pl.col("end").cum_max().shift().over("chrom"))
    distances = (placed["start"] - placed["reach"]).fill_null(MAX_GAP + 1).to_numpy()
    opens, near = distances >= 0, np.flatnonzero((distances >= 0) & (distances <= MAX_GAP))
    if len(near) and rules.method != "paper":
        opens[near] = _are_interrupted(placed[near], segments, rules)
    figures = pl.col(
        "segment", "reads", "gap", "q_value", "hypo_reads", "hyper_reads", "haplotype_association"
    )
    loci = (
        placed.with_columns(number=opens.cumsum())
        .sort("number", "p_value", maintain_order=True)
        .group_by("number", maintain_order=True)
        .agg(
            pl.col("chrom").first(),
            pl.col("start").min(),
            pl.col("end").max(),
            pl.len().alias("segments"),
            figures.first(),
            (pl.col("hyper_reads").sum() / pl.col("reads").sum()).alias("hyper_share"),
            pl.col("p_value").first(),
        )
    )
    name = pl.format("{}:{}-{}", "chrom", "start", "end")
    return loci.select(name.alias("locus"), pl.exclude("number")).rename({"segment": "best_segment"})


def _are_interrupted(gaps: pl.DataFrame, segments: Iterable[pl.DataFrame], rules: Rules) -> Flags:
    """Whether most of the segments that were tested between `reach` and `start` show a single group."""
    chroms, votes = pl.Enum(gaps["chrom"].unique(maintain_order=True)), np.zeros(len(gaps))

    def places(frame: pl.DataFrame, column: str) -> Integers:
        return places_of(frame["chrom"].cast(chroms).to_physical().to_numpy(), frame[column].to_numpy())

    lows, highs = places(gaps, "reach"), places(gaps, "start")
    for frame in segments:
        frame = frame.filter(
            pl.col("chrom").is_in(chroms.categories.implode()), pl.col("reads") >= rules.min_reads
        )
        owners = np.searchsorted(lows, places(frame, "start"), "right") - 1
        inside = (owners >= 0) & (places(frame, "end") <= highs[owners])
        is_single = frame["gap"].to_numpy()[inside] <= rules.tau / 2
        votes += np.bincount(owners[inside], np.where(is_single, 1, -1), len(votes))
    return votes > 0
