import math
import random
from collections import Counter

import numpy as np
import pytest

from mglex_core.io import text
from mglex_core.methylation.bipolar import groups
from mglex_core.methylation.bipolar.segments import tally_segments
from mglex_core.methylation.clustering import mixture, regions
from mglex_core.methylation.clustering.reads import RegionReads
from mglex_core.methylation.formats.matrix import read_matrix

TABLES = ("assignments.tsv", "clusters.tsv", "regions.tsv")


def region_of(reads):
    """Reads are text such as 01.1, where a dot is a missing call."""
    cells = [[2 * site + int(call) for site, call in enumerate(read) if call != "."] for read in reads]
    offsets, sites = np.cumsum([0, *map(len, cells)]), list(map(str, range(len(reads[0]))))
    flat = np.array([cell for read in cells for cell in read], np.int64)
    return RegionReads("test", "", sites, list(reads), np.zeros(len(reads), int), offsets, flat)


def cluster(reads, alpha=1, priors=None):
    return mixture.cluster_reads(region_of(reads), alpha, np.array(priors or [(0.1, 0.1)] * len(reads[0])))


def plain_score(reads, labels, alpha=1, priors=None):
    def log_beta(a, b):
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)

    total = 0
    for label in set(labels):
        members = [read for read, own in zip(reads, labels, strict=True) if own == label]
        total += math.log(alpha) + math.lgamma(len(members))
        for site, (a, b) in enumerate(priors or [(0.1, 0.1)] * len(reads[0])):
            calls = [read[site] for read in members]
            total += log_beta(a + calls.count("1"), b + calls.count("0")) - log_beta(a, b)
    return total


def partitions(count):
    if count == 0:
        yield []
    else:
        for labels in partitions(count - 1):
            yield from ([*labels, label] for label in range(max(labels, default=-1) + 2))


def noisy(rng, kind, error, missing=0):
    return "".join(
        "." if rng.random() < missing else str(int(call) ^ (rng.random() < error)) for call in kind
    )


def matrix_text(reads):
    lines = [
        ["read", *(f"s{site}" for site in range(len(reads[0][1])))],
        *([name, *read] for name, read in reads),
    ]
    return "".join("\t".join(line).replace(".", "") + "\n" for line in lines)


@pytest.mark.parametrize("seed", range(40))
def test_search_finds_the_best_of_all_partitions(seed):
    rng = random.Random(seed)
    sites, alpha = rng.randint(1, 12), rng.choice([0.2, 1, 5])
    priors = [(rng.choice([0.1, 0.5, 2]), rng.choice([0.1, 1])) for _ in range(sites)]
    kinds = [noisy(rng, "0" * sites, 0.5) for _ in range(3)]
    reads = [noisy(rng, rng.choice(kinds), 0.1, 0.2) for _ in range(7)]
    result = cluster(reads, alpha, priors)
    assert result.log_score == pytest.approx(plain_score(reads, result.labels.tolist(), alpha, priors))
    assert result.log_score == pytest.approx(
        max(plain_score(reads, own, alpha, priors) for own in partitions(7))
    )


def test_both_tools_reach_the_published_enumeration(public_data, rows):
    table = rows(public_data / "methylation/csmfinder/exact_map.m10.tsv")
    counts = [dict(entry.split(":") for entry in row["patterns"].split(";")[:-1]) for row in table]
    keys = np.array([number << 4 | int(pattern, 2) for number, own in enumerate(counts) for pattern in own])
    sizes = np.array([int(count) for own in counts for count in own.values()])
    segments = tally_segments(4, keys >> 4, keys & 15, 0 * keys, np.outer([1, 0, 0], sizes))
    entries, sizes, labels = groups._clusters(segments)
    reads = np.repeat([f"{code:04b}" for code in segments.codes[entries]], sizes).reshape(-1, 10).tolist()
    best = np.array([float(row["best_crp_score"]) for row in table]) - 1e-5
    quick = list(map(plain_score, reads, np.repeat(labels, sizes).reshape(-1, 10).tolist(), strict=True))
    assert (quick > best).mean() >= 0.99
    assert ([cluster(own).log_score for own in reads] > best).all()


def test_probability_is_that_of_one_read_given_the_rest():
    reads = ["0000", "0000", "0001", "0.11", "1111", "1111", "111.", "1010", "...."]
    result = cluster(reads)
    labels = result.labels.tolist()
    for read, probability in enumerate(result.probabilities):
        choices = {*labels[:read], *labels[read + 1 :], "new"}
        odds = [plain_score(reads, [*labels[:read], label, *labels[read + 1 :]]) for label in choices]
        assert probability == pytest.approx(1 / np.exp(np.array(odds) - result.log_score).sum())


