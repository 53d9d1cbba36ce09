"""Classification with known bins: errors beside the paper's method, calibration, and genomes left out.

    python benchmarks/model_accuracy.py [COMMUNITY...]

Every third labelled contig is for training, and the other labelled ones are the test.
"""

import sys
from functools import cache
from itertools import product

import numpy as np
import polars as pl
from inputs.aligned_taxonomy import genome_lineages
from measure import SCRATCH, community, print_table

from mglex_core import api
from mglex_core.metagenome.evaluation.probabilities import calibrate

FOLDER = SCRATCH / "model-accuracy"
LONG = 2500
SEEDS = 10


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


def predict(evidence, training, **options):
    """The assignments and the table of likelihoods."""
    seeds, model, likelihood, assigned = (FOLDER / name for name in ("seeds", "model", "likelihood", "bins"))
    training.select("contig", bin="genome").write_csv(seeds, separator="\t")
    api.train(**evidence, bins=seeds, output=model, **options)
    api.classify(**evidence, model=model, output=likelihood)
    api.posterior(likelihood=likelihood, output=FOLDER / "posterior", assignments=assigned)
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
    return f"{calibrate(joined['probability'].to_numpy(), right).expected_error:.3f}" if len(test) else "-"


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
        untrained = [genome for genome in genomes if genera[genome] not in map(genera.get, trained)]
        if untrained:
            training = truth.filter(pl.col("genome").is_in(trained), fold=0)
            test = truth.filter(pl.col("genome").is_in(untrained)).join(
                predict(evidence, training)[0], "contig"
            )
            claimed = test.filter(pl.col("bin") != "unbinned", pl.col("probability") > 0.9)
            bases.append((claimed["length"].sum(), test["length"].sum()))
    claimed, total = np.array(bases).T
    return {
        "community": name,
        "bases claimed": f"{claimed.sum() / total.sum():.1%}",
        "worst fifth": f"{max(claimed / total):.1%}",
    }


def error_row(name, fold, test, results):
    row = {"community": name, "trained on": f"third {fold + 1}"}
    for method, (assignments, likelihoods) in results.items():
        row[method] = misplaced(test, assignments)
        row[f"{method}, likeliest"] = misplaced(test, best_rows(likelihoods))
    ratios = {f"default / {other}": row["default"] / row[other] for other in ("paper", "paper, likeliest")}
    shares = {column: f"{value:.2%}" for column, value in row.items() if isinstance(value, float)}
    return row | shares | {column: f"{ratio:.2f}" for column, ratio in ratios.items()}


def calibration_row(name, method, test, result):
    sizes = {"short": test.filter(pl.col("length") < LONG), "long": test.filter(pl.col("length") >= LONG)}
    row = {"community": name, "method": method}
    row |= {f"ECE, {size}": calibration_error(part, *result) for size, part in sizes.items()}
    for size, part in ({"all": test} | sizes).items():
        row[f"p < 0.05, {size}"] = (
            f"{(own_p_values(part, result[1]) < 0.05).mean():.1%}" if len(part) else "-"
        )
    return row


def seeds_row(name, method):
    evidence, truth = inputs(name)
    is_longest = pl.col("length").rank("ordinal", descending=True).over("genome") <= SEEDS
    is_first = pl.int_range(pl.len()).shuffle(seed=1).over("genome") < SEEDS
    row = {"community": name, "method": method.replace("calibrated", "default")}
    for label, is_seed in (("ten at random", is_first), ("the ten longest", is_longest)):
        _, likelihoods = predict(evidence, truth.filter(is_seed), method=method)
        row[label] = f"{(own_p_values(truth.filter(~is_seed), likelihoods) < 0.025).mean():.1%}"
    return row


def main(names):
    errors, calibration = [], []
    for name, fold in product(names, range(3)):
        evidence, truth = inputs(name)
        training, test = truth.filter(fold=fold), truth.filter(pl.col("fold") != fold)
        results = {
            "default": predict(evidence, training),
            "paper": predict(evidence, training, method="paper"),
        }
        errors.append(error_row(name, fold, test, results))
        if fold == 0:
            calibration += [calibration_row(name, method, test, result) for method, result in results.items()]
    print("Test contigs misplaced; an unbinned one counts as misplaced.\n")
    print_table(errors)
    print(f"Calibration error, and true members with a low p-value. Long is {LONG:,} bases or more.\n")
    print_table(calibration)
    print(f"Trained on {SEEDS} contigs of each genome: its others that `enrich` loses at 0.025.\n")
    print_table([seeds_row(name, method) for name in names for method in ("calibrated", "paper")])
    print("Genomes of a genus that was not trained: their bases in a bin with probability over 0.9.\n")
    print_table([claimed_share(name) for name in names])


if __name__ == "__main__":
    main(sys.argv[1:] or ["paper", "assembled", "infant-gut"])
