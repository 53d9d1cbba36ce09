"""The ways in which binners and pipelines say that a contig has no bin."""

import re

import polars as pl

from mglex_core.io.tables import Table
from mglex_core.progress import log

# As a file's name or a table's cell, since pipelines make their tables from the files' names.
_LEFTOVERS = re.compile(
    r"(^|[._ -])(unbinned|unclustered|tooshort|lowdepth|noclass)"
    r"(\.(pooled|remaining|\d+)|_items_bin|[._ -]contigs)?(\.(fa|fna|fasta)(\.gz)?)?$"
    r"|^(|-|-1(\.0)?|(no|not)[._ -]?bin(ned)?|unassigned|unclassified)$",
    re.IGNORECASE,
)
_LIKE_MISSING = {"NA", "N/A", "#N/A", "<NA>", "nan", "NaN", "None", "NULL", "null"}
_SPARSE = 3  # CONCOCT leaves few numbers out
_METABAT_HEADER = ["contigname", "clusterid"]
_FEWEST_ALIKE, _FEWEST_UNLIKE = 3, 5  # numbered bins, among which a name such as NA is the odd one out


def means_no_bin(name: str) -> bool:
    return _LEFTOVERS.search(name) is not None


def no_bin_names(table: Table, frame: pl.DataFrame, assembly: pl.Series | None, *, header: bool) -> list[str]:
    """Those of the names in the column `bin` that stand for no bin in this table."""
    names = set(frame["bin"].unique())
    found = set(filter(means_no_bin, names))
    gaps = sorted(names & _LIKE_MISSING)
    if len(gaps) == 1 and _are_numbered(names - found - _LIKE_MISSING):  # as R and pandas fill a join
        log.info(f"{table.path}: took {gaps[0]!r} for no bin")
        found.add(gaps[0])
    elif gaps:
        log.warning(f"{table.path}: took {gaps[0]!r} for a bin's name; for no bin, leave the cell empty")
    if table.labels == _METABAT_HEADER or (not header and _is_metabat(table, frame, names, assembly)):
        found.add("0")
    return sorted(found)


def _are_numbered(names: set[str]) -> bool:
    shapes = {re.sub(r"\d+", "0", name) for name in names}
    is_series = len(names) >= (_FEWEST_ALIKE if len(shapes) == 1 else _FEWEST_UNLIKE)
    return is_series and all("0" in shape for shape in shapes)


def _is_metabat(table: Table, frame: pl.DataFrame, names: set[str], assembly: pl.Series | None) -> bool:
    """Up to 2.15, `--saveCls` writes no header. Its 0 is no bin, while CONCOCT's is a bin like any other.

    MetaBAT lists every contig, and skips the numbers of the clusters that were too small.
    """
    if table.separator != "\t" or "0" not in names or not all(re.fullmatch("[0-9]{1,9}", n) for n in names):
        return False
    if assembly is not None and not assembly.is_in(frame["contig"].implode()).all():
        return False
    highest = max(map(int, names))
    if 0 < highest < len(names):
        return False
    is_no_bin = "0" in frame["bin"].mode() or highest > _SPARSE * len(names)
    choice = (
        "no bin, as MetaBAT means it; if it is a bin, add the header 'contig bin'"
        if is_no_bin
        else "a bin; if the table is MetaBAT's, add the header 'ContigName ClusterId'"
    )
    log.warning(f"{table.path}: took 0 for {choice}")
    return is_no_bin
