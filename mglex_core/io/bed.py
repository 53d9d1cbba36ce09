"""BED files: regions as 0-based, half-open intervals."""

import re

import numpy as np
import polars as pl

from mglex_core.errors import StrPath
from mglex_core.io.regions import MAX_POSITION, Regions
from mglex_core.io.tables import Table, is_number
from mglex_core.io.text import read_blocks
from mglex_core.limits import MAX_LINE_LENGTH

_NO_REGION = r"\s*(#|(track|browser)(\s|$)|$)"


def read_bed(path: StrPath) -> Regions:
    """The first four columns, or those that a header names. A file may hold no region."""
    lines = (line for block in read_blocks(path, MAX_LINE_LENGTH) for line in block.split("\n"))
    first = next((line for line in lines if not re.match(_NO_REGION, line)), None)
    if first is None:
        return Regions(path, [], np.empty(0, np.int64), np.empty(0, np.int64), [])
    # BED allows spaces between fields, and its later fields hold commas.
    table = Table(path, " " if re.match(r" *[^\s,;]+ +\d+ +\d+(\s|$)", first) else None)
    has_header = table.width >= 3 and not any(map(is_number, table.first_row[1:3]))
    chrom, start, end, name = _named_columns(table) if has_header else range(4)
    rows = table.read(header=has_header, width=max(table.width, name) + 1)
    rows = rows.filter(
        ~rows.text(0).str.contains(f"^{_NO_REGION}").to_numpy() | (rows.text(0) == "").to_numpy()
    )
    starts = rows.integers([start], "start", 0, MAX_POSITION)[:, 0]
    ends = rows.integers([end], "end", 0, MAX_POSITION)[:, 0]
    if (ends < starts).any():
        raise rows.error(int(np.argmax(ends < starts)), "the region ends before it starts", "swap the two")
    names: pl.Series = rows.text(name).replace(".", "")
    return Regions(path, rows.names(chrom).to_list(), starts, ends, names.to_list())


def _named_columns(table: Table) -> tuple[int, int, int, int]:
    chrom = table.find("chrom", "chr", "chromosome", "contig", "seqnames")
    start, end = table.find("start", "chromStart"), table.find("end", "chromEnd", "stop")
    if chrom is None or start is None or end is None:
        return 0, 1, 2, 3
    name = table.find("name")
    return chrom, start, end, min({0, 1, 2, 3} - {chrom, start, end}) if name is None else name
