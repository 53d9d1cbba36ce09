import gzip
import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy import optimize, stats

from mglex_core.io import text
from mglex_core.methylation.association import association
from mglex_core.methylation.bipolar import windows
from mglex_core.methylation.bipolar.gap_test import gap_p_values
from mglex_core.methylation.bipolar.segments import tally_segments
from mglex_core.methylation.bipolar.testing import Rules, examine
from mglex_core.methylation.calling import fragments
from mglex_core.methylation.discoveries import FalseDiscoveries
from mglex_core.methylation.formats import segments as tables

COUNT = np.arange(5)


@pytest.fixture
def bipolar(mglex, rows, tmp_path):
    """Run the tool and return the rows of segments.tsv."""

    def run(*arguments, output="out"):
        mglex("bipolar", *arguments, "--output", tmp_path / output)
        return rows(tmp_path / output / "segments.tsv")

    return run


def table_of(patterns):
    return "".join(f"s{number}\t{counts}\n" for number, counts in enumerate(patterns))


def two_groups(low, high, share):
    return share * stats.binom.pmf(COUNT, 4, low) + (1 - share) * stats.binom.pmf(COUNT, 4, high)


def p_of(histograms):
    return gap_p_values(np.array(histograms), 4, np.zeros(len(histograms)), 0.5, 2)


def simulated_p(low, high, share, reads, count=500, missing=0):
    rng = np.random.default_rng(reads)
    calls = rng.random((count, reads, 4)) < np.where(rng.random((count, reads, 1)) < share, low, high)
    holes = rng.random(calls.shape) < missing
    owners, _ = kept = np.nonzero(holes.sum(2) <= 2)
    patterns = (own[kept] @ [8, 4, 2, 1] for own in (calls & ~holes, holes))
    segments = tally_segments(4, owners, *patterns, np.outer([1, 0, 0], np.ones_like(owners)))
    return examine(segments, Rules())["p_value"]


@pytest.mark.parametrize("histogram", [[7, 3, 1, 3, 6], [3, 1, 1, 9, 26], [60, 30, 8, 12, 15]])
def test_grids_give_the_likelihood_ratio_of_an_optimiser(histogram):
    counts = histogram + np.array([-0.5, 0.5, 0, 0.5, -0.5])

    def best(model, size):
        def loss(values):
            return -counts @ np.log(model(*values))

        starts = [[0.2, 0.8, 0.5][:size], [0.8, 0.2, 0.5][:size]]
        return -min(optimize.minimize(loss, start, bounds=[(1e-4, 1 - 1e-4)] * size).fun for start in starts)

    null = max(
        best(lambda place, share: two_groups(place / 2, place / 2 + 0.5, share), 2),
        best(lambda mean: stats.betabinom.pmf(COUNT, 4, 4 * mean, 4 - 4 * mean), 1),
    )
    z = math.sqrt(2 * (best(two_groups, 3) - null))
    assert stats.norm.isf(p_of([histogram])[0]) == pytest.approx(z, abs=0.06)


@pytest.mark.parametrize("reads", [10, 24])
def test_no_p_value_is_too_small_under_any_null(reads):
    outcomes = np.diff(list(itertools.combinations(range(reads + 4), 4)), prepend=-1, append=reads + 4) - 1
    p_values = p_of(outcomes)
    order = np.argsort(p_values)[: (p_values <= 0.05).sum()]
    nulls = [two_groups(low, low + 0.5, share) for low in (0, 0.1, 0.25, 0.4) for share in (0.1, 0.5, 0.8)]
    for null in [*nulls, stats.betabinom.pmf(COUNT, 4, 2, 2), two_groups(0.5, 0.5, 1)]:
        assert (np.cumsum(stats.multinomial.pmf(outcomes[order], reads, null)) <= p_values[order]).all()


def test_power():
    assert (simulated_p(0.1, 0.9, 0.5, 20) < 0.05).mean() > 0.8
    assert (simulated_p(0.1, 0.9, 0.1, 100) < 0.05).mean() > 0.7


@pytest.mark.parametrize("reads", [20, 200])
def test_missing_calls_keep_the_level_and_most_of_the_power(reads):
    assert (simulated_p(0.25, 0.75, 0.5, reads, 1000, missing=0.3) < 0.05).mean() < 0.06
    assert (simulated_p(0.05, 0.95, 0.5, reads, missing=0.3) < 0.05).mean() > 0.85


