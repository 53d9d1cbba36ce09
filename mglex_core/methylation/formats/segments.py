"""Tables of segments with their pattern counts, and the loci that bipolar segments form."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.arrays import Floats, Integers
from mglex_core.errors import StrPath
from mglex_core.io.tables import Rows, Table, write_table
from mglex_core.limits import MAX_READS_PER_SEGMENT, check_limit
from mglex_core.methylation.bipolar.segments import (
    MAX_WINDOW,
    MIN_WINDOW,
    Segments,
    fewest_calls,
    tally_segments,
)
from mglex_core.parallel import slices

HAPLOTYPE_COLUMNS = ("patterns_hp1", "patterns_hp2")
COLUMNS = (
    *("segment", "patterns", "reads", "gap", "p_value", "q_value", "bipolar", "hypo_reads", "hyper_reads"),
    *("methylation", "discordance", "epipolymorphism", "entropy", "haplotype_load"),
    *("phased_reads", "haplotype_association", "chrom", "start", "end", *HAPLOTYPE_COLUMNS),
)
DECIMALS = 7
ROWS_PER_BATCH = 20_000
_FORM = "write them like 0000:8;1111:5;"
_TOO_MANY, _MEND = "has reads that the pattern counts lack", "mend or remove that column"
_CUT_AT_SEMICOLON = r"[\s,][01.]{2,}:\d+\t[01.]{2,}:\d+(\t|$)"


def read_segment_rows(paths: Sequence[StrPath]) -> Iterator[tuple[Rows, int]]:
    """Batches for `parse_segments`, with the number of sites, which the first pattern sets for all."""
    window, hashes = 0, [np.empty(0, np.uint64)]
    for rows in chain.from_iterable(map(_rows, paths)):
        hashes.append(rows.text(0).hash().to_numpy())
        window = window or len(rows.text(1)[0].partition(":")[0].strip())
        for part in slices(len(rows), ROWS_PER_BATCH):
            yield Rows(rows.path, rows.cells[part], rows.lines[part]), window
    _refuse_repeats(paths, np.concatenate(hashes))


def _rows(path: StrPath) -> Iterator[Rows]:
    """Cut to four columns: the name, the patterns, and those of haplotypes 1 and 2."""
    table = Table(path)
    if table.width < 2:
        raise table.error("there is only one column", "give a name and pattern counts in each row")
    if any(re.search(_CUT_AT_SEMICOLON, "\t".join(row[:3])) for row in table.sample):
        raise table.error("semicolons part both the patterns and the columns", "save it with tabs")
    has_header = not re.match(r"\d|.*:", table.first_row[1])
    phased = [table.find(label) if has_header else None for label in HAPLOTYPE_COLUMNS]
    name, patterns = table.find("segment"), table.find("patterns")
    first = [0, 1] if name is None or patterns is None else [name, patterns]
    columns = [*first, *(table.width if column is None else column for column in phased)]
    for rows in table.blocks(header=has_header):
        cells = rows.cells.select(pl.nth(column).alias(str(place)) for place, column in enumerate(columns))
        rows = Rows(path, cells, rows.lines)
        if has_header:  # tables joined end to end repeat it
            rows = rows.filter((rows.text(1) != table.first_row[columns[1]]).to_numpy())
        if len(rows):
            yield rows


def _refuse_repeats(paths: Sequence[StrPath], hashes: Integers) -> None:
    """A segment that counted twice would distort the false discovery rate."""
    hashes.sort()
    repeated, seen = hashes[1:][hashes[1:] == hashes[:-1]], set()
    for rows in chain.from_iterable(map(_rows, paths if len(repeated) else ())):
        names = rows.text(0)
        for row in np.flatnonzero(np.isin(names.hash().to_numpy(), repeated)).tolist():
            if names[row] in seen:
                remedy = "join only the results of one sample, from regions that do not overlap"
                raise rows.error(row, f"segment {names[row]!r} is listed a second time", remedy)
            seen.add(names[row])


def parse_segments(rows: Rows, window: int, allow_holes: bool) -> tuple[Segments, pl.DataFrame]:
    """The counts, and each segment's name with the place that a name such as chr1:11_15_40_52 gives."""
    names = rows.text(0)
    if (names == "").any():
        raise rows.error((names == "").arg_true()[0], "the name is empty", "fill it in or remove the row")
    columns = [_parse_counts(rows, column, window) for column in (1, 2, 3)]
    owners, codes, holes, counts = np.concatenate(columns, axis=1)
    kinds = np.repeat(np.arange(3), [column.shape[1] for column in columns])
    reads = np.bincount(columns[0][0], columns[0][3], len(rows))
    if not reads.all():
        raise rows.error(int(reads.argmin()), "the segment has no reads", "remove the row")
    check_limit(reads.max(), MAX_READS_PER_SEGMENT, "reads", rows.path, rows.lines[reads.argmax()])
    segments = tally_segments(window, owners, codes, holes, counts * (kinds == np.arange(3)[:, None]))
    fewest = fewest_calls(window) if allow_holes else window
    sparse = "remove that pattern" if allow_holes else "make the segments with --method paper too"
    for is_wrong, problem, remedy in (
        (segments.phased[0] > segments.counts, f"{HAPLOTYPE_COLUMNS[0]} {_TOO_MANY}", _MEND),
        (segments.phased.sum(0) > segments.counts, f"{HAPLOTYPE_COLUMNS[1]} {_TOO_MANY}", _MEND),
        (segments.called < fewest, f"a pattern has fewer than {fewest} calls", sparse),
    ):
        if is_wrong.any():
            raise rows.error(int(segments.owners[is_wrong.argmax()]), problem, remedy)

    parts = names.str.extract_groups(
        r"^(?<chrom>\S+):(?<start>[1-9]\d{0,9})_(?:\d+_)*(?<end>\d{1,10})$"
    ).struct.unnest()
    start, end = pl.col("start").cast(pl.Int64) - 1, pl.col("end").cast(pl.Int64)
    places_frame = parts.select(pl.when(start < end).then(column) for column in (pl.col("chrom"), start, end))
    return segments, places_frame.with_columns(segment=names)


