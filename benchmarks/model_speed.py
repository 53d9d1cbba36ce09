"""`train`, `classify` and `posterior` on the `paper` community, beside the authors' program, MGLEX 0.2.1.

Both start from tables of k-mer counts and depths. The first run installs that program with micromamba.
"""

import shlex
import sys

import polars as pl
from measure import MGLEX, SCRATCH, community, install_peer, measure, print_table
from model_accuracy import inputs, read

FOLDER, AUTHORS = SCRATCH / "model-speed", SCRATCH / "mglex-0.2.1"


def write_their_inputs(evidence, truth):
    """Files without names or headers, matched by line. For training they hold the training contigs alone."""
    order = truth.select("contig")
    counts = order.join(read(evidence["composition"]), "contig", maintain_order="left").drop(
        "contig", "length"
    )
    depths = order.join(
        read(evidence["coverage"]), left_on="contig", right_on="contigName", maintain_order="left"
    )
    depths = depths.select(pl.col(r"^.*\.bam$"))
    tables = {"kmers": counts, "depths": depths, "total": depths.sum_horizontal().to_frame()}
    tables["lengths"] = truth.select("length")
    for name, table in tables.items():
        table.write_csv(FOLDER / f"all.{name}", separator=" ", include_header=False)
        table.filter(truth["fold"] == 0).write_csv(
            FOLDER / f"seed.{name}", separator=" ", include_header=False
        )
    seeds, genomes = truth.filter(fold=0), sorted(set(truth["genome"]))
    rows = ("\t".join("0.00" if genome == own else "inf" for genome in genomes) for own in seeds["genome"])
    (FOLDER / "seed.bins").write_text("\n".join(rows) + "\n")
    seeds.select("contig", bin="genome").write_csv(FOLDER / "seeds.tsv", separator="\t")


def their_steps():
    def features(part):
        return f"--abcoverage {part}.total --diffcoverage {part}.depths --composition {part}.kmers"

    steps = [
        f"train --weight seed.lengths --responsibility seed.bins {features('seed')} --outmodel pickle",
        f"classify --model pickle {features('all')} > matrix",
        "transform --data matrix --posterior > shares",
    ]
    start = f"cd {shlex.quote(str(FOLDER))} && {shlex.quote(str(AUTHORS / 'bin' / 'mglex-cli'))}"
    return [["sh", "-c", f"{start} {step}"] for step in steps]


def our_steps(evidence, method):
    model, likelihood = FOLDER / "model.json", FOLDER / "likelihood.tsv"
    steps = [
        ["train", *evidence, "--bins", FOLDER / "seeds.tsv", "--method", method, "--output", model],
        ["classify", *evidence, "--model", model, "--output", likelihood],
        ["posterior", "--likelihood", likelihood, "--output", FOLDER / "posterior.tsv"],
    ]
    return [[*MGLEX, *step] for step in steps]


def in_one_process(steps):
    """As a Python program would run them, paying once for the imports."""
    commands = [list(map(str, step[len(MGLEX) :])) for step in steps]
    return [[sys.executable, "-c", f"from mglex_core.cli.main import main; exit(any(map(main, {commands})))"]]


def main():
    install_peer(AUTHORS, "mglex-cli", "3.6", "numpy==1.15.4", "scipy==1.1.0", "docopt", "mglex==0.2.1")
    FOLDER.mkdir(parents=True, exist_ok=True)
    evidence, truth = inputs("paper")
    write_their_inputs(evidence, truth)
    tables = ["--composition", evidence["composition"], "--coverage", evidence["coverage"]]
    sequences = ["--contigs", community("paper")[0], *tables[2:]]
    runs = {
        "MGLEX 0.2.1": their_steps(),
        "default": our_steps(tables, "calibrated"),
        "default, in one process": in_one_process(our_steps(tables, "calibrated")),
        "default, from FASTA": our_steps(sequences, "calibrated"),
        "--method paper": our_steps(tables, "paper"),
    }
    rows, walls = [], []
    for name, steps in runs.items():
        costs = [measure(*step, repeats=3 if rows else 1) for step in steps]
        walls.append(sum(cost.wall for cost in costs))
        rows.append(
            {
                "program": name,
                "wall s": f"{walls[-1]:.2f}",
                "by step": " + ".join(f"{cost.wall:.2f}" for cost in costs),
                "CPU s": f"{sum(cost.cpu for cost in costs):.2f}",
                "peak MB": round(max(cost.peak_mb for cost in costs)),
                "share of 0.2.1": f"{walls[-1] / walls[0]:.2f}",
            }
        )
    print_table(rows)


if __name__ == "__main__":
    main()
