import os
import re
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mglex_core.io.fasta import read_fasta
from mglex_core.metagenome.bins import Bins
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.taxonomy import Taxonomy
from mglex_core.metagenome.report.contig_map import make_map
from mglex_core.metagenome.report.summary import summarize_bins
from mglex_core.metagenome.steps.summary import write_summary


def pages(folder):
    return len(re.findall(rb"/Type /Page\b", (folder / "report.pdf").read_bytes()))


def names(count, stem="c"):
    return [f"{stem}{number}" for number in range(count)]


def test_the_example_against_plain_arithmetic(mglex, example, rows, tmp_path):
    inputs = ["--contigs", example / "contigs.fasta", "--coverage", example / "coverage.tsv"]
    mglex("summarize", *inputs, "--bins", example / "truth.tsv", "--output", tmp_path)
    (batch, *rest), truth = read_fasta(example / "contigs.fasta"), rows(example / "truth.tsv")
    bases = {name: text for b in (batch, *rest) for name, text in zip(b.names, b.bases, strict=True)}
    depth = {row["contig"]: float(row["sample2"]) for row in rows(example / "coverage.tsv")}
    summary = rows(tmp_path / "summary.tsv")
    assert [row["bin"] for row in summary] == ["genome_3", "genome_1", "genome_2", "minor_1", "minor_2"]
    for row in summary:
        members = [contig["contig"] for contig in truth if contig["bin"] == row["bin"]]
        text = b"".join(bases[name] for name in members)
        assert (int(row["size"]), int(row["contigs"])) == (len(text), len(members))
        assert float(row["gc"]) == pytest.approx((text.count(b"G") + text.count(b"C")) / len(text), abs=1e-3)
        mean = sum(depth[name] * len(bases[name]) for name in members) / len(text)
        assert float(row["depth_sample2"]) == pytest.approx(mean, abs=1e-4)
        assert row["lineage"] == row["mean_probability"] == ""
    assert [row["grade"] for row in summary] == ["high"] * 3 + ["low"] * 2
    assert not any(row["warnings"] for row in summary[:3])
    assert pages(tmp_path) == 5


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from(["a", "b", "c", "unbinned"]))))
def test_n50_against_a_loop(contigs):
    lengths = np.array([length for length, _ in contigs] + [5])
    bins = Bins(names(len(contigs))[::-1], [name for _, name in contigs][::-1])
    summary, _ = summarize_bins(Evidence(names(len(lengths)), lengths), bins)
    assert sorted(summary.names) == sorted(set(bins.bins) - {"unbinned"})
    assert summary.sizes.tolist() == sorted(summary.sizes, reverse=True)
    for name, n50 in zip(summary.names, summary.n50, strict=True):
        own = [length for length, other in contigs if other == name]
        assert n50 == max(x for x in own if 2 * sum(y for y in own if y >= x) >= sum(own))


def test_a_bin_alone_has_the_figures_that_it_has_among_others(mglex, example, write, rows, tmp_path):
    truth = rows(example / "truth.tsv")
    own = write("own", "".join(f"{row['contig']}\tgenome_1\n" for row in truth if row["bin"] == "genome_1"))
    found = []
    for bins in (example / "truth.tsv", own):
        mglex("summarize", "--contigs", example / "contigs.fasta", "--bins", bins, "--output", tmp_path / "o")
        (row,) = (row for row in rows(tmp_path / "o" / "summary.tsv") if row["bin"] == "genome_1")
        found.append([row[name] for name in ("completeness", "contamination", "grade", "warnings")])
    assert found[0] == found[1] and found[0][2] == "high"


def test_abundance_is_not_swayed_by_a_repeat_and_leaves_room_for_the_unbinned():
    depth = np.array([[10, 0]] * 9 + [[110, 0], [30, 0], [50, 0]], np.float32)
    evidence = Evidence(names(12), np.array([100] * 10 + [500, 700]), depth=depth, samples=["s", "empty"])
    summary, _ = summarize_bins(evidence, Bins(names(11), ["a"] * 10 + ["b"]))
    assert summary.abundance == pytest.approx(np.array([[0.125, 0], [0.375, 0]]))


