"""The table of k-mer counts: `contig`, `length` and a column for each strand-merged k-mer."""

from collections.abc import Iterable

import polars as pl

from mglex_core.errors import StrPath
from mglex_core.features.composition import MAX_KMER, MIN_KMER, compact, join_compositions, kmer_names
from mglex_core.formats.tables import Table, write_table
from mglex_core.limits import MAX_CONTIG_LENGTH, MAX_CONTIGS, check_limit
from mglex_core.records.contigs import Composition

_REMEDY = "give a table made by `mglex composition`"


def read_composition(path: StrPath) -> Composition:
    table = Table(path)
    contig, length = table.require("contig", _REMEDY), table.require("length", _REMEDY)
    kmer = next((size for size in range(MIN_KMER, MAX_KMER + 1) if table.find("A" * size) is not None), None)
    if kmer is None:
        raise table.error("the header has no k-mer columns", _REMEDY)
    columns = [table.require(name, _REMEDY) for name in kmer_names(kmer)]
    parts, seen = [], set()
    for rows in table.blocks():
        names = rows.names(contig).to_list()
        for row, name in enumerate(names):
            if name in seen:
                raise rows.error(row, f"contig {name!r} occurs twice", "keep one row for each contig")
            seen.add(name)
        check_limit(len(seen), MAX_CONTIGS, "contigs", path)
        counts = compact(rows.integers(columns, "count", 0, MAX_CONTIG_LENGTH))
        parts.append(Composition(names, rows.lengths(length), kmer, counts))
    return join_compositions(parts, kmer)


def write_composition(path: StrPath, parts: Iterable[Composition]) -> None:
    write_table(path, map(_frame, parts))


def _frame(part: Composition) -> pl.DataFrame:
    contigs = pl.DataFrame({"contig": pl.Series(part.names, dtype=pl.String), "length": part.lengths})
    return contigs.hstack(pl.from_numpy(part.counts, kmer_names(part.kmer), orient="row"))
