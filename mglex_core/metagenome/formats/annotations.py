"""The output of taxonomic classifiers and aligners, told apart by content.

Each reader gives a frame of `contig`, `label` and `weight`. A label is a taxon's number or names joined by
semicolons, and empty where there is none. Alignments also have `start` and `end`.
"""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from mglex_core.arrays import Floats
from mglex_core.errors import StrPath
from mglex_core.io.tables import Rows, Table, is_number
from mglex_core.limits import MAX_CONTIG_LENGTH
from mglex_core.metagenome.formats.bins import CONTIG_LABELS, refuse_second_sample
from mglex_core.metagenome.formats.taxdump import LOWER_RANKS, TOP_RANKS
from mglex_core.progress import log

_QUERY_LABELS = (
    "qseqid",
    "qaccver",
    "qacc",
    "query",
    "queryid",
    "queryaccver",
    "queryacc",
    "readid",
    *CONTIG_LABELS,
)
_LINEAGE_LABELS = ("lineage", "taxonomy", "classification", "predictions", "taxpath", "taxon")
_TAXID_LABELS = ("taxid", "taxonid", "taxonomyid", "ncbitaxid")
_HIT_FIELDS = {
    "query": _QUERY_LABELS,
    "subject": ("sseqid", "saccver", "sacc", "target", "subjectid", "subjectaccver", "subjectacc"),
    "taxa": ("staxids", "staxid", "subjecttaxids", "subjecttaxid", "subjecttaxonomyids", "taxid"),
    "score": ("bitscore", "bits"),
    "start": ("qstart", "startofalignmentinquery"),
    "end": ("qend", "endofalignmentinquery"),
}
_STANDARD_HIT = {"query": 0, "subject": 1, "start": 6, "end": 7, "score": 11}
_TAXA = re.compile(r"\d+(;\d+)*|N/A|")
_NO_TAXON = r"^(0|1|131567|N/A)$"  # none, the root, and "cellular organisms"
_ROOT_PATH = r"^1(;131567)?(;|$)"
_CAT_REMEDY = "give CAT's contig2classification file"
_FEW_TAXA = 5  # a home-made taxonomy may number so many from 1
_LARGEST_E_VALUE = 1e-3  # DIAMOND's default


def read_annotations(path: StrPath, subjects: StrPath | None, *, prefer_numbers: bool) -> pl.DataFrame:
    """`prefer_numbers` decides for files that have both the numbers of taxa and their names."""
    table = Table(path)
    lines = [*table.preamble, *(" ".join(row) for row in table.sample)]
    if re.match(r"# (T?BLAST|DIAMOND)|##gff", lines[0]) and all(line.startswith("#") for line in lines):
        return _from_rows([])
    columns = _hit_columns(table)
    if columns is not None:
        return _read_hits(table, columns, subjects)
    if subjects is not None:
        raise table.error("these are not alignments with subjects", "leave out --subjects")
    for column, label in enumerate(table.labels):
        if re.match("lineage[ _]scores", label):  # CAT 6 adds its setting: "lineage scores (f: 0.5)"
            return _read_cat(table, column, prefer_numbers)
    if table.find_loosely(*_QUERY_LABELS) is not None or table.find_loosely(*_LINEAGE_LABELS) == 1:
        return _read_named_columns(table)
    return _headerless_reader(table)(table)


def _headerless_reader(table: Table) -> Callable[[Table], pl.DataFrame]:
    row = table.first_row + [""] * 4
    if row[0] in ("C", "U") and table.width >= 3:
        return _read_kraken
    if table.width == 9 and re.search(r"(^|;)tax=", row[8]):
        return _read_taxator
    if row[1].isdecimal() and table.width >= 4 and re.fullmatch("[A-Za-z][A-Za-z _]+", row[2]):
        return _read_mmseqs
    if table.width in (6, 8) and re.fullmatch(r"[URDKPCOFGS]\d*", row[table.width - 3]):
        raise table.error(
            "this is Kraken's report, which names no contigs", "give its output with a line for each contig"
        )
    is_measurement = any(is_number(row[1]) and not row[1].isdecimal() for row in table.sample if row[1:])
    # In BlobTools' hits a name follows the score; an index, a PAF file and read counts have more numbers.
    has_weight = is_number(row[2]) and (row[3] == row[0] or not is_number(row[3]))
    if (table.width == 2 or has_weight) and not is_measurement:
        return _read_unnamed_columns
    raise table.error(
        "this is not the output of a classifier that we know",
        "give a table with the columns 'contig' and 'lineage', or see the formats in `mglex taxonomy --help`",
    )