@pytest.mark.parametrize(
    ("header", "circular"),
    [
        ("ctg7 length=12 coverage=3 circular=yes", "yes"),
        ("ctg7 length=12 coverage=3 circular=no", "no"),
        ("tig01 len=12 suggestCircular=yes", "yes"),
        ("u7ctg_len-12_circular-yes_depth-3", "yes"),
        ("u7ctg_len-12_circular-possibly_depth-3", ""),
        ("s0.ctg000007c", "yes"),
        ("ptg000007l", "no"),
        ("Utg7 LN:i:12 RC:i:4 XO:i:1", "yes"),
        ("k141_7 flag=3 multi=9.0 len=12", "yes"),
        ("k141_7 flag=1 multi=9.0 len=12", "no"),
        ("contig_7", ""),
    ],
)
def test_circular(write, rows, tmp_path, header, circular):
    contigs = write("c.fa", "".join(f">{text}\nACGT\n" for text in (header, "a circular=yes", "b")))
    evidence = Evidence([header.split()[0], "a", "b"], np.array([9, 4, 4]))
    write_summary(tmp_path, evidence, Bins(evidence.names, list("xyy")), contigs=contigs, with_report=False)
    assert [row["circular"] for row in rows(tmp_path / "summary.tsv")] == [circular, "no"]


def test_means_are_by_length_and_skip_what_is_unknown():
    depth = np.array([[2], [6], [np.nan], [np.nan]], np.float32)
    evidence = Evidence(names(4), np.array([300, 100, 400, 50]), depth=depth, samples=["s"])
    summary, _ = summarize_bins(evidence, Bins(names(4), list("aaab"), np.array([1, 0.6, 0.5, 0.9])))
    assert summary.depth[0, 0] == 3 and np.isnan(summary.depth[1, 0])
    assert summary.probability == pytest.approx([0.7, 0.9])


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ([(0, "B;F;x", 1), (1, "B;F;y", 1), (2, "A", 1)], "B;F"),  # a tie stops the descent
        ([(0, "B;F;x", 1), (1, "B", 1), (2, "B", 1)], "B;F;x"),  # shallow labels do not outvote deep ones
        ([(0, "B", 1), (3, "B;F", 1)], "B"),  # but one short contig does not name a bin
        ([(0, "A", 900), (0, "B", 100), (1, "B", 1), (2, "B", 1)], "B"),  # weights count within a contig
        ([(0, "A;x", 1), (1, "B;x", 1)], ""),
        ([(9, "A", 1)], ""),
    ],
)
def test_consensus_lineage(annotations, expected):
    contigs, lineages, weights = zip(*annotations, strict=True)
    lineages = [tuple(text.split(";")) for text in lineages]
    taxonomy = Taxonomy([f"c{number}" for number in contigs], lineages, np.array(weights, float))
    evidence = Evidence(names(4), np.array([100, 100, 100, 10]), taxonomy=taxonomy)
    assert ";".join(summarize_bins(evidence, Bins(names(4), ["a"] * 4))[0].lineages[0]) == expected


KINDS = ("contigs", "coverage", "taxonomy")


@pytest.mark.parametrize("kinds", [kinds for size in (1, 2, 3) for kinds in combinations(KINDS, size)])
def test_any_evidence(mglex, example, write, rows, tmp_path, kinds):
    files = {
        "contigs": example / "contigs.fasta",
        "coverage": write("depth", "contig\t$a_$\n" + "".join(f"contig_{n}\t{n}\n" for n in range(1, 206))),
        "taxonomy": write("taxa", "contig\tlineage\tweight\ncontig_1\tBacteria;$\\x$\t1\n"),
    }
    bins = write("bins", "contig_1\t$\\frac$ 箱\ncontig_2\t$\\frac$ 箱\n")
    options = [part for kind in kinds for part in (f"--{kind}", files[kind])]
    assert not mglex(
        "summarize", *options, "--no-markers", "--bins", bins, "--output", tmp_path / "out", "--quiet"
    )
    (row,) = rows(tmp_path / "out" / "summary.tsv")
    assert (row["bin"], row["contigs"]) == ("$\\frac$ 箱", "2")
    assert bool(row["size"]) == bool(row["gc"]) == ("contigs" in kinds)
    assert ("depth_$a_$" in row) == ("coverage" in kinds)
    assert row["lineage"] == ("Bacteria;$\\x$" if "taxonomy" in kinds else "")


