"""The calibrated submodels against the formulas of docs/methods/model.md, and what they should learn."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special, stats
from small_community import READ_LENGTH, draw

from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.taxonomy import Taxonomy
from mglex_core.metagenome.model.calibrated.centres import fit_centres
from mglex_core.metagenome.model.calibrated.outliers import WithOutliers, fit_outlier_shares
from mglex_core.metagenome.model.calibrated.taxonomy import TaxonomyModel
from mglex_core.metagenome.model.classification import classify_contigs
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.posterior import posterior_probabilities
from mglex_core.metagenome.model.prior import fit_prior, log_prior
from mglex_core.metagenome.model.spread import Residuals, Spread, fit_spread, score_distances
from mglex_core.metagenome.model.taxa import Taxa

WITHOUT_TAXONOMY = ("composition", "absolute", "relative")


@pytest.fixture(scope="module")
def community():
    return draw(apart=0.1)


@pytest.fixture(scope="module")
def hard():
    """Many contigs of genomes that are hard to tell apart, with their model."""
    community = draw(genomes=8, each=900, apart=0.025, lengths=(500, 30_000))
    return community, community.model(kinds=WITHOUT_TAXONOMY)


def fitted(community, kind):
    """A submodel, the features of some contigs, and their scores."""
    (part,) = community.model(kinds=[kind]).submodels
    part = part.usual if isinstance(part, WithOutliers) else part
    features = part.features(community.evidence)[:20].astype(float)
    return part, features, part.score(features).log_likelihood


def against_no_bin(density, distances, variances, novelty, dimensions):
    """One contig's log ratios. `density(bin, variance)` is a log density, and `distances` are squared."""
    own = np.array([density(number, variance) for number, variance in enumerate(variances)])
    best = own.argmax()
    wider = max(variances[best] + novelty, distances[best] / dimensions)
    return own - (special.logsumexp(own, b=1 / len(own)) + density(best, wider) - own[best])


def outcomes(community, model):
    """Probabilities and p-values, as contigs by bins and then no bin."""
    parts = []
    for table in classify_contigs(model, community.evidence, 1, all_bins=True):
        parts.append(np.zeros((2, len(table.names), len(table.bin_names))))
        parts[-1][:, table.contigs, table.bins] = posterior_probabilities(table), table.p_values
    return np.concatenate(parts, axis=1)


def test_composition_is_a_multivariate_t(community):
    part, _, found = fitted(community, "composition")
    size = part.means.shape[1]
    factors = np.zeros((len(part.means), size, size))
    factors[:, *np.tril_indices(size)] = part.factors
    shapes = [np.linalg.inv(factor @ factor.T) for factor in factors]
    for counts, row in zip(community.evidence.counts, found, strict=False):
        point = (
            np.log(1 + len(counts) * counts / counts.sum()) - part.projection.centre
        ) @ part.projection.directions
        shortness = 1000 / counts.sum()
        variances = part.spread.scales * (part.spread.scaled @ [shortness, shortness**0.5, 1])

        def density(number, variance, point=point):
            return stats.multivariate_t.logpdf(
                point, part.means[number], variance * shapes[number], part.spread.tail
            )

        distances = [
            e @ np.linalg.solve(shape, e) for e, shape in zip(point - part.means, shapes, strict=True)
        ]
        novelty = 0.1 * part.spread.scaled.sum()
        expected = against_no_bin(density, distances, variances + part.mean_variances, novelty, size)
        assert row == pytest.approx(expected, abs=1e-3)


def test_absolute_abundance_is_a_t(community):
    part, features, found = fitted(community, "absolute")
    spread = part.spread
    for (length, depth), row in zip(features, found, strict=True):
        level = np.log(depth / part.low_depth + 0.25)
        variances = 1000 / length * (spread.fixed[0] * np.exp(-part.means) + spread.scales * spread.scaled[1])
        variances += spread.scales * spread.scaled[2] + part.mean_variances

        def density(number, variance, level=level):
            return stats.t.logpdf(level, spread.tail, part.means[number], np.sqrt(variance))

        assert row == pytest.approx(against_no_bin(density, (level - part.means) ** 2, variances, 0.5, 1))


def least_deviance(reads, worth, profile):
    """The weighted Poisson deviance, with the contig's total found by search."""

    def deviance(log_total):
        return 2 * worth @ special.kl_div(reads, np.exp(log_total) * profile)

    return optimize.minimize_scalar(deviance, np.log(reads.sum()) + np.array([-0.1, 0.1])).fun


