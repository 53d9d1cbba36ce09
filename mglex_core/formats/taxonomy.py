"""The table of weighted lineages: `contig lineage weight`."""

import numpy as np

from mglex_core.errors import StrPath
from mglex_core.formats.tables import Table
from mglex_core.records.taxonomy import Taxonomy


def read_taxonomy(path: StrPath) -> Taxonomy:
    table, remedy = Table(path), "give a table made by `mglex taxonomy`"
    contig, lineage, weight = (
        table.require("contig", remedy),
        table.require("lineage", remedy),
        table.find("weight"),
    )
    rows = table.read()
    rows = rows.filter(~rows.text(lineage).str.to_lowercase().is_in(["", "unclassified"]).to_numpy())
    weights = np.ones(len(rows)) if weight is None else rows.numbers([weight], "weight")[:, 0]
    return Taxonomy(
        rows.names(contig).to_list(), [tuple(text.split(";")) for text in rows.text(lineage)], weights
    )
