"""How the number of near-complete genomes moves when one tuned number of the search changes by a third.

    python benchmarks/sensitivity.py [NAME...]

It uses the real assemblies. Without names, all numbers are varied, which takes about ten minutes.
"""

import sys
from dataclasses import fields, replace

import numpy as np
import polars as pl
from binning import REAL, markers
from measure import community, print_table
from threadpoolctl import threadpool_limits

from mglex_core.metagenome.binning.problem import pose_problem
from mglex_core.metagenome.binning.recovery import Settings, place_components
from mglex_core.metagenome.binning.search import find_components
from mglex_core.metagenome.binning.tuning import Tuning
from mglex_core.metagenome.evidence.join import for_training
from mglex_core.metagenome.model.calibrated.learners import name_order
from mglex_core.metagenome.steps.evidence import load_evidence, load_markers

AFTER_THE_SEARCH = ("purity_odds", "doubt_cost", "marker_support", "width_cost")


def near_complete(bins, truth):
    held = pl.DataFrame({"contig": bins.contigs, "found": bins.bins}).join(truth, "contig")
    held = held.group_by("found", "bin").agg(pl.sum("length"))
    is_whole = pl.col("length") > 0.9 * pl.sum("length").over("bin")
    is_pure = pl.col("length") > 0.95 * pl.sum("length").over("found")
    return len(held.filter(is_whole & is_pure & (pl.col("found") != "unbinned")))


def genomes_by_tuning(name, tunings):
    contigs, coverage, truth = community(name)
    evidence = for_training(load_evidence(contigs=contigs, coverage=coverage, threads=1))
    genes, rows = load_markers(markers(name), evidence), name_order(evidence.names)
    evidence = evidence.take(rows[(evidence.lengths[rows] >= 1000) & ~np.isnan(evidence.gc[rows])])
    truth, given = pl.read_csv(truth, separator="\t"), np.zeros((len(evidence.names), 0), np.int64)
    searches, counts = {}, []
    for tuning in tunings:
        key = replace(tuning, **dict.fromkeys(AFTER_THE_SEARCH, 0))
        if key not in searches:
            searches[key] = find_components(pose_problem(evidence, genes, None, given, tuning, 1))
        problem, components = searches[key]
        counts.append(
            near_complete(
                place_components(replace(problem, tuning=tuning), components, "", Settings()), truth
            )
        )
    return counts


if __name__ == "__main__":
    usual, names = Tuning(), sys.argv[1:] or [field.name for field in fields(Tuning)]
    varied = [
        replace(usual, **{name: getattr(usual, name) * factor}) for name in names for factor in (2 / 3, 4 / 3)
    ]
    with threadpool_limits(1):
        total, *totals = np.sum([genomes_by_tuning(name, [usual, *varied]) for name in REAL], axis=0)
    print_table(
        [
            {"number": name, "a third less": less, "as it is": total, "a third more": more}
            for name, less, more in zip(names, totals[::2], totals[1::2], strict=True)
        ]
    )
