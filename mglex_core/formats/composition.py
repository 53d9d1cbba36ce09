"""The table of k-mer counts: `contig`, `length` and a column for each strand-merged k-mer."""

from collections.abc import Iterable

import numpy as np

from mglex_core.errors import StrPath
from mglex_core.features.composition import MAX_KMER, MIN_KMER, compact, join_compositions, kmer_names
from mglex_core.formats.tables import Table, quoted_name
from mglex_core.formats.text import open_output
from mglex_core.jit import kernel
from mglex_core.limits import MAX_CONTIG_LENGTH, MAX_CONTIGS, check_limit
from mglex_core.records.arrays import Bytes, Integers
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


def write_composition(path: StrPath, parts: Iterable[Composition], kmer: int) -> None:
    """The counts are formatted here, since a general writer takes longer over them than counting does."""
    with open_output(path) as handle:
        handle.write("\t".join(["contig", "length", *kmer_names(kmer)]).encode() + b"\n")
        for part in parts:
            widest = len(str(part.counts.max(initial=0)))
            text, ends = (
                np.empty(part.counts.size * (widest + 1), np.uint8),
                np.empty(len(part.names), np.int64),
            )
            _format_counts(part.counts.astype(np.uint32), text, ends)
            cells, start = text.data, 0
            for name, length, end in zip(part.names, part.lengths.tolist(), ends.tolist(), strict=True):
                handle.write(b"%s\t%d%s\n" % (quoted_name(name).encode(), length, cells[start:end]))
                start = end


@kernel
def _format_counts(counts: Integers, text: Bytes, ends: Integers) -> None:
    """A tab and the digits of each count; `ends` gets the end of each row."""
    end = 0
    for row in range(len(counts)):
        for count in counts[row]:
            text[end] = 9
            value = np.uint32(count)
            end += 2
            bound = 10
            while value >= bound:
                bound *= 10
                end += 1
            place = end - 1
            while value >= 10:
                text[place] = 48 + value % np.uint32(10)
                value //= np.uint32(10)
                place -= 1
            text[place] = 48 + value
        ends[row] = end