def _frame(contigs: pl.Series, labels: pl.Series, weights: Floats | None = None) -> pl.DataFrame:
    weights = np.ones(len(contigs)) if weights is None else weights
    return pl.DataFrame({"contig": contigs, "label": labels, "weight": weights})


def _require(rows: Rows, valid: pl.Series, column: int, expected: str) -> None:
    if not valid.all():
        row = (~valid).arg_true()[0]
        found = rows.text(column)[row][:40]
        raise rows.error(row, f"column {column + 1} is {found!r}", f"it must be {expected}")


def _taxon_numbers(rows: Rows, column: int) -> pl.Series:
    numbers = rows.text(column).str.replace(r"^.*\(taxid (\d+)\)$", "${1}").str.strip_suffix(".0")
    _require(rows, numbers.str.contains(r"^([0-9]*|NA|N/A)$"), column, "the number of a taxon")
    return numbers.str.replace(_NO_TAXON, "")


def _read_kraken(table: Table) -> pl.DataFrame:
    """Kaiju's output starts with the same three columns."""
    rows = table.read(header=False, width=3)
    _require(rows, rows.text(0).is_in(["C", "U"]), 0, "C or U, as in the output of Kraken2 and Kaiju")
    rows = rows.filter((rows.text(0) == "C").to_numpy())
    return _frame(rows.names(1), _taxon_numbers(rows, 2))


def _read_mmseqs(table: Table) -> pl.DataFrame:
    """Four columns; four more with the votes of a contig's fragments; then `--lca-ranks` and the lineage."""
    has_votes = table.width >= 8
    fixed = 8 if has_votes else 4
    rows = table.read(header=False, width=fixed + 2)
    rows = rows.filter((_taxon_numbers(rows, 1) != "").to_numpy())
    labels = _taxon_numbers(rows, 1)
    for column in (fixed, fixed + 1):
        lineage = (
            rows.text(column)
            .str.replace(_ROOT_PATH, "")
            .str.replace(r"(^|;)-_(Archaea|Bacteria|Eukaryota|Viruses)(;|$)", "${1}${2}${3}")
            .str.replace_all(r"(^|;)([-k]|uc)_[^;]*", "")
            .str.replace_all(r"(^|;)[dpcofgs]__?", "${1}")
        )
        labels = lineage.zip_with(lineage != "", labels)
    return _frame(rows.names(0), labels, rows.numbers([7], "support", 0, 1)[:, 0] if has_votes else None)


def _own_weights(contig: str, labels: list[str], totals: list[float]) -> list[tuple[str, str, float]]:
    """From the support of nested taxa, the highest first, to what each has beyond the one below it."""
    below = [*totals[1:], 0]
    return [
        (contig, *pair)
        for pair in zip(labels, map(float.__sub__, totals, below, strict=False), strict=True)
        if pair[1] > 0
    ]


def _from_rows(rows: list[tuple[str, str, float]]) -> pl.DataFrame:
    return pl.DataFrame(rows, {"contig": pl.String, "label": pl.String, "weight": pl.Float64}, orient="row")


def _read_cat(table: Table, scores: int, prefer_numbers: bool) -> pl.DataFrame:
    lineage = table.require("lineage", _CAT_REMEDY)
    ranks = [] if prefer_numbers else _rank_columns(table)
    rows = table.read(width=table.width)
    rows = rows.filter((rows.text(lineage) != "").to_numpy())
    found = []
    contigs = rows.names(table.require("contig", _CAT_REMEDY))
    cells = zip(contigs, *(rows.text(column) for column in (lineage, scores, *ranks)), strict=True)
    for row, (contig, path, support, *named) in enumerate(cells):
        try:
            pairs = list(zip(path.split(";"), support.split(";"), strict=True))
            if ranks:
                pairs = [cell.rpartition(":")[::2] for cell in named if ":" in cell]
            totals = [float(total.replace(",", ".")) for _, total in pairs]
        except ValueError:
            raise rows.error(row, "the scores do not fit the lineage", _CAT_REMEDY) from None
        taxa = [taxon.rstrip("*") for taxon, _ in pairs]  # a star marks a taxon with one reference only
        found += _own_weights(contig, [";".join(taxa[: end + 1]) for end in range(len(taxa))], totals)
    return _from_rows(found).with_columns(pl.col("label").str.replace(_ROOT_PATH, ""))


