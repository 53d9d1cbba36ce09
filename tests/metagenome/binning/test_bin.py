"""`bin` and `refine` through the command, on the example."""

import random
from collections import Counter

import pytest
import yaml

from mglex_core import api

FILES = {"assignments.tsv", "model.json", "run.yml", "summary.tsv", "report.pdf"}
FILES |= {"bins", "contig2bin.tsv", "biobox.binning"}
FILES |= {"contigs.tsv", "coverage.tsv", "markers.tsv", "unbinned.fasta"}


def read_fasta(path):
    records = (record.partition("\n") for record in path.read_text().split(">")[1:])
    return {header.split()[0]: bases.replace("\n", "") for header, _, bases in records}


def fasta(contigs):
    return "".join(f">{name}\n{bases}\n" for name, bases in contigs.items())


def bins_of(assignments):
    return {row["contig"]: row["bin"] for row in assignments}


@pytest.fixture(scope="module")
def contigs(example):
    return read_fasta(example / "contigs.fasta")


@pytest.fixture(scope="module")
def genomes(example, contigs, rows):
    """Each one's contigs, end to end."""
    truth = bins_of(rows(example / "truth.tsv"))
    return {
        genome: "".join(contigs[name] for name in contigs if truth[name] == genome)
        for genome in sorted({*truth.values()})
    }


@pytest.fixture(scope="module")
def evidence(example):
    return ["--contigs", example / "contigs.fasta", "--coverage", example / "coverage.tsv"]


