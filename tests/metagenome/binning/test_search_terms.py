"""The terms of the search's score, each against a slow, plain version of its formula."""

from dataclasses import replace
from math import log

import numpy as np
import pytest
from scipy.stats import multivariate_t
from small_community import draw

from mglex_core.metagenome.binning.averaging import sharpened
from mglex_core.metagenome.binning.genes import Genes
from mglex_core.metagenome.binning.halving import cut_into_pieces
from mglex_core.metagenome.binning.labels import Labelling, binning_labellings
from mglex_core.metagenome.binning.likelihood import fit_groups, likeliest_groups
from mglex_core.metagenome.binning.links import find_neighbours
from mglex_core.metagenome.binning.members import from_labels, grouped
from mglex_core.metagenome.binning.space import learn_space
from mglex_core.metagenome.binning.tuning import Tuning
from mglex_core.metagenome.evidence.links import sum_links


@pytest.fixture(scope="module")
def community():
    return draw(genomes=3, each=12)


@pytest.fixture(scope="module")
def space(community):
    found = learn_space(community.evidence, from_labels(community.labels), Tuning(), 1)
    return found._replace(floors=0 * found.floors)


def plain_density(space, row, others, direction):
    """In the group of the others, with the usual scale, less the terms that depend on the contig alone."""

    def block_density(block, errors, width):
        size, tail = len(errors), space.tail
        own, usual = (multivariate_t(np.zeros(size), np.eye(size) * each, tail) for each in (width, 1))
        return space.weights[block] * (own.logpdf(errors) - usual.logpdf(np.zeros(size)))

    weights = space.precisions[others].astype(float)
    widths = 1 + space.precisions[row] / weights.sum(axis=0)
    composition = space.signatures[row] - np.average(space.signatures[others], 0, weights[:, 0])
    depth = space.levels[row] - np.average(space.levels[others], 0, weights[:, 1])
    axes = np.linalg.qr(direction[:, None].astype(float), "complete")[0]
    depth = depth @ axes * np.sqrt(space.precisions[row, 1])
    return (
        block_density(0, composition * np.sqrt(space.signature_precisions[row]), widths[0])
        + block_density(1, depth[:1], widths[1])
        + block_density(2, depth[1:], widths[1])
    )


def test_a_member_is_scored_by_the_rest_of_its_group(community, space):
    members = from_labels(community.labels)
    fits, densities = fit_groups(space, members, rounds=1)
    for row, group, density in zip(members.rows, members.bins, densities, strict=True):
        others = members.rows[(members.bins == group) & (members.rows != row)]
        assert density == pytest.approx(plain_density(space, row, others, fits.directions[group]), abs=0.01)


def test_the_likeliest_groups_are_found_in_order(community, space):
    members = from_labels(np.where(np.arange(36) < 6, -1, community.labels))
    fits, priors = fit_groups(space, members, rounds=1)[0], np.log([0.2, 0.3, 0.5])
    found, scores = likeliest_groups(space, fits, priors, slice(2, 6), np.tile(np.arange(3), (4, 1)), 4)
    for row, groups, values in zip(range(2, 6), found, scores, strict=True):
        rows = [members.rows[members.bins == group] for group in range(3)]
        expected = priors + [
            plain_density(space, row, rows[group], fits.directions[group]) for group in range(3)
        ]
        assert groups.tolist() == [*np.argsort(-expected), -1]
        assert values[:3] == pytest.approx(np.sort(expected)[::-1], abs=0.01)


def test_a_group_learns_its_scale_and_ignores_an_outlier():
    community = draw(genomes=1, each=400, samples=1)
    members = from_labels(community.labels)
    space = learn_space(community.evidence, members, Tuning(), 1)
    levels = 3 + 2 * np.random.default_rng(1).standard_t(space.tail, 400) / np.sqrt(space.precisions[:, 1])
    levels[0] = 100
    fits, _ = fit_groups(space._replace(levels=levels[:, None].astype("f4")), members, rounds=8)
    assert fits.levels[0, 0] == pytest.approx(3, abs=0.05)
    assert fits.scales[0, 1] == pytest.approx(4, rel=0.2)


