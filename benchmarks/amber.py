"""`evaluate` beside AMBER on CAMI's low-complexity gold standard and two submissions. Needs micromamba."""

import csv
import sys

from measure import DATA, MGLEX, SCRATCH, install_peer, measure, print_table

AMBER = "cami-amber==2.0.8"
FOLDER = DATA / "formats" / "cami1_low_amber"
COLUMNS = {
    "ari": "adjusted_rand_index_bp",
    "purity": "precision_avg_bp",
    "completeness": "recall_avg_bp",
    "binned": "percentage_of_assigned_bps",
    "accuracy": "accuracy_bp",
    "purity_weighted": "precision_weighted_bp",
    "completeness_weighted": "recall_weighted_bp",
    "binned_contigs": "percentage_of_assigned_seqs",
    "ari_contigs": "adjusted_rand_index_seq",
}
QUALITY = {"near_complete": (0.9, 0.95), "medium": (0.5, 0.9)}


def read(path):
    with path.open(newline="") as handle:
        return list(csv.DictReader(handle, delimiter="\t"))


def amber_figures(folder, name):
    (summary,) = (row for row in read(folder / "results.tsv") if row["Tool"] == name)
    bins = read(folder / "genome" / name / "metrics_per_bin.tsv")
    pairs = [(float(row["Completeness (bp)"]), float(row["Purity (bp)"])) for row in bins]
    return {ours: float(summary[theirs]) for ours, theirs in COLUMNS.items()} | {
        quality: sum(completeness > least[0] and purity > least[1] for completeness, purity in pairs)
        for quality, least in QUALITY.items()
    }


def main():
    truth, predictions = (
        FOLDER / "gsa_mapping.binning",
        [FOLDER / "goofy_hypatia_2", FOLDER / "naughty_carson_2"],
    )
    theirs, ours = SCRATCH / "amber", SCRATCH / "evaluate.tsv"
    amber = install_peer(SCRATCH / "amber-env", "amber.py", "3.11", AMBER)
    costs = {
        "AMBER, with its figures": measure(amber, "-g", truth, *predictions, "-o", theirs, "--skip_gs"),
        "mglex evaluate": measure(
            *MGLEX, "evaluate", "--truth", truth, "--prediction", *predictions, "--output", ours
        ),
    }
    table = [
        {"prediction": row["prediction"], "metric": metric, "AMBER": value, "mglex": float(row[metric])}
        for row in read(ours)
        for metric, value in amber_figures(theirs, row["prediction"]).items()
    ]
    print_table(table)
    print_table([{"program": name, "wall s": cost.wall, "CPU s": cost.cpu} for name, cost in costs.items()])
    difference = max(abs(row["AMBER"] - row["mglex"]) for row in table)
    print(f"Largest difference: {difference:.1e}; mglex writes six decimals.")
    sys.exit(difference > 1e-6)


if __name__ == "__main__":
    main()
