"""Which program wrote a coverage table, and which of its columns are depths."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mglex_core.formats.tables import Table, is_number
from mglex_core.limits import MAX_SAMPLES, check_limit

VARIANCE_SUFFIX = "-var"
_CONTIG_LABEL = re.compile(
    r"((contig|scaffold|sequence|seq|node|ref|reference|chrom|chr|r|row)s?)?[ _.-]?(name|id|identifier)?s?"
)
_LENGTH_LABEL = re.compile(r"(contig|scaffold|seq|sequence)?[ _.-]?(length|len|size)( ?\(bp\)|_bp)?")
_MISSING = ("", "na", "nan", "n/a", "#n/a", "null", "none", "inf", "-inf", "-")
_NOT_DEPTH = re.compile(
    r"(num_?|n_?)?((un)?mapped[ _]?)?(reads?)?[ _]?(counts?)?|gc([ _]?(content|percent|%))?"
    r"|start|end|pos|position|rpkm|fpkm|tpm|bin|probability|weight|taxid|aaa+"
)
_COVERM_COLUMN = re.compile(
    r"(.+?) (trimmed mean|mean|variance|length|read count|reads per base|covered bases|covered fraction"
    r"|rpkm|tpm|anir|relative abundance \(%\))",
    re.IGNORECASE,
)
_CONCOCT_PREFIX = "cov_mean_sample_"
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
        if label in ("contig", "contigname", "totalavgdepth") or label.endswith(VARIANCE_SUFFIX):
            return f"{sample!r} is the name of another kind of column"
        if _LENGTH_LABEL.fullmatch(label):
            return f"{sample!r} is the name of another kind of column"
        seen.add(label)
    return None


def _has_header(table: Table) -> bool:
    if not table.labels:
        return False
    has_words = any(not is_number(cell) and cell.casefold() not in _MISSING for cell in table.first_row[1:])
    return has_words or _CONTIG_LABEL.fullmatch(table.labels[0]) is not None


def _without_header(table: Table) -> Columns:
    if table.width > 2 and all(re.fullmatch(r"[1-9]\d*|0\*", _second_cell(row)) for row in table.sample):
        if table.width == 4:
            raise table.error("these look like the read counts of `samtools idxstats`", _WANT_DEPTH)
        raise table.error("the second column could be lengths or depths", "add a header line")
    depths = list(range(1, table.width))
    return Columns("plain", 0, None, depths, [None] * len(depths), has_header=False)


def _second_cell(row: list[str]) -> str:
    """The row `*` of idxstats, for unplaced reads, is the only one whose length is 0."""
    return "0*" if row[:1] == ["*"] else "".join(row[1:2])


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
    if concoct := [column for column in others if table.labels[column].startswith(_CONCOCT_PREFIX)]:
        samples = [table.first_row[column][len(_CONCOCT_PREFIX) :] for column in concoct]
        return replace(_by_sample(table, contig, length, concoct), samples=samples)
    return _by_sample(table, contig, length, others)


def _by_sample(table: Table, contig: int, length: int | None, others: list[int]) -> Columns:
    """Our own table, MetaBAT's, and any other with a column a sample."""
    labels = table.labels
    variances = {labels[column]: column for column in others if labels[column].endswith(VARIANCE_SUFFIX)}
    depths = [column for column in others if labels[column] not in variances]
    paired = [variances.pop(labels[column] + VARIANCE_SUFFIX, None) for column in depths]
    for column in variances.values():
        raise table.error(f"the variance {table.first_row[column]!r} has no sample", "add or remove a column")
    for column, variance in zip(depths, paired, strict=True):
        if variance is None and labels[column] and _NOT_DEPTH.fullmatch(labels[column]):
            problem = f"the column {table.first_row[column]!r} does not seem to hold depths"
            raise table.error(problem, f"remove or rename it; {_WANT_DEPTH}")
    return Columns("plain", contig, length, depths, paired, [table.first_row[column] for column in depths])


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
