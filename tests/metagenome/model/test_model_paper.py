"""The equations of the MGLEX supplement, as it gives them. 35 to 37 are tested with their tools."""

from collections import Counter
from dataclasses import replace
from math import exp, factorial, gamma, lgamma, log, prod, sqrt

import numpy as np
import pytest
from small_community import draw

from mglex_core.arrays import positions
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.taxonomy import Taxonomy
from mglex_core.metagenome.model.classification import classify_contigs, model_features, score_rows
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.paper.abundance import BinomialModel, PoissonModel
from mglex_core.metagenome.model.paper.naive_bayes import KmerModel, RankModel
from mglex_core.metagenome.model.paper.training import train_paper
from mglex_core.metagenome.model.posterior import posterior_probabilities
from mglex_core.metagenome.model.similarity import bin_distances
from mglex_core.metagenome.model.taxa import Taxa


@pytest.fixture(scope="module")
def community():
    return draw(genomes=3, each=30, apart=0.08)


@pytest.fixture(scope="module")
def soft(community):
    """Each contig has a share of each bin: the matrix, and the same as a membership."""
    shares = np.random.default_rng(2).dirichlet([0.5] * 3, len(community.labels))
    rows, bins = np.nonzero(shares)
    return shares, Membership(rows, bins, shares[rows, bins], 3)


def table(formula, rows, thetas):
    return np.array([[formula(theta, row) for theta in thetas] for row in rows.tolist()])


def poisson(theta, a):
    """Equation 5."""
    return sum(-lgamma(a[j] + 1) + a[j] * log(theta[j]) - theta[j] for j in range(len(a))) / len(a)


def binomial(theta, r):
    """Equations 14 to 16."""
    total = sum(r)
    return sum(
        (lgamma(total + 1) - lgamma(r[j] + 1) - lgamma(total - r[j] + 1))
        + r[j] * log(theta[j])
        + (total - r[j]) * log(1 - theta[j])
        for j in range(len(r))
    ) / len(r)


def naive_bayes(theta, x):
    """Equations 24 and 25."""
    return sum(x[i] / sum(x) * log(theta[i]) for i in range(len(x)))


def score(model, *features):
    return model.score(np.array([features], float)).log_likelihood[0, 0]


def submodel_scores(model, evidence):
    """(submodels, contigs, bins)"""
    scores = score_rows(model, model_features(model, evidence), slice(None))
    return np.array([score.log_likelihood for score in scores])


def relative_likelihoods(model, evidence):
    """The weighted product of the submodels, over that of the contig's best bin."""
    totals = np.tensordot(model.weights, submodel_scores(model, evidence), 1)
    return np.exp(totals - totals.max(axis=1, keepdims=True))


def test_equations_1_to_4_poisson_of_the_mean_depth():
    positions, theta = [2, 4, 3, 3], 2.5
    by_position = prod(theta**x / factorial(x) * exp(-theta) for x in positions) ** (1 / 4)
    constant = prod(map(factorial, positions)) ** (1 / 4) / factorial(3)
    found = exp(score(PoissonModel(False, np.array([[theta]])), 3))
    assert found == pytest.approx(2.5**3 / 6 * exp(-2.5)) == by_position * constant


def test_equations_10_to_13_binomial_of_the_mean_depths():
    # Depths 1.5 and 2.5 have the same coefficient, and 0.25 and 0.75 change places with them.
    expected = gamma(5) / (gamma(2.5) * gamma(3.5)) * 0.25**1.5 * 0.75**2.5
    assert exp(score(BinomialModel(np.array([[0.25, 0.75]])), 1.5, 2.5)) == pytest.approx(expected)
    by_position = sqrt((4 * 0.25 * 0.75**3) * (6 * 0.25**2 * 0.75**2))
    assert expected / (gamma(5) / (gamma(2.5) * gamma(3.5))) == pytest.approx(by_position / sqrt(4 * 6))


def test_equations_22_and_23_the_geometric_mean_of_k_mers():
    model = KmerModel(np.log([[0.5, 0.3, 0.2]]))
    assert exp(score(model, 3, 0, 2)) == pytest.approx((0.5**3 * 0.2**2) ** (1 / 5))


def test_equations_5_and_8_absolute_abundance(community, soft):
    w, a = community.evidence.lengths, community.evidence.depth.astype(float)
    thetas = [[sum(r * w * a[:, j]) / sum(r * w) for j in range(3)] for r in soft[0].T]
    model = PoissonModel.fit(False, w, a, soft[1])
    assert model.means == pytest.approx(np.array(thetas))
    assert model.score(a).log_likelihood == pytest.approx(table(poisson, a, thetas))


def test_equations_14_to_16_and_19_relative_abundance(community, soft):
    w, a = community.evidence.lengths, community.evidence.depth.astype(float)
    thetas = [[sum(r * w * a[:, j]) / sum(r * w * a.sum(axis=1)) for j in range(3)] for r in soft[0].T]
    model = BinomialModel.fit(w, a, soft[1])
    assert model.shares == pytest.approx(np.array(thetas))
    assert model.score(a).log_likelihood == pytest.approx(table(binomial, a, thetas))


