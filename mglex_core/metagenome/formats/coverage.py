"""Tables of depth by contig and sample: our own, and those of other programs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.errors import InputError, StrPath
from mglex_core.io.fasta import read_fasta
from mglex_core.io.tables import Rows, Table, write_table
from mglex_core.limits import MAX_CONTIGS, check_limit
from mglex_core.metagenome.evidence.coverage import Coverage
from mglex_core.metagenome.formats.coverage_headers import VARIANCE_SUFFIX, Columns, find_columns
from mglex_core.metagenome.formats.pieces import whole_contigs
from mglex_core.parallel import slices

FORMATS = ("mglex", "metabat")
_CELLS_A_BLOCK = 1 << 21
_USUAL_UNEVENNESS = 0.2  # of depth along a contig, as a share of the mean
# SPAdes and Velvet put the depth in the name; MEGAHIT, Flye and others put it after the name.
_DEPTH_IN_HEADER = re.compile(
    r"(?:_length_\d+_cov_|[\s_](?:multi|cov|coverage|depth)=|\sdp:[if]:)(\d{1,12}(?:\.\d+)?(?:e[-+]?0?\d)?)"
)


@dataclass(frozen=True)
class CoverageTable:
    coverage: Coverage
    names_samples: bool  # otherwise they are numbered
    omits_zeros: bool  # a contig with no reads has no row


def read_coverage(path: StrPath, contigs: Sequence[str] = ()) -> Coverage:
    """`contigs` are the assembly's names, if known. They tell pieces of contigs from whole ones."""
    table = read_coverage_table(path, contigs)
    listed = table.coverage
    if not table.omits_zeros or listed.lengths is None:
        return listed
    omitted = [contigs[row] for row in np.flatnonzero(positions(contigs, listed.names) < 0).tolist()]
    if listed.names and len(omitted) == len(contigs):  # another assembly, which the caller will refuse
        return listed
    extra = (0, len(omitted))
    depth = np.pad(listed.depth, (extra, (0, 0)))
    return Coverage(listed.names + omitted, np.pad(listed.lengths, extra), listed.samples, depth)


def read_coverage_table(path: StrPath, contigs: Sequence[str] = ()) -> CoverageTable:
    table = Table(path)
    columns = find_columns(table)
    names, lines, lengths, depths, variances = [], [], [], [], []
    count = 0
    for rows in _contig_rows(table, columns):
        count += len(rows)
        check_limit(count, MAX_CONTIGS, "contigs", path)
        names.append(rows.names(columns.contig))
        lines.append(rows.lines)
        lengths.append(_lengths(rows, columns))
        depths.append(_depths(rows, columns))
        variances.append(_variances(rows, columns))
    name_column = pl.concat(names)
    if not (is_first := name_column.is_first_distinct()).all():
        row = is_first.not_().arg_true()[0]
        problem = f"contig {name_column[row]!r} occurs twice"
        raise InputError(problem, "give one row for each contig", path, int(np.concatenate(lines)[row]))
    all_lengths = np.concatenate(lengths)
    coverage = Coverage(
        name_column.to_list(),
        all_lengths if columns.length is not None and (all_lengths >= 0).all() else None,
        columns.samples or [f"sample{number + 1}" for number in range(len(columns.depths))],
        np.concatenate(depths),
        np.concatenate(variances) if variances[0].shape[1] else None,
    )
    if not columns.has_header and _is_like_bin_numbers(table, coverage.depth):
        problem = "the table has only whole numbers, like the numbers of bins, and no header"
        raise table.error(problem, "give depths; if these are depths, add the header 'contig depth'")
    folded = _fold_pieces(coverage, name_column, contigs)
    return CoverageTable(folded, columns.samples is not None, columns.program == "mosdepth")


def read_assembler_depth(path: StrPath) -> Coverage | None:
    """The depth that the assembler wrote in each FASTA header, as one sample; None unless all have one."""
    names: list[str] = []
    lengths: list[int] = []
    depths = []
    for batch in read_fasta(path):
        names += batch.names
        lengths += map(len, batch.bases)
        for header in batch.headers:
            if not (match := _DEPTH_IN_HEADER.search(header)):
                return None
            depths.append(float(match[1]))
    return Coverage(names, np.array(lengths, np.int64), ["assembly"], np.array(depths, np.float32)[:, None])