@pytest.mark.parametrize(("reads", "sites", "error"), [(60, 200, 0.25), (3000, 40, 0.1)])
def test_noisy_groups_are_recovered(reads, sites, error):
    rng = random.Random(1)
    kinds = [noisy(rng, "0" * sites, 0.5) for _ in range(3)]
    truth = [number % 3 for number in range(reads)]
    calls = [noisy(rng, kinds[kind], error, 0.1) for kind in truth]
    result = cluster(calls)
    assert result.log_score >= plain_score(calls, truth) - 1e-6
    assert (
        sum(count for _, count in Counter(zip(truth, result.labels, strict=True)).most_common(3))
        > 0.98 * reads
    )


def test_common_errors_of_a_deep_amplicon_get_no_clusters():
    rng = np.random.default_rng(0)
    kinds = rng.choice(6, 100_000, p=[0.4, 0.2, 0.2, 0.1, 0.099, 0.001])
    calls = (rng.random((6, 30)) < 0.5)[kinds] ^ (rng.random((len(kinds), 30)) < 0.03)
    offsets, cells = 30 * np.arange(len(kinds) + 1), (2 * np.arange(30) + calls).ravel()
    region = RegionReads("", "", ["site"] * 30, ["read"] * len(kinds), np.zeros_like(kinds), offsets, cells)
    sizes = mixture.cluster_reads(region, 1, np.full((30, 2), 0.1)).sizes
    assert sizes.tolist() == pytest.approx(sorted(np.bincount(kinds), reverse=True), rel=0.01)


def test_short_reads_link_two_strains_along_a_long_stretch():
    rng = random.Random(2)
    truth = [int(rng.random() < 0.35) for _ in range(2000)]
    starts = [rng.randrange(295) for _ in truth]
    reads = [
        ("." * at + noisy(rng, str(kind) * 6, 0.01)).ljust(300, ".")
        for at, kind in zip(starts, truth, strict=True)
    ]
    assert (cluster(reads).labels == truth).mean() > 0.98