@pytest.fixture(scope="module")
def result(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin") / "result"
    api.bin(contigs=example / "contigs.fasta", coverage=example / "coverage.tsv", output=folder, threads=1)
    return folder


@pytest.fixture
def binned(mglex, rows, tmp_path):
    def run(*arguments, tool="bin"):
        mglex(tool, *arguments, "--output", tmp_path / "out")
        return rows(tmp_path / "out" / "assignments.tsv")

    return run


@pytest.fixture
def whole_genomes(example, rows):
    """How many of the example's genomes have a bin with 90% of their bases that is 95% pure."""
    truth = bins_of(rows(example / "truth.tsv"))

    def count(assignments):
        held, sizes = Counter(), Counter()
        for row in assignments:
            held[row["bin"], truth[row["contig"]]] += int(row["length"])
            sizes[truth[row["contig"]]] += int(row["length"])
        totals = Counter()
        for (name, _), bases in held.items():
            totals[name] += bases
        return sum(
            name != "unbinned" and bases > 0.95 * totals[name] and bases > 0.9 * sizes[genome]
            for (name, genome), bases in held.items()
            if genome.startswith("genome")
        )

    return count


def test_the_genomes_are_recovered_and_every_contig_is_accounted_for(result, rows, contigs, whole_genomes):
    assignments = rows(result / "assignments.tsv")
    assert {path.name for path in result.iterdir() if not path.name.startswith(".")} == FILES
    assert whole_genomes(assignments) == 3
    assert [row["contig"] for row in assignments] == list(contigs)
    for row in assignments:
        assert (row["bin"] == "unbinned") == bool(row["reason"])
        assert (row["reason"] == "too_short") == (len(contigs[row["contig"]]) < 1000)
        assert row["bin"] == "unbinned" or float(row["probability"]) >= 0.6


def test_the_files_agree(result, rows, contigs):
    bins, summary = bins_of(rows(result / "assignments.tsv")), rows(result / "summary.tsv")
    assert [row["bin"] for row in summary] == ["bin_1", "bin_2", "bin_3"]
    for row in summary:
        members = {name: contigs[name] for name in bins if bins[name] == row["bin"]}
        assert read_fasta(result / "bins" / f"{row['bin']}.fasta") == members
        assert int(row["size"]) == sum(map(len, members.values()))
    record = yaml.safe_load((result / "run.yml").read_text())
    assert record["samples"] == ["sample1", "sample2", "sample3"]
    assert record["counts"]["binned_bases"] == sum(int(row["size"]) for row in summary)


def test_the_stored_model_places_sure_contigs_in_the_same_bins(result, evidence, mglex, rows, tmp_path):
    mglex("classify", *evidence, "--model", result / "model.json", "--output", tmp_path / "likelihood")
    outputs = ["--output", tmp_path / "posterior", "--assignments", tmp_path / "again"]
    mglex("posterior", "--likelihood", tmp_path / "likelihood", *outputs)
    sure = [
        row
        for row in rows(result / "assignments.tsv")
        if not row["reason"] and float(row["probability"]) > 0.99
    ]
    assert len(sure) > 100
    assert bins_of(sure).items() <= bins_of(rows(tmp_path / "again")).items()


def test_threads_change_no_byte(result, evidence, mglex, tmp_path):
    mglex("bin", *evidence, "--threads", 3, "--output", tmp_path / "out")
    for name in FILES - {"bins"}:
        assert (tmp_path / "out" / name).read_bytes() == (result / name).read_bytes()


def test_many_genomes_with_real_markers_on_any_number_of_threads(mglex, rows, write, tmp_path):
    community = "synthetic: [{count: 24, size: 700000, size_spread: 0}]\nmarkers: true\ncontig_length: 1500\n"
    mglex(
        "simulate",
        "--community",
        write("community", community + "depth: 30"),
        "--seed",
        1,
        "--output",
        tmp_path / "in",
    )
    inputs = ["--contigs", tmp_path / "in/contigs.fasta", "--coverage", tmp_path / "in/coverage.tsv"]
    for threads in (1, 3):
        mglex("bin", *inputs, "--threads", threads, "--output", tmp_path / f"out{threads}")
    assignments = [rows(tmp_path / name / "assignments.tsv") for name in ("out1", "out3")]
    assert assignments[0] == assignments[1]
    assert len(assignments[0]) > 5000  # or one thread would do all the work
    truth, summary = bins_of(rows(tmp_path / "in/truth.tsv")), rows(tmp_path / "out1/summary.tsv")
    pairs = Counter((row["bin"], truth[row["contig"]]) for row in assignments[0] if not row["reason"])
    assert sum(count for _, count in pairs.most_common(24)) > 0.95 * len(truth)
    assert sum(row["grade"] != "low" for row in summary) >= 20


def test_order_strand_and_letter_case_change_nothing(result, example, contigs, binned, rows, write):
    names = random.Random(1).sample(list(contigs), len(contigs))
    other_strand = {name: contigs[name][::-1].translate(str.maketrans("ACGT", "tgca")) for name in names}
    table = [line.split("\t") for line in (example / "coverage.tsv").read_text().splitlines()]
    depths = "".join("\t".join([*cells[:2], *cells[4:1:-1]]) + "\n" for cells in [table[0], *table[:0:-1]])
    found = binned("--contigs", write("contigs", fasta(other_strand)), "--coverage", write("depth", depths))
    assert sorted(found, key=lambda row: row["contig"]) == sorted(
        rows(result / "assignments.tsv"), key=lambda row: row["contig"]
    )


@pytest.mark.parametrize("source", ["alignments", "composition alone", "taxonomy"])
def test_other_evidence(source, example, evidence, binned, mglex, whole_genomes, tmp_path):
    options = evidence[:2]
    if source == "alignments":
        options += ["--alignments", *sorted(example.glob("sample?.bam"))]
    if source == "taxonomy":
        labels = ["--annotations", example / "kraken2.txt", "--taxdump", example / "taxdump"]
        mglex("taxonomy", *labels, "--output", tmp_path / "taxonomy")
        options = [*evidence, "--taxonomy", tmp_path / "taxonomy"]
    assert whole_genomes(binned(*options)) == 3


def test_bins_under_the_least_size_are_not_reported(evidence, binned, tmp_path):
    found = binned(*evidence, "--min-bin-size", 400_000)
    assert Counter(row["reason"] for row in found).most_common(1)[0][0] == "bin_too_small"
    assert set(bins_of(found).values()) == {"unbinned"}
    assert not list((tmp_path / "out" / "bins").iterdir())


@pytest.mark.parametrize("count", [1, 2, 10])
def test_a_few_contigs(count, contigs, binned, write):
    few = dict(sorted(contigs.items(), key=lambda pair: -len(pair[1]))[:count]) | {"gap": "N" * 5000}
    reasons = [row["reason"] for row in binned("--contigs", write("few", fasta(few)))]
    assert reasons[-1] == "no_kmers"
    assert all(reasons)


def test_a_genome_in_one_contig_is_a_bin(genomes, binned, write):
    found = bins_of(binned("--contigs", write("genomes", fasta(genomes))))
    assert sorted(found[f"genome_{number}"] for number in (1, 2, 3)) == ["bin_1", "bin_2", "bin_3"]


@pytest.mark.parametrize("pieces", [4, 10, 20])
def test_genomes_in_a_few_long_contigs(pieces, genomes, binned, write):
    cut = {
        f"{name}.{piece}": bases[piece * len(bases) // pieces : (piece + 1) * len(bases) // pieces]
        for name, bases in genomes.items()
        for piece in range(pieces)
        if name.startswith("genome")
    }
    depths = "contig\tsample\n" + "".join(f"{name}\t{8 + int(name[7]) + len(name) % 2}\n" for name in cut)
    files = ["--contigs", write("cut", fasta(cut)), "--coverage", write("depths", depths)]
    found = [row for row in binned(*files) if row["bin"] != "unbinned"]
    pairs = {(row["bin"], row["contig"].split(".")[0]) for row in found}
    assert len(found) >= 2 * pieces
    assert len(dict(pairs)) == len(pairs)


def test_small_parts_of_three_genomes_do_not_make_one_bin(genomes, mglex, write, tmp_path):
    cut = {
        f"{name}.{at}": bases[at : at + 3000]
        for name, bases in genomes.items()
        for at in range(0, 90_000, 3000)
        if name.startswith("genome")
    }
    notes = mglex("bin", "--contigs", write("cut", fasta(cut)), "--no-markers", "--output", tmp_path / "out")
    assert "no bin was found: the commonest reason is bin_too_small; see --min-bin-size" in notes


def test_bin_replaces_all_that_refine_wrote(example, evidence, binned, refused, tmp_path):
    binned(*evidence, "--bins", example / "bins-joined.tsv", tool="refine")
    assert "also an input" in refused(
        "refine", *evidence, "--bins", tmp_path / "out/bins", "--output", tmp_path / "out"
    )
    binned(*evidence)
    assert not (tmp_path / "out" / "changes.tsv").exists()


def test_joined_assemblies_are_kept_apart(contigs, binned, refused, write, tmp_path):
    joined = write(
        "joined", fasta({f"S{n}:{name}": bases for n in (1, 2) for name, bases in contigs.items()})
    )
    found = binned("--contigs", joined, "--split-by", ":")
    pairs = {(row["bin"], row["contig"][:2]) for row in found if row["bin"] != "unbinned"}
    assert len(pairs) == len(dict(pairs)) == 6
    assert "has no '|'" in refused("bin", "--contigs", joined, "--split-by", "|", "--output", tmp_path / "no")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--alignments", "a.bam"], "takes the place of --coverage"),
        (["--coverage", "more.tsv"], "--coverage takes one value"),
        (["--names", "a"], "--names needs --alignments"),
        (["--markers", "m.tsv", "--no-markers"], "not both"),
        (["--min-probability", 2], "--min-probability"),
    ],
)
def test_options_that_clash(options, cause, evidence, refused, tmp_path):
    assert cause in refused("bin", *evidence, *options, "--output", tmp_path / "out")