def test_uneven_sites_do_not_push_a_small_group_away():
    assert (simulated_p(0.25, np.array([0.9, 0.9, 0.6, 0.6]), 0.1, 1000) < 0.05).mean() < 0.05
    assert (simulated_p(0.03, np.array([0.97, 0.97, 0.97, 0.03]), 0.2, 100) < 0.05).mean() > 0.9


def test_q_values_are_benjamini_and_hochbergs():
    p_values = np.random.default_rng(0).random(500).round(2) ** 3
    discoveries = FalseDiscoveries()
    for part in np.split(p_values, 5):
        discoveries.add(part)
    assert discoveries.q_values(p_values) == pytest.approx(stats.false_discovery_control(p_values))


def test_association_is_cramers_v():
    counts = np.array([[[9, 1], [2, 7], [3, 3]], [[4, 0], [5, 0], [0, 0]]])
    assert association(counts)[0] == pytest.approx(stats.contingency.association(counts[0]))
    assert np.isnan(association(counts)[1])


def test_verdicts(bipolar, write):
    verdicts = {
        "0000:8;0001:2;1110:2;1111:8;": "1",
        "0000:900000;1111:100000;": "1",
        "0000:500;1111:1;": "0",  # one outlying read
        "0000:1;1111:9;": "0",
        "0000:100000;1111:3;": "0",
        "0011:500;1100:500;": "0",  # two clusters at the same level
        "0000:500;1100:500;": "0",  # a gap of tau
        "0000:4;1111:4;": "0",  # too few reads
        "00.0:2;11..:2;1.11:8;.000:8;": "1",
        "11..:50;..00:50;": "0",  # one population whose sites differ
    }
    found = bipolar("--segments", write("table", table_of(verdicts)))
    assert {row["patterns"]: row["bipolar"] for row in found} == verdicts
    assert [found[0][name] for name in ("hypo_reads", "hyper_reads", "gap")] == ["10", "10", "0.9000000"]


def test_paper_method_gives_the_reference_values(bipolar, write):
    reference = {
        "0000:8;1111:5": (1, 0),
        "0000:1;0111:1;1111:9": (0.975, 2.482661e-05),
        "0000:4;1110:1;1111:11": (0.9791667, 1.766860e-07),
        "0000:2;1111:9": (1, 0),
        "0000:15;1110:3;1111:6": (0.9166667, 0.2888444),
        "0000:8;0001:2;1110:2;1111:8": (0.9, 0.5761501),
        "0000:500;1111:1": (1, 0),
        "0001:10;1111:10": (0, 1),  # no candidate
    }
    found = bipolar("--segments", write("table", table_of(reference)), "--method", "paper")
    for row, (gap, p_value) in zip(found, reference.values(), strict=True):
        assert (float(row["gap"]), float(row["p_value"])) == pytest.approx((gap, p_value))
        assert row["bipolar"] == str(int(p_value <= 0.05))


def test_paper_method_gives_csmfinders_demo_calls(bipolar, public_data, write, rows):
    folder = public_data / "methylation/csmfinder"
    expected = {
        row["V1"]: row["V2"] for row in rows(folder / "demo.candidates.out.tsv") if float(row["pval"]) <= 0.05
    }
    assert len(expected) == 4
    genome = bytearray(b"A" * 3_100_000)
    for position in (folder / "CpG_plus.reference").read_text().split()[1::2]:
        genome[int(position) - 1 : int(position) + 1] = b"CG"
    reference = write("genome", b">chr1\n" + genome + b"\n")
    for source in (
        ["--segments", folder / "demo.segments.tsv"],
        ["--alignments", folder / "demo.dataset.gz", "--reference", reference],
    ):
        found = bipolar(*source, "--method", "paper")
        assert {row["segment"]: row["patterns"] for row in found if row["bipolar"] == "1"} == expected


def test_scores_agree_with_metheor(bipolar, public_data, rows):
    folder = public_data / "methylation/metheor"
    names = {"pm": "epipolymorphism", "me": "entropy", "pdr": "discordance", "mhl": "haplotype_load"}
    for expected in rows(folder / "expected_from_unit_tests.tsv"):
        found = bipolar("--alignments", folder / expected["file"], "--min-reads", 2)
        assert bool(found) == (expected["pm"] != "none")
        for row, (theirs, ours) in itertools.product(found, names.items()):
            assert float(row[ours]) == pytest.approx(float(expected[theirs]))


