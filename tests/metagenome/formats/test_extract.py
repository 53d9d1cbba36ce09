import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mglex_core.io import text
from mglex_core.metagenome.formats import bin_folder
from mglex_core.metagenome.formats.bin_folder import file_names
from mglex_core.metagenome.formats.bins import read_bins
from mglex_core.metagenome.steps import extraction

CONTIGS = ">007 flag=1  multi=2\nACGTnn\nryAC\n>NA\nGG\n>1e5\nTT\n>left\nAA\n"


@pytest.fixture
def arguments(write, tmp_path):
    def run(bins, contigs=CONTIGS):
        inputs = ["--contigs", write("contigs", contigs), "--bins", write("table", bins)]
        return ["extract", *inputs, "--output", tmp_path / "out"]

    return run


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("[!.]*.*")}


@pytest.mark.parametrize("tiny_buffers", [False, True])
def test_the_folder(mglex, arguments, tmp_path, monkeypatch, tiny_buffers):
    if tiny_buffers:
        monkeypatch.setattr(text, "BLOCK_SIZE", 8)
        monkeypatch.setattr(bin_folder, "BUFFERED_BASES", 1)
    mglex(*arguments("1e5\tbin.1\nleft\tunbinned\nNA\t2\n007\tbin.1\n"), "--sample-id", "gut")
    assert contents(tmp_path / "out") == {
        "bins/bin.1.fasta": ">007 flag=1  multi=2\nACGTnnryAC\n>1e5\nTT\n",
        "bins/2.fasta": ">NA\nGG\n",
        "contig2bin.tsv": "007\tbin.1\nNA\t2\n1e5\tbin.1\n",
        "biobox.binning": "@Version:0.9.1\n@SampleID:gut\n\n@@SEQUENCEID\tBINID\t_LENGTH\n"
        "007\tbin.1\t10\nNA\t2\t2\n1e5\tbin.1\t2\n",
    }


def test_each_output_is_the_same_binning_again(mglex, arguments, tmp_path):
    command = arguments("contig,bin,probability\n007,A,0.6\n007,B,0.4\nNA,B,1\n")
    mglex(*command)
    out = tmp_path / "out"
    assert (out / "contig2bin.tsv").read_text() == "007\tA\nNA\tB\n"
    for source in [out / "bins"], out.glob("bins/*"), [out / "contig2bin.tsv"], [out / "biobox.binning"]:
        mglex(*command[:3], "--bins", *source, "--output", tmp_path / "again")
        assert contents(tmp_path / "again") == contents(out)


