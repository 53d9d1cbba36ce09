"""The experiments of the MGLEX paper on the `paper` community, by the paper's method and by the default.

As in the paper, each third of the contigs in turn is for training and the other two are the test.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from inputs.aligned_taxonomy import aligned_taxonomy, genome_lineages
from measure import print_table
from model_accuracy import inputs
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from mglex_core.arrays import positions
from mglex_core.metagenome.evaluation.probabilities import mean_pairwise_coclustering, mean_squared_error
from mglex_core.metagenome.evidence.join import for_training
from mglex_core.metagenome.evidence.taxonomy import Taxonomy
from mglex_core.metagenome.model.calibrated.learners import make_learners, name_order
from mglex_core.metagenome.model.calibrated.training import train_calibrated
from mglex_core.metagenome.model.classification import classify_contigs
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.paper.training import train_paper
from mglex_core.metagenome.model.posterior import posterior_probabilities
from mglex_core.metagenome.model.similarity import bin_distances
from mglex_core.metagenome.steps.evidence import load_evidence

KINDS = {"AbAb": "absolute", "ReAb": "relative", "NuCo": "composition", "TaAn": "taxonomy"}
ALL, WITHOUT_TAXONOMY = "AbAb ReAb NuCo TaAn", "AbAb ReAb NuCo"
# MPC and MSE in Table 2 of the paper, from the authors' version in github.com/fungs/thesis-phd.
PUBLISHED = {
    "AbAb": (0.03, 0.58),
    "ReAb": (0.08, 0.61),
    "NuCo": (0.30, 0.52),
    "TaAn": (0.46, 0.41),
    "AbAb ReAb": (0.21, 0.59),
    "ReAb NuCo": (0.41, 0.48),
    "AbAb NuCo": (0.43, 0.50),
    "NuCo TaAn": (0.52, 0.40),
    "AbAb TaAn": (0.54, 0.39),
    "ReAb TaAn": (0.60, 0.36),
    "AbAb ReAb NuCo": (0.52, 0.44),
    "AbAb NuCo TaAn": (0.60, 0.37),
    "ReAb NuCo TaAn": (0.64, 0.34),
    "AbAb ReAb TaAn": (0.65, 0.35),
    "AbAb ReAb NuCo TaAn": (0.68, 0.33),
}
METHODS = ("paper", "default")
CUTOFFS = (0.001, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5)


class Experiment:
    def __init__(self, evidence, labels, genomes, folds):
        self.evidence, self.labels, self.genomes, self.folds = evidence, labels, genomes, folds
        self.learners = make_learners(evidence, name_order(evidence.names))

    def train(self, method, submodels, fold):
        kinds = [KINDS[name] for name in submodels.split()]
        members = Membership.from_labels(np.where(self.folds == fold, self.labels, -1), len(self.genomes))
        if method == "paper":
            return train_paper(self.evidence, kinds, members, self.genomes)
        learners = [learner for learner in self.learners if learner.kind in kinds]
        return train_calibrated(self.evidence, learners, members, self.genomes, labels_are_known=True)

    def test(self, method, submodels, fold):
        """The test contigs' genomes; and their probabilities and p-values, as contigs by genomes."""
        rows = np.flatnonzero(self.folds != fold)
        parts = []
        for table in classify_contigs(self.train(method, submodels, fold), self.evidence.take(rows), 1):
            parts.append(np.zeros((2, len(table.names), len(table.bin_names))))
            parts[-1][:, table.contigs, table.bins] = posterior_probabilities(table), table.p_values
        return self.labels[rows], *np.concatenate(parts, axis=1)[:, :, :-1]

    def figures(self, method, submodels, folds=(0, 1, 2)):
        found = [self.figures_of(*self.test(method, submodels, fold)) for fold in folds]
        return {name: np.mean([fold[name] for fold in found], axis=0) for name in found[0]}

    def figures_of(self, labels, probabilities, p_values):
        identity, lengths = np.eye(len(self.genomes)), np.ones(len(labels))
        best, same = probabilities.argmax(axis=1), np.arange(len(self.genomes))
        truth, hard = csr_array(identity)[labels], csr_array(identity)[best]
        own = p_values[np.arange(len(labels)), labels]
        return {
            "MPC": mean_pairwise_coclustering(truth, hard),
            "MSE": mean_squared_error(truth, hard, lengths, same),
            "soft MSE": mean_squared_error(truth, csr_array(probabilities), lengths, same),
            "misplaced": np.mean(best != labels),
            "kept": [np.mean(p_values >= cutoff) for cutoff in CUTOFFS],
            "found": [np.mean(own >= cutoff) for cutoff in CUTOFFS],
        }