def test_mixed_haplotypes_are_found(bipolar, public_data):
    path = public_data / "methylation/nanomethviz/mixed-haplotypes.tsv.gz"
    truth = [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()[1:]]
    pairs = zip(bipolar("--segments", path), truth, strict=True)
    found = [
        float(row["p_value"]) < 0.05 for row, cells in pairs if abs(float(cells[4]) - float(cells[5])) >= 0.6
    ]
    assert np.mean(found) >= 0.85


@pytest.mark.parametrize("window", [2, 4, 7, 32])
def test_windows_match_a_plain_count(bipolar, write, monkeypatch, window):
    rng, lines, expected = random.Random(window), ["read\tchrom\thaplotype\tsites\tcalls\n"], []
    for chrom in ("2", "X", "scaffold:1"):
        rates = {site: rng.choice([0.1, 0.7, 0.9, 1]) for site in sorted(rng.sample(range(2000), 80))}
        reads = []
        for at in rng.choices(range(75), k=300):
            covered = list(rates)[at : at + rng.randint(3, 10 + 2 * window)]
            if calls := {site: rng.choice("01") for site in covered if rng.random() < rates[site]}:
                reads.append((calls, haplotype := rng.choice(["", "1", "2", "3"])))
                cells = f"r{len(lines)}", chrom, haplotype, ",".join(map(str, calls)), "".join(calls.values())
                lines.append("\t".join(cells) + "\n")
        expected += plain_windows(chrom, reads, window, 50 * window)
    monkeypatch.setattr(text, "BLOCK_SIZE", 500)
    monkeypatch.setattr(fragments, "BATCH_BYTES", 500)
    monkeypatch.setattr(fragments, "MATE_REACH", 0)
    monkeypatch.setattr(windows, "CALLS_PER_BATCH", 200)
    options = "--window", window, "--max-span", 50 * window, "--min-reads", 3
    found = bipolar("--calls", write("calls", "".join(lines)), *options)
    assert len(expected) > 20
    assert [
        (row["segment"], counts_of(row["patterns"]), counts_of(row["patterns_hp2"])) for row in found
    ] == expected


def counts_of(patterns):
    return {entry.split(":")[0]: int(entry.split(":")[1]) for entry in patterns.split(";")[:-1]}


def plain_windows(chrom, reads, window, max_span):
    def spanning(first, last):
        for calls, haplotype in reads:
            around = [(a, b) for a, b in itertools.pairwise(calls) if a < last and b > first]
            if min(calls) <= first and last <= max(calls) and all(b - a <= max_span for a, b in around):
                yield calls, haplotype

    called = Counter(site for calls, _ in reads for site in calls)
    sites = [site for site in sorted(called) if 3 * called[site] >= len(list(spanning(site, site)))]
    for own in zip(*(sites[step:] for step in range(window)), strict=False):
        seen = [
            ("".join(calls.get(site, ".") for site in own), kind) for calls, kind in spanning(own[0], own[-1])
        ]
        seen = [
            (pattern, kind) for pattern, kind in seen if window - pattern.count(".") >= max(window / 2, 2)
        ]
        if len(seen) >= 3 and own[-1] - own[0] <= max_span:
            name = f"{chrom}:{'_'.join(str(site + 1) for site in own)}"
            yield name, Counter(pattern for pattern, _ in seen), Counter(p for p, kind in seen if kind == "2")


def test_example_tells_allele_from_cell_specific(bipolar, mglex, example, rows, tmp_path):
    bipolar("--alignments", example / "methylation.bam")
    imprinted, cell_specific = rows(tmp_path / "out/loci.tsv")
    assert 1000 <= int(imprinted["start"]) < int(imprinted["end"]) <= 1200
    assert 4600 <= int(cell_specific["start"]) < int(cell_specific["end"]) <= 4800
    assert (
        float(imprinted["haplotype_association"]) > 0.9 > 0.3 > float(cell_specific["haplotype_association"])
    )
    options = "--regions", tmp_path / "out/loci.bed", "--output", tmp_path / "dpm", "--pictures", 0
    mglex("dpm", "--calls", example / "methylation-calls.tsv", *options)
    assert [row["region"] for row in rows(tmp_path / "dpm/regions.tsv")] == [
        imprinted["locus"],
        cell_specific["locus"],
    ]


