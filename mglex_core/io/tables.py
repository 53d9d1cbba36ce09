"""Tables as people save them. Every table is read and written here.

A `Table` finds the separator and passes over any title; its reader then decides whether `first_row` is a
header. Cells stay text until the reader asks for numbers.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.errors import InputError, StrPath
from mglex_core.io.text import open_output, read_blocks
from mglex_core.limits import MAX_COLUMNS, MAX_CONTIG_LENGTH, MAX_LINE_LENGTH, check_limit
from mglex_core.progress import log

_SAMPLE_LINES = 200
_TITLE_CELLS = 3
_SPARE_COLUMNS = 2
_UNQUOTED_SEPARATOR = "\x1f"
_GROUPED_THOUSANDS = r"^[1-9]\d{0,2}(,\d{3})+$"
_LARGEST_NUMBER = 1e30
# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe marks it as text.
_FORMULA, _MARKED = r"^'*[=@+-].", r"^'('*[=@+-].)"
_SIGNED_NUMBER = r"^[-+]\d+(\.\d+)?([eE][-+]?\d+)?$"
_ODD = f'["\t\r\n]|{_FORMULA}'
SUMS = ["Total", "TOTAL", "Totals", "Grand Total", "Sum", "SUM"]


@dataclass(frozen=True)
class Rows:
    """Consecutive rows of a table. Columns go by position, and a missing cell is empty text."""

    path: StrPath
    cells: pl.DataFrame
    lines: Integers

    def __len__(self) -> int:
        return len(self.lines)

    def error(self, row: int, problem: str, remedy: str) -> InputError:
        return InputError(problem, remedy, self.path, int(self.lines[row]))

    def filter(self, keep: Flags) -> Rows:
        return Rows(self.path, self.cells.filter(keep), self.lines[keep])

    def text(self, column: int) -> pl.Series:
        return self.cells.to_series(column).str.strip_chars()

    def names(self, column: int) -> pl.Series:
        """Names of contigs, reads or chromosomes, which end at the first white space."""
        names = self.text(column)
        if (names == "").any():
            raise self.error((names == "").arg_true()[0], "the name is empty", "fill it in or remove the row")
        return names.str.extract(r"^(\S+)") if names.str.contains(r"\s").any() else names

    def numbers(
        self, columns: Sequence[int], what: str, low: float = 0, high: float = _LARGEST_NUMBER
    ) -> Floats:
        """The columns as an array of shape (rows, columns). `what` names one cell in messages."""
        cells = self.cells[:, list(columns)]
        values = cells.cast(pl.Float64, strict=False)
        if any(values.null_count().row(0)):
            cells = cells.select(pl.all().str.strip_chars())
            values = self._with_decimal_points(cells, what).cast(pl.Float64, strict=False)
        array = values.to_numpy(order="c")
        allowed = f"of at least {low:g}" if high == _LARGEST_NUMBER else f"from {low:g} to {high:,.16g}"
        self._check((array >= low) & (array <= high), columns, what, f"a number {allowed}")
        return array

    def integers(self, columns: Sequence[int], what: str, low: int = 0, high: int = 2**53) -> Integers:
        array = self.numbers(columns, what, low, high)
        self._check(array == np.rint(array), columns, what, "a whole number, with no thousands separator")
        return array.astype(np.int64)

    def lengths(self, column: int) -> Integers:
        return self.integers([column], "length", 0, MAX_CONTIG_LENGTH)[:, 0]

    def _with_decimal_points(self, cells: pl.DataFrame, what: str) -> pl.DataFrame:
        flat = pl.concat(cells.get_columns())
        has_comma = flat.str.contains(r"^[-+]?\d[\d.]*,[\d,.eE+-]+$")
        if not has_comma.any():
            return cells
        if (
            flat.str.contains(r"\d\.\d").any()
            or flat.filter(has_comma).str.contains(_GROUPED_THOUSANDS).all()
        ):
            first = has_comma.arg_true()[0]
            problem = f"the comma in {what} {flat[first]!r} could mark decimals or thousands"
            raise self.error(first % len(self), problem, "save numbers with a decimal point and no grouping")
        return cells.select(pl.all().str.replace(",", ".", literal=True))

    def _check(self, valid: Flags, columns: Sequence[int], what: str, expected: str) -> None:
        if not valid.all():
            row, place = (int(index) for index in np.argwhere(~valid)[0])
            cell = self.cells.item(row, columns[place])
            found = repr(cell[:40]) if cell.strip() else "empty"
            raise self.error(
                row, f"the {what} in column {columns[place] + 1} is {found}", f"it must be {expected}"
            )


class Table:
    """A delimited text file. Creating one reads only its first lines."""

    def __init__(self, path: StrPath, separator: str | None = None) -> None:
        self.path = path
        head = _first_lines(path)
        if not head:
            raise InputError("the file is empty", "check the step that made it", path)
        self.separator = separator or _find_separator([line for _, line in head])
        rows = [_split(line, self.separator) for _, line in head]
        start = _first_table_row(rows, self.separator)
        self.preamble = [line for _, line in head[:start]]
        self.first_line = head[start][0]
        self.sample = [_unmarked(_without_padding(row)) for row in rows[start:] if any(row)] or [[]]
        self.first_row = self.sample[0]
        self.width = max(len(self.first_row), 1)
        check_limit(self.width, MAX_COLUMNS, "columns", path, self.first_line)
        self.labels = [cell.lstrip("#@ ").casefold() for cell in self.first_row]
        self._places: dict[str, list[int]] = {}
        for place, label in enumerate(self.labels):
            self._places.setdefault(_label_key(label), []).append(place)

    def find(self, *names: str) -> int | None:
        """The column that has the first of these names in `first_row`, in any letter case, `_` or space."""
        for name in names:
            places = self._places.get(_label_key(name), [])
            if len(places) > 1:
                raise self.error(f"two columns are named {name!r}", "remove or rename one")
            if places:
                return places[0]
        return None

    def find_loosely(self, *names: str) -> int | None:
        """Like `find`, for names of letters only: `contigid` finds `Contig ID` and `contig_id`."""
        plain = {re.sub(r"[ _.-]", "", label): label for label in self.labels}
        return self.find(*(plain[name] for name in names if name in plain))

    def require(self, name: str, remedy: str) -> int:
        column = self.find(name)
        if column is None:
            raise self.error(f"the header has no column {name!r}", remedy)
        return column

    def error(self, problem: str, remedy: str) -> InputError:
        return InputError(problem, remedy, self.path, self.first_line)

    def blocks(self, *, header: bool = True, width: int | None = None) -> Iterator[Rows]:
        """The rows, in at least one block. Longer rows than the first are an error, unless cut to `width`."""
        start, line = self.first_line + header, 1
        for text in read_blocks(self.path, MAX_LINE_LENGTH):
            cells = self.parse(text, width or self.width + _SPARE_COLUMNS, line)
            lines = np.arange(line, line + len(cells))
            line += len(cells)
            rows = Rows(self.path, cells, lines).filter((lines >= start) & _holds_data(cells))
            rows = _without_sums(self._without_headers(rows) if header else rows)
            if width is None and (extra := self._has_extra_cells(rows)).any():
                problem = f"the row has more cells than the {self.width} of line {self.first_line}"
                raise rows.error(
                    extra.arg_true()[0], problem, "name every column, and quote cells that need it"
                )
            yield rows

    def read(self, *, header: bool = True, width: int | None = None) -> Rows:
        """All rows at once, for narrow tables."""
        blocks = list(self.blocks(header=header, width=width))
        cells = pl.concat([block.cells for block in blocks])
        return Rows(self.path, cells, np.concatenate([block.lines for block in blocks]))

    def _has_extra_cells(self, rows: Rows) -> pl.Series:
        spare = rows.cells[:, self.width :]
        return spare.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series()

    def _without_headers(self, rows: Rows) -> Rows:
        """Tables that were joined end to end repeat their header."""
        if not self.first_row or not (rows.text(0) == self.first_row[0]).any():
            return rows
        same = (
            pl.nth(place).str.strip_chars() == cell
            for place, cell in enumerate(self.first_row[: rows.cells.width])
        )
        return rows.filter(~rows.cells.select(pl.all_horizontal(same)).to_series().to_numpy())

    def parse(self, text: str, width: int, line: int) -> pl.DataFrame:
        separator = self.separator
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise InputError("the file holds binary data", "save it as plain UTF-8 text", self.path, line)
        if separator == " " or '"' in text:
            # Line by line, so that an unpaired quote cannot swallow the rows after it.
            rows = (_split(line, self.separator) for line in text[:-1].split("\n"))
            separator = _UNQUOTED_SEPARATOR
            text = "".join(separator.join(row) + "\n" for row in rows)
        cells = split_cells(text, separator, width)
        return cells.select(pl.all().str.replace(_MARKED, "${1}")) if "'" in text else cells


def split_cells(text: str, separator: str, width: int) -> pl.DataFrame:
    """A row for each line, cut or padded to `width` columns that are named by their positions."""
    names = separator.join(map(str, range(width)))
    return pl.read_csv(
        f"{names}\n{text}".encode(),
        separator=separator,
        quote_char=None,
        infer_schema=False,
        truncate_ragged_lines=True,
    ).fill_null("")


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?", cell) is not None


def write_table(
    path: StrPath,
    blocks: pl.DataFrame | Iterable[pl.DataFrame],
    *,
    header: bool = True,
    decimals: int | None = None,
    preamble: Sequence[str] = (),
    verbatim: bool = False,
) -> None:
    """Write one frame, or at least one in a row, as tab-separated text. Nulls become empty cells.

    Text that a spreadsheet would run gets an apostrophe. Tables for other programs keep it as it is: those
    that are `verbatim` or have no header.
    """
    formula = _MARKED if verbatim or not header else _FORMULA
    with open_output(path) as handle:
        handle.write("".join(f"{line}\n" for line in preamble).encode())
        for block in [blocks] if isinstance(blocks, pl.DataFrame) else blocks:
            if header:
                names = pl.DataFrame({"name": block.columns}).select(_quoted(pl.col("name"), formula))
                handle.write(("\t".join(names.to_series()) + "\n").encode())
                header = False
            text = io.BytesIO()  # so that a full disk is Python's OSError, not polars' own
            texts = (place for place, kind in enumerate(block.dtypes) if kind == pl.String)
            odd = [place for place in texts if block.to_series(place).str.contains(_ODD).any()]
            block.with_columns(_quoted(pl.nth(place), formula) for place in odd).write_csv(
                text, include_header=False, separator="\t", quote_style="never", float_precision=decimals
            )
            handle.write(text.getbuffer())


def quoted_name(name: str) -> str:
    """A name as `write_table` writes it."""
    if re.match(_FORMULA, name) and not re.match(_SIGNED_NUMBER, name):
        return f"'{name}"
    return '"' + name.replace('"', '""') + '"' if name.startswith('"') else name


def _quoted(cells: pl.Expr, formula: str) -> pl.Expr:
    """Quote only what would otherwise read back differently: other programs take quotes literally."""
    cells = cells.str.replace_all("[\r\n]", " ")  # a row is one line
    is_formula = cells.str.contains(formula) & ~cells.str.contains(_SIGNED_NUMBER)
    cells = pl.when(is_formula).then(cells.str.replace("^", "'")).otherwise(cells)
    quoted = cells.str.replace_all('"', '""').str.replace(r"(?s)^(.*)$", '"${1}"')
    return pl.when(cells.str.contains('^"|\t')).then(quoted).otherwise(cells)


def _label_key(label: str) -> str:
    return label.casefold().replace(" ", "_")


def _without_sums(rows: Rows) -> Rows:
    """Spreadsheets add a row of column sums, which would pass for one more contig."""
    is_sum = rows.text(0).is_in(SUMS).to_numpy()
    if not is_sum.any():
        return rows
    log.info(f"{rows.path}: took line {rows.lines[is_sum][0]} for a row of sums, and left it out")
    return rows.filter(~is_sum)


def _first_lines(path: StrPath) -> list[tuple[int, str]]:
    """Enough numbered lines to judge a table by, however many comments come before them."""
    lines = (
        match[1] for block in read_blocks(path, MAX_LINE_LENGTH) for match in re.finditer(r"(.*)\n", block)
    )
    head, wanted = [], _SAMPLE_LINES
    for number, line in enumerate(lines, 1):
        if line.strip():
            head.append((number, line))
            wanted -= not line.startswith(("# ", "##"))
            if not wanted:
                break
    return head


def _split(line: str, separator: str) -> list[str]:
    if '"' in line:
        try:
            cells = next(
                csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True, strict=True)
            )
            return [cell.strip() for cell in cells]
        except csv.Error:
            pass  # the quotes are part of the text
    return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]


def _unmarked(row: list[str]) -> list[str]:
    return [cell[1:] if cell.startswith("'") and re.match(_MARKED, cell) else cell for cell in row]


def _without_padding(row: list[str]) -> list[str]:
    return row[: max(place for place, cell in enumerate(row) if cell) + 1]


def _find_separator(lines: list[str]) -> str:
    """Tabs if lines commonly have them; else the mark that cuts the most lines into equally many cells."""
    lines = [line for line in lines if not line.startswith(("#", "@"))] or lines
    if "\t" in lines[-1] or 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"

    def even_lines(separator: str) -> int:
        widths = Counter(len(_split(line, separator)) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    # Where both fit, commas between digits are decimals; otherwise the semicolons are those of a lineage.
    best = max(",;" if re.search(r"[^\d\s],|,[^\d\s]", lines[-1]) else ";,", key=even_lines)
    if even_lines(best) == 1 == len(lines) or 2 * even_lines(best) >= len(lines):
        return best
    return " " if 2 * even_lines(" ") > len(lines) else "\t"


def _first_table_row(rows: list[list[str]], separator: str) -> int:
    """Titles and comments above a table fill fewer cells than its rows do."""
    filled = [sum(map(bool, row)) for row in rows]
    body = [count for row, count in zip(rows, filled, strict=True) if count and not row[0].startswith("#")]
    usual = max(Counter(body or filled).items(), key=lambda item: item[::-1])[0]
    needed = max(min(usual // 2, _TITLE_CELLS) + 1, min(2, max(filled)))
    for number, row in enumerate(rows):
        # A header may start with "#", but only the last such line, and prose may hold commas and spaces.
        is_last = number + 1 == len(rows) or not rows[number + 1][0].startswith("#")
        is_prose = separator != "\t" and filled[number] > max(body, default=filled[number])
        is_comment = row[0].startswith("#") and (is_prose or not is_last)
        if filled[number] >= needed and not is_comment:
            return number
    return 0


def _holds_data(cells: pl.DataFrame) -> Flags:
    """False for empty rows and for comment lines. A name may start with "#", but is more than that."""
    first = cells.to_series(0).str.strip_chars()
    doubtful = ((first == "") | first.str.starts_with("#")).to_numpy()
    keep = ~doubtful
    if cells.width > 1 and doubtful.any():
        rest = cells[:, 1:].filter(doubtful).select(pl.any_horizontal(pl.all().str.strip_chars() != ""))
        keep[doubtful] = (rest.to_series() & ~first.filter(doubtful).str.contains(r"^#+(\s|$)")).to_numpy()
    return keep
