"""Depths and links from reads, against the places that the reads were taken from."""

import numpy as np
import pytest
from made_reads import fasta, fastq, genome, mutated, reverse, sequenced

from mglex_core.io import fastq as read_files
from mglex_core.io.fasta import Sequences
from mglex_core.metagenome.formats.coverage import read_coverage
from mglex_core.metagenome.formats.links import read_links
from mglex_core.metagenome.mapping import index as seeds

A, B, C = (genome(20_000, seed) for seed in (1, 2, 3))


@pytest.fixture
def placed(mglex, write, tmp_path):
    """The table that `coverage` gives one sample."""

    def run(contigs, reads, *options):
        files = ["--contigs", write("contigs", fasta(contigs)), "--reads", write("reads", reads)]
        outputs = ["--output", tmp_path / "depth.tsv", "--links", tmp_path / "links.tsv"]
        mglex("coverage", *files, *outputs, "--trim-ends", 0, *options)
        return read_coverage(tmp_path / "depth.tsv")

    return run


@pytest.fixture
def links(rows, tmp_path):
    return lambda: {
        row["contig_a"] + row["contig_b"]: int(row["links"]) for row in rows(tmp_path / "links.tsv")
    }


@pytest.mark.parametrize("threads", [1, 3])
def test_the_index_has_every_seed_of_either_strand(threads):
    contigs = [A[:9000], "ACGT", reverse(A[500:700]) + B[:64], ""]
    batch = Sequences(list("abcd"), list("abcd"), [bases.encode() for bases in contigs])
    _, lengths, cells = seeds.pack_contigs([batch])
    index = seeds.build_index(cells, lengths, np.zeros(4, np.int64), threads)
    words = {
        start + at: bases[at : at + 20]
        for bases, start in zip(contigs, index.contigs[:, seeds.START].tolist(), strict=True)
        for at in range(len(bases) - 19)
        if [base in "CT" for base in bases[at + 8 : at + 12]] == [False, False, True, True]
    }
    hits = np.empty(seeds.COPIES, np.int64)
    assert len(words) > 500
    for position, word in words.items():
        count = seeds.find_seed(index, seeds.seed_code(cells, position), 0, hits, 0)
        same = [other for other in words if words[other] == word]
        assert sorted(hits[:count]) == sorted(
            same + [-other for other in words if words[other] == reverse(word)]
        )


def test_flawless_reads_give_the_true_mean_and_variance(placed):
    (reads, depths), (more, deeper) = sequenced(A, 4, 250), sequenced(B, 9, 300)
    table = placed({"a": A, "b": B.lower(), "c": C}, fastq(reads + more))
    assert table.depth[:, 0] == pytest.approx([depths.mean(), deeper.mean(), 0], 1e-5)
    assert table.variance[:, 0] == pytest.approx([depths.var(ddof=1), deeper.var(ddof=1), 0], 1e-5)


@pytest.mark.parametrize(
    ("length", "rate", "gaps"),
    [
        (50, 0, 0),
        (50, 0.02, 0),
        (150, 0.005, 0.2),
        (150, 0.025, 0.1),
        (500, 0.005, 0),
        (3000, 0.05, 0.6),
        (3000, 0.1, 0.6),
    ],
)
def test_a_samples_own_errors_cost_no_depth(placed, length, rate, gaps):
    reads, depths = sequenced(A, 15, length, rate, gaps)
    assert placed({"a": A}, fasta(reads)).depth[0, 0] == pytest.approx(depths.mean(), 0.04)


@pytest.mark.parametrize("length", [150, 3000])
def test_a_relative_counts_only_if_the_identity_allows_it(placed, length):
    reads = sequenced(A, 10, length, 0.002)[0]
    reads += sequenced(mutated(A, 0.07, np.random.default_rng(1)), 10, length, 0.002, seed=1)[0]
    assert placed({"a": A}, fasta(reads)).depth[0, 0] == pytest.approx(10, 0.05)
    assert placed({"a": A}, fasta(reads), "--min-identity", 0.85).depth[0, 0] > 17


def test_qualities_tell_accurate_reads_of_a_relative_from_noisy_reads(placed):
    reads = sequenced(A, 10, 3000, 0.07)[0]
    depths = [
        placed({"a": A}, fastq(reads, qualities=text), "--min-placed", 0).depth[0, 0]
        for text in ("IJK", ",-.", "I")
    ]
    assert depths == pytest.approx([0, 10, 10], 0.03)


def test_reads_as_short_as_a_seed_give_their_depth(placed):
    assert placed({"a": A}, fasta(sequenced(A, 20, 20)[0])).depth[0, 0] == pytest.approx(20, 0.2)


def test_adapters_and_a_contigs_end_are_clipped(placed):
    reads = [A[100:200] + C[:50], reverse(C[100:150] + A[1000:1100]), C[200:280] + A[:70]]
    assert placed({"a": A}, fastq(reads)).depth[0, 0] * len(A) == pytest.approx(270, abs=4)