def test_markers_give_completeness_and_contamination(mglex, refused, example, write, rows, tmp_path):
    header = "contig\tmarker\tstart\tend\tstrand\tscore\n"
    genes = "".join(f"contig_{n}\t{marker}\t1\t300\t+\t99\n" for n, marker in ("1a", "2a", "6b", "3c", "4d"))
    bins = write("bins", "contig_1\tx\ncontig_2\tx\ncontig_6\tx\ncontig_3\ty\ncontig_5\tz\n")
    options = [
        "summarize",
        "--coverage",
        example / "coverage.tsv",
        "--bins",
        bins,
        "--output",
        tmp_path / "o",
    ]
    assert "not in the assembly" in refused(*options, "--markers", write("m", f"{header}k\ta\t1\t9\t+\t1\n"))
    mglex(*options, "--markers", write("m", header + genes))
    found = {
        r["bin"]: (float(r["completeness"]), float(r["contamination"]))
        for r in rows(tmp_path / "o/summary.tsv")
    }
    assert found == {"x": (0.5, 0.25), "y": (0.25, 0), "z": (0, 0)}
    assert pages(tmp_path / "o") == 5


def test_a_depth_table_may_lack_unbinned_contigs(mglex, write, rows, tmp_path):
    bins = write("bins", "contig\tbin\tlength\na\tx\t3000\nb\tunbinned\t200\n")
    mglex(
        "summarize", "--coverage", write("d", "contig\ts\na\t2\n"), "--bins", bins, "--output", tmp_path / "o"
    )
    assert [(row["bin"], row["size"]) for row in rows(tmp_path / "o" / "summary.tsv")] == [("x", "3000")]


def test_bins_of_another_assembly_are_refused(refused, example, write, tmp_path):
    options = ["--contigs", example / "contigs.fasta", "--bins", write("bins", "k141_7\tx\n")]
    assert "'k141_7' is not in the assembly" in refused("summarize", *options, "--output", tmp_path / "out")


@pytest.mark.parametrize(
    ("contigs", "bins", "samples", "blank"),
    [
        (0, 0, 1, 0),
        (1, 0, 1, 0),
        (1, 1, 1, 0),
        (2, 2, 1, 0),
        (400, 0, 2, 0),
        (90, 6, 2, 1),
        (2_500, 1_010, 200, 0),
    ],
)
def test_extremes(rows, tmp_path, contigs, bins, samples, blank):
    random = np.random.default_rng(0)
    sources = np.arange(contigs) % (bins or 400)
    counts = random.integers(40, size=(contigs, 136), dtype=np.uint8)[sources] * (not blank)
    depth = random.exponential(5, (contigs, samples)).astype(np.float32)[sources] * (not blank)
    depth[3:4] = np.nan
    evidence = Evidence(
        names(contigs), random.integers(1, 9_000, contigs), counts, depth, names(samples, "s")
    )
    labels = [f"bin_{row % bins}" if bins and row < 2 * bins else "unbinned" for row in range(contigs)]
    reasons = [f"reason {row % 9}" if label == "unbinned" else "" for row, label in enumerate(labels)]
    write_summary(tmp_path, evidence, Bins(evidence.names, labels, np.ones(contigs), None, reasons))
    assert len(rows(tmp_path / "summary.tsv")) == bins
    assert pages(tmp_path) >= 2
    assert (tmp_path / "report.pdf").stat().st_size < 1_500_000


def test_the_map_parts_100_genomes_and_keeps_a_closed_one_apart():
    random = np.random.default_rng(0)
    sources = np.append(np.repeat(np.arange(100), 30), 100)
    features = random.normal(0, 3, (101, 32))[sources] + random.normal(size=(3_001, 32))
    places = make_map(features, np.append(np.full(3_000, 5e3), 3e6))
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.diag([np.inf] * 3_001)
    assert (sources[distances.argmin(axis=1)] == sources).mean() > 0.95
    assert distances[-1].min() > 3 * np.median(distances.min(axis=1))


def test_same_bytes_with_other_threads_and_a_strange_home(mglex, example, write, tmp_path):
    options = [
        "summarize",
        "--coverage",
        example / "coverage.tsv",
        "--bins",
        example / "truth.tsv",
        "--quiet",
    ]
    mglex(*options, "--output", tmp_path / "a", "--threads", 1)
    settings = write("matplotlibrc", "text.usetex: True\nfont.size: 30\nsavefig.bbox: tight\n")
    environment = os.environ | {"MPLCONFIGDIR": str(settings / "no folder"), "MATPLOTLIBRC": str(settings)}
    command = [sys.executable, "-m", "mglex_core", *options, "--output", tmp_path / "b", "--threads", "2"]
    assert subprocess.run(command, env=environment, capture_output=True, check=True).stderr == b""
    for name in ("summary.tsv", "report.pdf"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
