"""Other programs' depth tables, and joining them."""

import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mglex_core.errors import InputError
from mglex_core.metagenome.evidence.coverage import Coverage, lengths_differ
from mglex_core.metagenome.formats.coverage import read_coverage, write_coverage
from mglex_core.metagenome.formats.coverage_headers import sample_name_problem
from mglex_core.metagenome.steps.evidence import load_evidence

OURS = "contig|length|x|y|x-var|y-var/007|1000|1.5|2|3|4/NA|2000|0|2.5|0|5"
METABAT = (
    "contigName|contigLen|totalAvgDepth|x|x-var|y|y-var/007 a note|1000|3.5|1.5|3|2|4/NA|2e3|2.5|0|0|2.5|5"
)
MOSDEPTH = "chrom|length|bases|mean|min|max/007|1000|1500|1.50|0|9/{}total|1000|1500|1.50|0|9/"
TWO, ONE = [[1.5, 2], [0, 2.5]], [[1.5], [0]]


def tabs(text):
    return text.replace("|", "\t").replace("/", "\n").replace("\\", "/") + "\n"


@pytest.fixture
def table(write):
    return lambda text, name="dataset_1.dat": write(name, tabs(text))


@pytest.fixture
def joined(mglex, tmp_path):
    def run(*arguments):
        mglex("coverage", "--output", tmp_path / "out.tsv", *arguments)
        return read_coverage(tmp_path / "out.tsv")

    return run


