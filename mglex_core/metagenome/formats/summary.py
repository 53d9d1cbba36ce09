"""The table of `summarize`."""

from collections.abc import Sequence

import polars as pl

from mglex_core.errors import StrPath
from mglex_core.io.tables import write_table
from mglex_core.metagenome.report.summary import Summary


def write_summary_table(path: StrPath, summary: Summary, samples: Sequence[str]) -> None:
    """A column without evidence is empty, so that the columns keep their places."""
    lineages = None if summary.lineages is None else [";".join(lineage) for lineage in summary.lineages]
    columns = {
        "bin": summary.names,
        "size": summary.sizes,
        "contigs": summary.contigs,
        "n50": summary.n50,
        "gc": summary.gc,
        "mean_probability": summary.probability,
        "completeness": summary.completeness,
        "contamination": summary.contamination,
        "lineage": lineages,
        "nearest_bin": summary.nearest,
        "nearest_similarity": summary.similarity,
    }
    if summary.depth is not None:
        columns |= {f"depth_{name}": depth for name, depth in zip(samples, summary.depth.T, strict=True)}
    empty = [None] * len(summary.names)
    cells = {name: empty if values is None else values for name, values in columns.items()}
    write_table(path, pl.DataFrame(cells, nan_to_null=True), decimals=4)
