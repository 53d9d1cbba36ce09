import bz2
import gzip
import lzma

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mglex_core.errors import InputError
from mglex_core.io import tables, text
from mglex_core.io.bed import read_bed
from mglex_core.io.tables import Table, write_table
from mglex_core.progress import log

PLAIN = "contig\tlength\tdepth\n007\t1000\t1.5\nNA\t2500\t0.25\n1e5\t30\t12\n"
COMMAS = PLAIN.replace("\t", ",")
SAVED = {
    "plain": PLAIN,
    "no last line end": PLAIN[:-1],
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "bom": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "gzip": gzip.compress(PLAIN.encode()),
    "gzip in two members": gzip.compress(PLAIN[:30].encode()) + gzip.compress(PLAIN[30:].encode()),
    "gzip of utf-16": gzip.compress(PLAIN.encode("utf-16")),
    "bzip2": bz2.compress(PLAIN.encode()),
    "xz": lzma.compress(PLAIN.encode()),
    "commas": COMMAS,
    "commas and spaces": PLAIN.replace("\t", ", "),
    "spaces": PLAIN.replace("\t", "   "),
    "semicolons": PLAIN.replace("\t", ";"),
    "decimal commas": PLAIN.replace("\t", ";").replace(".", ","),
    "decimal commas with tabs": PLAIN.replace(".", ","),
    "quoted": "".join('"' + line.replace("\t", '","') + '"\n' for line in PLAIN.splitlines()),
    "quoted decimal commas": COMMAS.replace("1.5", '"1,5"').replace("0.25", '"0,25"'),
    "letter case": PLAIN.replace("contig\tlength", "Contig\tLENGTH"),
    "extra spaces": PLAIN.replace("\t", " \t ").replace("\n", " \n"),
    "empty rows": "\n" + PLAIN.replace("\n", "\n\n\t\t\n"),
    "empty rows of commas": ",,\n" + COMMAS.replace("\n", "\n,,\n"),
    "empty last column": PLAIN.replace("\n", "\t\n"),
    "title": "Depths, second run\n\n" + PLAIN,
    "padded title": "Depths,,\n" + COMMAS,
    "separator hint": "sep=;\n" + PLAIN.replace("\t", ";"),
    "comments": "# one\n# two\n" + PLAIN.replace("\nNA", "\n# three\tfour\nNA"),
    "comment with commas": "# one, two, three, four\n" + COMMAS + "# five, six\n",
    "header as a comment": "## made by a script\n#" + PLAIN,
    "descriptions": PLAIN.replace("007", "007 flag=1 multi=2.0"),
    "row of sums": PLAIN + "Total\t3530\t13.75\n",
    "repeated header": PLAIN.replace("\nNA", "\ncontig\tlength\tdepth\nNA"),
}


def read(path):
    table = Table(path)
    contig, length, depth = (table.require(name, "") for name in ("contig", "length", "depth"))
    rows = table.read()
    depths = rows.numbers([depth], "depth")[:, 0]
    return rows.names(contig).to_list(), rows.lengths(length).tolist(), depths.tolist()