def test_odd_names_stay_in_tables_and_inside_the_folder(mglex, arguments, rows, tmp_path):
    mglex(*arguments("007\t../x\nNA\tmy bin\n1e5\tMy_Bin\nleft\tmy_bin\n"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["contigs", "out", "table"]
    assert read_bins(tmp_path / "out/contig2bin.tsv").bins == ["../x", "my bin", "My_Bin", "my_bin"]
    files = {row["bin"]: row["file"] for row in rows(tmp_path / "out/bin_files.tsv")}
    assert sorted(files.values()) == sorted(path.name for path in (tmp_path / "out/bins").iterdir())
    assert (tmp_path / "out/bins" / files["my bin"]).read_text() == ">NA\nGG\n"


@given(st.lists(st.text("aA_2./ -é", min_size=1, max_size=3) | st.just("x" * 300), max_size=40))
def test_file_names_are_safe_and_distinct(names):
    files = file_names(names)
    assert files == file_names(names[::-1])
    assert len({file.casefold() for file in files.values()}) == len(set(names))
    assert all(re.fullmatch(r"\w[\w.-]{0,110}\.fasta", file, re.ASCII) for file in files.values())


def test_a_second_run_leaves_no_old_bin_even_when_it_finds_none(mglex, arguments, tmp_path):
    mglex(*arguments("007\tA\n"))
    mglex(*arguments(""))
    assert list((tmp_path / "out/bins").iterdir()) == []
    for name in ("bins", "contig2bin.tsv", "biobox.binning"):
        assert read_bins(tmp_path / "out" / name).contigs == []


def test_more_bins_than_a_process_may_open(mglex, arguments, tmp_path):
    numbers = range(1500)
    mglex(*arguments("".join(f"c{n}\tb{n}\n" for n in numbers), "".join(f">c{n}\nACGT\n" for n in numbers)))
    assert len(list((tmp_path / "out/bins").iterdir())) == 1500


def test_refusals(refused, arguments, monkeypatch):
    assert "contig 'c9' is not in the assembly" in refused(*arguments("007\tA\nc9\tA\n"))
    assert "contig 'NA' has length 3, but 2" in refused(*arguments("contig\tbin\tlength\nNA\tA\t3\n"))
    assert "--sample-id" in refused(*arguments("007\tA\n"), "--sample-id", "a\nb")
    monkeypatch.setattr(extraction, "MAX_BINS", 1)
    assert "more than 1 bins" in refused(*arguments("007\tA\nNA\tB\n"))


THREE_BINS = "007\tmy bin\nNA\tB\n1e5\tC\n"
CHECKM2 = "Name\tCompleteness\tContamination\tCompleteness_Model_Used\tGenome_Size\n"
QUALITY_TABLES = {
    "summary": "bin\tsize\tgrade\nmy bin\t10\thigh\nB\t2\tMedium\nC\t2\tlow\n",
    "summary of 0.1": "bin\tcompleteness\tcontamination\nmy bin\t0.95\t0.04\nB\t0.95\t0.05\nC\t0.49\t0\n",
    "CheckM2": CHECKM2
    + "C\t100\t10.0\tx y\t2\nmy_bin\t90.1\t0.9\tx y\t10\nB\t50\t0\tx y\t2\nD\t99\t0\tx y\t7\n",
    "dRep": "genome,completeness,contamination\nmy_bin.fasta,99,1\nB.fasta,90,1\nC.fasta,1,0\n",
}


@pytest.mark.parametrize("table", QUALITY_TABLES)
@pytest.mark.parametrize(
    ("grade", "kept"), [([], "007\tmy bin\nNA\tB\n"), (["--grade", "high"], "007\tmy bin\n")]
)
def test_bins_are_chosen_by_grade(table, grade, kept, mglex, arguments, write, tmp_path):
    mglex(*arguments(THREE_BINS), "--quality", write("quality", QUALITY_TABLES[table]), *grade)
    assert (tmp_path / "out/contig2bin.tsv").read_text() == kept
    assert len(list((tmp_path / "out/bins").iterdir())) == kept.count("\n")


def test_bins_without_a_row_are_left_out(mglex, arguments, write):
    notes = mglex(*arguments(THREE_BINS), "--quality", write("quality", CHECKM2 + "B\t0.9\t0\tx\t2\n"))
    assert "lacks 2 of the bins" in notes
    assert "no bin has the grade high or medium" in notes


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (CHECKM2 + "B\t99\t0\tx\t900\n", "bin 'B' has 900 bases here, but 2"),
        (CHECKM2 + "D\t99\t0\tx\t2\n", "none of the bins"),
        ("bin\tgrade\nB\thigh\nB\tlow\n", "line 3: bin 'B' occurs twice"),
        ("bin\tgrade\nB\tgood\n", "must be high, medium or low"),
        ("bin\tsize\tgrade\nB\t2\t\n", "no marker genes were used"),
        ("contig\tbin\nNA\tB\n", "not a table of bins with their completeness"),
    ],
)
def test_the_wrong_quality_table(table, cause, refused, arguments, write):
    assert cause in refused(*arguments(THREE_BINS), "--quality", write("quality", table))


def test_a_grade_needs_a_table(refused, arguments):
    assert "--grade needs --quality" in refused(*arguments(THREE_BINS), "--grade", "high")
