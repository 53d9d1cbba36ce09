"""The tables that describe clusters of reads."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.errors import StrPath
from mglex_core.io.tables import Table, write_table
from mglex_core.methylation.calling.calls import NO_HAPLOTYPE
from mglex_core.methylation.clustering.reads import UNASSIGNED, Clustering
from mglex_core.methylation.discoveries import FalseDiscoveries
from mglex_core.methylation.formats.segments import probability_texts

_TEXT, _COUNT, _NUMBER = pl.String, pl.Int64, pl.Float64
_ASSIGNMENTS = {"region": _TEXT, "read": _TEXT, "cluster": _COUNT, "probability": _NUMBER}
_ASSIGNMENTS |= {"haplotype": _COUNT, "sample": _TEXT, "chrom": _TEXT}
_CLUSTERS = {"region": _TEXT, "cluster": _COUNT, "size": _COUNT, "share": _NUMBER, "level": _NUMBER}
_CLUSTERS |= {"haplotypes": _TEXT, "sites": _TEXT, "profile": _TEXT}
_REGIONS = {"region": _TEXT, "reads": _COUNT, "sites": _COUNT, "clusters": _COUNT, "log_score": _NUMBER}
_REGIONS |= {"phased_reads": _COUNT, "haplotype_association": _NUMBER, "unassigned": _COUNT, "blocks": _COUNT}
_REGIONS |= {"sample_p": _NUMBER}
_SAMPLES = {"region": _TEXT, "sample": _TEXT, "cluster": _COUNT, "reads": _COUNT, "share": _NUMBER}
_DECIMALS = 6

_Row = tuple[str | float | None, ...]


def write_clusters(folder: Path, results: Iterable[Clustering], expected: Sequence[str]) -> None:
    """Expected regions that have no result are listed with no reads."""
    clusters: list[_Row] = []
    samples: list[_Row] = []
    regions: dict[str, _Row] = {}

    def assignments() -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=_ASSIGNMENTS)
        for result in results:
            clusters.extend(_cluster_rows(result))
            samples.extend(_sample_rows(result))
            regions[result.region.name] = _region_row(result)
            yield _assignments(result)

    write_table(folder / "assignments.tsv", assignments(), decimals=_DECIMALS)
    for name in expected:
        regions.setdefault(name, (name, 0, 0, 0, None, 0, None, 0, None, None))
    for name, frame in (
        ("clusters", pl.DataFrame(clusters, _CLUSTERS, orient="row")),
        ("samples", pl.DataFrame(samples, _SAMPLES, orient="row")),
        ("regions", _with_q_values(pl.DataFrame(list(regions.values()), _REGIONS, orient="row"))),
    ):
        write_table(folder / f"{name}.tsv", frame.fill_nan(None), decimals=_DECIMALS)


def read_assignments(path: StrPath) -> pl.DataFrame:
    """The columns that `tag` needs. `cluster` is null for an unassigned read."""
    table = Table(path)
    remedy = "give the table of reads that `mglex dpm` made from calls"
    region, read, cluster, chrom = (
        table.require(name, remedy) for name in ("region", "read", "cluster", "chrom")
    )
    sample, rows = table.find("sample"), table.read()
    assigned = rows.filter((rows.text(cluster) != "").to_numpy())
    numbers = pl.Series(dtype=pl.Int64).extend_constant(None, len(rows))
    numbers.scatter((rows.text(cluster) != "").arg_true(), assigned.integers([cluster], "cluster", 1)[:, 0])
    columns = {
        "region": rows.text(region),
        "read": rows.names(read),
        "chrom": rows.names(chrom),
        "cluster": numbers,
    }
    return pl.DataFrame(columns).with_columns(sample=pl.lit("") if sample is None else rows.text(sample))


def _assignments(result: Clustering) -> pl.DataFrame:
    region = result.region
    samples = pl.Series(region.sample_names).gather(region.samples) if region.sample_names else None
    columns = region.name, region.reads, result.labels + 1, result.probabilities, region.haplotypes
    cells = dict(zip(_ASSIGNMENTS, (*columns, samples, region.chrom or None), strict=True))
    blanks = pl.col("cluster").replace(UNASSIGNED + 1, None), pl.col("haplotype").replace(NO_HAPLOTYPE, None)
    frame = pl.DataFrame(cells, _ASSIGNMENTS, nan_to_null=True).with_columns(blanks)
    return frame.sort("cluster", "read", "sample", "probability", "haplotype", nulls_last=True)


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
            float(result.shares[label]),
            float(tally[:, 1].sum() / depths.sum()) if len(called) else None,
            "".join(f"{haplotype}:{reads};" for haplotype, reads in haplotypes if haplotype != NO_HAPLOTYPE),
            ",".join(region.sites[site] for site in called),
            ",".join(f"{level:.4g}" for level in tally[called, 1] / depths[called]),
        )


def _sample_rows(result: Clustering) -> Iterator[_Row]:
    if names := result.region.sample_names:
        for name, counts in zip(names, result.sample_counts.T.tolist(), strict=True):
            for cluster, reads in enumerate(counts, 1):
                yield result.region.name, name, cluster, int(reads), reads / (sum(counts) or math.nan)


def _region_row(result: Clustering) -> _Row:
    region = result.region
    return (
        *(region.name, len(region.reads), len(region.sites), len(result.tallies), result.log_score),
        int((region.haplotypes != NO_HAPLOTYPE).sum()),
        result.haplotype_association,
        int((result.labels == UNASSIGNED).sum()),
        result.blocks,
        result.sample_p,
    )


def _with_q_values(regions: pl.DataFrame) -> pl.DataFrame:
    p_values, discoveries = regions["sample_p"].to_numpy(), FalseDiscoveries()
    discoveries.add(p_values[~np.isnan(p_values)])
    return regions.with_columns(
        sample_p=probability_texts(p_values), sample_q=probability_texts(discoveries.q_values(p_values))
    )
