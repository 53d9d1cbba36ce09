"""`contigs.tsv`: all that is known of each contig, for curating bins by hand."""

from collections import defaultdict

import numpy as np
import polars as pl

from mglex_core.errors import StrPath
from mglex_core.io.tables import write_table
from mglex_core.metagenome.bins import Bins
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.markers.genes import Markers
from mglex_core.parallel import slices

_CELLS_A_BLOCK = 1 << 21


def write_contigs(path: StrPath, evidence: Evidence, bins: Bins, markers: Markers | None) -> None:
    """`bins` has the contigs of the evidence. A column without evidence is empty."""
    genes = defaultdict(list)
    for contig, marker in zip(markers.contigs, markers.markers, strict=True) if markers else ():
        genes[contig].append(marker)

    def texts(cells: list[str] | None) -> pl.Series:
        return pl.Series(cells or [""] * len(evidence.names), dtype=pl.String)

    columns = {
        "contig": texts(bins.contigs),
        "bin": texts(bins.bins),
        "probability": bins.probabilities,
        "length": evidence.lengths,
        "reason": texts(bins.reasons),
        "gc": evidence.gc,
        "markers": texts([",".join(genes.get(name, ())) for name in evidence.names]),
        "next_bin": texts(bins.next_bins),
        "next_probability": bins.next_probabilities,
        "group": texts(bins.groups),
    }
    table = pl.DataFrame(columns, nan_to_null=True).with_columns(
        next_probability=pl.when(pl.col("next_bin") != "").then("next_probability")
    )
    table = table.with_columns(pl.col(pl.Float32, pl.Float64).cast(pl.Float64).round(4))
    depth = np.empty((len(table), 0)) if evidence.depth is None else evidence.depth
    labels = [f"depth_{sample}" for sample in evidence.samples]

    def block(rows: slice) -> pl.DataFrame:
        depths = (
            pl.Series(label, depth[rows, place], nan_to_null=True) for place, label in enumerate(labels)
        )
        return table[rows].hstack(list(depths))

    write_table(path, map(block, slices(len(table), _CELLS_A_BLOCK // (len(labels) + 1)) or [slice(0, 0)]))