def _parse_counts(rows: Rows, column: int, window: int) -> Integers:
    """Rows of the entries' segments, codes, holes and counts. A dot in a pattern is a site with no call."""
    texts = rows.text(column).str.replace_all(" ", "", literal=True).str.strip_suffix(";")
    if not (filled := (texts != "").to_numpy()).any():
        return np.empty((4, 0), np.int64)
    entry = rf"[01.]{{{min(max(window, MIN_WINDOW), MAX_WINDOW)}}}:[0-9]{{1,12}}"
    if not (valid := texts.str.contains(f"^({entry}(;{entry})*)?$")).all():
        row = (~valid).arg_true()[0]
        if texts[row : row + 1].str.contains("^([01.]+:[0-9]{1,12}(;|$))+$")[0]:
            remedy = f"all patterns need the same number of sites, from {MIN_WINDOW} to {MAX_WINDOW}"
            raise rows.error(row, f"a pattern in {texts[row][:60]!r} is too long or too short", remedy)
        raise rows.error(row, f"{texts[row][:60]!r} are not pattern counts", _FORM)
    texts = texts.filter(filled)
    entries = texts.str.join(";").str.split(";")[0]
    owners = np.repeat(np.flatnonzero(filled), texts.str.count_matches(";", literal=True).to_numpy() + 1)
    patterns = entries.str.head(window)
    holes = np.zeros(len(patterns), np.int64)
    if (has_holes := patterns.str.contains(".", literal=True)).any():
        marks = patterns.filter(has_holes).str.replace_many(["1", "."], ["0", "1"])
        holes[has_holes.to_numpy()] = marks.str.to_integer(base=2).to_numpy()
        patterns = patterns.str.replace_all(".", "0", literal=True)
    counts = entries.str.slice(window + 1).cast(pl.Int64).to_numpy()
    table = np.stack([owners, patterns.str.to_integer(base=2).to_numpy(), holes, counts])
    return table if counts.all() else table[:, counts > 0]


