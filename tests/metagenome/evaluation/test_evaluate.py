import random
from collections import Counter
from itertools import combinations, permutations
from math import sqrt

import numpy as np
import pytest
from scipy.sparse import csr_array

from mglex_core.metagenome.evaluation.partitions import partition_metrics
from mglex_core.metagenome.evaluation.probabilities import (
    calibrate,
    match_bins,
    mean_pairwise_coclustering,
    mean_squared_error,
    shared_bases,
)

TRUTH = "contig\tbin\tlength\n007\tcoli\t6000\nNA\tcoli\t2000\n1e5\taureus\t1000\nd\taureus\t1000\n"
SOFT = "contig\tlength\tbin\tprobability\n"


@pytest.fixture
def arguments(write, tmp_path):
    def run(*predictions, truth=TRUTH):
        paths = [write(f"prediction{number}", content) for number, content in enumerate(predictions)]
        return [
            "evaluate",
            "--truth",
            write("truth", truth),
            "--prediction",
            *paths,
            "--output",
            tmp_path / "out",
        ]

    return run


@pytest.fixture
def score(mglex, arguments, rows, tmp_path):
    def run(prediction, *options, truth=TRUTH):
        mglex(*arguments(prediction, truth=truth), *options)
        (row,) = rows(tmp_path / "out")
        return {name: float(cell) if cell else None for name, cell in row.items() if name != "prediction"}

    return run


def draw_matrices(seed):
    """A truth that is soft for odd seeds, a prediction whose rows may sum to less than one, and lengths."""
    draw = np.random.default_rng(seed)
    truth = draw.dirichlet(np.ones(3), 12) if seed % 2 else np.eye(3)[draw.integers(0, 3, 12)]
    prediction = draw.dirichlet(np.ones(2 + seed % 3), 12) * (draw.random((12, 2 + seed % 3)) < 0.7)
    return truth, prediction, draw.integers(1, 5000, 12)


@pytest.mark.parametrize("seed", range(12))
def test_mse_is_equation_36_under_the_best_of_all_matchings(seed):
    truth, prediction, lengths = draw_matrices(seed)
    labels, chances = (
        np.pad(truth, ((0, 0), (0, 1))),
        np.pad(prediction, ((0, 0), (0, 4 - prediction.shape[1]))),
    )

    def literal(order):
        total = sum(
            lengths[i] * (labels[i, j] - chances[i, order[j]]) ** 2 for i in range(12) for j in range(4)
        )
        return sqrt(total / (4 * sum(lengths)))

    matrices = csr_array(truth), csr_array(prediction), lengths
    matched = match_bins(shared_bases(*matrices), np.full(prediction.shape[1], -1))
    assert mean_squared_error(*matrices, matched) == pytest.approx(min(map(literal, permutations(range(4)))))


@pytest.mark.parametrize("seed", range(12))
def test_mpc_is_equation_37(seed):
    truth, prediction, _ = draw_matrices(seed)
    means = []
    for genome in truth.T:
        pairs = [
            (genome[i] * genome[k], prediction[i] @ prediction[k]) for i, k in permutations(range(12), 2)
        ]
        if total := sum(weight for weight, _ in pairs):
            means.append(sum(weight * together for weight, together in pairs) / total)
    assert mean_pairwise_coclustering(csr_array(truth), csr_array(prediction)) == pytest.approx(
        np.mean(means)
    )


@pytest.mark.parametrize("seed", range(6))
def test_hard_metrics_equal_a_count_of_single_bases(seed):
    draw = np.random.default_rng(seed)
    bins, genomes, lengths = draw.integers(-1, 4, 20), draw.integers(0, 3, 20), draw.integers(1, 8, 20)
    bases = [(b, g) for b, g, length in zip(bins, genomes, lengths, strict=True) for _ in range(length)]
    binned = [base for base in bases if base[0] >= 0]
    pairs = Counter((one[0] == other[0], one[1] == other[1]) for one, other in combinations(binned, 2))
    a, b, c, d = pairs[True, True], pairs[True, False], pairs[False, True], pairs[False, False]
    held, bin_size, genome_size = Counter(binned), Counter(b for b, _ in binned), Counter(g for _, g in bases)
    pure = {name: max(held[name, genome] for genome in genome_size) for name in bin_size}
    complete = {genome: max(held[name, genome] for name in bin_size) for genome in genome_size}
    expected = {
        "ari": 2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d)),
        "purity": np.mean([pure[name] / size for name, size in bin_size.items()]),
        "completeness": np.mean([complete[genome] / size for genome, size in genome_size.items()]),
        "binned": len(binned) / len(bases),
        "accuracy": sum(pure.values()) / len(bases),
        "purity_weighted": sum(pure.values()) / len(binned),
        "completeness_weighted": sum(complete.values()) / len(bases),
    }
    found = partition_metrics(bins, genomes, lengths)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("own", "foreign", "near_complete", "medium"),
    [(901, 0, 1, 1), (900, 0, 0, 1), (950, 49, 1, 1), (950, 50, 0, 1), (900, 100, 0, 0), (500, 0, 0, 0)],
)
def test_quality_thresholds_are_strict(own, foreign, near_complete, medium):
    lengths = np.array([own, 1000 - own, foreign, 1000])
    found = partition_metrics(np.array([0, -1, 0, -1]), np.array([0, 0, 1, 1]), lengths)
    assert (found["near_complete"], found["medium"]) == (near_complete, medium)