def test_relative_abundance_is_a_t_of_the_deviance(community):
    part, features, found = fitted(community, "relative")
    spread = part.spread
    for (length, *depths), row in zip(features, found, strict=True):
        reads = np.array(depths) * length / part.noise.read_sizes
        reads += 0.002 * reads.mean()
        worth = 1 / (1 + reads * (part.noise.roughness @ [1000 / length, 1]))
        deviances = [least_deviance(reads, worth, profile) for profile in part.profiles]
        counting = (reads * worth**2).sum() / (reads @ worth)
        variances = spread.fixed[0] * counting + spread.scales * spread.scaled[1] * (1 - counting)
        variances += (reads @ worth) * part.mean_variances

        def density(number, variance, deviances=deviances):
            return stats.multivariate_t.logpdf(
                [deviances[number] ** 0.5, 0], shape=variance * np.eye(2), df=spread.tail
            )

        expected = against_no_bin(density, deviances, variances, 0.1 * (reads @ worth) / 3, 2)
        assert row == pytest.approx(expected, abs=1e-5)


def test_taxonomy_is_a_product_over_forks():
    # With one contig of each bin, none is held out, so smoothing and the wrong share are 1 and 0.1.
    lineages = [("B", "x"), ("B", "y"), ("A",), ("B", "x"), ("B", "y"), ("B", "new")]
    names = ["seed0", "seed1", "seed2", "mixed", "mixed", "new"]
    taxonomy = Taxonomy(names, lineages, np.array([1.0, 5, 2, 3, 1, 1]))
    evidence = Evidence([*dict.fromkeys(names), "none"], np.ones(6, int), taxonomy=taxonomy)
    seeds = evidence.take(np.arange(3))
    taxa = Taxa.of(seeds)
    shares = TaxonomyModel.shares(taxa, seeds)
    background = TaxonomyModel.background(taxa, shares, np.arange(3))
    members = Membership(np.arange(3), np.arange(3), np.ones(3), 3)
    model = TaxonomyModel.fit(taxa, background, shares, members)
    found = np.exp(model.score(model.features(evidence)).log_likelihood)

    count = 1 - 1 / (1 + 3)
    to_b, to_own, elsewhere = (
        (count / (2 / 3) + 1) / (count + 1),
        (count / 0.5 + 1) / (count + 1),
        1 / (count + 1),
    )
    ratios = [
        [to_b * to_own, to_b * elsewhere, elsewhere],
        [to_b * to_own**0.75 * elsewhere**0.25, to_b * to_own**0.25 * elsewhere**0.75, elsewhere],
        [to_b * elsewhere, to_b * elsewhere, elsewhere],
        [1, 1, 1],
    ]
    assert found[[0, 3, 4, 5]] == pytest.approx(0.1 + 0.9 * np.array(ratios), abs=1e-3)


def test_outliers_are_a_mixture_with_no_bin(community):
    part, features, usual = fitted(community, "absolute")
    shares = np.array([0, 0.01, 0.2, 0.5])
    found = WithOutliers(part, shares).score(features).log_likelihood
    assert found == pytest.approx(np.log(shares + (1 - shares) * np.exp(usual)))
    log_ratios = np.repeat([8.0, -8, 8], [800, 200, 1000])
    assert fit_outlier_shares(log_ratios, np.repeat([0, 1], 1000), 2) == pytest.approx([0.2, 0], abs=0.002)


def test_the_prior_counts_contigs_of_like_length():
    lengths, labels = np.array([1000] * 8 + [3000] * 2), np.array([0] * 7 + [1] * 3)
    prior = fit_prior(lengths, Membership.from_labels(labels, 2))
    found = np.exp(log_prior(prior, np.array([500, 1000 * 3**0.5, 3000, 1e7])))[:, 0]
    assert found == pytest.approx(0.95 * np.array([8 / 10, (8 / 10 + 1 / 4) / 2, 1 / 4, 1 / 2]) + 0.025)


def test_each_member_is_measured_from_the_rest_of_its_bin():
    random = np.random.default_rng(1)
    points, weights, labels = random.normal(size=(9, 2)), random.uniform(1, 3, 9), np.arange(9) // 4
    centres = fit_centres(points, weights, Membership.from_labels(labels, 3))
    for row in range(8):
        rest = (labels == labels[row]) & (np.arange(9) != row)
        assert centres.others[row] == pytest.approx(np.average(points[rest], 0, weights[rest]))
    assert centres.shares.tolist() == [1] * 8 + [0]


