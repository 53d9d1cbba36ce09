import gzip
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mglex_core.errors import InputError
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.formats.bins import check_assembly, read_bins, write_assignments

EXPECTED = {"007": "01", "NA": "01", "1e5": "NA"}
TWO_COLUMNS = "007\t01\nNA\t01\n1e5\tNA\n"
SWAPPED = "01\t007\n01\tNA\nNA\t1e5\n"
FORMS = {
    "no header": TWO_COLUMNS,
    "header": "contig\tbin\n" + TWO_COLUMNS,
    "other labels": "Scaffold ID\tMAG\n" + TWO_COLUMNS,
    "the binner as a label": "contig\tmetabat2\n" + TWO_COLUMNS,
    "vamb": "clustername\tcontigname\n" + SWAPPED,
    "concoct": "contig_id,cluster_id\n" + TWO_COLUMNS.replace("\t", ","),
    "biobox": "# a note\n@Version:0.9.1\n@SampleID:s\n\n@@SEQUENCEID\tBINID\n" + TWO_COLUMNS,
    "biobox with taxa": "@Version:0.9.1\n@@SEQUENCEID\tTAXID\tBINID\n" + TWO_COLUMNS.replace("\t", "\t2\t"),
    "truth": "contig\tbin\tlength\n" + TWO_COLUMNS.replace("\n", "\t100\n"),
    "descriptions": TWO_COLUMNS.replace("\t", " flag=1 len=100\t"),
    "exact repeats": TWO_COLUMNS * 2,
    "no bin": "a\t\nb\tUnbinned\nc\t-1\n" + TWO_COLUMNS,
    "metabat": "ContigName\tClusterId\na\t0\n" + TWO_COLUMNS,
    "pieces": "007.concoct_part_0,9\n007.concoct_part_1,01\n007.concoct_part_2,01\n"
    "NA.concoct_part_0,01\n1e5,NA\n",
    "splits": "007_split_00001\t9\n007_split_00002\t01\n007_split_00003\t01\nNA_split_00001\t01\n"
    "1e5_split_00001\tNA\na_split_00001\tUNBINNED_ITEMS_BIN\n",
    "soft": "contig\tlength\tbin\tprobability\n007\t5\tNA\t0.2\n007\t5\t01\t0.8\n"
    "NA\t5\tNA\t0.5\nNA\t5\t01\t0.5\n"
    "1e5\t5\tNA\t1\na\t5\t01\t0.3\na\t5\tunbinned\t0.7\n",
}


def assigned(bins):
    hard = bins.hard()
    assert len(set(hard.contigs)) == len(hard.contigs)
    return {contig: name for contig, name in zip(hard.contigs, hard.bins, strict=True) if name != UNBINNED}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("assembly", [None, ["007", "NA", "1e5", "a", "b", "c"]])
def test_every_form_gives_the_same_bins(write, form, assembly):
    assert assigned(read_bins(write("dataset_1.dat", FORMS[form]), assembly)) == EXPECTED


@pytest.mark.parametrize(
    "content", [SWAPPED, "Sequenz\tGruppe\n" + TWO_COLUMNS, "007.0,01\n007.1,01\nNA,01\n1e5.0,NA\n"]
)
def test_the_assembly_settles_what_the_table_leaves_open(write, content):
    assert assigned(read_bins(write("bins", content), list(EXPECTED))) == EXPECTED


@pytest.mark.parametrize("names", [["NC_1.1", "NC_1.2"], ["a.concoct_part_0", "a.concoct_part_1"]])
def test_contigs_of_the_assembly_are_never_taken_for_pieces(write, names):
    assert read_bins(write("bins", f"{names[0]}\tA\n{names[1]}\tB\n"), [*names, "NC_1", "a"]).contigs == names


def test_numbers_for_both_contigs_and_bins_keep_their_order(write):
    assert assigned(read_bins(write("bins", "1\t2\n2\t2\n3\t1\n"), list("123"))) == {
        "1": "2",
        "2": "2",
        "3": "1",
    }


@pytest.mark.parametrize("content", ["", "\n", "contig\tbin\n", "@Version:0.9.1\n@@SEQUENCEID\tBINID\n"])
def test_no_bins_is_a_binning(write, content):
    assert read_bins(write("bins", content), ["a"]).contigs == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tA\nb\tA\na\tB\n", "line 3: contig 'a' is in both 'A' and 'B'"),
        ("contig\tbin\tlength\na\tA\t5\na\tA\t6\n", "line 3: contig 'a' is twice in 'A'"),
        ("contig\tbin\tprobability\na\tA\t0.9\na\tB\t0.9\n", "line 3: the probabilities of contig 'a'"),
        ("contig\tbin\tprobability\treason\na\tA\t0.4\na\tB\t0.4\n", "line 3: contig 'a' is in both"),
        ("contig\tbin\tprobability\na\tA\t90\n", "line 2: the probability"),
        ("contig\tlength\tbin\tlog_likelihood\na\t5\tA\t-3\n", "mglex posterior"),
        ("contig\tlength\na\t5\n", "no column 'bin'"),
        ("a\t5\t0.5\n", "3 columns and no header"),
        ("a\nb\n", "one column"),
        ("a\t5.988746\nb\t25.066412\nc\t0.000000\nd\t1.5\n", "seems to hold depths"),
        (
            "@SampleID:1\n@@SEQUENCEID\tBINID\na\t1\n@SampleID:2\n@@SEQUENCEID\tBINID\nb\t1\n",
            "line 4: a second",
        ),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(InputError, match=message):
        read_bins(write("bins", content))


