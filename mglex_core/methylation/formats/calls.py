"""The table of calls: one row a fragment."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.arrays import Bytes, Flags, Integers
from mglex_core.errors import StrPath
from mglex_core.io.regions import MAX_POSITION, Regions, natural_order, places_of
from mglex_core.io.sites import check_shared_chromosome
from mglex_core.io.tables import Rows, Table, write_table
from mglex_core.limits import MAX_SITES_PER_READ, check_limit
from mglex_core.methylation.calling.calls import ALLELE, NO_HAPLOTYPE, Calls
from mglex_core.methylation.calling.fragments import fragments_in_order, sort_pieces
from mglex_core.methylation.calling.pieces import LINE_FEED, Pieces, Ragged, interleaved, name_keys
from mglex_core.parallel import ordered_map
from mglex_core.progress import log
from mglex_core.runs import offsets_of

COLUMNS = ("read", "chrom", "start", "end", "haplotype", "sites", "calls")
_UNPHASED = ("", ".", "-", "*", "0", "na", "nan", "none", "unphased")
_CALLS_PER_FRAME = 200_000
_AS_TEXT = "spreadsheets damage this column unless it is imported as text"


def write_calls(path: StrPath, stream: Iterable[Calls], with_alleles: bool, threads: int) -> None:
    """The column `sample` is there if samples have names, and `variants` and `alleles` if asked for."""
    frames = ordered_map(partial(_as_frame, with_alleles), _grouped(stream), threads)
    first = next(frames, pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String)))
    write_table(path, chain([first], frames))


def read_calls(
    path: StrPath, scratch: Path, *, regions: Regions | None = None, names: bool = True
) -> Iterator[Calls]:
    """The table's fragments as the ordered stream that `Calls` describes, whatever the order of its rows.

    Chromosomes come in their natural order. A table that is not sorted so is sorted in the scratch folder.
    The `regions` are only checked: one of them must be on a chromosome of the table.
    """
    table = Table(path)
    remedy = "give a table from `mglex calls`"
    read, chrom, sites, calls = (table.require(name, remedy) for name in ("read", "chrom", "sites", "calls"))
    has_alleles = table.find("alleles") is not None
    alleles = (table.require("variants", remedy), table.require("alleles", remedy)) if has_alleles else None
    columns = _Columns(read, chrom, sites, calls, table.find("haplotype"), table.find("sample"), alleles)
    labels, is_sorted = _survey(table, columns)
    if regions is not None:
        check_shared_chromosome(regions.chroms, labels.chroms, regions.path)
    parts = map(partial(_as_pieces, columns, labels, names), _rows(table, columns))
    batches = ((part, int(part.places[-1])) for part in parts) if is_sorted else sort_pieces(parts, scratch)
    return fragments_in_order(batches, labels.chroms, labels.samples)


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


def _as_frame(with_alleles: bool, blocks: list[Calls]) -> pl.DataFrame:
    offsets, sites, calls = _joined([block.only(block.calls < ALLELE) for block in blocks])
    chroms = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    padded = np.append(sites, 0)
    haplotypes = pl.Series("haplotype", np.concatenate([block.haplotypes for block in blocks]))
    columns = [
        _lines(np.concatenate([block.packed_names for block in blocks])).alias("read"),
        pl.Series("chrom", [block.chrom for block in blocks]).gather(chroms),
        pl.Series("start", padded[offsets[:-1]]),
        pl.Series("end", padded[offsets[1:] - 1] + 1),
        haplotypes.replace(NO_HAPLOTYPE, None),
        *_as_texts(("sites", "calls"), (offsets, sites, calls)),
    ]
    if names := blocks[0].sample_names:
        columns.append(pl.Series("sample", names).gather(np.concatenate([block.samples for block in blocks])))
    if with_alleles:
        alleles = _joined([block.only(block.calls >= ALLELE) for block in blocks])
        columns += _as_texts(("variants", "alleles"), alleles)
    return pl.DataFrame(columns).filter(np.diff(offsets) > 0)


def _joined(parts: list[Ragged]) -> Ragged:
    offsets = offsets_of(np.concatenate([np.diff(part[0]) for part in parts]))
    return offsets, np.concatenate([part[1] for part in parts]), np.concatenate([part[2] for part in parts])


def _as_texts(names: tuple[str, str], ragged: Ragged) -> list[pl.Series]:
    """Sites with commas, and calls as digits."""
    offsets, sites, calls = ragged
    ends = offsets[1:]
    digits = _lines(np.insert(calls + np.uint8(ord("0")), ends, LINE_FEED))
    text = np.frombuffer(bytearray(pl.DataFrame(sites).write_csv(include_header=False), "ascii"), np.uint8)
    breaks = np.flatnonzero(text == LINE_FEED)
    is_filled = np.diff(offsets) > 0
    text[np.delete(breaks, ends[is_filled] - 1)] = ord(",")
    if not is_filled.all():
        text = np.insert(text, np.append(0, breaks + 1)[ends[~is_filled]], LINE_FEED)
    return [
        column.replace("", None).alias(name)
        for column, name in zip((_lines(text), digits), names, strict=True)
    ]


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
    sample: int | None
    alleles: tuple[int, int] | None  # their sites and calls


@dataclass(frozen=True)
class _Labels:
    chroms: list[str]
    haplotypes: dict[str, int]
    samples: tuple[str, ...]

    @cached_property
    def chrom_type(self) -> pl.Enum:
        return pl.Enum(self.chroms)


def _rows(table: Table, columns: _Columns) -> Iterator[Rows]:
    """Without rows that have no calls, or that repeat the header as tables joined end to end do."""
    for rows in table.blocks():
        sites, calls = rows.text(columns.sites), rows.text(columns.calls)
        is_header = (sites == table.first_row[columns.sites]) & (calls == table.first_row[columns.calls])
        if len(rows := rows.filter(~(is_header | ((sites == "") & (calls == ""))).to_numpy())):
            yield rows


def _survey(table: Table, columns: _Columns) -> tuple[_Labels, bool]:
    """The labels that occur, and whether the rows are known to be in order."""
    chroms: dict[str, int] = {}
    labels: set[str] = set()
    samples: set[str] = set()
    is_sorted, last = columns.alleles is None, 0
    for rows in _rows(table, columns):
        names = rows.names(columns.chrom)
        present = {name: chroms.setdefault(name, len(chroms)) for name in names.unique(maintain_order=True)}
        firsts = rows.text(columns.sites).str.splitn(",", 2).struct[0].cast(pl.Int32, strict=False)
        places = places_of(names.replace_strict(present).to_numpy(), firsts.fill_null(-1).to_numpy())
        is_sorted &= not firsts.has_nulls() and bool((np.diff(places, prepend=last) >= 0).all())
        last = places[-1]
        if columns.haplotype is not None:
            labels.update(rows.text(columns.haplotype).unique())
        if columns.sample is not None:
            samples.update(rows.text(columns.sample).unique())
    if "" in samples and len(samples) > 1:
        raise table.error("some rows have a sample and some have none", "fill in the column `sample`")
    in_order, named = sorted(chroms, key=natural_order), tuple(sorted(samples - {""}, key=natural_order))
    return _Labels(in_order, _number(labels), named), is_sorted and in_order == list(chroms)


def _number(labels: set[str]) -> dict[str, int]:
    phased = sorted((label for label in labels if label.casefold() not in _UNPHASED), key=natural_order)
    values = pl.Series(phased, dtype=pl.String).str.strip_suffix(".0").cast(pl.UInt16, strict=False)
    if not values.has_nulls():
        return dict.fromkeys(labels, NO_HAPLOTYPE) | dict(zip(phased, values, strict=True))
    log.info("haplotypes are numbered from 1 in this order: %s", ", ".join(phased[:10]))
    return dict.fromkeys(labels, NO_HAPLOTYPE) | {label: number for number, label in enumerate(phased, 1)}


def _as_pieces(columns: _Columns, labels: _Labels, keep_names: bool, rows: Rows) -> Pieces:
    ragged = _parse(rows, columns.sites, columns.calls)
    if (
        columns.alleles is not None
        and (has_alleles := (rows.text(columns.alleles[0]) != "").to_numpy()).any()
    ):
        offsets, sites, calls = _parse(rows.filter(has_alleles), *columns.alleles)
        ragged = interleaved([(offsets[offsets_of(has_alleles)], sites, calls + np.uint8(ALLELE)), ragged])
    haplotypes, samples = np.full(len(rows), NO_HAPLOTYPE, np.int32), np.zeros(len(rows), np.int32)
    if columns.haplotype is not None:
        haplotypes[:] = rows.text(columns.haplotype).replace_strict(labels.haplotypes).to_numpy()
    if columns.sample is not None and labels.samples:
        samples[:] = rows.text(columns.sample).cast(pl.Enum(labels.samples)).to_physical().to_numpy()
    keys, name_offsets, names = named_pieces(rows.names(columns.read), False, keep_names)
    chroms = rows.names(columns.chrom).cast(labels.chrom_type).to_physical().to_numpy().astype(np.int32)
    return Pieces(chroms, keys, haplotypes, samples, *ragged, name_offsets, names)


def _parse(rows: Rows, site_column: int, call_column: int) -> Ragged:
    lists, texts = rows.text(site_column), rows.text(call_column)
    counts = lists.str.count_matches(",", literal=True).to_numpy() + 1
    check_limit(counts.max(), MAX_SITES_PER_READ, "sites in one row", rows.path, rows.lines[counts.argmax()])
    _check(rows, texts.str.contains("^[01]*$").to_numpy(), "the calls are not all 0 or 1", _AS_TEXT)
    lengths = texts.str.len_chars().to_numpy()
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
    return offsets, sites, _as_bytes(texts) - np.uint8(ord("0"))


def _check(rows: Rows, valid: Flags, problem: str, remedy: str) -> None:
    if not valid.all():
        raise rows.error(int(np.argmin(valid)), problem, remedy)