def test_equations_24_25_and_32_composition(community, soft):
    w, x = community.evidence.lengths, community.evidence.counts
    c = x / x.sum(axis=1, keepdims=True)
    thetas = [[sum(r * w * column) / sum(r * w) for column in c.T] for r in soft[0].T]
    model = KmerModel.fit(w, x, soft[1])
    assert np.exp(model.log_frequencies) == pytest.approx(np.array(thetas))
    assert model.score(x.astype(float)).log_likelihood == pytest.approx(table(naive_bayes, x, thetas))


@pytest.mark.parametrize("equations", ["6 to 9", "17 to 21", "26 to 31"])
def test_the_estimates_maximise_the_joint_likelihood(community, equations):
    evidence = community.evidence
    w, members = evidence.lengths, Membership.from_labels(0 * community.labels, 1)
    formula, rows, theta = {
        "6 to 9": (poisson, evidence.depth, PoissonModel.fit(False, w, evidence.depth, members).means[0]),
        "17 to 21": (binomial, evidence.depth, BinomialModel.fit(w, evidence.depth, members).shares[0]),
        "26 to 31": (
            naive_bayes,
            evidence.counts,
            np.exp(KmerModel.fit(w, evidence.counts, members).log_frequencies[0]),
        ),
    }[equations]
    steps = np.exp(0.001 * np.vstack([np.eye(len(theta)), -np.eye(len(theta))]))
    others = theta * steps
    if formula is naive_bayes:
        assert theta.sum() == pytest.approx(1)
        others *= theta.sum() / others.sum(axis=1, keepdims=True)
    best, *rest = w @ table(formula, rows, [theta, *others])
    assert best > max(rest)


def test_the_weights_of_the_papers_table_1():
    # The paper prints 5 and 1 for d and e, which its own tree contradicts.
    own = {"ac": 1, "abe": 1, "abdf": 1, "abdg": 3, "abeh": 1}
    taxonomy = Taxonomy(["x"] * 5, list(map(tuple, own)), np.array(list(own.values()), float))
    evidence = Evidence(["x"], np.array([1000]), taxonomy=taxonomy)
    taxa = Taxa.of(evidence)
    totals = dict(zip(taxa.names[1:], RankModel.weights(taxa, evidence).toarray()[0, 1:], strict=True))
    assert totals == {"a": 7, "b": 6, "c": 1, "d": 4, "e": 2, "f": 1, "g": 3, "h": 1}


def test_equations_33_and_34_taxonomy(community, soft):
    evidence, taxonomy = community.evidence, community.evidence.taxonomy
    x = {name: Counter() for name in evidence.names}
    for contig, lineage, weight in zip(taxonomy.contigs, taxonomy.lineages, taxonomy.weights, strict=True):
        x[contig].update({lineage[: rank + 1]: weight for rank in range(len(lineage))})

    def theta(shares, taxon):
        weights = [
            (t, r * value) for r, row in zip(shares, x.values(), strict=True) for t, value in row.items()
        ]
        return sum(v for t, v in weights if t == taxon) / sum(v for t, v in weights if len(t) == len(taxon))

    expected = [
        [log(prod(theta(r, t) ** v for t, v in row.items())) for r in soft[0].T] for row in x.values()
    ]
    taxa = Taxa.of(evidence)
    features = RankModel.weights(taxa, evidence)
    found = RankModel.fit(taxa, features, soft[1]).score(features).log_likelihood
    assert found == pytest.approx(np.array(expected), abs=1e-5)


def test_what_a_bin_has_not_seen_gets_half_an_observation():
    members, lengths = Membership.from_labels(np.array([0, 1]), 2), np.array([100, 300])
    depths = np.array([[2.0, 0.0], [1.0, 4.0]])
    assert PoissonModel.fit(False, lengths, depths, members).means.tolist() == [[2, 1], [1, 4]]
    frequencies = np.exp(KmerModel.fit(lengths, np.array([[10, 0], [1, 2]]), members).log_frequencies)
    assert frequencies == pytest.approx(np.array([[100 / 100.5, 0.5 / 100.5], [1 / 3, 2 / 3]]))

    evidence = Evidence(["x", "y"], lengths, taxonomy=Taxonomy(["x", "y"], [("a",), ("b",)], np.ones(2)))
    taxa = Taxa.of(evidence)
    model = RankModel.fit(taxa, RankModel.weights(taxa, evidence), members)
    new = replace(evidence, taxonomy=Taxonomy(["x", "y"], [("a",), ("new",)], np.ones(2)))
    assert np.exp(model.score(model.features(new)).log_likelihood) == pytest.approx(
        np.array([[1, 1 / 6], [1 / 6, 1 / 6]])
    )


def test_beside_the_binomial_the_poisson_takes_the_summed_depth(community):
    alone, both = (community.model("paper", kinds) for kinds in (["absolute"], ["absolute", "relative"]))
    assert both.submodels[0].means[:, 0] == pytest.approx(alone.submodels[0].means.sum(axis=1))


