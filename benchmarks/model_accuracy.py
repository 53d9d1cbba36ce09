"""Classification with known bins: errors beside the paper's method, calibration, and genomes left out.

    python benchmarks/model_accuracy.py [COMMUNITY...]

Every third labelled contig is for training, and the other labelled ones are the test.
"""

import sys
from functools import cache

import numpy as np
import polars as pl
from aligned_taxonomy import genome_lineages
from measure import SCRATCH, community, print_table

from mglex_core import api
from mglex_core.evaluation.probabilities import calibrate

FOLDER = SCRATCH / "model-accuracy"
LONG = 2500


def read(path):
    return pl.read_csv(path, separator="\t", schema_overrides={"contig": pl.String, "bin": pl.String})


@cache
def inputs(name):
    """The evidence as options, and the truth with each contig's fold."""
    contigs, coverage, truth = community(name)
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (composition := FOLDER / f"{name}-composition.tsv").exists():
        api.composition(contigs=contigs, output=composition)
    labels = read(truth).select("contig", "length", genome="bin", fold=pl.int_range(pl.len()) % 3)
    return {"composition": composition, "coverage": coverage, "threads": 1}, labels


def predict(evidence, training, *, min_probability=None, **options):
    """The assignments and the table of likelihoods."""
    seeds, model, likelihood, assigned = (FOLDER / name for name in ("seeds", "model", "likelihood", "bins"))
    training.select("contig", bin="genome").write_csv(seeds, separator="\t")
    api.train(**evidence, bins=seeds, output=model, **options)
    api.classify(**evidence, model=model, output=likelihood)
    least = {} if min_probability is None else {"min_probability": min_probability}
    api.posterior(likelihood=likelihood, output=FOLDER / "posterior", assignments=assigned, **least)
    return read(assigned).drop("length"), read(likelihood).drop("length")


def misplaced(test, assignments):
    joined = test.join(assignments, "contig", how="left")
    return joined["bin"].ne_missing(joined["genome"]).mean()


def best_rows(likelihoods):
    return likelihoods.sort("log_likelihood", descending=True, maintain_order=True).unique(
        "contig", keep="first"
    )


def own_p_values(test, likelihoods):
    own = test.join(likelihoods, left_on=["contig", "genome"], right_on=["contig", "bin"], how="left")
    return own["p_value"].fill_null(0)


def calibration_error(test, assignments, likelihoods):
    """Of the likeliest outcome, which is wrong if it is "unbinned"."""
    joined = test.join(assignments.drop("bin"), "contig").join(best_rows(likelihoods), "contig")
    right = (joined["bin"] == joined["genome"]).to_numpy()
    return calibrate(joined["probability"].to_numpy(), right).expected_error if len(test) else "-"


def genus(genome):
    lineages = genome_lineages()
    return lineages[genome][5] if genome in lineages else genome.split("_")[0]


def claimed_share(name):
    """Each fifth of the genomes is left out in turn. The pooled share, and that of the worst fifth."""
    evidence, truth = inputs(name)
    genomes = sorted(set(truth["genome"]))
    genera = dict(zip(genomes, map(genus, genomes), strict=True))
    bases = []
    for fifth in range(5):
        trained = [genome for place, genome in enumerate(genomes) if place % 5 != fifth]
        strangers = [genome for genome in genomes if genera[genome] not in map(genera.get, trained)]
        if strangers:
            training = truth.filter(pl.col("genome").is_in(trained), fold=0)
            test = truth.filter(pl.col("genome").is_in(strangers)).join(
                predict(evidence, training)[0], "contig"
            )
            claimed = test.filter(pl.col("bin") != "unbinned", pl.col("probability") > 0.9)
            bases.append((claimed["length"].sum(), test["length"].sum()))
    claimed, total = np.array(bases).T
    return {
        "community": name,
        "bases claimed": claimed.sum() / total.sum(),
        "worst fifth": max(claimed / total),
    }


def main(names):
    errors, calibration = [], []
    for name in names:
        evidence, truth = inputs(name)
        training, test = truth.filter(fold=0), truth.filter(pl.col("fold") > 0)
        assignments, likelihoods = predict(evidence, training)
        papers, paper_likelihoods = predict(evidence, training, method="paper", min_probability=0)
        ours, theirs = misplaced(test, assignments), misplaced(test, papers)
        errors.append(
            {
                "community": name,
                "default": ours,
                "default, likeliest outcome": misplaced(test, best_rows(likelihoods)),
                "paper, likeliest bin": theirs,
                "default / paper": ours / theirs,
            }
        )
        short, long = test.filter(pl.col("length") < LONG), test.filter(pl.col("length") >= LONG)
        for method, result in (
            ("default", (assignments, likelihoods)),
            ("paper", (papers, paper_likelihoods)),
        ):
            row = {"community": name, "method": method}
            row |= {
                f"ECE, {size}": calibration_error(part, *result)
                for size, part in (("short", short), ("long", long))
            }
            for size, part in (("all", test), ("short", short), ("long", long)):
                row[f"p < 0.05, {size}"] = (own_p_values(part, result[1]) < 0.05).mean() if len(part) else "-"
            calibration.append(row)
    print("Test contigs misplaced; an unbinned one counts as misplaced.\n")
    print_table(errors)
    print(f"Calibration error, and true members with a low p-value. Long is {LONG:,} bases or more.\n")
    print_table(calibration)
    print("Genomes of a genus that was not trained: their bases in a bin with probability over 0.9.\n")
    print_table([claimed_share(name) for name in names])


if __name__ == "__main__":
    main(sys.argv[1:] or ["paper", "assembled", "infant-gut"])