def name_segments(chroms: list[str], places: Integers) -> pl.DataFrame:
    """Names list 1-based positions, as csmFinder's do. The columns start and end are as in BED."""
    positions = pl.DataFrame((places & 0xFFFFFFFF) + 1, orient="row")
    chrom = pl.Series(chroms, dtype=pl.String).gather(places[:, 0] >> 32)
    return positions.select(
        chrom=chrom,
        start=pl.first() - 1,
        end=pl.last(),
        segment=pl.concat_str(chrom, pl.concat_str(pl.all(), separator="_"), separator=":"),
    )


def pattern_columns(segments: Segments) -> pl.DataFrame:
    counts = dict(zip(("patterns", *HAPLOTYPE_COLUMNS), (segments.counts, *segments.phased), strict=True))
    return pl.DataFrame({name: _pattern_texts(segments, values) for name, values in counts.items()})


def _pattern_texts(segments: Segments, counts: Integers) -> pl.Series:
    """Each entry is a row of characters, where zero bytes pad the count and are then dropped."""
    if not counts.any():
        return pl.Series(dtype=pl.String).extend_constant("", len(segments))
    window, powers = segments.window, 10 ** np.arange(len(str(counts.max())))[::-1]
    text = np.zeros((len(counts), window + len(powers) + 3), np.uint8)
    for site in range(window):
        text[:, site] = ord("0") + (segments.codes >> (window - 1 - site) & 1)
    holed = np.flatnonzero(segments.holes)
    text[holed, :window] = np.where(segments.by_site(segments.holes[holed]), ord("."), text[holed, :window])
    for place, power in enumerate(powers, window + 1):
        text[:, place] = (ord("0") + counts // power % 10) * (counts >= power)
    text[:, window], text[:, -2] = ord(":"), ord(";")
    text[counts == 0] = 0
    text[segments.bounds[1:] - 1, -1] = ord("\n")
    return pl.Series(pl.Series([text[text > 0][:-1].tobytes().decode()]).str.split("\n")[0])


class Spool:
    """Blocks of results on disk, until all p-values are known."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.paths: list[Path] = []

    @staticmethod
    def pack(frame: pl.DataFrame) -> bytes:
        packed = io.BytesIO()
        frame.write_ipc(packed, compression="lz4")
        return packed.getvalue()

    def add(self, packed: bytes) -> None:
        self.paths.append(self._folder / str(len(self.paths)))
        self.paths[-1].write_bytes(packed)

    @staticmethod
    def read(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
        return pl.read_ipc(path.read_bytes(), columns=columns)


def write_segments(path: StrPath, frames: Iterable[pl.DataFrame]) -> None:
    def blocks() -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=COLUMNS)
        for frame in frames:
            texts = [probability_texts(frame[name].to_numpy()).alias(name) for name in ("p_value", "q_value")]
            yield frame.with_columns(*texts, pl.col("bipolar").cast(pl.Int8)).select(COLUMNS)

    write_table(path, blocks(), decimals=DECIMALS)


def write_loci(folder: Path, loci: pl.DataFrame) -> None:
    write_table(folder / "loci.bed", loci.select("chrom", "start", "end", "locus"), header=False)
    texts = {name: probability_texts(loci[name].to_numpy()) for name in ("p_value", "q_value")}
    write_table(folder / "loci.tsv", loci.with_columns(**texts), decimals=DECIMALS)


def probability_texts(values: Floats) -> pl.Series:
    distinct, inverse = np.unique(values, return_inverse=True)
    texts = pl.Series([f"{value:.7g}" for value in distinct.tolist()], dtype=pl.String)
    return texts.replace("nan", None).gather(inverse)