def test_alpha_is_inverse_to_the_deviation_within_bins(community):
    model, lengths = community.model("paper"), community.evidence.lengths
    groups = [np.flatnonzero(community.is_seed & (community.labels == g)) for g in range(3)]
    deviations = [
        np.average(
            [sqrt(np.cov(scores[rows, g], aweights=lengths[rows])) for g, rows in enumerate(groups)],
            weights=[lengths[rows].sum() for rows in groups],
        )
        for scores in submodel_scores(model, community.evidence)
    ]
    beta = model.weights * deviations
    assert beta == pytest.approx(beta[0])


def test_beta_is_near_the_best_for_new_contigs():
    community = draw(genomes=6, each=600, apart=0.03, lengths=(1000, 2000))
    model = community.model("paper", ["absolute", "relative", "composition"])
    test = np.flatnonzero(~community.is_seed)
    totals = np.tensordot(model.weights, submodel_scores(model, community.evidence.take(test)), 1)

    def error(factor):
        shares = np.exp(factor * (totals - totals.max(axis=1, keepdims=True)))
        squares = (np.eye(6)[community.labels[test]] - shares / shares.sum(axis=1, keepdims=True)) ** 2
        return np.average(squares.sum(axis=1), weights=community.evidence.lengths[test])

    assert error(1) < min(error(0.6), error(1.6))


def test_the_aggregate_and_equation_38_the_posterior(community):
    model = community.model("paper")
    likelihoods = relative_likelihoods(model, community.evidence)
    (found,) = classify_contigs(model, community.evidence, 1, all_bins=True)
    assert len(found.bins) == likelihoods.size
    for beta in (1, 0.3):
        expected = likelihoods**beta / (likelihoods**beta).sum(axis=1, keepdims=True)
        assert posterior_probabilities(found, beta) == pytest.approx(
            expected[found.contigs, found.bins], abs=1e-4
        )


@pytest.mark.parametrize("seeds", ["longest", "any"])
def test_a_cutoff_loses_its_share_of_a_genome_that_has_ten_training_contigs(seeds):
    community = draw(genomes=12, each=200, apart=0.08, lengths=(1000, 20_000))
    evidence, labels = community.evidence, np.full(len(community.labels), -1)
    for genome in range(12):
        rows = np.flatnonzero(community.labels == genome)
        labels[(rows[np.argsort(-evidence.lengths[rows])] if seeds == "longest" else rows)[:10]] = genome
    kinds, members = ["absolute", "relative", "composition"], Membership.from_labels(labels, 12)
    model = train_paper(evidence, kinds, members, community.bins)
    parts = list(classify_contigs(model, evidence, 1, all_bins=True))
    p_values = np.zeros((len(labels), 12))
    for part in parts:
        p_values[positions(part.names, evidence.names)[part.contigs], part.bins] = part.p_values
    is_own = np.eye(12, dtype=bool)[community.labels]
    assert np.mean(p_values[is_own][labels < 0] < 0.025) < 0.045
    assert np.mean(p_values[is_own][labels < 0] < 0.25) > 0.05
    assert np.mean(p_values[~is_own] < 0.025) > 0.5


def test_enrich_keeps_its_promise_on_the_example(example, mglex, rows, tmp_path):
    evidence = "--contigs", example / "contigs.fasta", "--coverage", example / "coverage.tsv"
    model, table, kept = (tmp_path / name for name in ("model", "table", "kept"))
    mglex("train", *evidence, "--bins", example / "seeds.tsv", "--method", "paper", "--output", model)
    mglex("classify", *evidence, "--model", model, "--output", table)
    lost = wrong = 0
    for genome in ("genome_1", "genome_2", "genome_3"):
        mglex("enrich", "--likelihood", table, "--bin", genome, "--output", kept)
        found = {row["contig"] for row in rows(kept)}
        own = {row["contig"] for row in rows(example / "truth.tsv") if row["bin"] == genome}
        lost, wrong = lost + len(own - found), wrong + len(found - own)
    assert lost <= 8  # of 201
    assert wrong <= 8


def test_equations_39_to_42_similarity():
    community = draw(genomes=3, each=90, apart=0.02)
    model = community.model("paper", ["relative", "composition"])
    likelihoods = relative_likelihoods(model, community.evidence)
    likelihoods /= likelihoods.sum(axis=1, keepdims=True)
    found = bin_distances(model, community.evidence)
    for first, second in np.ndindex(3, 3):
        a, b = likelihoods[:, first], likelihoods[:, second]
        best, swapped = (a**2 + b**2) / (a + b), 2 * a * b / (a + b)
        z = sum(best)
        similarity = prod((2 * a * b / (a**2 + b**2)) ** best) ** (1 / z)
        entropy = -sum(best * np.log(best / swapped)) / z
        assert -found[first, second] == pytest.approx(log(similarity), abs=1e-3) == entropy