def write_coverage(path: StrPath, coverage: Coverage, layout: str = "mglex") -> None:
    """Numbers get the fewest digits that read back as the same float32, so a table loses nothing."""
    frame = _metabat_frame if layout == "metabat" else _own_frame
    blocks = slices(len(coverage.names), _CELLS_A_BLOCK // len(coverage.samples)) or [slice(0, 0)]
    write_table(path, (frame(coverage, rows) for rows in blocks), verbatim=layout == "metabat")


def _own_frame(coverage: Coverage, rows: slice) -> pl.DataFrame:
    names = pl.Series(coverage.names[rows], dtype=pl.String)
    lengths = [None] * len(names) if coverage.lengths is None else coverage.lengths[rows]
    columns = {"contig": names, "length": pl.Series(lengths, dtype=pl.Int64)}
    for place, sample in enumerate(coverage.samples):
        columns[sample] = pl.Series(coverage.depth[rows, place])
    for place, sample in enumerate(coverage.samples):
        if (variance := _known_variance(coverage, rows, place)) is not None:
            columns[sample + VARIANCE_SUFFIX] = pl.Series(variance)
    return pl.DataFrame(columns)


def _metabat_frame(coverage: Coverage, rows: slice) -> pl.DataFrame:
    assert coverage.lengths is not None
    depth = coverage.depth[rows]
    columns = {
        "contigName": pl.Series(coverage.names[rows], dtype=pl.String),
        "contigLen": pl.Series(coverage.lengths[rows]),
        "totalAvgDepth": pl.Series(depth.sum(axis=1, dtype=np.float64).astype(np.float32)),
    }
    for place, sample in enumerate(coverage.samples):
        variance = _known_variance(coverage, rows, place)
        columns[sample] = pl.Series(depth[:, place])
        if variance is None:
            # Chance alone gives a variance equal to the mean. Told so, MetaBAT splits every deep genome.
            mean = depth[:, place].astype(np.float64)
            variance = (mean + (_USUAL_UNEVENNESS * mean) ** 2).clip(max=1e30).astype(np.float32)
        columns[sample + VARIANCE_SUFFIX] = pl.Series(variance)
    return pl.DataFrame(columns)


def _known_variance(coverage: Coverage, rows: slice, sample: int) -> Floats | None:
    if coverage.variance is None or np.isnan(coverage.variance[:1, sample]).any():
        return None
    return coverage.variance[rows, sample]


def _is_like_bin_numbers(table: Table, depth: Floats) -> bool:
    if depth.shape[1] > 1 or not all(row[-1].isdecimal() for row in table.sample):
        return False
    values = np.unique(depth)
    return bool(values.any() and (values % 1 == 0).all() and len(values) < len(depth))


def _contig_rows(table: Table, columns: Columns) -> Iterator[Rows]:
    if columns.program == "mosdepth":
        rows = table.read()
        names = rows.names(columns.contig)
        if len(rows) and "total" not in names:  # the lost rows would pass for contigs with no reads
            problem = "the table seems cut short: it lacks the row 'total', with which mosdepth ends"
            raise rows.error(len(rows) - 1, problem, "give the whole summary")
        is_sum = (names == "total") | names.is_in((names + "_region").implode())
        yield rows.filter(~is_sum.to_numpy())
        return
    for rows in table.blocks(header=columns.has_header):
        if columns.program == "samtools":
            starts = rows.lengths(table.labels.index("startpos"))
            if (starts != 1).any():
                problem = "the depth is of a region, not of a whole contig"
                raise rows.error(int(np.argmax(starts != 1)), problem, "run `samtools coverage` without -r")
        yield rows


def _lengths(rows: Rows, columns: Columns) -> Integers:
    """-1 where there are none, as in our own table when it was made from plain ones."""
    if columns.length is None or (rows.text(columns.length) == "").all():
        return np.full(len(rows), -1)
    return rows.lengths(columns.length)


def _depths(rows: Rows, columns: Columns) -> Floats:
    if columns.program == "mosdepth":  # its own mean has only two decimals
        bases = rows.integers(columns.depths, "number of bases")
        return (bases / np.maximum(rows.lengths(columns.length or 0), 1)[:, None]).astype(np.float32)
    return rows.numbers(columns.depths, "depth").astype(np.float32)


def _variances(rows: Rows, columns: Columns) -> Floats:
    known = {place: column for place, column in enumerate(columns.variances) if column is not None}
    variances = np.full((len(rows), len(columns.depths) if known else 0), np.nan, np.float32)
    if known:
        # Programs that subtract two large sums can end a little below zero.
        variances[:, list(known)] = np.maximum(rows.numbers(list(known.values()), "variance", -1), 0)
    return variances


def _fold_pieces(coverage: Coverage, names: pl.Series, contigs: Sequence[str]) -> Coverage:
    """Average the pieces of each contig."""
    if not contigs and coverage.variance is not None:  # measured by a program that took them for contigs
        return coverage
    whole = whole_contigs(names, pl.Series(contigs, dtype=pl.String) if contigs else None)
    if whole.equals(names):
        return coverage
    folded = whole.unique(maintain_order=True).to_list()
    rows = whole.cast(pl.Enum(folded)).to_physical().to_numpy()
    weights = np.ones(len(rows)) if coverage.lengths is None else np.maximum(coverage.lengths, 1)
    sums = np.column_stack([np.bincount(rows, weights * sample) for sample in coverage.depth.T])
    depth = (sums / np.bincount(rows, weights)[:, None]).astype(np.float32)
    # Pieces may overlap, so their lengths need not add up to the contig's.
    return Coverage(folded, None, coverage.samples, depth)