@pytest.mark.parametrize("method", ["calibrated", "paper"])
def test_joined_regions_and_every_input_equal_one_run(
    bipolar, mglex, example, write, tmp_path, monkeypatch, method
):
    bam, options = example / "methylation.bam", ("--method", method)
    bipolar("--alignments", bam, *options, "--threads", 1, output="whole")
    mglex("calls", "--alignments", bam, "--output", tmp_path / "calls")
    bipolar("--calls", tmp_path / "calls", *options, "--threads", 2, output="table")
    beds = [
        "chr1\t0\t1050\n",
        "chr1\t1050\t4700\nchr1\t1060\t1070\n",
        "chr1\t4700\t9000\nchrX\t0\t9000\n",
        "chrX\t5\t6\n",
    ]
    for number, bed in enumerate(beds):
        source = ("--calls", tmp_path / "calls") if number == 1 else ("--alignments", bam)
        bipolar(*source, "--regions", write("bed", bed), *options, "--threads", 6, output=f"part{number}")
    monkeypatch.setattr(tables, "ROWS_PER_BATCH", 3)
    bipolar("--segments", *sorted(tmp_path.glob("part*/segments.tsv")), *options, output="joined")
    # Segments alone cannot say which reads they share, nor what was not tested.
    for name, joins in (
        ("segments.tsv", 1),
        ("loci.bed", 1),
        ("loci.tsv", method == "paper"),
        ("report.pdf", 0),
    ):
        folders = ("whole", "table", "joined")[: 2 + joins]
        assert len({(tmp_path / folder / name).read_bytes() for folder in folders}) == 1, name


def test_segment_tables_as_people_save_them(bipolar, write):
    plain = bipolar("--segments", write("plain", "007\t0000:8;1111:5;\nNA\t0000:9;0100:3;\n"))
    assert [row["segment"] for row in plain] == ["007", "NA"]
    for saved in (
        "\ufeffID,Counts\r\n007,1111:5; 0000:6;0000:2;0101:0\r\n\r\nNA,0100:3;0000:9\r\n",
        "007,0000:8;1111:5;\nNA,0000:9;0100:3;\n",
        "patterns\tsegment\n0000:8;1111:5;\t007\n0000:9;0100:3;\tNA\n",
        'name;patterns\n007;"0000:8;1111:5;"\nname;patterns\nNA;"0000:9;0100:3;"\n',
    ):
        assert bipolar("--segments", write("saved", saved)) == plain


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\t0000:8;\nb\t000:8;\n", "line 2: a pattern in '000:8' is too long or too short"),
        ("a\t0000:8;\nb\t0020:8;\n", "line 2: '0020:8' are not pattern counts"),
        ("a\t0.33\nb\t0000:8;\n", "line 1: '0.33' are not pattern counts"),
        ("a\t0000:8;\nb\t0000:0;\n", "line 2: the segment has no reads"),
        ("a\t0000:8;\nb\t0000:1;\na\t1111:8\n", "line 3: segment 'a' is listed a second time"),
        ("a\t0...:8;\n", "line 1: a pattern has fewer than 2 calls"),
        ("a\t0000:999999999999;\n", "more than 10,000,000 reads"),
        ("a;0000:8;1111:5;\n", "semicolons part both"),
        ("segment\tpatterns\tpatterns_hp1\na\t0000:8;\t1111:1;\n", "patterns_hp1 has reads that"),
    ],
)
def test_bad_segments(refused, write, tmp_path, content, message):
    assert message in refused("bipolar", "--segments", write("table", content), "--output", tmp_path / "out")


@pytest.mark.parametrize(
    "options", [("--calls", "x"), ("--window", 5), ("--min-mapq", 0), ("--tau", 1), ("--min-group", 1)]
)
def test_options_that_do_not_fit(refused, write, tmp_path, options):
    table = write("table", "a\t0000:8;\n")
    assert "see `mglex bipolar --help`" in refused(
        "bipolar", "--segments", table, *options, "--output", tmp_path / "out"
    )
