"""The default marker set, which `benchmarks/inputs/build_marker_set.py` makes."""

from functools import cache
from pathlib import Path

import polars as pl

from mglex_core.metagenome.markers.genes import MarkerSet

DEFAULT_SET = "mglex-1"  # tables name their set, so a set with other families needs another name
DEFAULT_FOLDER = Path(__file__).parents[1] / "markers" / "default_set"
FAMILIES, PROFILES = "families.tsv", "profiles.hmm.gz"


@cache
def read_marker_set(folder: Path = DEFAULT_FOLDER) -> MarkerSet:
    table = pl.read_csv((folder / FAMILIES).read_bytes(), separator="\t")
    names, lengths, weights, *lineages = table.get_columns()
    prevalences = {lineage.name: lineage.cast(pl.Float64).to_numpy() for lineage in lineages}
    return MarkerSet(DEFAULT_SET, names.to_list(), lengths.to_numpy(), weights.to_numpy(), prevalences)
