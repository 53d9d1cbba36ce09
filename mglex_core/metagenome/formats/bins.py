"""Binnings: the tables of other programs and our own, bioboxes, and bins as FASTA files."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.arrays import Integers, positions
from mglex_core.errors import InputError, StrPath, UsageError
from mglex_core.io.fasta import read_lengths
from mglex_core.io.tables import Rows, Table, write_table
from mglex_core.io.text import first_character
from mglex_core.limits import MAX_BINS, MAX_CONTIGS, check_limit
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.formats.no_bin import means_no_bin, no_bin_names
from mglex_core.metagenome.formats.pieces import whole_contigs
from mglex_core.progress import log

BinSource = StrPath | Sequence[StrPath]

CONTIG_LABELS = (
    *(
        stem + end
        for stem in ("contig", "scaffold", "sequence", "seq")
        for end in ("", "s", "id", "name", "names")
    ),
    "name",
    "id",
)
_BIN_LABELS = tuple(
    stem + end for stem in ("bin", "cluster", "genome", "mag") for end in ("", "s", "id", "name")
)
_OTHER_LABELS = {"length", "depth", "coverage", "lineage", "taxid", "probability"}
_FASTA_SUFFIX = re.compile(r"(?<=.)(\.(fa|fas|fasta|fna|fsa|dat|txt))?(\.(gz|bgz|bz2|xz|zst))?$", re.I)
_SMALLEST_GENOME = 200_000
_ROUNDING = 0.02
_COLUMNS_REMEDY = "give two columns, or name two of them 'contig' and 'bin'"


def bin_paths(source: BinSource) -> list[StrPath]:
    return [source] if isinstance(source, str | os.PathLike) else list(source)


def separate_binnings(source: BinSource) -> list[BinSource]:
    """Each table or folder is a binning. FASTA files, which are one bin each, together make the last."""
    paths = bin_paths(source)
    whole = [path for path in paths if Path(path).is_dir() or _is_table(path)]
    loose = [path for path in paths if path not in whole]
    return [*whole, loose] if loose else [*whole]


def name_binnings(paths: Sequence[StrPath], names: Sequence[str] | None, option: str) -> list[str]:
    """The `names` of that option; or the files' names, with their folders if they would be alike."""
    if names is None:
        short = [Path(path).name for path in paths]
        names = short if len(set(short)) == len(short) and all(short) else [str(path) for path in paths]
    if len(names) != len(paths):
        raise UsageError(f"{option} has {len(names)} names for {len(paths)} binnings")
    if (repeat := Counter(names).most_common(1)[0])[1] > 1:
        raise UsageError(f"the binning {repeat[0]!r} is given twice; leave one out, or see {option}")
    return list(names)


def read_bins(
    source: BinSource,
    contigs: Sequence[str] | None = None,
    lengths: Integers | None = None,
    list_name: str | None = None,
) -> Bins:
    """One binning: a table, a folder of FASTA files, or FASTA files that are each a bin.

    The names of the assembly's `contigs` settle what a table without a known header leaves open: which
    column is which, and whether `name.1` is a contig or a piece of one. `check_assembly` does the checking.
    With the contigs' `lengths`, a binning that is past the limit on bins loses its tiny ones.
    With `list_name`, a plain list of contigs is one bin of that name.
    """
    paths = bin_paths(source)
    known = None if contigs is None else pl.Series(contigs, dtype=pl.String)
    if len(paths) == 1 and Path(paths[0]).is_dir():
        frame = _read_fasta_bins(_fasta_files(Path(paths[0])))
    elif len(paths) == 1 and _is_table(paths[0]):
        table = Table(paths[0])
        frame = _read_list(table, list_name) if list_name and table.width == 1 else _read_table(table, known)
    else:
        frame = _read_fasta_bins(paths)
    frame = _fold_pieces(_without_repeats(frame, paths[0]), known)
    check_limit(frame["contig"].n_unique(), MAX_CONTIGS, "contigs", paths[0])
    if known is not None and lengths is not None and lengths.all():
        frame = _without_tiny_bins(frame, known, lengths, paths[0])
    return Bins(
        frame["contig"].to_list(),
        frame["bin"].to_list(),
        frame["probability"].to_numpy() if "probability" in frame else None,
        frame["length"].to_numpy() if "length" in frame else None,
        frame["reason"].to_list() if "reason" in frame else None,
    )


def check_assembly(
    bins: Bins, contigs: Sequence[str], lengths: Integers | None, source: BinSource
) -> Integers:
    """Where each row's contig stands in the assembly. Refuses the bins of another. Length 0 is unknown."""
    path, remedy = bin_paths(source)[0], "check that the bins are of this assembly"
    places = positions(bins.contigs, contigs)
    if len(missing := np.flatnonzero(places < 0)):
        others = len({bins.contigs[row] for row in missing}) - 1
        subject = f"and {others:,} more are" if others else "is"
        raise InputError(f"contig {bins.contigs[missing[0]]!r} {subject} not in the assembly", remedy, path)
    if bins.lengths is not None and lengths is not None:
        here, there = bins.lengths, lengths[places]
        for row in np.flatnonzero((here != there) & (here > 0) & (there > 0))[:1]:
            problem = f"contig {bins.contigs[row]!r} has length {here[row]}, but {there[row]} in the assembly"
            raise InputError(problem, remedy, path)
    return places