def _read_taxator(table: Table) -> pl.DataFrame:
    """`tax=LOW:SUPPORT-HIGH:SUPPORT`: a missing support is its neighbour's, or the segment's length."""
    rows = table.read(header=False, width=9)
    ranges = rows.text(8).str.extract(r"(?:^|;)tax=((?:[0-9]+(?::[0-9]{1,12})?-?)+)(?:;|$)")
    _require(rows, ranges.is_not_null(), 8, "attributes with `tax=`, as taxator-tk writes them")
    widths = np.ptp(rows.integers([3, 4], "position"), axis=1) + 1
    found = []
    for contig, text, width in zip(rows.names(0), ranges, widths.tolist(), strict=True):
        taxa, given = zip(*re.findall(r"(\d+)(?::(\d+))?", text), strict=True)
        totals = [float(next(filter(None, given), width))]
        for support in given[1:]:
            totals.append(max(totals[-1], float(support or 0)))
        found += _own_weights(contig, list(taxa[::-1]), totals[::-1])
    return _from_rows(found).with_columns(pl.col("label").str.replace(_NO_TAXON, ""))


def _rank_columns(table: Table) -> list[int]:
    columns = [table.find(*TOP_RANKS, "kingdom"), *map(table.find, LOWER_RANKS)]
    return [column for column in columns if column is not None]


def _read_named_columns(table: Table, key_labels: tuple[str, ...] = _QUERY_LABELS) -> pl.DataFrame:
    rows = table.read()
    if table.first_row[0].startswith("@@"):
        refuse_second_sample(rows)
    if (column := table.find_loosely(*_LINEAGE_LABELS)) is not None:
        labels = rows.text(column)
    elif ranks := _rank_columns(table):
        labels = rows.cells[:, ranks].select(pl.concat_str(pl.all(), separator=";")).to_series()
    elif (column := table.find_loosely(*_TAXID_LABELS)) is not None:
        labels = _taxon_numbers(rows, column)
    else:
        raise table.error("the header has no column 'lineage' or 'taxid'", "name the column of the taxa")
    weight = table.find("weight", "score")
    if weight is not None:
        rows, labels = rows.filter((labels != "").to_numpy()), labels.filter(labels != "")
    weights = None if weight is None else rows.numbers([weight], "weight")[:, 0]
    return _frame(rows.names(table.find_loosely(*key_labels) or 0), labels, weights)


def _read_unnamed_columns(table: Table) -> pl.DataFrame:
    """Contig, taxon and perhaps a weight: also BlobTools' hits, and DIAMOND's `--outfmt 102`."""
    rows = table.read(header=False, width=3)
    has_numbers = rows.text(1).str.contains(f"^({_TAXA.pattern})$").all()
    if table.width > 3 and not has_numbers:
        raise table.error(f"the table has {table.width} columns and no header", "name 'contig' and 'lineage'")
    if not has_numbers:
        _refuse_other_layouts(table, rows.text(0), rows.text(1))
    if table.width == 2:
        if (has_third := rows.text(2) != "").any():
            problem = f"the row has a third cell, while line {table.first_line} has two"
            raise rows.error(has_third.arg_true()[0], problem, "give each row a weight, and remove any title")
        is_flat = has_numbers and not rows.text(1).str.contains(";").any()
        return _frame(rows.names(0), _taxon_numbers(rows, 1) if is_flat else rows.text(1))
    weights = rows.numbers([2], "weight")[:, 0]
    if not has_numbers:
        return _frame(rows.names(0), rows.text(1), weights)
    if len(weights) and np.median(weights) <= _LARGEST_E_VALUE:
        return _frame(rows.names(0), _taxon_numbers(rows, 1))
    return _one_taxon_a_row(_frame(rows.names(0), rows.text(1), weights))


def _refuse_other_layouts(table: Table, contigs: pl.Series, labels: pl.Series) -> None:
    """Any text could be the name of a taxon, so only the shape of the columns can tell."""
    remedy = "put tabs between the columns, and name them 'contig' and 'lineage'"
    if table.separator == ";" and contigs.str.contains(" ").all():
        raise table.error("the semicolons could part the columns or the taxa", remedy)
    if labels.str.contains(";").any():
        return
    if contigs.str.contains(";").any():
        raise table.error("the first column seems to hold the lineages", remedy)
    if (
        labels.is_unique().all()
        and contigs.n_unique() <= len(contigs) / 2
        and labels.str.contains(r"\d").all()
    ):
        raise table.error("the second column seems to hold the contigs", remedy)


