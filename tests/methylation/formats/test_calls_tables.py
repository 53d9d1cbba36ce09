"""The calls table and BED files, as the tools that use them read them."""

import gzip
import random

import pytest

from mglex_core.errors import InputError
from mglex_core.io import text
from mglex_core.io.bed import read_bed
from mglex_core.methylation.calling import fragments
from mglex_core.methylation.formats.calls import read_calls, write_calls

HEADER = "read\tchrom\tstart\tend\thaplotype\tsites\tcalls\n"


@pytest.fixture
def copied(write, tmp_path):
    """A table after it has been read and written again."""

    def run(content):
        write_calls(tmp_path / "copy.tsv", read_calls(write("table.dat", content), tmp_path), False, 1)
        return (tmp_path / "copy.tsv").read_text()

    return run


@pytest.fixture
def table(example, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_SIZE", 9000)
    monkeypatch.setattr(fragments, "BATCH_BYTES", 1)
    monkeypatch.setattr(fragments, "MATE_REACH", 0)
    monkeypatch.setattr(fragments, "RUN_BYTES", 15_000)
    monkeypatch.setattr(fragments, "CHUNKS_PER_RUN", 7)
    return (example / "methylation-calls.tsv").read_text()


def test_a_table_reads_back_the_same_in_any_order(copied, table):
    header, *lines = table.splitlines(keepends=True)
    assert copied(table) == table
    assert copied(header + "".join(reversed(lines))) == table
    assert copied(header + "".join(random.Random(1).sample(lines, len(lines)))) == table
    assert copied(header + "".join(lines[1::2]) + header + "".join(lines[::2])) == table


def test_chromosomes_come_in_natural_order(copied):
    rows = [f"r\t{chrom}\t3\t4\t\t3\t0\n" for chrom in ("chr2", "chr10", "chrM", "chrX")]
    assert copied(HEADER + "".join(reversed(rows))) == HEADER + "".join(rows)


def test_a_table_as_people_save_it(copied, table):
    assert copied(gzip.compress(("\ufeffMy calls\n\n" + table.upper()).replace("\n", "\r\n").encode())).count(
        "\n"
    ) == table.count("\n")
    quoted = (",".join(f'"{cell}"' for cell in line.split("\t")[::-1]) + "\n" for line in table.splitlines())
    assert copied("".join(quoted)) == table


def test_a_sorted_table_is_streamed(write, table, tmp_path):
    blocks = list(read_calls(write("table.dat", table), tmp_path / "no such folder", names=False))
    assert sum(map(len, blocks)) == table.count("\n") - 1
    assert max(map(len, blocks)) < 500
    assert not any(block.names() for block in blocks)


def test_names_stay_text_and_haplotype_labels_are_numbered(copied):
    rows = ["007\t1\t3\t4\tpaternal\t3\t0\n", "NA\t1\t5\t6\tmaternal\t5\t1\n", "1e5\t1\t7\t8\tNA\t7\t1\n"]
    expected = "".join(rows).replace("paternal", "2").replace("maternal", "1").replace("\tNA", "\t")
    assert copied(HEADER + "".join(rows)) == HEADER + expected


def test_only_four_columns_are_needed(copied):
    assert (
        copied("calls\tsites\tchrom\tread\n01\t3, 9\tc\tr\n\t\tc\tempty\n")
        == HEADER + "r\tc\t3\t10\t\t3,9\t01\n"
    )
    assert copied(HEADER) == HEADER


@pytest.mark.parametrize(
    ("sites", "calls", "message"),
    [
        ("3,9,12", "11", "one call for each site"),
        ("3,9", "", "one call for each site"),
        ("3,9", "1.1E+1", "not all 0 or 1"),
        ("3,x", "11", "not a whole number"),
        ("-3", "1", "not a whole number"),
        ("", "1", "not a whole number"),
        ("3000000000", "1", "not a whole number"),
        ("9,3", "11", "rising order"),
        ("3,3", "11", "rising order"),
    ],
)
def test_a_bad_row_is_named(copied, sites, calls, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        copied(f"{HEADER}a\tc\t1\t2\t\t1\t1\nb\tc\t3\t9\t\t{sites}\t{calls}\n")


@pytest.mark.parametrize(
    "content",
    [
        "1\t5\t9\tfirst one\t0\t+\nchrX\t0\t3\t.\t0\t-\n",
        'browser hide all\ntrack description="b c"\n1\t5\t9\tfirst one\ntrack name=d\nchrX\t0\t3\n',
        "# made by hand\n#chrom\tstart\tend\tname\n1\t5\t9\tfirst one\n# a comment\nchrX\t0\t3\t\n",
        "Name,Chr,Start,End\r\nfirst one,1,5,9\r\n\r\n,chrX,0,3\r\n",
        'track name=a color=1 visibility=2\n1 5 9 "first one"\nchrX 0 3\n',
    ],
)
def test_bed(write, content):
    regions = read_bed(write("regions.dat", content))
    found = list(zip(regions.chroms, regions.starts, regions.ends, regions.names, strict=True))
    assert found == [("1", 5, 9, "first one"), ("chrX", 0, 3, "")]


@pytest.mark.parametrize("content", ["", "#chrom\tstart\tend\n", "track name=a\n", "chrom\tstart\tend\n"])
def test_bed_without_regions(write, content):
    assert len(read_bed(write("regions.dat", content))) == 0


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c\t9\t5", "ends before it starts"),
        ("c\t-1\t5", "start"),
        ("c\t1", "end"),
        ("c\t1.5\t5", "whole number"),
    ],
)
def test_a_bad_region_is_named(write, row, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_bed(write("regions.dat", f"c\t0\t1\n{row}\n"))