def test_pairs_of_bases_do_not_overflow():
    lengths = np.full(4, 10**11)
    assert partition_metrics(np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1]), lengths)["ari"] == pytest.approx(
        0, abs=1e-9
    )


def test_expected_calibration_error():
    calibration = calibrate(np.array([1, 0.9, 0.95, 0.62]), np.array([True, False, True, True]))
    assert calibration.expected_error == pytest.approx(3 / 4 * (0.95 - 2 / 3) + 1 / 4 * (1 - 0.62))


def test_a_perfect_binning_under_other_names(score):
    found = score("d\tX\n1e5\tX\nNA\tY\n007\tY\nunknown\tY\n")
    perfect = {
        "mse": 0,
        "mpc": 1,
        "ari": 1,
        "purity": 1,
        "completeness": 1,
        "near_complete": 2,
        "misplaced": 0,
    }
    assert {name: found[name] for name in perfect} == perfect
    assert found["ece"] is None


def test_names_are_trusted_unless_they_only_count(score):
    swapped = "007\taureus\nNA\taureus\n1e5\tcoli\nd\tcoli\n"
    assert score(swapped)["mse"] == pytest.approx(sqrt(1 / 2), abs=1e-6)
    assert score(swapped, "--match", "overlap")["mse"] == 0
    swapped, truth = (text.replace("coli", "bin_1").replace("aureus", "bin_2") for text in (swapped, TRUTH))
    assert score(swapped, truth=truth)["mse"] == 0
    assert score(swapped, "--match", "names", truth=truth)["misplaced"] == 1


@pytest.mark.parametrize("nothing", ["", SOFT + "007\t6000\tunbinned\t1\n"])
def test_no_bins(score, nothing):
    found = score(nothing)
    assert [found[name] for name in ("mse", "mpc", "completeness", "purity", "ari")] == [
        0.5,
        0,
        0,
        None,
        None,
    ]


def test_a_soft_prediction_with_its_tables(score, rows, tmp_path):
    soft = SOFT + "007\t6000\tA\t0.8\n007\t6000\tB\t0.2\nNA\t2000\tA\t0.4\nNA\t2000\tunbinned\t0.6\n"
    soft += "1e5\t1000\tB\t1\nd\t1000\tB\t1\n"
    found = score(soft, "--calibration", tmp_path / "calibration", "--per-bin", tmp_path / "bins")
    assert found["mse"] == pytest.approx(sqrt((6000 * 2 * 0.2**2 + 2000 * 0.6**2) / 40_000), abs=1e-6)
    assert (found["mpc"], found["binned"], found["misplaced"]) == ((0.8 * 0.4 + 1) / 2, 0.8, 0.25)
    assert (found["ece"], found["ece_short"], found["ece_long"]) == (0.2, 0.2, 0.2)
    table = [row for row in rows(tmp_path / "calibration") if row["lengths"] == "all"]
    columns = [[float(row[name]) for row in table] for name in ("low", "contigs", "probability", "right")]
    assert columns == [[0.6, 0.8, 0.9], [1, 1, 2], [0.6, 0.8, 1], [0, 1, 1]]
    first = rows(tmp_path / "bins")[0]
    assert [*first.values()] == ["prediction0", "A", "coli", "6000", "1.000000", "0.750000", "coli"]