@cache
def experiment():
    options, truth = inputs("paper")
    evidence = for_training(load_evidence(contigs=None, taxonomy=aligned_taxonomy(), **options))
    evidence = evidence.take(positions(truth["contig"].to_list(), evidence.names))
    genomes = sorted(set(truth["genome"]))
    return Experiment(
        evidence, positions(truth["genome"].to_list(), genomes), genomes, truth["fold"].to_numpy()
    )


def cross_validation():
    rows, results = [], {}
    for submodels, (mpc, mse) in PUBLISHED.items():
        results[submodels] = {method: experiment().figures(method, submodels) for method in METHODS}
        row = {"submodels": submodels.replace(" ", " + ")}
        for metric, published in (("MPC", mpc), ("MSE", mse)):
            row[f"{metric}, published"] = f"{published:.2f}"
            row |= {f"{metric}, {m}": f"{results[submodels][m][metric]:.2f}" for m in METHODS}
        rows.append(row)
    print("Each test contig in its likeliest bin.\n")
    print_table(rows)
    full = results[ALL]
    print("All four submodels, with probabilities in place of the likeliest bin.\n")
    print_table([{"MSE, published": 0.28} | {f"MSE, {m}": f"{full[m]['soft MSE']:.2f}" for m in METHODS}])
    print("Enrichment of one genome, averaged over all: shares kept of all test contigs, and of its own.\n")
    print_table(
        [
            {"cutoff": cutoff}
            | {
                f"{what}, {method}": f"{full[method][name][place]:.1%}"
                for method in METHODS
                for what, name in (("all", "kept"), ("own", "found"))
            }
            for place, cutoff in enumerate(CUTOFFS)
        ]
    )


def spoiled(taxonomy, names, missing, wrong):
    """A share of the annotated contigs lose their lineages, and a share get another contig's."""
    random = np.random.default_rng(1)
    rows = positions(taxonomy.contigs, names)
    owners, annotated = np.arange(len(names)), np.unique(rows)
    swapped = annotated[random.random(len(annotated)) < wrong]
    owners[swapped] = random.permutation(swapped)
    kept = np.flatnonzero((random.random(len(names)) >= missing)[rows])
    contigs = [names[row] for row in owners[rows[kept]]]
    return Taxonomy(contigs, [taxonomy.lineages[row] for row in kept], taxonomy.weights[kept])


def bad_labels():
    usual = experiment()
    cases = {"none": (usual, WITHOUT_TAXONOMY), "as aligned": (usual, ALL)}
    for name, shares in {"90% missing": (0.9, 0), "30% wrong": (0, 0.3), "all wrong": (0, 1)}.items():
        evidence = replace(
            usual.evidence, taxonomy=spoiled(usual.evidence.taxonomy, usual.evidence.names, *shares)
        )
        cases[name] = Experiment(evidence, usual.labels, usual.genomes, usual.folds), ALL
    print("Test contigs whose likeliest bin is wrong, in the first fold, as the taxonomy is spoiled.\n")
    print_table(
        [
            {"taxonomy": name} | {m: f"{case.figures(m, submodels, [0])['misplaced']:.1%}" for m in METHODS}
            for name, (case, submodels) in cases.items()
        ]
    )


def strains():
    usual = experiment()
    names = [genome_lineages()[genome][-1] for genome in usual.genomes]
    # By its genome, Shigella is a strain of E. coli.
    species = np.array(["Escherichia coli" if name.startswith("Shigella") else name for name in names])
    has_kin = (species[:, None] == species).sum(axis=1) > 1
    rows = []
    for submodels in ("NuCo", WITHOUT_TAXONOMY):
        rows.append({"submodels": submodels.replace(" ", " + ")})
        for method in METHODS:
            distances = bin_distances(usual.train(method, submodels, 0), usual.evidence)
            np.fill_diagonal(distances, np.inf)
            rows[-1][method] = int(np.sum((species[np.nanargmin(distances, axis=1)] == species) & has_kin))
    print(f"Of the {has_kin.sum()} genomes with another strain of their species, those nearest to one.\n")
    print_table(rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        strains()
        bad_labels()
        cross_validation()
