"""The tables that describe clusters of reads."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.io.tables import write_table
from mglex_core.methylation.calling.calls import NO_HAPLOTYPE
from mglex_core.methylation.clustering.reads import Clustering

_TEXT, _COUNT, _NUMBER = pl.String, pl.Int64, pl.Float64
_ASSIGNMENTS = {
    "region": _TEXT,
    "read": _TEXT,
    "cluster": _COUNT,
    "probability": _NUMBER,
    "haplotype": _COUNT,
}
_CLUSTERS = {"region": _TEXT, "cluster": _COUNT, "size": _COUNT, "share": _NUMBER, "level": _NUMBER}
_CLUSTERS |= {"haplotypes": _TEXT, "sites": _TEXT, "profile": _TEXT}
_REGIONS = {"region": _TEXT, "reads": _COUNT, "sites": _COUNT, "clusters": _COUNT, "log_score": _NUMBER}
_REGIONS |= {"phased_reads": _COUNT, "haplotype_association": _NUMBER}
_DECIMALS = 6

_Row = tuple[str | float | None, ...]


def write_clusters(folder: Path, results: Iterable[Clustering], expected: Sequence[str]) -> None:
    """Expected regions that have no result are listed with no reads."""
    clusters: list[_Row] = []
    regions: dict[str, _Row] = {}

    def assignments() -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=_ASSIGNMENTS)
        for result in results:
            clusters.extend(_cluster_rows(result))
            regions[result.region.name] = _region_row(result)
            yield _assignments(result)

    write_table(folder / "assignments.tsv", assignments(), decimals=_DECIMALS)
    for name in expected:
        regions.setdefault(name, (name, 0, 0, 0, None, 0, None))
    for name, rows, schema in (
        ("clusters", clusters, _CLUSTERS),
        ("regions", list(regions.values()), _REGIONS),
    ):
        write_table(folder / f"{name}.tsv", pl.DataFrame(rows, schema, orient="row"), decimals=_DECIMALS)


def _assignments(result: Clustering) -> pl.DataFrame:
    region = result.region
    columns = [
        [region.name] * len(region.reads),
        region.reads,
        result.labels + 1,
        result.probabilities,
        region.haplotypes,
    ]
    frame = pl.DataFrame(dict(zip(_ASSIGNMENTS, columns, strict=True)))
    return frame.sort("cluster", "read", "probability", "haplotype").with_columns(
        pl.col("haplotype").replace(NO_HAPLOTYPE, None)
    )


def _cluster_rows(result: Clustering) -> Iterator[_Row]:
    region = result.region
    for label, (tally, size) in enumerate(zip(result.tallies, result.sizes.tolist(), strict=True)):
        depths = tally.sum(1)
        called = np.flatnonzero(depths)
        haplotypes = zip(
            *np.unique(region.haplotypes[result.labels == label], return_counts=True), strict=True
        )
        yield (
            region.name,
            label + 1,
            size,
            size / len(region.reads),
            float(tally[:, 1].sum() / depths.sum()) if len(called) else None,
            "".join(f"{haplotype}:{reads};" for haplotype, reads in haplotypes if haplotype != NO_HAPLOTYPE),
            ",".join(region.sites[site] for site in called),
            ",".join(f"{level:.4g}" for level in tally[called, 1] / depths[called]),
        )


def _region_row(result: Clustering) -> _Row:
    region, follows = result.region, result.haplotype_association
    phased = int((region.haplotypes != NO_HAPLOTYPE).sum())
    counts = len(region.reads), len(region.sites), len(result.tallies)
    return region.name, *counts, result.log_score, phased, None if math.isnan(follows) else follows
