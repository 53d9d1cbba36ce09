"""The table of k-mer counts: `contig`, `length` and a column for each strand-merged k-mer."""

import io
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.errors import StrPath
from mglex_core.io.as_written import EditedError, plain_lines
from mglex_core.io.tables import SUMS, Table, quoted_name
from mglex_core.io.text import open_output
from mglex_core.jit import kernel
from mglex_core.limits import MAX_CONTIG_LENGTH, MAX_CONTIGS, check_limit
from mglex_core.metagenome.evidence.composition import (
    MAX_KMER,
    MIN_KMER,
    Composition,
    compact,
    join_compositions,
    kmer_names,
)
from mglex_core.metagenome.evidence.genome_axes import GenomeAxes
from mglex_core.parallel import ordered_map, slices

_REMEDY = "give a table made by `mglex composition`"
_ROWS_IN_CACHE, _MOST_DIGITS = 256, 9
AXES_FILE = Path(__file__).parents[1] / "evidence" / "genome_axes.tsv"


def read_composition(path: StrPath, threads: int = 1) -> Composition:
    """A table that is as we wrote it takes a sixth of the time of one that must be read cell by cell."""
    try:
        composition = _read_as_written(path, threads)
    except EditedError:
        return _read_edited(path)
    check_limit(len(composition.names), MAX_CONTIGS, "contigs", path)
    return composition


def _read_as_written(path: StrPath, threads: int) -> Composition:
    blocks = plain_lines(path)
    header = next(blocks).decode()
    kmer = len(header.rpartition("\t")[2])
    if not MIN_KMER <= kmer <= MAX_KMER or header != _header(kmer):
        raise EditedError
    whole = join_compositions(ordered_map(partial(_parse_rows, kmer), blocks, threads), kmer)
    if len(set(whole.names) - {"", *SUMS}) < len(whole.names):
        raise EditedError
    return whole


def _parse_rows(kmer: int, text: bytes) -> Composition:
    names, _, cells = zip(*(line.partition(b"\t") for line in io.BytesIO(text)), strict=True)
    numbers = np.empty((len(names), 1 + len(kmer_names(kmer))), np.uint32)
    for rows in slices(len(names), _ROWS_IN_CACHE):
        _parse_numbers(cells[rows], numbers[rows])
    return Composition(
        [name.decode() for name in names], numbers[:, 0].astype(np.int64), kmer, compact(numbers[:, 1:])
    )


def _parse_numbers(lines: Sequence[bytes], numbers: Integers) -> None:
    """Fill `numbers`, one decimal place at a time."""
    text = np.frombuffer(b"".join(lines), np.uint8)
    digits = text - np.uint8(ord("0"))
    ends, columns = np.flatnonzero(digits > 9), numbers.shape[1]
    if len(ends) != numbers.size or np.count_nonzero(text == ord("\t")) != numbers.size - len(lines):
        raise EditedError
    if (text[ends[columns - 1 :: columns]] != ord("\n")).any():
        raise EditedError
    values = numbers.reshape(-1)
    ends -= 1
    values[:] = digits.take(ends)
    if values.max() > 9:  # an empty cell
        raise EditedError
    ends -= 1
    cells = np.flatnonzero(digits.take(ends) <= 9)  # before the first cell, this wraps to the last line feed
    for place in range(1, _MOST_DIGITS):
        values[cells] += digits[ends[cells]] * np.uint32(10**place)
        ends[cells] -= 1
        if not len(cells := cells[digits[ends[cells]] <= 9]):
            return
    raise EditedError


def _header(kmer: int) -> str:
    return "\t".join(["contig", "length", *kmer_names(kmer)])


def _read_edited(path: StrPath) -> Composition:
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
        handle.write(f"{_header(kmer)}\n".encode())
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


@cache
def read_genome_axes() -> GenomeAxes:
    """As `benchmarks/inputs/build_genome_axes.py` wrote them."""
    table = np.loadtxt(AXES_FILE, skiprows=1).T
    return GenomeAxes(table[2:], table[0], table[1])
