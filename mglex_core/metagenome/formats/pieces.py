"""The pieces into which CONCOCT and anvi'o cut contigs."""

import polars as pl

_PIECE = r"(\.concoct_part_\d+|_split_\d{5})$"
# Early CONCOCT, and anvi'o's FASTA files. Whole contigs may be named so too.
_POSSIBLE_PIECE = r"(\.(concoct_part_)?\d+|_split_\d{5}|_partial_\d+_\d+)$"


def whole_contigs(names: pl.Series, assembly: pl.Series | None) -> pl.Series:
    """The contig that each name is, or is a piece of. A contig of the assembly is never a piece."""
    whole = names.str.replace(_PIECE, "")
    if assembly is None:
        return whole
    known, stems = assembly.implode(), names.str.replace(_POSSIBLE_PIECE, "")
    return names.zip_with(names.is_in(known), stems.zip_with(stems.is_in(known), whole))