@pytest.fixture(params=[7, 1 << 20], autouse=True)
def block_size(request, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_SIZE", request.param)
    return request.param


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_reads_the_same(write, form):
    expected = (["007", "NA", "1e5"], [1000, 2500, 30], [1.5, 0.25, 12])
    assert read(write("dataset_1.dat", SAVED[form])) == expected


def test_a_misleading_file_name_does_not_matter(write):
    assert read(write("table.gz", PLAIN)) == read(write("table.tsv", SAVED["gzip"]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        (PLAIN.replace("0.25", "abc"), "line 3: the depth in column 3 is 'abc'"),
        (PLAIN.replace("0.25", "nan"), "line 3: the depth in column 3 is 'nan'"),
        (PLAIN.replace("0.25", "inf"), "line 3: the depth"),
        (PLAIN.replace("0.25", "-1"), "line 3: the depth"),
        (
            "\n\n" + PLAIN.replace("\nNA", "\n\nNA").replace("\t0.25", ""),
            "line 6: the depth in column 3 is empty",
        ),
        (PLAIN.replace("2500", "2,500"), "line 3: the comma in length '2,500' could mark"),
        (PLAIN.replace("2500", "2.500"), "line 3: .* a whole number"),
        (PLAIN.replace("0.25", "1,234.5"), "line 3: the comma"),
        (PLAIN.replace("0.25", "1\t2"), "line 3: the row has more cells"),
        (PLAIN.replace("0.25", "1\t\t2"), "line 3: the row has more cells"),
        (PLAIN.replace("NA", ""), "line 3: the name is empty"),
        (PLAIN.replace("depth", "Length"), "line 1: two columns are named 'length'"),
        (PLAIN.replace("NA", "N\0A"), "line 3: the file holds binary data"),
        (PLAIN.replace("NA", "é").encode("latin-1"), "not UTF-8"),
        (SAVED["gzip"][:-9], "damaged or cut short"),
        (SAVED["xz"][:-9], "damaged or cut short"),
        (SAVED["bzip2"][:-9], "damaged or cut short"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\xb5", "not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_line(write, content, message):
    with pytest.raises(InputError, match=message):
        read(write("table", content))


def test_a_space_in_a_header_stands_for_an_underscore(write):
    assert Table(write("table", "Contig A\tcontig_b\n")).find("contig_a") == 0


def test_a_row_of_sums_gets_a_note(write, caplog):
    with caplog.at_level("INFO", log.name):
        read(write("table", SAVED["row of sums"]))
    assert "took line 5 for a row of sums" in caplog.text


def test_an_unpaired_quote_swallows_no_rows(write):
    assert read(write("table", PLAIN.replace("007", '"007')))[0] == ['"007', "NA", "1e5"]


def test_a_header_alone_is_a_table_without_rows(write):
    assert read(write("table", "contig\tlength\tdepth\n")) == ([], [], [])


def test_a_short_first_row_of_a_ragged_table_is_no_title(write):
    table = Table(write("table", "a\t1\t2\t3\n" + ("b" + "\t1" * 12 + "\n") * 3))
    assert table.read(header=False, width=2).names(0).to_list() == ["a", "b", "b", "b"]


@pytest.mark.parametrize(
    ("content", "cells"),
    [("c1,Bacteria;Bacillota\n", ["c1", "Bacteria;Bacillota"]), ("c1;1,5\n", ["c1", "1,5"])],
)
def test_commas_and_semicolons_together(write, content, cells):
    assert Table(write("table", content * 3)).first_row == cells


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_COLUMNS", "columns"), ("MAX_LINE_LENGTH", "in one line")]
)
def test_limits(write, monkeypatch, limit, message):
    monkeypatch.setattr(text, "BLOCK_SIZE", 7)
    monkeypatch.setattr(tables, limit, 2)
    with pytest.raises(InputError, match=f"more than 2 .*{message}"):
        read(write("table", PLAIN))


CELLS = st.text("ab1 \t\"',;#@\\é$", min_size=1).map(str.strip).filter(bool)


@given(rows=st.lists(st.tuples(CELLS, CELLS, st.floats(0, 1e20))), name=st.sampled_from(["t.tsv", "t.gz"]))
def test_tables_survive_a_round_trip(tmp_path_factory, rows, name):
    path = tmp_path_factory.mktemp("table") / name
    schema = {"weight": pl.Float64, "a b": pl.String, '"c"': pl.String}
    write_table(path, pl.DataFrame([row[::-1] for row in rows], schema, orient="row"))
    table = Table(path)
    found = table.read()
    assert table.first_row == list(schema)
    assert list(zip(found.text(2), found.text(1), found.numbers([0], "")[:, 0], strict=True)) == rows
    assert path.read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


def test_a_line_break_in_a_cell_makes_no_new_row(tmp_path):
    write_table(tmp_path / "table", pl.DataFrame({"a\nb": ["c\r\nd"], "e": np.ones(1, int)}))
    assert (tmp_path / "table").read_text() == "a b\te\nc  d\t1\n"


def test_compressed_output_holds_no_time(tmp_path):
    write_table(tmp_path / "table.gz", pl.DataFrame({"a": [1]}))
    assert (tmp_path / "table.gz").read_bytes()[4:8] == bytes(4)


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_bed12_keeps_the_commas_inside_its_fields(write, gap):
    line = "chr1 100 105 x 0 + 100 105 255,0,0 2 1,1, 0,4,\n".replace(" ", gap)
    regions = read_bed(write("r.bed", "track name=genes\n" + line * 2))
    assert (regions.starts.tolist(), regions.ends.tolist(), regions.names) == (
        [100] * 2,
        [105] * 2,
        ["x"] * 2,
    )
