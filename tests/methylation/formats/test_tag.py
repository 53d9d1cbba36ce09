import random

import pysam
import pytest
from sam_lines import HEADER, bismark

from mglex_core.io.bam.bgzf import END_MARKER, deflate

COLUMNS = "region\tread\tcluster\tsample\tchrom\n"


def alignments(path):
    with pysam.AlignmentFile(path) as file:
        return list(file)


def test_only_the_tags_are_new(mglex, example, rows, tmp_path):
    source, table = example / "methylation.bam", example / "methylation-assignments.tsv"
    for threads in (1, 1, 2):  # a result may replace an earlier one
        options = "--output", tmp_path / f"{threads}.bam", "--threads", threads
        mglex("tag", "--alignments", source, "--assignments", table, *options)
    assert (tmp_path / "1.bam").read_bytes() == (tmp_path / "2.bam").read_bytes()
    added = {
        row["read"]: f"\tcl:Z:{row['cluster']}\tcr:Z:{row['region']}" for row in rows(table) if row["cluster"]
    }
    with pysam.AlignmentFile(tmp_path / "1.bam") as file:
        found = [read.to_string() for chrom in file.references for read in file.fetch(chrom)]
    assert sorted(found) == sorted(
        read.to_string() + added.get(read.query_name, "") for read in alignments(source)
    )


@pytest.fixture
def tag(mglex, write, tmp_path):
    def run(reads, table, *options):
        inputs = (
            "--alignments",
            write("liver.sam", HEADER + "".join(reads)),
            "--assignments",
            write("table", COLUMNS + table),
        )
        mglex("tag", *inputs, *options, "--output", tmp_path / "out.bam")
        return [(read.query_name, dict(read.tags).get("cl")) for read in alignments(tmp_path / "out.bam")]

    return run


def test_reads_are_sorted_and_only_their_clustered_alignments_tagged(tag):
    reads = [
        bismark("Z.", name="a/2", flag=147, start=40),
        bismark("Z.", name="b", start=30),
        bismark("Z.", name="c", start=20),
        bismark("Z.", name="b", flag=2048, start=10),
        bismark("Z.", name="a/1", flag=99, chrom="chrX"),
    ]
    table = "x\ta\t2\t\tchr1\nx\tb\t1\t\tchr1\nx\tc\t\t\tchr1\né\tb\t3\t\tchr1\n"
    assert tag(reads, table) == [("b", None), ("c", None), ("b", "1,3"), ("a/2", "2"), ("a/1", None)]
    assert [cluster for _, cluster in tag(reads, table, "--region", "é")] == [None, None, "3", None, None]
    assert tag(reads[1:2], "") == [("b", None)]


def test_a_header_that_wrongly_says_sorted_is_not_believed(mglex, write, tmp_path):
    header = "@HD\tVN:1.6\tSO:coordinate\n" + "".join(
        line for line in HEADER.splitlines(True) if not line.startswith("@HD")
    )
    reads = write("reads.sam", header + bismark("Z.", name="a", start=40) + bismark("Z.", name="b", start=10))
    table = write("table", COLUMNS + "x\ta\t1\t\tchr1\n")
    mglex("tag", "--alignments", reads, "--assignments", table, "--output", tmp_path / "out.bam")
    with pysam.AlignmentFile(tmp_path / "out.bam") as file:
        assert [read.query_name for read in file.fetch("chr1")] == ["b", "a"]


def test_bytes_that_do_not_compress_still_fit_their_members(write):
    data = random.Random(1).randbytes(200_000)
    with pysam.BGZFile(str(write("random.gz", deflate(data) + END_MARKER))) as file:
        assert file.read() == data


def test_samples_may_share_read_names(tag):
    reads, table = [bismark("Z.", name="a")], "x\ta\t1\tbrain\tchr1\nx\ta\t2\tliver\tchr1\n"
    assert tag(reads, table) == [("a", "2")]
    assert tag(reads, table, "--name", "brain") == [("a", "1")]


@pytest.mark.parametrize(
    ("tags", "table", "options", "message"),
    [
        ([], "x\tother\t1\t\tchr1\n", [], "none of the reads"),
        ([], "x\ta\tone\t\tchr1\n", [], "line 2: the cluster"),
        ([], "x\ta\t1\t\tchr1\n", ["--region", "y"], "no region 'y'"),
        ([], "x\ta\t1\tp\tchr1\nx\ta\t2\tq\tchr1\n", [], "give --name"),
        (["cl:Z:1"], "x\ta\t1\t\tchr1\n", [], "already have the tag"),
    ],
)
def test_refusals(refused, write, tmp_path, tags, table, options, message):
    inputs = (
        "--alignments",
        write("sam", HEADER + bismark("Z.", *tags, name="a")),
        "--assignments",
        write("table", COLUMNS + table),
    )
    assert message in refused("tag", *inputs, *options, "--output", tmp_path / "out")


def test_a_users_bam_file_is_not_replaced(refused, example, write):
    mine = write("mine.bam", (example / "methylation-2.bam").read_bytes())
    inputs = (
        "--alignments",
        example / "methylation.bam",
        "--assignments",
        example / "methylation-assignments.tsv",
    )
    assert "of another kind" in refused("tag", *inputs, "--output", mine)
