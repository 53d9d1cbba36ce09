"""What a binning folder keeps for curation, and how its bins are named."""

import random

import pytest
from test_bin import fasta, read_fasta

from mglex_core import api
from mglex_core.io.fasta import read_fasta as read_batches
from mglex_core.metagenome.evidence.redundancy import find_joining


@pytest.fixture(scope="module")
def contigs(example):
    return read_fasta(example / "contigs.fasta")


@pytest.fixture(scope="module")
def result(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin") / "result"
    samples = sorted(example.glob("sample?.bam"))
    api.bin(
        contigs=example / "contigs.fasta", alignments=samples, prefix="gut", sample_id="S.1", output=folder
    )
    return folder


def test_the_prefix_and_the_sample_id_reach_every_file(result, rows):
    names = ["gut_bin_1", "gut_bin_2", "gut_bin_3"]
    assert sorted(path.stem for path in (result / "bins").iterdir()) == names
    assert [row["bin"] for row in rows(result / "summary.tsv")] == names
    assert {row["bin"] for row in rows(result / "assignments.tsv")} == {*names, "unbinned"}
    assert '"gut_bin_3"' in (result / "model.json").read_text()
    assert "@SampleID:S.1\n" in (result / "biobox.binning").read_text()


def test_each_contig_is_described(result, contigs, rows):
    described, depths = rows(result / "contigs.tsv"), rows(result / "coverage.tsv")
    genes = rows(result / "markers.tsv")
    for row, assigned, depth in zip(described, rows(result / "assignments.tsv"), depths, strict=True):
        bases = contigs[row["contig"]].upper()
        assert (row["contig"], row["bin"]) == (assigned["contig"], assigned["bin"])
        assert float(row["gc"]) == pytest.approx((bases.count("G") + bases.count("C")) / len(bases), abs=0.01)
        assert row["depth_sample2"] == depth["sample2"]
        assert row["markers"] == ",".join(gene["marker"] for gene in genes if gene["contig"] == row["contig"])
        assert row["next_bin"] != row["bin"]
        if row["next_bin"] and row["bin"] != "unbinned":
            assert 0 < float(row["next_probability"]) < 1.001 - float(row["probability"])
    unbinned = [row["contig"] for row in described if row["bin"] == "unbinned"]
    assert read_fasta(result / "unbinned.fasta") == {name: contigs[name] for name in unbinned} != {}


def test_groups_that_are_too_small_are_kept(example, mglex, rows, tmp_path):
    evidence = ["--contigs", example / "contigs.fasta", "--coverage", example / "coverage.tsv"]
    mglex("bin", *evidence, "--no-markers", "--min-bin-size", 400_000, "--output", tmp_path)
    truth = {row["contig"]: row["bin"] for row in rows(example / "truth.tsv")}
    largest = [truth[row["contig"]] for row in rows(tmp_path / "contigs.tsv") if row["group"] == "group_1"]
    assert max(map(largest.count, largest)) > 0.9 * len(largest) > 20


def test_an_edited_binning_is_summarized_from_the_folder(result, example, mglex, rows, write, tmp_path):
    edited = write(
        "edited.tsv", (result / "contigs.tsv").read_text().replace("\tgut_bin_3\t", "\tgut_bin_2\t")
    )
    evidence = ["--coverage", result / "coverage.tsv", "--markers", result / "markers.tsv"]
    mglex(
        "summarize", "--contigs", example / "contigs.fasta", *evidence, "--bins", edited, "--output", tmp_path
    )
    first, *others = rows(result / "summary.tsv")
    merged, kept = rows(tmp_path / "summary.tsv")
    assert int(merged["size"]) == sum(int(row["size"]) for row in others)
    assert (kept["size"], kept["depth_sample1"]) == (first["size"], first["depth_sample1"])


def test_the_depths_are_those_of_coverage_and_may_lie_in_the_folder(result, example, mglex, tmp_path):
    contigs, table = ["--contigs", example / "contigs.fasta"], tmp_path / "coverage.tsv"
    mglex("coverage", *contigs, "--alignments", *sorted(example.glob("sample?.bam")), "--output", table)
    mglex("bin", *contigs, "--coverage", table, "--no-markers", "--output", tmp_path)
    assert table.read_bytes() == (result / "coverage.tsv").read_bytes()


def test_the_folder_itself_is_no_binning(result, example, refused, tmp_path):
    inputs = ["--contigs", example / "contigs.fasta", "--bins", result]
    assert "such as its bins/" in refused("extract", *inputs, "--output", tmp_path)


def test_refine_compares_each_given_bin_with_its_successor(result, example, mglex, rows, tmp_path):
    evidence = ["--contigs", example / "contigs.fasta", "--coverage", result / "coverage.tsv"]
    evidence += ["--markers", result / "markers.tsv"]
    given = ["--bins", example / "bins-joined.tsv", result / "bins", "--binning-names", "other", "ours"]
    mglex("refine", *evidence, *given, "--output", tmp_path)
    before, after = (
        {row["bin"]: row for row in rows(folder / "summary.tsv")} for folder in (result, tmp_path)
    )
    compared = rows(tmp_path / "given_bins.tsv")
    assert [row["given_bin"] for row in compared if row["binning"] == "ours"] == list(before)
    assert int(compared[0]["given_size"]) > 1.5 * int(compared[0]["size"])
    for row in compared:
        for column in ("size", "completeness", "contamination"):
            assert row[column] == after[row["bin"]][column]
            assert row["binning"] == "other" or row[f"given_{column}"] == before[row["given_bin"]][column]


def test_joined_assemblies_are_recognised_and_name_their_bins(contigs, mglex, rows, write, tmp_path):
    joined = write(
        "joined", fasta({f"S-{n}:{name}": bases for n in (1, 2) for name, bases in contigs.items()})
    )
    command = ["bin", "--contigs", joined, "--output", tmp_path / "out"]
    assert "--split-by ':'" in mglex(*command, "--prefix", "gut")
    binned = [row for row in rows(tmp_path / "out/assignments.tsv") if row["bin"] != "unbinned"]
    assert len({row["bin"] for row in binned}) == 6
    assert all(row["bin"].startswith(f"gut_S_{row['contig'][2]}_bin_") for row in binned)
    assert "--split-by" not in mglex(*command, "--no-split")


@pytest.mark.parametrize(
    ("pattern", "separator"),
    [
        ("S{sample}C{number}", "C"),
        ("gut_{sample}_k141_{number}", "_k"),
        ("a.{sample}_NODE_{number}_length_9_cov_{number}.5", "_"),
        ("k141_{sample}{number}", None),
    ],
)
def test_the_separator_is_found_on_either_strand(pattern, separator, contigs, write):
    other_strand = str.maketrans("ACGT", "tgca")
    joined = {
        pattern.format(sample=sample, number=number): bases[::-1].translate(other_strand) if sample else bases
        for sample in (0, 1)
        for number, bases in enumerate(contigs.values())
    }
    found = find_joining(list(joined), read_batches(write("joined", fasta(joined))))
    assert (found and found.separator) == separator


@pytest.mark.parametrize("copies", [1, 2])
def test_one_assembly_is_not_split_whatever_its_names(copies, contigs, write):
    """Two copies stand for strains, which names do not sort."""
    rng = random.Random(1)
    kinds = "contig", "scaffold"
    named = {
        f"{rng.choice(kinds)}_{number}": bases for number, bases in enumerate([*contigs.values()] * copies)
    }
    assert find_joining(list(named), read_batches(write("named", fasta(named)))) is None