def _hit_columns(table: Table) -> dict[str, int] | None:
    """Where the fields of alignments are: by a header, by BLAST's `# Fields:`, or by the standard order."""
    fields = next((line[9:].split(",") for line in table.preamble if line.startswith("# Fields:")), None)
    labels = [re.sub(r"[ _.]", "", label).casefold() for label in fields or table.labels]
    found = {
        field: next((labels.index(name) for name in names if name in labels), None)
        for field, names in _HIT_FIELDS.items()
    }
    if found["query"] is not None and found["score"] is not None:
        named = {field: column for field, column in found.items() if column is not None}
        return named | {"header": fields is None}
    row = table.first_row
    if len(row) < 12 or not all(map(is_number, row[2:12])):
        return None
    has_taxa = _ends_in_taxa([row for row in table.sample if len(row) > 12])
    return _STANDARD_HIT | {"taxa": 12} if has_taxa else _STANDARD_HIT


def _ends_in_taxa(hits: list[list[str]]) -> bool:
    """Whether the 13th column is `staxids`. `qcovs`, `qlen` and `slen` are whole numbers too."""
    is_alone = all(_TAXA.fullmatch(hit[12]) and not any(map(is_number, hit[13:])) for hit in hits)
    if not is_alone or len({(hit[1], hit[12]) for hit in hits}) > len({hit[1] for hit in hits}):
        return False
    if not all(cell.isdecimal() for hit in hits for cell in (*hit[6:10], hit[12])):
        return True
    values = [int(hit[12]) for hit in hits]
    if len(set(values)) > _FEW_TAXA and max(values) <= 100:
        return False
    for first in (6, 8):  # no hit runs past a sequence's length, and some end within a codon of it
        rest = [int(hit[12]) - max(map(int, hit[first : first + 2])) for hit in hits]
        reached = {value for value, left in zip(values, rest, strict=True) if left < 3}
        if len(reached) > 1 and min(rest) >= 0:
            return False
    return True


def _read_hits(table: Table, columns: dict[str, int], subjects: StrPath | None) -> pl.DataFrame:
    label = columns.get("taxa" if subjects is None else "subject")
    remedy = "add `staxids` to the aligner's output, or give the taxa of the subjects with --subjects"
    if label is None:
        raise table.error(f"the alignments name no {'taxa' if subjects is None else 'subjects'}", remedy)
    parts = []
    for rows in table.blocks(header=bool(columns.get("header")), width=max(columns.values()) + 1):
        scores = rows.numbers([columns["score"]], "bit score")[:, 0]
        part = _frame(rows.names(columns["query"]), rows.text(label), scores)
        if subjects is None:
            _require(rows, part["label"].str.contains(f"^({_TAXA.pattern})$"), label, "the numbers of taxa")
        if "start" in columns and "end" in columns:
            places = rows.integers([columns["start"], columns["end"]], "position", 0, MAX_CONTIG_LENGTH)
            part = part.with_columns(start=places.min(axis=1), end=places.max(axis=1))
        parts.append(part)
    hits = pl.concat(parts)
    if subjects is not None:
        return _with_subject_taxa(hits, subjects)
    if len(hits) and (hits["label"] == "").all():
        raise table.error("the alignments name no taxa", remedy)
    if "header" not in columns:
        log.info(f"{table.path}: took column {label + 1} for `staxids`")
    return _one_taxon_a_row(hits)


def _one_taxon_a_row(hits: pl.DataFrame) -> pl.DataFrame:
    """A subject may stand for several taxa, which then share the score unless the hit's region decides."""
    counts = hits["label"].str.count_matches(";", literal=True).to_numpy() + 1
    taxa = pl.Series(";".join(hits["label"]).split(";")[: counts.sum()], dtype=pl.String)
    if "start" not in hits:
        hits = hits.with_columns(pl.col("weight") / counts)
    return hits[np.repeat(np.arange(len(hits)), counts)].with_columns(label=taxa.str.replace(_NO_TAXON, ""))


def _with_subject_taxa(hits: pl.DataFrame, subjects: StrPath) -> pl.DataFrame:
    table = Table(subjects)
    keys = ("accessionversion", "accession", "subject", *_HIT_FIELDS["subject"], *CONTIG_LABELS)
    has_header = table.find_loosely(*keys) is not None
    taxa = _read_named_columns(table, keys) if has_header else _read_unnamed_columns(table)
    taxa = taxa.select(subject="contig", label="label").unique()
    hits = hits.rename({"label": "subject"})
    unknown = hits.join(taxa, "subject", how="anti")["subject"]
    if len(unknown) == len(hits) > 0:
        raise table.error(
            f"no subject of the alignments is here, such as {unknown.min()!r}", "check the names"
        )
    if len(unknown):
        log.info(f"left out {len(unknown):,} alignments to subjects with no taxon, such as {unknown.min()!r}")
    return hits.join(taxa, "subject").drop("subject")
