"""Taxonomic annotations of contigs."""

from dataclasses import dataclass

from mglex_core.arrays import Floats

Lineage = tuple[str, ...]


@dataclass(frozen=True)
class Taxonomy:
    """Any number of rows a contig. A taxon is its whole path from the root."""

    contigs: list[str]
    lineages: list[Lineage]  # never empty
    weights: Floats
