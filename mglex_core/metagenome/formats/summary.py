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
    words = {True: "yes", False: "no", None: ""}
    circular = None if summary.circular is None else [words[told] for told in summary.circular]
    warnings = None if summary.warnings is None else ["; ".join(own) for own in summary.warnings]
    columns |= {"grade": summary.grades, "warnings": warnings, "circular": circular}
    if summary.abundance is not None:
        shares = zip(samples, summary.abundance.T, strict=True)
        columns |= {f"abundance_{name}": share for name, share in shares}
    empty = [None] * len(summary.names)
    cells = {name: empty if values is None else values for name, values in columns.items()}
    # Four decimals would round the abundance of a rare genome to zero.
    table = pl.DataFrame(cells, nan_to_null=True).with_columns(
        pl.col(r"^abundance_.*$").round_sig_figs(4).cast(pl.String)
    )
    write_table(path, table, decimals=4)