def write_assignments(path: StrPath, bins: Bins) -> None:
    """The table `contig bin probability length reason`."""
    count = len(bins.contigs)
    columns = {
        "contig": pl.Series(bins.contigs, dtype=pl.String),
        "bin": pl.Series(bins.bins, dtype=pl.String),
        "probability": np.ones(count) if bins.probabilities is None else bins.probabilities,
        "length": np.zeros(count, np.int64) if bins.lengths is None else bins.lengths,
        "reason": pl.Series(bins.reasons or [""] * count, dtype=pl.String),
    }
    write_table(path, pl.DataFrame(columns), decimals=4)


def holds_likelihoods(path: StrPath) -> bool:
    return _is_table(path) and Table(path).find("log_likelihood") is not None


def _is_table(path: StrPath) -> bool:
    return not Path(path).is_dir() and first_character(path) not in ("", ">")


def _fasta_files(folder: Path) -> list[Path]:
    members = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    files = [path for path in members if path.is_file() and _is_fasta(path)]
    if members and not any(path.name != "unbinned.fasta" for path in files):
        raise InputError(
            "the folder holds no FASTA files of bins",
            "name the folder of the bins themselves, such as its bins/",
            folder,
        )
    if skipped := sorted(path.name for path in {*members} - {*files}):
        log.info(f"{folder}: passed over {len(skipped)} entries that are not FASTA, such as {skipped[0]}")
    return files


def _is_fasta(path: Path) -> bool:
    """By content; but what is named like a bin is one, so that a damaged bin does not go missing quietly."""
    if re.search(r"\.(fa|fas|fasta|fna|fsa)(\.(gz|bgz|bz2|xz|zst))?$", path.name, re.I):
        return True
    try:
        return first_character(path) == ">"
    except InputError:
        return False


def _read_fasta_bins(paths: Sequence[StrPath]) -> pl.DataFrame:
    check_limit(len(paths), MAX_BINS, "bins")
    files: dict[str, StrPath] = {}
    rows: list[tuple[str, str, int]] = []
    for path in paths:
        if Path(path).is_dir() or _is_table(path):
            raise InputError("this is not FASTA", "give one table, one folder, or FASTA files only", path)
        name = _FASTA_SUFFIX.sub("", Path(path).name, count=1)
        if means_no_bin(name):
            name = UNBINNED
        elif files.setdefault(name, path) != path:
            raise InputError(f"{files[name]} is bin {name!r} too", "give each bin's file its own name", path)
        contigs, lengths = read_lengths(path)
        rows += zip(contigs, [name] * len(contigs), lengths.tolist(), strict=True)
    return pl.DataFrame(rows, {"contig": pl.String, "bin": pl.String, "length": pl.Int64}, orient="row")


def _read_list(table: Table, name: str) -> pl.DataFrame:
    rows = table.read(header=table.find_loosely(*CONTIG_LABELS) is not None)
    return pl.DataFrame({"contig": rows.names(0), "line": rows.lines}).with_columns(bin=pl.lit(name))


def _read_table(table: Table, known: pl.Series | None) -> pl.DataFrame:
    contig, bin_column = table.find_loosely(*CONTIG_LABELS), table.find_loosely(*_BIN_LABELS)
    if table.find("log_likelihood") is not None:
        raise table.error("this is a table of likelihoods", "turn it into bins with `mglex posterior`")
    if contig is None:
        return _frame(table, *_unnamed_columns(table, known), known, header=False)
    if bin_column is None:
        if table.width != 2 or _OTHER_LABELS.intersection(table.labels):
            raise table.error("the header has no column 'bin'", _COLUMNS_REMEDY)
        bin_column = 1 - contig
    return _frame(table, table.read(), contig, bin_column, known, header=True)


def _unnamed_columns(table: Table, known: pl.Series | None) -> tuple[Rows, int, int]:
    """The rows, the column of the contigs and that of the bins."""
    if table.width != 2:
        columns = "one column" if table.width == 1 else f"{table.width} columns"
        raise table.error(f"the table has {columns} and no header that we know", _COLUMNS_REMEDY)
    rows = table.read(header=False)
    if known is None:
        return rows, 0, 1
    sides = (whole_contigs(rows.text(side).str.extract(r"^(\S*)"), known) for side in (0, 1))
    found = [names.is_in(known.implode()).to_numpy() for names in sides]
    contig = int(found[1].sum() > found[0].sum())
    is_header = not re.search(r"\d", table.first_row[contig]) or table.labels == ["v1", "v2"]
    if is_header and len(rows) > 1 and not found[contig][0] and found[contig][1:].all():
        log.info(f"{table.path}: took line {table.first_line} for a header")
        rows = rows.filter(rows.lines > table.first_line)
    return rows, contig, 1 - contig