@pytest.mark.parametrize(("given", "change"), [("bins-joined.tsv", "split"), ("bins-split.tsv", "merged")])
def test_refine_mends_bins_and_says_how(
    given, change, example, evidence, binned, rows, whole_genomes, tmp_path
):
    found = binned(*evidence, "--bins", example / given, tool="refine")
    changes = rows(tmp_path / "out" / "changes.tsv")
    assert whole_genomes(found) == 3
    assert {change, "kept", "recruited"} <= {row["change"] for row in changes}
    assert sum(int(row["bases"]) for row in changes if row["bin"] != "unbinned") == sum(
        int(row["length"]) for row in found if row["bin"] != "unbinned"
    )


def test_refine_takes_several_binnings_and_folders(
    example, result, evidence, binned, rows, whole_genomes, tmp_path
):
    found = binned(*evidence, "--bins", example / "bins-joined.tsv", result / "bins", tool="refine")
    assert whole_genomes(found) == 3
    assert {row["binning"] for row in rows(tmp_path / "out" / "changes.tsv")} == {"bins-joined.tsv", "bins"}


def test_refine_refuses_bins_of_another_assembly(evidence, refused, write, tmp_path):
    bins = write("bins", "contig\tbin\nelsewhere\tA\n")
    assert "elsewhere" in refused("refine", *evidence, "--bins", bins, "--output", tmp_path / "out")
