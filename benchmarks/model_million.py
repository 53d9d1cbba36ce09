"""`classify` and `posterior` of a million contigs against 1,000 bins. The model is trained on first use."""

import polars as pl
from large_communities import large_community
from measure import MGLEX, SCRATCH, measure, print_table
from model_accuracy import misplaced, read

FOLDER = SCRATCH / "model-million"


def main():
    contigs, coverage, truth = large_community("million")
    evidence = "--contigs", contigs, "--coverage", coverage
    labels = read(truth).select("contig", "bin", is_seed=pl.int_range(pl.len()) % 3 == 0)
    seeds, model, likelihood, bins = (FOLDER / name for name in ("seeds", "model", "likelihood", "bins"))
    if not model.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        labels.filter("is_seed").drop("is_seed").write_csv(seeds, separator="\t")
        measure(*MGLEX, "train", *evidence, "--bins", seeds, "--output", model)
    steps = {
        "classify": [*evidence, "--model", model, "--output", likelihood],
        "posterior": ["--likelihood", likelihood, "--output", FOLDER / "posterior", "--assignments", bins],
    }
    costs = {tool: measure(*MGLEX, tool, *options) for tool, options in steps.items()}
    print_table(
        [
            {"tool": tool, "wall s": cost.wall, "CPU s": cost.cpu, "peak MB": round(cost.peak_mb)}
            for tool, cost in costs.items()
        ]
    )
    test = labels.filter(~pl.col("is_seed")).select("contig", genome="bin")
    print(
        f"Of the {len(test):,} contigs not used in training, {misplaced(test, read(bins)):.2%} are misplaced."
    )


if __name__ == "__main__":
    main()