def _frame(
    table: Table, rows: Rows, contig: int, bin_column: int, known: pl.Series | None, *, header: bool
) -> pl.DataFrame:
    if table.first_row[0].startswith("@@"):
        refuse_second_sample(rows)
    bins = rows.text(bin_column)
    if bins.str.contains(r"^\d+\.\d*[1-9]\d*$").sum() > len(bins) / 2 and bins.n_unique() > max(
        len(bins) / 2, 2
    ):
        raise table.error("the table seems to hold depths, and not bins", _COLUMNS_REMEDY)
    frame = pl.DataFrame({"contig": rows.names(contig), "bin": bins, "line": rows.lines})
    frame = _unbinned(frame, no_bin_names(table, frame, known, header=header))
    if header and (column := table.find_loosely("length")) is not None:
        frame = frame.with_columns(length=rows.lengths(column))
    if header and (column := table.find("probability")) is not None:
        frame = frame.with_columns(probability=rows.numbers([column], "probability", 0, 1)[:, 0])
    if header and (column := table.find("reason")) is not None:
        frame = frame.with_columns(reason=rows.text(column))
    return frame


def refuse_second_sample(rows: Rows) -> None:
    """A biobox may hold several samples, each with its own names of contigs and bins."""
    if (tags := rows.text(0).str.contains(r"^@\w+:") & (rows.text(1) == "")).any():
        raise rows.error(tags.arg_true()[0], "a second sample starts here", "give each sample its own file")


def _without_repeats(frame: pl.DataFrame, path: StrPath) -> pl.DataFrame:
    if frame["contig"].is_unique().all():
        return frame
    frame = frame.unique(
        [name for name in frame.columns if name != "line"], keep="first", maintain_order=True
    )
    is_soft = "probability" in frame and "reason" not in frame
    conflict = ~pl.struct(["contig", "bin"] if is_soft else ["contig"]).is_first_distinct()
    for row in frame.filter(conflict).head(1).iter_rows(named=True):
        bins = frame.filter(pl.col("contig") == row["contig"])["bin"]
        where = f"in both {bins[0]!r} and {row['bin']!r}"
        if is_soft or bins[0] == row["bin"]:
            where = f"twice in {row['bin']!r}, with different values"
        remedy = "keep one of them"
        if "line" not in row:
            remedy = "if the files are from several binners, give a folder for each; else keep one of them"
        raise InputError(f"contig {row['contig']!r} is {where}", remedy, path, row.get("line"))
    if is_soft:
        too_likely = pl.col("probability").cum_sum().over("contig") > 1 + _ROUNDING
        for row in frame.filter(too_likely).head(1).iter_rows(named=True):
            problem = f"the probabilities of contig {row['contig']!r} add up to more than 1"
            raise InputError(problem, "keep one binning in a table", path, row["line"])
    return frame


def _fold_pieces(frame: pl.DataFrame, known: pl.Series | None) -> pl.DataFrame:
    """CONCOCT and anvi'o bin pieces of contigs. A contig goes where most of its pieces went."""
    names = frame["contig"]
    whole = whole_contigs(names, known)
    if "probability" in frame or (whole == names).all():
        return frame
    log.info(f"folded {(whole != names).sum():,} pieces into their contigs")
    return (
        frame.select(contig=whole, bin="bin")
        .group_by("contig", "bin", maintain_order=True)
        .len()
        .group_by("contig", maintain_order=True)
        .agg(pl.col("bin").filter(pl.col("len") == pl.col("len").max()).min())
    )


def _without_tiny_bins(
    frame: pl.DataFrame, known: pl.Series, lengths: Integers, path: StrPath
) -> pl.DataFrame:
    """Vamb gives every contig a cluster, and most of those hold one to three."""
    if frame["bin"].n_unique() <= MAX_BINS or "probability" in frame:
        return frame
    sizes = frame.join(pl.DataFrame({"contig": known, "bases": lengths}), "contig").group_by("bin")
    tiny = sizes.agg(pl.sum("bases")).filter(pl.col("bases") < _SMALLEST_GENOME)["bin"].to_list()
    log.warning(f"{path}: took the {len(tiny):,} clusters under {_SMALLEST_GENOME:,} bases for no bin")
    return _unbinned(frame, tiny)


def _unbinned(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    is_named = pl.col("bin").is_in(pl.Series(names, dtype=pl.String).implode())
    return frame.with_columns(bin=pl.when(is_named).then(pl.lit(UNBINNED)).otherwise("bin"))
