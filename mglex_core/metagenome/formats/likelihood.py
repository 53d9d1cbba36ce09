"""The long tables of `classify`, `posterior` and `enrich`."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from mglex_core.arrays import Floats, Integers
from mglex_core.errors import InputError, StrPath
from mglex_core.io.as_written import EditedError, plain_lines
from mglex_core.io.tables import Rows, Table, write_table
from mglex_core.limits import MAX_BINS, MAX_CONTIG_LENGTH, MAX_CONTIGS, check_limit
from mglex_core.metagenome.model.likelihoods import DECIMALS, Likelihoods
from mglex_core.parallel import slices

_REMEDY = "give a table made by `mglex classify`"
_LARGEST_SCORE = 1e15
_ROWS_AT_ONCE = 500_000
_COLUMNS = pl.Schema(
    {
        "contig": pl.String(),
        "length": pl.Int64(),
        "bin": pl.String(),
        "log_likelihood": pl.Float64(),
        "p_value": pl.Float64(),
        "pruned": pl.String(),
    }
)


def write_likelihoods(path: StrPath, parts: Iterable[Likelihoods]) -> None:
    frames = (
        _named_rows(part, slice(None)).with_columns(
            log_likelihood=_as_decimals(part.log_likelihoods.clip(-_LARGEST_SCORE, _LARGEST_SCORE)),
            p_value=_as_decimals(part.p_values),
            pruned=pl.lit("yes" if part.pruned else "no"),
        )
        for part in parts
    )
    write_table(path, frames)


def write_posterior(path: StrPath, table: Likelihoods, probabilities: Floats) -> None:
    """Rows that would read as 0 are left out."""
    shown = np.flatnonzero(probabilities >= 0.5 * 10**-DECIMALS)

    def frames() -> Iterator[pl.DataFrame]:
        for block in slices(len(shown), _ROWS_AT_ONCE) or [slice(0, 0)]:
            yield _named_rows(table, shown[block]).with_columns(probability=probabilities[shown[block]])

    write_table(path, frames(), decimals=DECIMALS)


def write_p_values(path: StrPath, table: Likelihoods, rows: Integers) -> None:
    write_table(path, _named_rows(table, rows).with_columns(p_value=table.p_values[rows]), decimals=DECIMALS)


def read_likelihoods(path: StrPath) -> Likelihoods:
    """Rows may come in any order, and tables may have been joined end to end, headers and all."""
    try:
        return _gathered(_blocks_as_written(path), path)
    except EditedError, pl.exceptions.PolarsError:
        return _gathered(_edited_blocks(path), path)


def _blocks_as_written(path: StrPath) -> Iterator[pl.DataFrame]:
    blocks = plain_lines(path)
    if next(blocks).decode() != "\t".join(_COLUMNS):
        raise EditedError
    yield pl.DataFrame(schema=_COLUMNS)
    is_sound = pl.all_horizontal(
        pl.exclude("p_value").is_not_null(),
        pl.col("length").is_between(0, MAX_CONTIG_LENGTH),
        pl.col("log_likelihood").is_between(-_LARGEST_SCORE, _LARGEST_SCORE),
        pl.col("p_value").fill_null(0).is_between(0, 1),
    )
    for text in blocks:
        block = pl.read_csv(text, has_header=False, separator="\t", quote_char=None, schema=_COLUMNS)
        if not block.select(is_sound.all()).item():
            raise EditedError
        yield block


def _edited_blocks(path: StrPath) -> Iterator[pl.DataFrame]:
    table = Table(path)
    contig, bin_column, score = (table.require(name, _REMEDY) for name in ("contig", "bin", "log_likelihood"))
    length, p_value, pruned = (table.find(name) for name in ("length", "p_value", "pruned"))
    for rows in table.blocks():
        if (no_bin := rows.text(bin_column) == "").any():
            raise rows.error(no_bin.arg_true()[0], "the bin is empty", _REMEDY)
        yield pl.DataFrame({"contig": rows.names(contig)}).with_columns(
            length=pl.lit(0, pl.Int64) if length is None else rows.lengths(length),
            bin=rows.text(bin_column),
            log_likelihood=rows.numbers([score], "log likelihood", -_LARGEST_SCORE, _LARGEST_SCORE)[:, 0],
            p_value=_p_values(rows, p_value),
            pruned=pl.lit("no") if pruned is None else rows.text(pruned),
        )


def _gathered(blocks: Iterable[pl.DataFrame], path: StrPath) -> Likelihoods:
    names: dict[str, int] = {}
    bin_names: dict[str, int] = {}
    contigs, bins, scores, p_values, lengths = [], [], [], [], []
    is_pruned = False
    for block in blocks:
        known = len(names)
        contigs.append(_codes(block["contig"], names))
        bins.append(_codes(block["bin"], bin_names))
        check_limit(len(names), MAX_CONTIGS, "contigs", path)
        check_limit(len(bin_names), MAX_BINS, "bins", path)
        scores.append(block["log_likelihood"].to_numpy())
        p_values.append(block["p_value"].to_numpy())
        codes, firsts = np.unique(contigs[-1], return_index=True)
        lengths.append(block["length"].to_numpy()[firsts[codes >= known]])
        is_pruned = is_pruned or (block["pruned"].str.to_lowercase() != "no").any()
    columns = [_joined(parts) for parts in (contigs, bins, scores, p_values)]
    if (np.diff(columns[0]) < 0).any():
        order = np.argsort(columns[0], kind="stable")
        columns = [column[order] for column in columns]
    result = Likelihoods(
        list(names),
        np.concatenate(lengths),
        list(bin_names),
        columns[0],
        columns[1],
        columns[2],
        columns[3],
        is_pruned,
    )
    _refuse_repeats(result, path)
    return result


def _as_decimals(rounded: Floats) -> pl.Series:
    """These are written three times as fast as floats. The nudge is for a polars that cuts digits off."""
    nudged = rounded + np.sign(rounded) * 0.1 * 10**-DECIMALS
    return pl.Series(nudged, nan_to_null=True).cast(pl.Decimal(38, DECIMALS))


def _named_rows(table: Likelihoods, rows: slice | Integers) -> pl.DataFrame:
    contigs = table.contigs[rows]
    first, last = (int(contigs[0]), int(contigs[-1])) if len(contigs) else (0, 0)
    columns = {
        "contig": pl.Series(table.names[first : last + 1], dtype=pl.String).gather(contigs - first),
        "length": table.lengths[contigs],
        "bin": pl.Series(table.bin_names, dtype=pl.String).gather(table.bins[rows]),
    }
    return pl.DataFrame(columns)


def _codes(texts: pl.Series, known: dict[str, int]) -> Integers:
    """Number the texts in order of appearance, going on from those that are known."""
    distinct = texts.unique(maintain_order=True)
    numbers = np.array([known.setdefault(text, len(known)) for text in distinct], np.int32)
    return numbers[texts.cast(pl.Enum(distinct)).to_physical().to_numpy()] if len(texts) else numbers


def _p_values(rows: Rows, column: int | None) -> Floats:
    values = np.full(len(rows), np.nan)
    if column is not None:
        given = (~rows.text(column).is_in(["", "NA"])).to_numpy()
        values[given] = rows.filter(given).numbers([column], "p-value", 0, 1)[:, 0]
    return values


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    whole = np.concatenate(parts)
    parts.clear()  # a large table is never held twice
    return whole


def _refuse_repeats(table: Likelihoods, path: StrPath) -> None:
    keys = table.contigs.astype(np.int64) * len(table.bin_names) + table.bins
    keys.sort()
    for key in keys[1:][keys[1:] == keys[:-1]][:1]:
        contig, bin_number = divmod(int(key), len(table.bin_names))
        problem = f"contig {table.names[contig]!r} has two rows for bin {table.bin_names[bin_number]!r}"
        raise InputError(problem, "classify each contig once", path)