@pytest.mark.parametrize("length", [150, 2000])
@pytest.mark.parametrize("copies", [2, 7, 100])
def test_shared_sequence_shares_its_reads(placed, length, copies):
    reads, depths = sequenced(A[:3000], 3 * copies * length // 150, length)
    contigs = {f"c{copy}": reverse(A[:3000]) if copy % 2 else A[:3000] for copy in range(copies)}
    found = placed(contigs, fasta(reads)).depth[:, 0]
    assert found.sum() == pytest.approx(depths.mean(), 0.01)
    assert found == pytest.approx(depths.mean() / copies, 0.6 if copies > 2 else 0.01)


@pytest.mark.parametrize("length", [150, 3000])
def test_two_strains_keep_their_own_depths(placed, length):
    strain = mutated(A, 0.03, np.random.default_rng(1))
    reads = sequenced(A, 15, length, 0.003)[0] + sequenced(strain, 3, length, 0.003, seed=1)[0]
    assert placed({"a": A, "b": strain}, fasta(reads)).depth[:, 0] == pytest.approx([15, 3], 0.05)


def test_a_mate_decides_between_the_copies_of_a_repeat(placed):
    contigs = {"a": A[:2000] + C[:200], "b": B[:2000] + C[:200]}
    pair = fastq([A[1800:1950]]) + fastq([reverse(C[20:170])])
    assert placed(contigs, pair).depth[:, 0] * 2200 == pytest.approx([300, 0], 0.01)


@pytest.mark.parametrize("length", [150, 3000])
@pytest.mark.parametrize(("options", "share"), [(["--split-by", ":"], 1), (["--no-split"], 1 / 40)])
def test_a_genome_keeps_its_depth_in_each_of_many_assemblies(placed, length, options, share):
    rng = np.random.default_rng(0)
    contigs = {f"s{number}:a": mutated(A, 0.002, rng) for number in range(40)}
    found = placed(contigs, fasta(sequenced(A, 6, length, 0.002)[0]), *options).depth[:, 0]
    assert (found if share == 1 else found.mean()) == pytest.approx(6 * share, 0.02)


def test_joined_assemblies_are_recognised(placed):
    bases = genome(100_000, 4)
    contigs = {f"{sample}:{half}": bases[half : half + 50_000] for sample in "xy" for half in (0, 50_000)}
    assert placed(contigs, fasta(sequenced(bases, 4, 150)[0])).depth[:, 0] == pytest.approx(4, 0.05)


def test_pairs_link_their_contigs_unless_a_mate_fits_elsewhere(placed, links):
    pairs = [(A[-200:], B[:200]), (B[50:250], A[-300:-100]), (A[:200], A[300:500]), (B[-200:], C[:200])]
    reads = [read for first, second in pairs for read in (first, reverse(second))]
    text = "".join(fastq([read], f"r{number // 2}/{number % 2 + 1}") for number, read in enumerate(reads))
    placed({"a": A, "b": B, "c": C, "d": C[:500]}, text)
    assert links() == {"ab": 2}


def test_a_mate_that_fits_a_relative_only_a_little_better_makes_no_link(placed, links):
    mate = A[19_820:] + genome(20, 4)  # it runs over the contig's end, which the relative has whole
    text = fastq([A[19_500:19_700]], "r/1") + fastq([reverse(mate)], "r/2")
    table = placed({"a": A, "relative": B[:500] + mate + B[500:1000]}, text)
    assert table.depth[:, 0] * table.lengths == pytest.approx([200, 200], 0.01)
    assert links() == {}


def test_a_long_read_links_the_contigs_that_follow_each_other_once(placed, links):
    reads = [A[-2000:] + reverse(B[:1500]) + C[:2000], A[-900:] + B[:1500] + A[:900]]
    table = placed({"a": A, "b": B[:1500], "c": C}, fasta(reads))
    assert links() == {"ab": 2, "bc": 1}
    assert table.depth[:, 0] * table.lengths == pytest.approx([3800, 3000, 2000], 0.01)


def test_threads_change_no_byte(placed, tmp_path, monkeypatch):
    monkeypatch.setattr(read_files, "BLOCK_SIZE", 20_000)
    reads = sequenced(A + B, 8, 150, 0.01, 0.2)[0] + sequenced(A + B, 8, 2000, 0.03, 0.5)[0]
    written = []
    for threads in (1, 4):
        placed(
            {"a": A, "b": B, **{f"r{copy}": A[:1000] for copy in range(6)}},
            fastq(reads),
            "--threads",
            threads,
        )
        written.append([(tmp_path / name).read_bytes() for name in ("depth.tsv", "links.tsv")])
    assert written[0] == written[1]


def test_the_examples_reads_give_what_its_alignments_give(mglex, measured, example, tmp_path):
    reads = ["--reads", *sorted(example.glob("*_1.fq.gz")), "--mates", *sorted(example.glob("*_2.fq.gz"))]
    mglex(
        "bin", "--contigs", example / "contigs.fasta", *reads, "--no-markers", "--output", tmp_path / "bins"
    )
    mglex(
        "coverage",
        "--contigs",
        example / "contigs.fasta",
        *reads,
        "--output",
        tmp_path / "depth.tsv",
        "--links",
        tmp_path / "ours.tsv",
    )
    assert (tmp_path / "bins" / "coverage.tsv").read_bytes() == (tmp_path / "depth.tsv").read_bytes()
    ours = read_coverage(tmp_path / "depth.tsv")
    theirs = measured(*sorted(example.glob("sample?.bam")), "--links", tmp_path / "theirs.tsv")
    assert ours.samples == theirs.samples
    assert ours.depth == pytest.approx(theirs.depth, rel=0.02, abs=0.1)
    counts = [read_links([tmp_path / name]).counts.sum() for name in ("ours.tsv", "theirs.tsv")]
    assert 0.8 < counts[0] / counts[1] <= 1  # a mate that lies half on each of two contigs makes no link