def test_a_bin_named_like_a_missing_value_gets_a_warning(mglex, write, tmp_path):
    inputs = "--contigs", write("contigs", ">a\nAC\n>b\nGT\n"), "--bins", write("bins", "a\t1\nb\tNA\n")
    assert "took 'NA' for a bin's name" in mglex("extract", *inputs, "--output", tmp_path / "out")
    assert (tmp_path / "out/contig2bin.tsv").read_text() == "a\t1\nb\tNA\n"


@pytest.mark.parametrize(
    "name",
    [
        *("bin.unbinned", "bin.tooShort", "bin.lowDepth.fa", "maxbin.noclass", "UNBINNED_ITEMS_BIN"),
        *("MEGAHIT-MetaBAT2-a.unbinned.pooled", "a.unbinned.remaining", "a.unbinned.1", "unclustered"),
        *("rosella_bin_small_unbinned", "No_bin", "not binned", "unassigned", "-1"),
    ],
)
def test_what_other_programs_call_no_bin(write, name):
    bins = {"a": "0", "b": "Clostridia_unclassified"}
    files = [write(f"bins/{label}.fa", f">{contig}\nA\n") for contig, label in (bins | {"c": name}).items()]
    assert assigned(read_bins(files)) == bins
    assert assigned(read_bins(write("table", f"a\t0\nb\tClostridia_unclassified\nc\t{name}\n"))) == bins


@pytest.mark.parametrize("gap", ["NA", "nan", "#N/A"])
def test_a_gap_among_numbered_bins_is_no_bin(write, gap):
    path = write("bins", f"a\tbin.1\nb\tbin.20\nc\t{gap}\nd\tbin.3\n")
    assert list(assigned(read_bins(path))) == ["a", "b", "d"]


@pytest.mark.parametrize(
    ("content", "binned"),
    [
        ("a\t44\nb\t7\nc\t0\nd\t0\n", "ab"),
        ("a\t0\nb\t0\nc\t0\nd\t0\n", ""),
        ("contig bin\na\t44\nb\t7\nc\t0\nd\t0\n".replace(" ", "\t"), "abcd"),
        ("a,44\nb,7\nc,0\nd,0\n", "abcd"),
        ("a\t44\nc\t0\nd\t0\n", "acd"),
        ("a\t1\nb\t2\nc\t0\nd\t0\n", "abcd"),
        ("a\t3\nb\t3\nc\t3\nd\t0\n", "abcd"),
        ("a\t44\nb\t44\nc\t44\nd\t0\n", "abc"),
    ],
)
def test_zero_is_no_bin_only_in_a_table_like_metabats(write, content, binned):
    assert "".join(assigned(read_bins(write("bins", content), list("abcd")))) == binned


def test_past_the_limit_tiny_clusters_are_no_bins(write, monkeypatch):
    path = write("bins", "clustername\tcontigname\nA\ta\nA\tb\nB\tc\nC\td\n")
    assembly = list("abcd"), np.array([150_000, 50_000, 3000, 2000])
    assert len(assigned(read_bins(path, *assembly))) == 4
    monkeypatch.setattr("mglex_core.metagenome.formats.bins.MAX_BINS", 2)
    assert assigned(read_bins(path, *assembly)) == {"a": "A", "b": "A"}


def test_names_like_formulas_are_text_for_spreadsheets_and_read_back(mglex, write, rows, tmp_path):
    bins = {"@x": "=1+1", "-a": "'=b", "+1": "@SUM(A1)"}
    contigs = write("contigs", "".join(f">{name}\nACGTACGT\n" for name in bins))
    write_assignments(tmp_path / "a.tsv", Bins(list(bins), list(bins.values())))
    assert [(row["contig"], row["bin"]) for row in rows(tmp_path / "a.tsv")] == [
        ("'@x", "'=1+1"),
        ("'-a", "''=b"),
        ("+1", "'@SUM(A1)"),
    ]
    mglex("extract", "--contigs", contigs, "--bins", tmp_path / "a.tsv", "--output", tmp_path / "out")
    for name in ("contig2bin.tsv", "biobox.binning"):
        assert "@x\t=1+1" in (tmp_path / "out" / name).read_text()  # other programs match these names
        assert assigned(read_bins(tmp_path / "out" / name)) == bins