def test_matrix_gives_the_same_bytes_in_any_order_and_form(mglex, write, rows, tmp_path):
    rng = random.Random(3)
    reads = [
        (f"{number:03}", noisy(rng, "0011" * 2 if number % 3 else "1100" * 2, 0.05, 0.1))
        for number in range(30)
    ]
    mglex("dpm", "--matrix", write("a", matrix_text(reads)), "--output", tmp_path / "first")
    saved = "\ufeffMy reads\r\n\r\n" + matrix_text(reads[::-1]).replace("\t", ";").replace("\n", "\r\n")
    mglex("dpm", "--matrix", write("b", saved), "--output", tmp_path / "second", "--threads", 2)
    for name in (*TABLES, "report.pdf"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()
    assert {row["read"] for row in rows(tmp_path / "first/assignments.tsv") if row["cluster"] == "2"} == {
        name for name, _ in reads[::3]
    }


def test_the_column_of_reads_may_stand_anywhere(write):
    (region,) = read_matrix(write("matrix", "a\tRead\tb\n0\tr1\t1\n\tr2\t0\n"))
    assert (region.sites, region.reads, region.cells.tolist()) == (["a", "b"], ["r1", "r2"], [0, 3, 2])


def test_tables_and_site_priors(mglex, write, rows, tmp_path):
    matrix = write(
        "matrix", matrix_text(list(zip("abcdefgh", ["11."] * 3 + ["00."] * 4 + ["001"], strict=True)))
    )
    mglex("dpm", "--matrix", matrix, "--method", "paper", "--output", tmp_path / "out", "--pictures", 0)
    described = [(row["size"], row["sites"], row["profile"]) for row in rows(tmp_path / "out/clusters.tsv")]
    assert described == [("5", "s0,s1,s2", "0,0,1"), ("3", "s0,s1", "1,1")]
    priors = write("priors", "site\ta\tb\ns0\t50\t50\ns1\t50\t50\nS2\t1\t1\n")
    notes = mglex(
        "dpm", "--matrix", matrix, "--priors", priors, "--output", tmp_path / "out", "--pictures", 0
    )
    assert "sites that no read has: 1, such as 'S2'" in notes
    assert [row["size"] for row in rows(tmp_path / "out/clusters.tsv")] == ["8"]


@pytest.mark.parametrize("with_regions", [True, False])
def test_blocks_and_row_order_do_not_matter(mglex, example, write, tmp_path, monkeypatch, with_regions):
    options = ["--pictures", 0, *(["--regions", example / "methylation-regions.bed"] * with_regions)]
    header, *lines = (example / "methylation-calls.tsv").read_text().splitlines(keepends=True)
    mglex("dpm", "--calls", example / "methylation-calls.tsv", "--output", tmp_path / "whole", *options)
    mglex(
        "dpm",
        "--calls",
        write("reversed", header + "".join(lines[::-1])),
        "--output",
        tmp_path / "back",
        *options,
    )
    monkeypatch.setattr(text, "BLOCK_SIZE", 2000)
    mglex(
        "dpm",
        "--calls",
        example / "methylation-calls.tsv",
        "--output",
        tmp_path / "cut",
        "--threads",
        2,
        *options,
    )
    for name in TABLES:
        assert len({(tmp_path / folder / name).read_bytes() for folder in ("whole", "back", "cut")}) == 1


def test_regions_may_overlap_repeat_and_be_empty(mglex, example, write, rows, tmp_path):
    bed = write(
        "bed",
        "chr1\t1000\t1200\t$x$\nchr1\t1000\t1200\t$x$\nchr1\t1100\t1200\nchr1\t4600\t4800\t$x$\nchr9\t0\t5\n",
    )
    mglex("dpm", "--calls", example / "methylation-calls.tsv", "--regions", bed, "--output", tmp_path / "out")
    found = {row["region"]: row for row in rows(tmp_path / "out/regions.tsv")}
    assert list(found) == ["$x$@chr1:1000-1200", "chr1:1100-1200", "$x$@chr1:4600-4800", "chr9:0-5"]
    assert found["chr9:0-5"]["reads"] == "0"
    assert float(found["$x$@chr1:1000-1200"]["haplotype_association"]) > 0.9
    assert float(found["$x$@chr1:4600-4800"]["haplotype_association"]) < 0.3


@pytest.mark.parametrize("content", ["read\ta\tb\n", "read\ta\tb\nr\t\t\n", "read\ta\nr\t1\n"])
def test_matrix_with_next_to_nothing(mglex, write, rows, tmp_path, content):
    mglex("dpm", "--matrix", write("matrix", content), "--output", tmp_path / "out")
    assert len(rows(tmp_path / "out/assignments.tsv")) == content.count("\n") - 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("read\ta\tb\nr\t0\t0.7\n", "line 2: the call in column 3 is '0.7'"),
        ("read\ta\tb\nr\t0\t1\nr\t1\t1\n", "line 3: read 'r' is listed a second time"),
        ("read\ta\ta\nr\t0\t1\n", "two columns are named 'a'"),
        ("r1\t0\t1\nr2\t1\t1\n", "no header"),
        ("read\nr\n", "only one column"),
    ],
)
def test_bad_matrix(refused, write, tmp_path, content, message):
    assert message in refused("dpm", "--matrix", write("matrix", content), "--output", tmp_path / "out")


def test_refusals(refused, example, write, tmp_path, monkeypatch):
    command = "dpm", "--calls", example / "methylation-calls.tsv", "--output", tmp_path / "out"
    assert "use the same names" in refused(*command, "--regions", write("bed", "1\t0\t5000\n"))
    assert "none of these sites" in refused(*command, "--priors", write("priors", "site\ta\tb\nx\t1\t1\n"))
    assert "--alpha must be" in refused(*command, "--alpha", 0)
    assert "give one of" in refused("dpm", "--output", tmp_path / "out")
    monkeypatch.setattr(regions, "MAX_SITES_PER_REGION", 5)
    assert "more than 5 sites" in refused(*command)


def test_peg3_reads_split_by_haplotype(mglex, public_data, write, rows, tmp_path):
    folder = public_data / "methylation/nanomethviz"
    mglex("calls", "--alignments", folder / "peg3.bam", "--output", tmp_path / "calls")
    bed = write("bed", "chr7\t6728500\t6731500\n")
    mglex("dpm", "--calls", tmp_path / "calls", "--regions", bed, "--output", tmp_path / "out")
    haplotypes = {row["read"]: row["haplotype"] for row in rows(folder / "peg3.derived_haplotypes.tsv")}
    pairs = Counter(
        (row["cluster"], haplotypes[row["read"]]) for row in rows(tmp_path / "out/assignments.tsv")
    )
    assert len(pairs) == len({label for label, _ in pairs})  # no cluster mixes haplotypes
    assert pairs["1", "ref"] == 7
    assert pairs["2", "alt"] == 6
