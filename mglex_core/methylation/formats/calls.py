"""The table of calls: one row a fragment."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.arrays import Bytes, Flags, Integers
from mglex_core.errors import StrPath
from mglex_core.io.regions import MAX_POSITION, natural_order, places_of
from mglex_core.io.tables import Rows, Table, write_table
from mglex_core.limits import MAX_SITES_PER_READ, check_limit
from mglex_core.methylation.calling.calls import NO_HAPLOTYPE, Calls
from mglex_core.methylation.calling.fragments import fragments_in_order, sort_pieces
from mglex_core.methylation.calling.pieces import LINE_FEED, Pieces, name_keys, offsets_of
from mglex_core.parallel import ordered_map
from mglex_core.progress import log

COLUMNS = ("read", "chrom", "start", "end", "haplotype", "sites", "calls")
_UNPHASED = ("", ".", "-", "*", "0", "na", "nan", "none", "unphased")
_CALLS_PER_FRAME = 200_000
_AS_TEXT = "spreadsheets damage this column unless it is imported as text"


def write_calls(path: StrPath, stream: Iterable[Calls], threads: int) -> None:
    header = pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String))
    write_table(path, chain([header], ordered_map(_as_frame, _grouped(stream), threads)))


def read_calls(path: StrPath, scratch: Path, *, names: bool = True) -> Iterator[Calls]:
    """The table's fragments as the ordered stream that `Calls` describes, whatever the order of its rows.

    Chromosomes come in their natural order. A table that is not sorted so is sorted in the scratch folder.
    """
    table = Table(path)
    remedy = "give a table from `mglex calls`"
    read, chrom, sites, calls = (table.require(name, remedy) for name in ("read", "chrom", "sites", "calls"))
    columns = _Columns(read, chrom, sites, calls, table.find("haplotype"))
    chroms, haplotypes, is_sorted = _survey(table, columns)
    parts = map(partial(_as_pieces, columns, pl.Enum(chroms), haplotypes, names), _rows(table, columns))
    batches = ((part, int(part.places[-1])) for part in parts) if is_sorted else sort_pieces(parts, scratch)
    return fragments_in_order(batches, chroms)


def named_pieces(reads: pl.Series, have_mates: bool, keep_names: bool) -> tuple[Integers, Integers, Bytes]:
    """The `keys`, `name_offsets` and `names` of pieces with these read names."""
    names = _as_bytes(reads + "\n")
    offsets = offsets_of(reads.str.len_bytes().to_numpy() + 1)
    keys = np.empty(len(reads), np.int64)
    name_keys(names, offsets, have_mates, keys)
    return (keys, offsets, names) if keep_names else (keys, np.zeros_like(offsets), names[:0].copy())


def _grouped(stream: Iterable[Calls]) -> Iterator[list[Calls]]:
    """An assembly has too many contigs to make a frame for each."""
    group: list[Calls] = []
    size = 0
    for block in stream:
        group.append(block)
        size += len(block.sites)
        if size >= _CALLS_PER_FRAME:
            yield group
            group, size = [], 0
    if group:
        yield group


def _as_frame(blocks: list[Calls]) -> pl.DataFrame:
    ends = np.cumsum(np.concatenate([np.diff(block.offsets) for block in blocks]))
    sites = np.concatenate([block.sites for block in blocks])
    calls = np.concatenate([block.calls for block in blocks]) + ord("0")
    chroms = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    return pl.DataFrame(
        [
            _lines(np.concatenate([block.packed_names for block in blocks])).alias("read"),
            pl.Series("chrom", [block.chrom for block in blocks]).gather(chroms),
            pl.Series("start", sites[np.r_[0, ends[:-1]]]),
            pl.Series("end", sites[ends - 1].astype(np.int64) + 1),
            pl.Series("haplotype", np.concatenate([block.haplotypes for block in blocks])).replace(
                NO_HAPLOTYPE, None
            ),
            _lines(_with_commas(sites, ends)).alias("sites"),
            _lines(np.insert(calls, ends, LINE_FEED)).alias("calls"),
        ]
    )


def _with_commas(sites: Integers, ends: Integers) -> Bytes:
    text = np.frombuffer(bytearray(pl.DataFrame(sites).write_csv(include_header=False), "ascii"), np.uint8)
    text[np.delete(np.flatnonzero(text == LINE_FEED), ends - 1)] = ord(",")
    return text


def _lines(text: Bytes) -> pl.Series:
    return _split(pl.Series([text[:-1].tobytes().decode(errors="replace")]), "\n")


def _split(one_cell: pl.Series, separator: str) -> pl.Series:
    parts: pl.Series = one_cell.str.split(separator)[0]
    return parts


def _as_bytes(cells: pl.Series) -> Bytes:
    return np.frombuffer(bytearray(cells.str.join("")[0], "utf-8"), np.uint8)


@dataclass(frozen=True)
class _Columns:
    read: int
    chrom: int
    sites: int
    calls: int
    haplotype: int | None


def _rows(table: Table, columns: _Columns) -> Iterator[Rows]:
    """Without rows that have no calls, or that repeat the header as tables joined end to end do."""
    for rows in table.blocks():
        sites, calls = rows.text(columns.sites), rows.text(columns.calls)
        is_header = (sites == table.first_row[columns.sites]) & (calls == table.first_row[columns.calls])
        if len(rows := rows.filter(~(is_header | ((sites == "") & (calls == ""))).to_numpy())):
            yield rows


def _survey(table: Table, columns: _Columns) -> tuple[list[str], dict[str, int], bool]:
    """The chromosomes, the number of each haplotype label, and whether the rows are in order."""
    chroms: dict[str, int] = {}
    labels: set[str] = set()
    is_sorted, last = True, 0
    for rows in _rows(table, columns):
        names = rows.names(columns.chrom)
        present = {name: chroms.setdefault(name, len(chroms)) for name in names.unique(maintain_order=True)}
        firsts = rows.text(columns.sites).str.splitn(",", 2).struct[0].cast(pl.Int32, strict=False)
        places = places_of(names.replace_strict(present).to_numpy(), firsts.fill_null(-1).to_numpy())
        is_sorted &= not firsts.has_nulls() and bool((np.diff(places, prepend=last) >= 0).all())
        last = places[-1]
        if columns.haplotype is not None:
            labels.update(rows.text(columns.haplotype).unique())
    in_order = sorted(chroms, key=natural_order)
    return in_order, _number(labels), is_sorted and in_order == list(chroms)


def _number(labels: set[str]) -> dict[str, int]:
    phased = sorted((label for label in labels if label.casefold() not in _UNPHASED), key=natural_order)
    values = pl.Series(phased, dtype=pl.String).str.strip_suffix(".0").cast(pl.UInt16, strict=False)
    if not values.has_nulls():
        return dict.fromkeys(labels, NO_HAPLOTYPE) | dict(zip(phased, values, strict=True))
    log.info("haplotypes are numbered from 1 in this order: %s", ", ".join(phased[:10]))
    return dict.fromkeys(labels, NO_HAPLOTYPE) | {label: number for number, label in enumerate(phased, 1)}


def _as_pieces(
    columns: _Columns, chroms: pl.Enum, haplotypes: dict[str, int], keep_names: bool, rows: Rows
) -> Pieces:
    lists, texts = rows.text(columns.sites), rows.text(columns.calls)
    counts, lengths = (
        lists.str.count_matches(",", literal=True).to_numpy() + 1,
        texts.str.len_chars().to_numpy(),
    )
    check_limit(counts.max(), MAX_SITES_PER_READ, "sites in one row", rows.path, rows.lines[counts.argmax()])
    _check(rows, texts.str.contains("^[01]*$").to_numpy(), "the calls are not all 0 or 1", _AS_TEXT)
    _check(rows, counts == lengths, "the row does not have one call for each site", _AS_TEXT)
    offsets = offsets_of(counts)
    cells = _split(lists.str.join(","), ",").str.strip_chars()
    sites = cells.cast(pl.Int32, strict=False).fill_null(-1).to_numpy(writable=True)
    problem = f"a site is not a whole number from 0 to {MAX_POSITION}"
    _check(rows, np.minimum.reduceat(sites, offsets[:-1]) >= 0, problem, _AS_TEXT)
    rises = np.diff(sites, prepend=-1) > 0
    rises[offsets[:-1]] = True
    problem = "the sites are not in rising order"
    _check(rows, np.logical_and.reduceat(rises, offsets[:-1]), problem, "list each site once, in order")

    numbers = np.full(len(rows), NO_HAPLOTYPE, np.int32)
    if columns.haplotype is not None:
        numbers[:] = rows.text(columns.haplotype).replace_strict(haplotypes).to_numpy()
    keys, name_offsets, names = named_pieces(rows.names(columns.read), False, keep_names)
    chrom_numbers = rows.names(columns.chrom).cast(chroms).to_physical().to_numpy().astype(np.int32)
    calls = _as_bytes(texts) - np.uint8(ord("0"))
    return Pieces(chrom_numbers, keys, numbers, offsets, sites, calls, name_offsets, names)


def _check(rows: Rows, valid: Flags, problem: str, remedy: str) -> None:
    if not valid.all():
        raise rows.error(int(np.argmin(valid)), problem, remedy)
