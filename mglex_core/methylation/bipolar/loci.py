"""Loci: runs of bipolar segments that overlap."""

import polars as pl

# What is kept in memory of each bipolar segment.
CALLED_SCHEMA = pl.Schema(
    dict.fromkeys(("segment", "chrom", "patterns"), pl.String())
    | dict.fromkeys(("start", "end", "reads", "hypo_reads", "hyper_reads"), pl.Int64())
    | dict.fromkeys(("gap", "p_value", "q_value", "haplotype_association"), pl.Float64())
)


def merge_loci(called: pl.DataFrame) -> pl.DataFrame:
    """Sorted as bedtools expects. A locus takes its figures from its segment with the smallest p-value."""
    placed = called.drop_nulls("chrom").sort("chrom", "start", "end", "segment")
    opens = (pl.col("start") >= pl.col("end").cum_max().shift().over("chrom")).fill_null(True)
    figures = pl.col(
        "segment", "reads", "gap", "q_value", "hypo_reads", "hyper_reads", "haplotype_association"
    )
    loci = (
        placed.with_columns(number=opens.cum_sum())
        .sort("number", "p_value", maintain_order=True)
        .group_by("number", maintain_order=True)
        .agg(
            pl.col("chrom").first(),
            pl.col("start").min(),
            pl.col("end").max(),
            pl.len().alias("segments"),
            figures.first(),
        )
    )
    name = pl.format("{}:{}-{}", "chrom", "start", "end")
    return loci.select(name.alias("locus"), pl.exclude("number")).rename({"segment": "best_segment"})
