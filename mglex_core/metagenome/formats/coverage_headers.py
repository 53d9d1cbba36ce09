"""Which program wrote a coverage table, and which of its columns are depths."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from mglex_core.io.tables import Table, is_number
from mglex_core.limits import MAX_SAMPLES, check_limit

VARIANCE_SUFFIX = "-var"
_CONTIG_LABEL = re.compile(
    r"((contig|scaffold|sequence|seq|node|ref|reference|chrom|chr|r|row)s?)?[ _.-]?(name|id|identifier)?s?"
)
_LENGTH_LABEL = re.compile(r"(contig|scaffold|seq|sequence)?[ _.-]?(length|len|size)( ?\(bp\)|_bp)?")
_TOTAL_LABEL = re.compile(r"total[ _.]?avg[ _.]?depth")
_VARIANCE_LABEL = re.compile(r"(.+)[-._ ]var(iance)?")  # R turns the hyphen into a point
_REMARK_LABEL = re.compile(r"(note|comment|remark|description)s?")
_MISSING = ("", "na", "nan", "n/a", "#n/a", "null", "none", "inf", "-inf", "-")
_NOT_DEPTH = re.compile(
    r"(num|n)?[ _]?((un)?mapped([ _]?reads)?|reads|(read[ _]?)?counts?)|gc([ _]?(content|percent|%))?"
    r"|start|end|pos|position|probability|weight|taxid|aa+"
    r"|(bin|cluster|genome|mag)s?[ _.-]?(id|name|number|no)?"
    r"|(.+ )?(rpkm|fpkm|tpm|read count|length|variance|covered \w+)"
)
_COVERM_COLUMN = re.compile(
    r"(.+?) (trimmed mean|mean|variance|length|read count|reads per base|covered bases|covered fraction"
    r"|rpkm|tpm|anir|relative abundance \(%\))",
    re.IGNORECASE,
)
_CONCOCT_PREFIX = re.compile("^cov[ _]mean[ _]sample[ _]", re.IGNORECASE)
_WANT_DEPTH = "give mean depths, or make them with `mglex coverage --alignments`"


@dataclass(frozen=True)
class Columns:
    program: str
    contig: int
    length: int | None
    depths: list[int]
    variances: list[int | None]  # one for each depth
    samples: list[str] | None = None  # where the table names them
    has_header: bool = True


# Tables of one sample: the labels of contig, length and depth, and one more that gives the program away.
_ONE_SAMPLE = {
    "samtools": ("rname", "endpos", "meandepth", "startpos"),
    "mosdepth": ("chrom", "length", "bases", "mean"),
    "BBMap": ("id", "length", "avg_fold", "covered_percent"),
    "Flye": ("seq_name", "length", "cov.", "circ."),
}


def find_columns(table: Table) -> Columns:
    filled = [column for column, cells in enumerate(zip_longest(*table.sample)) if any(cells)]
    filled = [column for column in filled if column < len(table.first_row)]
    if not filled:
        raise table.error("the table has no column of depths", _WANT_DEPTH)
    columns = _with_header(table, filled) if _has_header(table, filled) else _without_header(table, filled)
    if not columns.depths:
        raise table.error("the table has no column of depths", _WANT_DEPTH)
    check_limit(len(columns.depths), MAX_SAMPLES, "samples", table.path)
    if columns.samples and (problem := sample_name_problem(columns.samples)):
        raise table.error(problem, "name each column after its sample, and remove those that are not depths")
    return columns


def sample_name_problem(samples: Sequence[str]) -> str | None:
    """Why these names would not read back from a table as these samples."""
    labels = [sample.lstrip("#@ ").casefold() for sample in samples]
    counts = Counter(labels)
    for sample, label in zip(samples, labels, strict=True):
        if not label or sample != sample.strip() or not sample.isprintable():
            return f"the sample name {sample!r} is empty or holds misplaced white space"
        if counts[label] > 1:
            return f"two samples are named {sample!r}"
        if (
            label in ("contig", "contigname")
            or label.endswith(VARIANCE_SUFFIX)
            or _variance_of(label) in counts
            or _LENGTH_LABEL.fullmatch(label)
            or _TOTAL_LABEL.fullmatch(label)
        ):
            return f"{sample!r} is the name of another kind of column"
    return None


def _variance_of(label: str) -> str | None:
    match = _VARIANCE_LABEL.fullmatch(label)
    return match[1] if match else None


def _has_header(table: Table, filled: list[int]) -> bool:
    label, cells = table.labels[filled[0]], [table.first_row[column] for column in filled[1:]]
    if _is_like_a_contig(table, table.first_row[filled[0]], filled[0]):
        return False
    if any(not is_number(cell) and cell.casefold() not in _MISSING for cell in cells):
        return True
    return _CONTIG_LABEL.fullmatch(label) is not None and all(map(str.isdecimal, cells))


def _is_like_a_contig(table: Table, text: str, column: int) -> bool:
    """Whether it differs from the name in the last row at hand only in its numbers."""
    name = "".join(table.sample[-1][column : column + 1])
    shapes = {re.sub(r"\d+", "0", each.strip()) for each in (text, name)}
    return len(table.sample) > 1 and len(shapes) == 1 and "0" in shapes.pop()


def _without_header(table: Table, filled: list[int]) -> Columns:
    contig, *depths = filled
    if table.preamble and _is_like_a_contig(table, table.preamble[-1], contig):
        raise table.error("the row above this one has no depth", "fill it in or remove the row")
    rows = [row for row in table.sample if row[:1] != ["*"]]  # idxstats' row of unplaced reads
    second, third = (_all_match(rows, contig + step, r"[1-9]\d\d+") for step in (1, 2))
    if len(depths) == 3 and (len(rows) < len(table.sample) or (second and _all_match(rows, 2, r"\d+"))):
        raise table.error("these look like the read counts of `samtools idxstats`", _WANT_DEPTH)
    if len(depths) > 1 and (second or (third and _all_match(rows, 1, "[01]"))):
        raise table.error("some columns could be lengths or positions, and not depths", "add a header line")
    return Columns("plain", contig, None, depths, [None] * len(depths), has_header=False)


def _all_match(rows: list[list[str]], column: int, pattern: str) -> bool:
    return all(len(row) > column and re.fullmatch(pattern, row[column]) for row in rows)


def _with_header(table: Table, filled: list[int]) -> Columns:
    labels = table.labels
    for program, wanted in _ONE_SAMPLE.items():
        name, size, depth, telltale = map(table.find, wanted)
        if name is not None and size is not None and depth is not None and telltale is not None:
            return Columns(program, name, size, [depth], [None])
    contig = table.find("contig", "contigname") or filled[0]
    if labels[0] in ("sample", "genome") or _LENGTH_LABEL.fullmatch(labels[contig]):
        raise table.error(
            f"the rows are {labels[filled[0]]}s", "give a row for each contig and a column for each sample"
        )
    length = next((column for column in filled if _LENGTH_LABEL.fullmatch(labels[column])), None)
    others = [
        column
        for column in filled
        if column not in (contig, length)
        and (column > 0 or labels[column])  # R and pandas put row numbers in a first column with no name
        and not _TOTAL_LABEL.fullmatch(labels[column])
        and not labels[column].startswith("percentage_covered_sample_")  # of CONCOCT
        and (not _REMARK_LABEL.fullmatch(labels[column]) or _all_match(table.sample[1:], column, r"\d.*"))
    ]
    if length is None and others and all(_COVERM_COLUMN.fullmatch(table.first_row[c]) for c in others):
        return _coverm(table, contig, others)
    return _by_sample(table, contig, length, others)


def _by_sample(table: Table, contig: int, length: int | None, others: list[int]) -> Columns:
    """Our own table, MetaBAT's, and any other with a column a sample."""
    labels, rows = table.labels, table.sample[1:]
    named = {labels[column] for column in others}
    owners = {column: _variance_of(labels[column]) for column in others}
    variances = {owner: column for column, owner in owners.items() if owner in named}
    depths = [column for column in others if owners[column] not in named]
    for column in depths:
        if labels[column].endswith(VARIANCE_SUFFIX):
            raise table.error(
                f"the variance {table.first_row[column]!r} has no sample", "add or remove a column"
            )
        # In a table of ours, a sample may have any name, and its depths have decimal points.
        is_ours = labels[:2] == ["contig", "length"] and _all_match(rows, column, r"\d.*[.e].*")
        if _NOT_DEPTH.fullmatch(labels[column]) and not is_ours and labels[column] not in variances:
            problem = f"the column {table.first_row[column]!r} does not seem to hold depths"
            raise table.error(problem, f"remove or rename it; {_WANT_DEPTH}")
    samples = [_CONCOCT_PREFIX.sub("", table.first_row[column]) for column in depths]
    return Columns(
        "plain", contig, length, depths, [variances.get(labels[column]) for column in depths], samples
    )


def _coverm(table: Table, contig: int, others: list[int]) -> Columns:
    methods: dict[str, dict[str, int]] = {}
    for column in others:
        match = _COVERM_COLUMN.fullmatch(table.first_row[column])
        if match and methods.setdefault(match[1], {}).setdefault(match[2].casefold(), column) != column:
            raise table.error(f"two samples are named {match[1]!r}", "rename one")
    depths = []
    for sample, found in methods.items():
        if "mean" not in found and "trimmed mean" not in found:
            raise table.error(f"CoverM gave no mean depth for {sample!r}", "run it with the method 'mean'")
        depths.append(found["mean"] if "mean" in found else found["trimmed mean"])
    variances = [found.get("variance") for found in methods.values()]
    return Columns(
        "CoverM", contig, next(iter(methods.values())).get("length"), depths, variances, list(methods)
    )
