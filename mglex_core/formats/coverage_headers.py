"""Which program wrote a coverage table, and which of its columns are depths."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mglex_core.formats.tables import Table, is_number
from mglex_core.limits import MAX_SAMPLES, check_limit

VARIANCE_SUFFIX = "-var"
_CONTIG_LABEL = re.compile(
    r"((contig|scaffold|sequence|seq|node|ref|reference|chrom|chr|r|row)s?)?[ _.-]?(name|id|identifier)?s?"
)
_LENGTH_LABEL = re.compile(r"(contig|scaffold|seq|sequence)?[ _.-]?(length|len|size)( ?\(bp\)|_bp)?")
_MISSING = ("", "na", "nan", "n/a", "#n/a", "null", "none", "inf", "-inf", "-")
_NOT_DEPTH = re.compile(
    r"(num|n)?[ _]?((un)?mapped([ _]?reads)?|reads|(read[ _]?)?counts?)|gc([ _]?(content|percent|%))?"
    r"|start|end|pos|position|bin|probability|weight|taxid|aa+"
    r"|(.+ )?(rpkm|fpkm|tpm|read count|length|variance|covered \w+)"
)
_COVERM_COLUMN = re.compile(
    r"(.+?) (trimmed mean|mean|variance|length|read count|reads per base|covered bases|covered fraction"
    r"|rpkm|tpm|anir|relative abundance \(%\))",
    re.IGNORECASE,
)
_CONCOCT_PREFIX = re.compile("^cov_mean_sample_", re.IGNORECASE)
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
    columns = _with_header(table) if _has_header(table) else _without_header(table)
    if not columns.depths:
        raise table.error("the table has no column of depths", _WANT_DEPTH)
    check_limit(len(columns.depths), MAX_SAMPLES, "samples", table.path)
    if columns.samples and (problem := sample_name_problem(columns.samples)):
        raise table.error(problem, "name each column after its sample, and remove those that are not depths")
    return columns


def sample_name_problem(samples: Sequence[str]) -> str | None:
    """Why these names would not read back from a table as these samples."""
    seen = set()
    for sample in samples:
        label = sample.lstrip("#@ ").casefold()
        if not label or sample != sample.strip() or not sample.isprintable():
            return f"the sample name {sample!r} is empty or holds stray white space"
        if label in seen:
            return f"two samples are named {sample!r}"
        is_reserved = label in ("contig", "contigname", "totalavgdepth") or label.endswith(VARIANCE_SUFFIX)
        if is_reserved or _LENGTH_LABEL.fullmatch(label):
            return f"{sample!r} is the name of another kind of column"
        seen.add(label)
    return None


def _has_header(table: Table) -> bool:
    if not table.labels:
        return False
    cells = table.first_row[1:]
    if any(not is_number(cell) and cell.casefold() not in _MISSING for cell in cells):
        return True
    return _CONTIG_LABEL.fullmatch(table.labels[0]) is not None and all(map(str.isdecimal, cells))


def _without_header(table: Table) -> Columns:
    rows = [row for row in table.sample if row[:1] != ["*"]]  # idxstats' row of unplaced reads
    second, third = (_all_match(rows, column, r"[1-9]\d\d+") for column in (1, 2))
    if table.width == 4 and (len(rows) < len(table.sample) or (second and _all_match(rows, 2, r"\d+"))):
        raise table.error("these look like the read counts of `samtools idxstats`", _WANT_DEPTH)
    if table.width > 2 and (second or (third and _all_match(rows, 1, "[01]"))):
        raise table.error("some columns could be lengths or positions, and not depths", "add a header line")
    depths = list(range(1, table.width))
    return Columns("plain", 0, None, depths, [None] * len(depths), has_header=False)


def _all_match(rows: list[list[str]], column: int, pattern: str) -> bool:
    return all(len(row) > column and re.fullmatch(pattern, row[column]) for row in rows)


def _with_header(table: Table) -> Columns:
    for program, labels in _ONE_SAMPLE.items():
        if set(labels) <= set(table.labels):
            contig, length, depth = (table.labels.index(label) for label in labels[:3])
            return Columns(program, contig, length, [depth], [None])
    contig = table.find("contig", "contigname") or 0
    if table.labels[0] in ("sample", "genome"):
        raise table.error(
            f"the rows are {table.labels[0]}s", "give a row for each contig and a column for each sample"
        )
    # A first column with no name, beside the contigs, holds the row numbers of R or pandas.
    others = [column for column, label in enumerate(table.labels) if column != contig and (column or label)]
    length = next((column for column in others if _LENGTH_LABEL.fullmatch(table.labels[column])), None)
    others = [column for column in others if column != length and table.labels[column] != "totalavgdepth"]
    if length is None and others and all(_COVERM_COLUMN.fullmatch(table.first_row[c]) for c in others):
        return _coverm(table, contig, others)
    others = [
        column for column in others if not table.labels[column].startswith("percentage_covered_sample_")
    ]
    return _by_sample(table, contig, length, others)


def _by_sample(table: Table, contig: int, length: int | None, others: list[int]) -> Columns:
    """Our own table, MetaBAT's, and any other with a column a sample."""
    labels = table.labels
    variances = {labels[column]: column for column in others if labels[column].endswith(VARIANCE_SUFFIX)}
    depths = [column for column in others if labels[column] not in variances]
    paired = [variances.pop(labels[column] + VARIANCE_SUFFIX, None) for column in depths]
    for column in variances.values():
        raise table.error(f"the variance {table.first_row[column]!r} has no sample", "add or remove a column")
    for column in depths:
        # In a table of ours, a sample may have any name, and its depths have decimal points.
        is_ours = labels[:2] == ["contig", "length"] and not _all_match(table.sample[1:], column, r"\d+")
        if _NOT_DEPTH.fullmatch(labels[column]) and not is_ours and not any(paired):
            problem = f"the column {table.first_row[column]!r} does not seem to hold depths"
            raise table.error(problem, f"remove or rename it; {_WANT_DEPTH}")
    samples = [_CONCOCT_PREFIX.sub("", table.first_row[column]) for column in depths]
    return Columns("plain", contig, length, depths, paired, samples)


def _coverm(table: Table, contig: int, others: list[int]) -> Columns:
    methods: dict[str, dict[str, int]] = {}
    for column in others:
        match = _COVERM_COLUMN.fullmatch(table.first_row[column])
        if match and methods.setdefault(match[1], {}).setdefault(match[2].casefold(), column) != column:
            raise table.error(f"two samples are named {match[1]!r}", "rename one")
    depths = []
    for sample, found in methods.items():
        if "mean" not in found and "trimmed mean" not in found:
            raise table.error(f"CoverM gave no mean depth for {sample!r}", "run it with `--methods mean`")
        depths.append(found["mean"] if "mean" in found else found["trimmed mean"])
    variances = [found.get("variance") for found in methods.values()]
    return Columns(
        "CoverM", contig, next(iter(methods.values())).get("length"), depths, variances, list(methods)
    )