def test_fasta_files_and_their_folder_equal_the_table(write, tmp_path):
    files = [
        write("bins/01.fa.gz", gzip.compress(b">007 text\nACGT\n>NA\nAC\n")),
        write("bins/NA.FASTA", ">1e5\nA\n"),
        write("bins/bin.unbinned.fa", ">a\nA\n"),
    ]
    write("bins/NA.FASTA.fai", "1e5\t1\t5\t1\t2\n")
    write("bins/plot.png", b"\x89PNG")
    write("bins/.hidden.fa", ">007\nA\n")
    for source in (files, tmp_path / "bins"):
        assert assigned(read_bins(source)) == EXPECTED
        assert read_bins(source).lengths.tolist() == [4, 2, 1, 1]
    assert assigned(read_bins(files[1])) == {"1e5": "NA"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("B.fa", ">a\nA\n", "bins: contig 'a' is in both 'A' and 'B'; .* a folder for each"),
        ("A.fna", ">b\nA\n", "is bin 'A' too"),
        ("B.fa.gz", gzip.compress(b">b\nACGT\n")[:-12], "cut short"),
        ("B.fa", "ACGT\n", "not FASTA"),
    ],
)
def test_faults_in_a_folder(write, tmp_path, name, content, message):
    write("bins/A.fa", ">a\nA\n")
    write(f"bins/{name}", content)
    with pytest.raises(InputError, match=message):
        read_bins(tmp_path / "bins")


def test_two_tables_are_not_one_binning(write):
    with pytest.raises(InputError, match="not FASTA"):
        read_bins([write("one", "a\tA\n"), write("two", "b\tA\n")])


def test_bins_of_another_assembly():
    bins = Bins(["a", "b"], ["A", "A"], lengths=np.array([5, 6]))
    assert check_assembly(bins, ["c", "b", "a"], np.array([1, 6, 5]), "bins").tolist() == [2, 1]
    with pytest.raises(InputError, match="bins: contig 'b' is not in the assembly"):
        check_assembly(bins, ["a"], None, "bins")
    with pytest.raises(InputError, match="contig 'b' has length 6, but 7 in the assembly"):
        check_assembly(bins, ["a", "b"], np.array([5, 7]), "bins")


def test_row_order_does_not_change_the_hard_assignment(write):
    header, *lines = FORMS["soft"].splitlines(keepends=True)
    for seed in range(5):
        random.Random(seed).shuffle(lines)
        assert assigned(read_bins(write("bins", header + "".join(lines)))) == EXPECTED


CONTIGS = st.from_regex(r"""[0-9a-c"|é=@'+-][0-9a-c"|,;.#=']{0,5}""", fullmatch=True)
NAMES = st.text('01ab ./"\t,;é', min_size=1).map(str.strip).filter(bool) | st.just(UNBINNED)


@given(st.dictionaries(CONTIGS, st.tuples(NAMES, st.integers(0, 10_000), st.integers(1, 10**9))))
def test_assignments_survive_a_round_trip(tmp_path_factory, table):
    path = tmp_path_factory.mktemp("bins") / "assignments.tsv"
    names, chances, lengths = ([row[column] for row in table.values()] for column in range(3))
    reasons = ["too short" if name == UNBINNED else "" for name in names]
    write_assignments(
        path, Bins(list(table), names, np.array(chances) / 10_000, np.array(lengths, int), reasons)
    )
    found = read_bins(path)
    assert (found.contigs, found.bins, found.reasons) == (list(table), names, reasons)
    assert found.lengths.tolist() == lengths
    assert found.probabilities * 10_000 == pytest.approx(chances)
    assert not found.is_soft


@pytest.mark.parametrize(
    ("name", "skipped", "separator"),
    [
        ("cami1_low_amber/goofy_hypatia_2", 4, "\t"),
        ("cami1_low_amber/naughty_carson_2", 4, "\t"),
        ("cami1_low_amber/gsa_mapping.binning", 4, "\t"),
        ("dastool_gut/sample.human.gut_concoct_contigs2bin.tsv", 0, "\t"),
        ("dastool_gut/sample.human.gut_maxbin2_contigs2bin.tsv", 0, "\t"),
        ("dastool_gut/sample.human.gut_tetraESOM_contigs2bin.tsv", 0, "\t"),
        ("tables/concoct_clustering_gt1000.csv", 0, ","),
    ],
)
def test_real_tables(public_data, name, skipped, separator):
    path = public_data / "formats" / name
    lines = path.read_text().splitlines()[skipped:]
    assert assigned(read_bins(path)) == dict(line.split(separator)[:2] for line in lines)


def test_real_vamb_clusters(public_data):
    found = assigned(read_bins(public_data / "formats/tables/vamb_clusters_toy.tsv"))
    assert (len(found), found["s3"], Counter(found.values())["C4"]) == (11, "C2", 3)


def test_a_real_table_with_a_conflict(public_data):
    with pytest.raises(InputError, match="line 311: contig 'Ley3_66761_scaffold_8' is in both"):
        read_bins(public_data / "formats/dastool_gut/sample.human.gut_metabat_contigs2bin.tsv")