def test_markers_are_scored_as_draws_without_replacement():
    families = np.random.default_rng(1).integers(50, size=40)
    genes, members = Genes(np.arange(41), families, np.ones((1, 50)), 0.03), from_labels(np.arange(40) // 20)
    scores = genes.scores(genes.copies(members))
    for group, score in enumerate(scores):
        seen, expected = set(), 0
        for family in families[20 * group : 20 * group + 20]:
            expected += log(0.03) if family in seen else log(50 / (50 - len(seen)))
            seen.add(family)
        assert score == pytest.approx(expected, abs=0.25)
    for member, ratio in enumerate(genes.log_ratios(members)):
        without = replace(members, shares=1.0 * (np.arange(40) != member))
        assert ratio == pytest.approx((scores - genes.scores(genes.copies(without))).sum(), abs=1e-3)


def test_an_archaeon_does_not_hide_the_extra_copies_of_bacteria():
    genes = Genes(np.zeros(1, int), np.zeros(0, int), np.repeat(np.eye(2), 20, axis=1), 0.03)
    bacteria, archaeon = np.repeat([[2.0, 0], [0, 1]], 20, axis=1)
    bacteria[:2] = 0
    together, *apart = genes.scores(np.array([bacteria + archaeon, bacteria, archaeon]))
    assert together < sum(apart)


def test_a_given_bin_is_trusted_less_the_more_of_its_markers_repeat():
    families = np.concatenate([np.arange(50), np.arange(55) % 50, np.arange(100) % 50])
    genes = Genes(np.arange(len(families) + 1), families, np.ones((1, 50)), 0.03)
    given, lengths = np.repeat([0, 1, 2], [50, 55, 100]), np.full(len(families), 10_000)
    completeness, conflicts = genes.completeness_and_conflicts(from_labels(given), lengths)
    assert completeness.tolist() == [1, 1, 1]
    assert conflicts == pytest.approx([0, 0.1, 0.5], abs=0.11)
    clean, spoiled, mixed = binning_labellings(given[:, None], 0.01, genes, lengths)[0].trusts
    assert clean > spoiled > 1 > mixed


def test_sharpening_keeps_the_background_its_share():
    members = grouped(np.array([0, 0, 1, 2]), np.array([0, 1, 0, 1]), np.array([0.6, 0.3, 0.5, 1]))
    powers = np.array([0.6, 0.3, 0.1]) ** 1.5
    first, second, _ = powers / powers.sum()
    assert sharpened(members, 3).shares == pytest.approx([first, 0.5, second, 1], abs=1e-6)


def test_a_label_counts_by_its_share_of_the_rest_of_the_group():
    labelling = Labelling.of(np.array([0, 0, 0, 1, 1, 1, -1]), np.zeros(2, int), 1, 0.02)
    members = from_labels(np.array([0, 0, 0, 0, 1, 1, 1]))
    chances = [(2 + 0.5) / 4] * 3 + [0.5 / 4] + [(1 + 0.5) / 2] * 2
    expected = [*np.log(0.02 + 0.98 * np.array(chances) / 0.5), 0]
    assert labelling.log_ratios(members) == pytest.approx(expected, abs=1e-5)
    agreement = labelling.agreement(members, np.array([0, 1]), np.array([1, 1]))
    assert agreement == pytest.approx([2 / np.sqrt(10) - 1, 1])


def test_links_count_for_the_groups_of_linked_contigs_unless_they_are_single_reads():
    pairs = np.array([[0, 1, 5], [0, 2, 2], [0, 3, 1], [3, 4, 9], [1, 5, 9]])
    neighbours = find_neighbours(sum_links(list("abcdez"), *pairs.T), list("abcde"), np.e)
    members = grouped(
        np.array([0, 1, 2, 3, 0, 4]), np.array([0, 0, 0, 0, 1, 1]), np.array([0.25, 1, 1, 1, 0.75, 1])
    )
    assert neighbours.log_ratios(members) == pytest.approx([2, 0.25, 0.25, 0, 0, 0])


def test_links_speak_for_the_genome_that_they_reach_from_a_part():
    pairs = np.array([[0, 1, 5], [0, 3, 5], [2, 3, 5]])
    neighbours = find_neighbours(sum_links(list("abcd"), *pairs.T), list("abcd"), np.e)
    genomes, parts = np.divmod(np.arange(8), 4)
    odds = neighbours.joining_odds(from_labels(np.arange(4)), np.array([0, 0, 0, 1]), genomes, parts)
    assert odds.reshape(2, 4) == pytest.approx(np.array([[1 / 3, 1 / 2, 0, 2 / 3], [1 / 3, 0, 1 / 2, 0]]))


def test_pieces_are_small_unless_their_points_are_alike():
    points = np.vstack([np.random.default_rng(1).normal(size=(500, 3)), np.full((40, 3), 50)])
    labels = cut_into_pieces([np.arange(540)], points, np.ones_like(points), np.full(540, 1 / 30), 2)
    assert [size for size in np.bincount(labels) if size > 30] == [40]