@pytest.mark.parametrize(("pruned", "lowest"), [("yes", 0.25), ("no", 0.0625)])
def test_the_scan_finds_the_beta_at_which_likelihoods_are_calibrated(score, rows, tmp_path, pruned, lowest):
    """Four of five contigs are from the favoured genome, so odds of 16 need a beta of 0.5."""
    truth = "contig\tbin\tlength\n" + "".join(f"c{n}\t{genome}\t9\n" for n, genome in enumerate("AAAAB"))
    lines = (f"c{n}\t9\tA\t{np.log(16) - 50}\t{pruned}\nc{n}\t9\tB\t-50\t{pruned}\n" for n in range(5))
    likelihoods = "contig\tlength\tbin\tlog_likelihood\tpruned\n" + "".join(lines)
    found = score(likelihoods, "--beta-scan", tmp_path / "scan", truth=truth)

    def literal(beta):
        chance = 16**beta / (16**beta + 1)
        return pytest.approx(sqrt((4 * 2 * (1 - chance) ** 2 + 2 * chance**2) / 20), abs=2e-6)

    scan = {float(row["beta"]): row for row in rows(tmp_path / "scan")}
    assert all(float(row["mse"]) == literal(beta) for beta, row in scan.items())
    assert (min(scan), max(scan), float(scan[0.5]["ece"])) == (lowest, 16, 0)
    assert (found["mse"], found["best_beta"], found["best_mse"]) == (literal(1), 0.5, literal(0.5))


def test_assignments_are_hard_but_state_a_probability(score):
    header = "contig\tbin\tprobability\tlength\treason\n"
    found = score(header + "007\tA\t0.7\t6000\t\nNA\tunbinned\t0\t2000\ttoo short\n")
    assert (found["mse"], found["ece"]) == (pytest.approx(sqrt(0.1), abs=1e-6), 0.3)


def test_lengths_from_the_assembly_or_the_prediction(score, write):
    bare = "".join(line.rpartition("\t")[0] + "\n" for line in TRUTH.splitlines())
    prediction = TRUTH.replace("NA\tcoli", "NA\taureus")
    lengths = {"007": 6000, "NA": 2000, "1e5": 1000, "d": 1000, "other": 5}
    contigs = write("contigs", "".join(f">{name}\n{'A' * length}\n" for name, length in lengths.items()))
    assert (
        score(prediction)
        == score(prediction, truth=bare)
        == score(prediction, "--contigs", contigs, truth=bare)
    )


def test_row_order_changes_nothing_even_with_ties(score):
    draw = random.Random(0)
    truth = [f"c{n}\tg{draw.randrange(5)}\t1000\n" for n in range(40)]
    prediction = [f"c{n}\t1000\t{name}\t0.5\n" for n in range(40) for name in draw.sample("ABCDEF", 2)]
    found = []
    for _ in range(3):
        draw.shuffle(truth)
        draw.shuffle(prediction)
        found.append(score(SOFT + "".join(prediction), truth="contig\tbin\tlength\n" + "".join(truth)))
    assert found[0] == found[1] == found[2]


def test_names_of_predictions(mglex, refused, arguments, rows, tmp_path):
    command = arguments(TRUTH, TRUTH)
    assert "1 names for 2" in refused(*command, "--names", "a")
    assert "'a' is given twice" in refused(*command, "--names", "a", "a")
    mglex(*command, "--names", '"my" run', "007")
    assert [row["prediction"] for row in rows(tmp_path / "out")] == ['"my" run', "007"]


def test_refusals(refused, arguments, write, tmp_path):
    assert "--beta-scan needs" in refused(*arguments(TRUTH), "--beta-scan", tmp_path / "scan")
    assert "no contig is in the truth" in refused(*arguments("x1\tA\n"))
    assert "contig 'd' has length 5" in refused(*arguments("contig\tbin\tlength\nd\tA\t5\n"))
    assert "give --contigs" in refused(*arguments("d\tA\n", truth="d\tA\n"))
    assert "no contig a genome" in refused(*arguments("d\tA\n", truth=""))
    assert "not in the assembly" in refused(*arguments("d\tA\n"), "--contigs", write("contigs", ">d\nA\n"))


def test_agreement_with_amber(mglex, public_data, rows, tmp_path):
    """The figures are those of cami-amber 2.0.8; benchmarks/amber.py runs it again."""
    folder = public_data / "formats/cami1_low_amber"
    predictions = [folder / "goofy_hypatia_2", folder / "naughty_carson_2"]
    mglex(
        "evaluate",
        "--truth",
        folder / "gsa_mapping.binning",
        "--prediction",
        *predictions,
        "--output",
        tmp_path / "out",
    )
    columns = ("ari", "purity", "completeness", "binned", "accuracy")
    assert [[float(row[name]) for name in columns] for row in rows(tmp_path / "out")] == [
        pytest.approx([0.6435567, 0.7644553, 0.9426758, 0.9667900, 0.6614619], abs=1e-6),
        pytest.approx([0.9171487, 0.9166182, 0.8042665, 0.8635687, 0.8069461], abs=1e-6),
    ]
