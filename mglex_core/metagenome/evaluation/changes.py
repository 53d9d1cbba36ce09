"""What `refine` did to a binning: the bases that went from each given bin to each new one."""

import polars as pl

from mglex_core.metagenome.bins import UNBINNED, Bins


def describe_changes(binning: str, before: list[str], after: Bins) -> pl.DataFrame:
    """`before` has the given bin of each contig of `after`."""
    contigs = pl.DataFrame(
        {"given_bin": before, "bin": after.bins, "bases": after.lengths},
        {"given_bin": pl.String, "bin": pl.String, "bases": pl.Int64},
    )
    was_binned, is_binned = pl.col("given_bin") != UNBINNED, pl.col("bin") != UNBINNED
    flows = (
        contigs.filter(was_binned | is_binned)
        .group_by("given_bin", "bin")
        .agg(pl.len().alias("contigs"), pl.sum("bases"))
        .sort("given_bin", "bases", "bin", descending=[False, True, False])
    )
    binned_bases = pl.when(was_binned & is_binned).then("bases")
    is_main_part = binned_bases.rank("ordinal", descending=True).over("given_bin") == 1
    is_main_source = binned_bases.rank("ordinal", descending=True).over("bin") == 1
    change = (
        pl.when(~was_binned).then(pl.lit("recruited"))
        .when(~is_binned).then(pl.lit("removed"))
        .when(is_main_part & is_main_source).then(pl.lit("kept"))
        .when(is_main_part).then(pl.lit("merged"))
        .when(is_main_source).then(pl.lit("split"))
        .otherwise(pl.lit("moved"))
    )  # fmt: skip
    return flows.select(pl.lit(binning).alias("binning"), pl.all(), change.alias("change"))


def main_destinations(changes: pl.DataFrame) -> pl.DataFrame:
    """For each given bin that is not wholly unbinned now, the new bin that has most of its bases."""
    return changes.filter(pl.col("change").is_in(["kept", "merged"])).select("given_bin", "bin")