@pytest.mark.parametrize("tail", [3, 8])
def test_spreads_and_tails_are_learned(tail):
    random, count, size = np.random.default_rng(tail), 20_000, 5
    basis, groups = (
        np.column_stack([np.exp(random.uniform(-5, 1, count)), np.ones(count)]),
        np.arange(count) % 2,
    )
    variance = np.array([0.5, 2])[groups] * (basis @ [3, 0.2])
    squares = variance * size * random.f(size, tail, count)
    residuals, prior = (
        Residuals(squares, np.full(count, size), basis, groups, np.ones(count)),
        Spread.prior([0, 0], [1, 1], 2),
    )
    spread = fit_spread(residuals, prior, fit_spread(residuals, prior))
    assert spread.tail == tail
    assert spread.variance(basis, groups) == pytest.approx(variance, rel=0.08)


@pytest.mark.parametrize(("size", "tail"), [(1, 3.0), (7, 6.0), (40, 12.0), (199, 4.0)])
def test_a_misfit_is_standard_among_members(size, tail):
    squares = size * stats.f.ppf((np.arange(20_000) + 0.5) / 20_000, size, tail)[:, None]
    sizes = np.full(len(squares), float(size))
    score = score_distances(
        squares, np.ones(squares.shape), sizes, tail, novelty=np.ones(1), with_misfit=True
    )
    assert (score.misfit.mean(), score.misfit.std()) == pytest.approx((0, 1), abs=1e-3)


@pytest.mark.parametrize("unit", [1e-3, 1e4])
def test_the_unit_of_depth_is_learned(community, unit):
    scaled = community.with_evidence(depth=community.evidence.depth * np.float32(unit))
    assert outcomes(scaled, scaled.model())[0] == pytest.approx(
        outcomes(community, community.model())[0], abs=2e-3
    )


def test_the_size_of_a_read_is_learned(hard):
    assert hard[1].submodels[2].usual.noise.read_sizes == pytest.approx(READ_LENGTH, rel=0.3)


def test_probabilities_and_p_values_hold_at_each_length(hard):
    community, model = hard
    probabilities, p_values = outcomes(community, model)
    stated, is_right = probabilities.max(axis=1), probabilities.argmax(axis=1) == community.labels
    own = p_values[np.arange(len(stated)), community.labels]
    classes = np.digitize(community.evidence.lengths, [2000, 8000])
    groups = [~community.is_seed & (classes == number) for number in range(3)]
    for rows in groups:
        assert stated[rows].mean() == pytest.approx(is_right[rows].mean(), abs=0.03)
        assert 0.03 < np.mean(own[rows] < 0.05) < 0.07
        assert 0.44 < np.mean(own[rows] < 0.5) < 0.56
    assert stated[groups[0]].mean() < stated[groups[1]].mean() < stated[groups[2]].mean()
    assert stated[groups[0]].mean() < 0.9


def test_a_p_value_is_at_most_the_likelihood_ratio_at_the_lowest_beta(community):
    (table,) = classify_contigs(community.model(), community.evidence, 1, all_bins=True)
    best = table.log_likelihoods[np.searchsorted(table.contigs, table.contigs)]
    excess = (table.p_values - np.exp((table.log_likelihoods - best) / 4))[table.bins < 4]
    assert excess.max() < 1e-4 < -excess.min()


def test_genomes_without_a_bin_are_left_out_and_counted():
    whole = draw(genomes=10, each=150)
    trained = replace(whole, labels=np.where(whole.labels < 8, whole.labels, -1), bins=whole.bins[:8])
    model = trained.model(kinds=WITHOUT_TAXONOMY)
    best = outcomes(trained, model)[0].argmax(axis=1)
    assert np.mean(best[whole.labels >= 8] == 8) > 0.95
    assert np.mean(best[whole.labels < 8] == 8) < 0.01
    assert model.unbinned_prior == pytest.approx(0.2, abs=0.02)


def test_right_lineages_help_and_wrong_ones_do_no_harm(hard):
    community, without = hard
    taxonomy = community.evidence.taxonomy
    others = dict(
        zip(
            community.evidence.names,
            np.random.default_rng(1).permutation(community.evidence.names),
            strict=True,
        )
    )
    wrong = community.with_evidence(
        taxonomy=replace(taxonomy, contigs=[others[name] for name in taxonomy.contigs])
    )

    def errors(community, model):
        return np.sum(outcomes(community, model)[0].argmax(axis=1) != community.labels)

    assert errors(community, community.model()) < 0.6 * errors(community, without)
    assert errors(wrong, wrong.model()) < 1.03 * errors(community, without)