KINDS = {
    "ours": (OURS, ["x", "y"], TWO, True),
    "MetaBAT, fairy": (METABAT, ["x", "y"], TWO, True),
    "MetaBAT, no variance": (
        "contigName|contigLen|totalAvgDepth|x/007|1000|1.5|1.5/NA|2000|0|0",
        ["x"],
        ONE,
        True,
    ),
    "Vamb": ("contigname|x|y/007|1.5|2/NA|0|2.5", ["x", "y"], TWO, False),
    "numbered samples": ("Contig|1|2/007|1.5|2/NA|0|2.5", ["1", "2"], TWO, False),
    "no corner cell": ("|x|y/007|1.5|2/NA|0|2.5", ["x", "y"], TWO, False),
    "row numbers": ("|contig|x|y/0|007|1.5|2/1|NA|0|2.5", ["x", "y"], TWO, False),
    "columns moved": ("x|length|y|contig/1.5|1000|2|007/0|2000|2.5|NA", ["x", "y"], TWO, True),
    "through R": (
        "contigName|contigLen|Total Avg Depth|x|x.var/007|1000|1.5|1.5|3/NA|2000|0|0|0",
        ["x"],
        ONE,
        True,
    ),
    "empty columns, notes": ("|contig|x||y|Notes/|007|1.5||2|seen/|NA|0||2.5", ["x", "y"], TWO, False),
    "no header": ("007|1.5|2/NA|0|2.5", ["sample1", "sample2"], TWO, False),
    "aemb": ("007|1.500000/NA|0.000000", ["sample1"], ONE, False),
    "CoverM": ("Contig|c.fa\\x Mean|y Trimmed Mean/007|1.5|2/NA|0|2.5", ["c.fa/x", "y"], TWO, False),
    "CoverM, many methods": (
        "Contig|x Read Count|x Trimmed Mean|x Mean|x Variance|x Length|x TPM/"
        "007|15|1|1.5|3|1000|1e6/NA|0|0|0|0|2000|0",
        ["x"],
        ONE,
        True,
    ),
    "CoverM with notes": ("Contig|x Mean|x Variance|Notes/007|1.5|3|seen/NA|0|0", ["x"], ONE, False),
    "CONCOCT": (
        "contig|cov_mean_sample_x|cov_mean_sample_y/007.concoct_part_0|1|2/NA.concoct_part_0|0|2.5/007.concoct_part_1|2|2",
        ["x", "y"],
        TWO,
        False,
    ),
    "anvi'o": ("contig|x/007_split_00001|1/007_split_00002|2/NA_split_00001|0", ["x"], ONE, False),
    "early CONCOCT": (
        "contig|length|cov_mean_sample_x|percentage_covered_sample_x/007|1000|1.5|70/NA|2000|0|0",
        ["x"],
        ONE,
        True,
    ),
    "BBMap": (
        "#ID|Avg_fold|Length|Ref_GC|Covered_percent|Plus_reads|Std_Dev/"
        "007 flag=1|1.5|1000|0.5|70|9|1/NA|0|2000|0.4|0|0|0",
        ["sample1"],
        ONE,
        True,
    ),
    "BBMap in words": (
        "ID|Avg fold|Length|Covered percent/007|1.5|1000|70/NA|0|2000|0",
        ["sample1"],
        ONE,
        True,
    ),
    "samtools": (
        "#rname|startpos|endpos|numreads|covbases|coverage|meandepth/007|1|1000|15|700|70|1.5/NA|1|2000|0|0|0|0",
        ["sample1"],
        ONE,
        True,
    ),
    "mosdepth": (
        MOSDEPTH.format("007_region|500|9|0.02|0|1/NA|2000|0|0.00|0|0/") + "total_region|500|9|0.02|0|1",
        ["sample1"],
        ONE,
        True,
    ),
    "Flye": (
        "#seq_name|length|cov.|circ.|repeat|mult.|alt_group|graph_path/007|1000|1.5|N|N|1|*|*,1,*/NA|2000|0|Y|N|1|*|2",
        ["sample1"],
        ONE,
        True,
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_table(table, kind):
    text, samples, depth, has_lengths = KINDS[kind]
    result = read_coverage(table(text))
    assert (result.names, result.samples, result.depth.tolist()) == (["007", "NA"], samples, depth)
    assert result.lengths.tolist() == [1000, 2000] if has_lengths else result.lengths is None


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\t", ",").encode("utf-16"),
        lambda text: text.replace("\t", ";").replace(".", ",").encode(),
        lambda text: (
            "Depths\n\n" + text.replace("contig", " CONTIG").replace("\nNA", "\n\t\t\nNA")
        ).encode(),
    ],
)
@pytest.mark.parametrize("text", [OURS, METABAT])
def test_tables_as_people_save_them(write, text, save):
    result = read_coverage(write("depth", save(tabs(text))))
    assert (result.samples, result.depth.tolist()) == (["x", "y"], TWO)
    assert result.variance.tolist() == [[3, 4], [0, 5]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a|1000|15|0/b|2000|3|1/*|0|0|4", "idxstats"),
        ("a|1000|15|0/b|2000|3|1", "idxstats"),
        ("a|1000|1.5/b|2000|3", "could be lengths"),
        ("a|0|1000|1.5/b|0|2000|3", "could be lengths"),
        ("contig|length|mapped|unmapped/a|1000|15|0", "'mapped' does not seem"),
        ("contig|length|AA|AC/a|1000|15|0", "'AA' does not seem"),
        ("contig|x|GC/a|1.5|0.4", "'GC' does not seem"),
        ("Contig|x Read Count|x TPM/a|15|1e6", "method 'mean'"),
        ("Sample|Contig|Mean/x|a|1.5", "rows are samples"),
        ("Genome|x Mean/a|1.5", "rows are genomes"),
        ("#rname|startpos|endpos|meandepth/a|50|90|1.5", "line 2: the depth is of a region"),
        ("contig|x/a|1/b|2/a|1", "line 4: contig 'a' occurs twice"),
        ("contig|x|x/a|1|2", "two samples are named 'x'"),
        ("contig|x|y-var/a|1|2", "'y-var' has no sample"),
        ("contig|x/a|-1", "line 2: the depth in column 2 is '-1'"),
        ("contig|x|y/a|1|2/b|1", "line 3: the depth in column 3 is empty"),
        ("a|NA/b|2", "line 1: the depth in column 2 is 'NA'"),
        ("c1|#DIV0!/c2|2", "line 1: the depth in column 2"),
        ("c1|/c2|2/c3|1", "row above this one has no depth"),
        ("length|x/1000|2.5", "rows are lengths"),
        ("a|0/b|12/c|12", "numbers of bins"),
        ("chrom|length|bases|mean/a|3|6|2/b|3|6|2", "line 3: the table seems cut short"),
        ("contig_id|cluster_id/a|0", "'cluster_id' does not seem"),
        ("clustername|contigname/7|a", "'clustername' does not seem"),
        ("@@SEQUENCEID|BINID/a|7", "'BINID' does not seem"),
        ("contig|length/a|1000", "no column of depths"),
    ],
)
def test_what_is_not_depth_is_refused(table, text, cause):
    with pytest.raises(InputError, match=cause):
        read_coverage(table(text))


def test_the_assembly_tells_pieces_from_contigs(table):
    path = table("contig|x/a.0|1/a.1|2/cov_3.5|4/b.concoct_part_0|5")
    assert read_coverage(path).names == ["a.0", "a.1", "cov_3.5", "b"]
    result = read_coverage(path, ["a", "cov_3", "cov_3.5", "b.concoct_part_0"])
    assert (result.names, result.depth.tolist()) == (["a", "cov_3.5", "b.concoct_part_0"], [[1.5], [4], [5]])
    weighted = table("contig|length|x/a.concoct_part_0|100|1/a.concoct_part_1|300|5")
    assert read_coverage(weighted).depth.tolist() == [[4]]


@pytest.mark.parametrize(
    ("listed", "is_cut"), [("a", True), ("abc", True), ("ab", False), ("abcd", False), ("bac", False)]
)
def test_a_table_cut_short_is_no_length_filter(table, write, listed, is_cut):
    lengths = {"a": 2400, "b": 2100, "c": 1400, "d": 1100, "e": 900}
    contigs = write("c.fa", "".join(f">{name}\n{'A' * length}\n" for name, length in lengths.items()))
    inputs = {"contigs": contigs, "coverage": table("/".join(f"{name}|1.5" for name in listed)), "threads": 1}
    if is_cut:
        with pytest.raises(InputError, match="cut short"):
            load_evidence(**inputs)
    else:
        assert np.sum(load_evidence(**inputs).depth == 1.5) == len(listed)


def test_tables_join_by_name(table, joined):
    tables = table(MOSDEPTH.format(""), "m.txt"), table(METABAT), table("NA|7/007|6", "z.tsv.gz")
    result = joined("--tables", *tables)
    assert (result.names, result.lengths.tolist()) == (["007", "NA"], [1000, 2000])
    assert (result.samples, result.depth.tolist()) == (
        ["m", "x", "y", "z"],
        [[1.5, 1.5, 2, 6], [0, 0, 2.5, 7]],
    )
    np.testing.assert_array_equal(result.variance[0], [np.nan, 3, 4, np.nan])
    assert joined("--tables", *tables, "--format", "metabat").variance[0] == pytest.approx([1.59, 3, 4, 7.44])
    assert joined("--tables", *tables, "--names", *"abcd").samples == list("abcd")
    assert joined("--tables", *tables, "--names", *"abc").samples == list("axyc")


def test_contigs_give_rows_and_lengths(table, write, joined):
    plain = table("c|3.0/b|2.0/a|1.0", "reads.tsv")
    assert joined("--tables", plain).lengths is None
    contigs = write("c.fa", ">a\nAC\n>b\nACG\n")
    result = joined("--tables", plain, "--contigs", contigs)
    assert (result.names, result.lengths.tolist(), result.depth.tolist()) == (["a", "b"], [2, 3], [[1], [2]])
    sparse = table("chrom|length|bases|mean/b|3|6|2/total|3|6|2")
    assert joined("--tables", sparse, "--contigs", contigs).depth.tolist() == [[0], [2]]


def test_a_contig_that_mosdepth_omits_has_no_reads(table):
    result = read_coverage(table(MOSDEPTH.format("")), ["empty", "007"])
    assert (result.names, result.depth.tolist()) == (["007", "empty"], [[1.5], [0]])


def test_lengths_that_metabat_rounded_fit_their_contigs(table, write, joined, refused, tmp_path):
    depth = table("contigName|contigLen|totalAvgDepth|x|x-var/a|1.12675e+06|2|2|2")
    contigs = write("c.fa", ">a\n" + "A" * 1_126_753)
    assert joined("--tables", depth, "--contigs", contigs).lengths.tolist() == [1_126_753]
    assert load_evidence(contigs=contigs, coverage=depth, threads=1).depth.tolist() == [[2]]
    other = write("c.fa", ">a\n" + "A" * 1_126_756)
    assert "1126756" in refused(
        "coverage", "--tables", depth, "--contigs", other, "--output", tmp_path / "no"
    )


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [
        (1_943_112, 1_943_112, False),
        (1_943_112, 1_943_110, False),
        (1_943_112, 1_943_113, True),
        (1_943_112, 1_943_120, True),
        (123_456_789, 123_456_789, False),
        (123_456_789, 123_457_000, False),
        (999_991, 999_990, True),
        (0, 1_943_112, False),
    ],
)
def test_only_rounding_and_unknown_lengths_are_excused(first, second, differ):
    assert lengths_differ(np.array([first, second]), np.array([second, first])).tolist() == [differ] * 2


def test_tables_that_do_not_fit_are_refused(table, refused, tmp_path):
    def refusal(*arguments):
        return refused("coverage", "--output", tmp_path / "out.tsv", *arguments)

    ours, plain = table(OURS, "ours"), table("007|1.5", "plain")
    assert "'NA' has 9 bases here" in refusal("--tables", ours, table("contig|length|z/007|1000|1/NA|9|1"))
    assert "'NA' is in an earlier file" in refusal("--tables", ours, plain)
    assert "two samples are named 'x'" in refusal("--tables", ours, ours)
    assert "needs --contigs" in refusal("--tables", plain, "--format", "metabat")
    assert "or --alignments" in refusal("--tables", ours, "--min-mapq", 5)
    assert "only one of" in refusal("--tables", ours, "--alignments", plain)
    assert "give --reads, --alignments" in refusal()


@pytest.mark.parametrize(
    "header",
    [
        "NODE_1_length_4_cov_12.5",
        "NODE_1_length_4_cov_12.500000_g0_i0",
        "k141_7 flag=1 multi=12.5000 len=4",
        "contig_1 length=4 depth=12.50x",
        "edge_1 dp:f:12.5",
    ],
)
def test_depth_from_the_assembler(write, joined, refused, tmp_path, header):
    result = joined("--contigs", write("c.fa", f">{header}\nACGT\n"))
    assert (result.lengths.tolist(), result.depth.tolist()) == ([4], [[12.5]])
    contigs = write("c.fa", f">{header}\nACGT\n>contig_2\nACGT\n")
    assert "not every header" in refused("coverage", "--contigs", contigs, "--output", tmp_path / "no.tsv")


@given(st.data())
def test_tables_survive_a_round_trip(tmp_path_factory, data):
    names = data.draw(st.lists(st.text("aN01e.-_\"',;", min_size=1, max_size=5), unique=True, max_size=6))
    sample_names = st.lists(st.text("xyZ1=+ .,;\"'$", min_size=1, max_size=5), min_size=1, max_size=4)
    samples = data.draw(sample_names.filter(lambda names: not sample_name_problem(names)))
    values = arrays(np.float32, (2, len(names), len(samples)), elements=st.floats(0, 2**30, width=32))
    coverage = Coverage(names, np.arange(len(names)), samples, *data.draw(values))
    path = tmp_path_factory.mktemp("trip") / "depth.tsv"
    write_coverage(path, coverage, data.draw(st.sampled_from(["mglex", "metabat"])))
    result = read_coverage(path)
    assert (result.names, result.samples) == (names, samples)
    assert (result.depth == coverage.depth).all()
    assert (result.variance == coverage.variance).all()


@pytest.mark.parametrize(
    ("name", "first_line", "columns"),
    [
        ("tables/6.aemb.tsv", 0, slice(1, 2)),
        ("tables/7.aemb.tsv", 0, slice(1, 2)),
        ("tables/8.aemb.tsv", 0, slice(1, 2)),
        ("tables/coverm_mean.tsv", 0, slice(1, 2)),
        ("tables/concoct_coverage_table.tsv", 1, slice(1, 17)),
        ("tables/jgi_depth.txt", 1, slice(3, 4)),
        ("tables/samtools_coverage.tsv", 1, slice(6, 7)),
        ("concoct_small/coverage", 1, slice(1, 17)),
        ("bam/metabat/contigs_depth.txt", 1, slice(3, 4)),
    ],
)
def test_public_tables(public_data, name, first_line, columns):
    path = public_data / "formats" / name
    cells = [line.split("\t") for line in path.read_text().splitlines()[first_line:]]
    result = read_coverage(path)
    assert result.names == [row[0] for row in cells]
    np.testing.assert_allclose(result.depth, np.array([row[columns] for row in cells], float), rtol=1e-6)


def test_public_summaries_and_counts(public_data):
    folder = public_data / "formats"
    result = read_coverage(folder / "tables" / "noalignments.mosdepth.summary.txt")
    assert (result.names, result.depth.item()) == (["NC_000962.3"], pytest.approx(34717 / 4411532))
    with pytest.raises(InputError, match="idxstats"):
        read_coverage(folder / "tables" / "samtools_idxstats.tsv")
    with pytest.raises(InputError, match="occurs twice"):  # bedtools' histogram
        read_coverage(folder / "bam" / "concoct" / "ten_reads_two_contigs-s.coverage")
