"""The search for genomes, on evidence that is drawn directly, with markers put where a case needs them."""

from dataclasses import replace

import numpy as np
import pytest
from small_community import draw

from mglex_core.arrays import positions
from mglex_core.metagenome.binning import reassignment
from mglex_core.metagenome.binning.absorption import absorb_satellites
from mglex_core.metagenome.binning.clues import Clues, gather_clues
from mglex_core.metagenome.binning.genes import index_genes
from mglex_core.metagenome.binning.groups import describe, separation
from mglex_core.metagenome.binning.halving import cut_into_pieces
from mglex_core.metagenome.binning.links import links_learner
from mglex_core.metagenome.binning.recovery import Assembly, Settings, recover_genomes
from mglex_core.metagenome.binning.space import Space
from mglex_core.metagenome.evidence.links import sum_links
from mglex_core.metagenome.markers.genes import Markers, custom_set
from mglex_core.metagenome.model.membership import Membership

SET_SIZE = 40


def drawn(**settings):
    return draw(**{"each": 250} | settings).with_evidence(taxonomy=None)


def markers_of(community, genomes, *, in_operons=True):
    """A whole set for each genome, in fours on one contig or else each on its own."""
    each = 4 if in_operons else 1
    numbers = np.tile(np.arange(SET_SIZE), len(genomes))
    rows = np.concatenate(
        [np.flatnonzero(community.labels == genome)[: SET_SIZE // each] for genome in genomes]
    )
    starts, ones = 1 + 250 * (numbers % each), np.ones(len(numbers), np.int64)
    contigs = [community.evidence.names[row] for row in np.repeat(rows, each)]
    names = [f"m{number}" for number in numbers]
    marker_set = custom_set(sorted(set(names)), np.full(SET_SIZE, 60))
    return Markers(marker_set, contigs, names, starts, starts + 200, ones > 0, 100.0 * ones, ones, 60 * ones)


def no_binnings(community):
    return np.zeros((len(community.labels), 0), np.int64)


def recover(community, markers=None, given=None, links=None):
    given = no_binnings(community) if given is None else given[:, None]
    assembly = Assembly(community.evidence, markers, links, given, np.zeros(len(given), np.int64))
    model, bins = recover_genomes(assembly, Settings(), 1)
    return positions(bins.bins, model.named_bins), bins


def right_share(community, labels):
    """Of the bases, in the main bin of their genome, if that bin is not another genome's too."""
    table = np.zeros((len(community.bins), labels.max() + 2))
    np.add.at(table, (community.labels, labels), community.evidence.lengths)
    best = table[:, :-1].argmax(axis=1)
    assert len(set(best)) == len(best)
    return table[np.arange(len(best)), best].sum() / table.sum()


def subset(community, is_kept):
    rows = np.flatnonzero(is_kept)
    return replace(community, evidence=community.evidence.take(rows), labels=community.labels[rows])


def joined(community, parts):
    """The community's names, on the contigs of these pieces of evidence."""
    columns = {
        key: np.concatenate([getattr(part, key) for part in parts]) for key in ("lengths", "counts", "depth")
    }
    return community.with_evidence(taxonomy=None, **columns)


def twins():
    """Genomes 0 and 1 are alike in everything, and the others differ."""
    community = drawn(genomes=4, each=500, samples=1, apart=0.5)
    community = subset(community, (community.labels == 0) | (np.arange(len(community.labels)) < 1000))
    labels = np.where(community.labels > 0, community.labels + 1, np.cumsum(community.labels == 0) % 2)
    return replace(community, labels=labels, bins=list("abcde"))


@pytest.mark.parametrize("samples", [1, 3, 200])
def test_any_number_of_samples(samples):
    community = drawn(genomes=5, samples=samples)
    assert right_share(community, recover(community)[0]) > 0.98


def test_strains_that_differ_in_depth_are_parted():
    community = drawn(genomes=6, samples=4, strains=True)
    assert right_share(community, recover(community, markers_of(community, range(6)))[0]) > 0.98


def test_more_groups_than_compete_at_once(monkeypatch):
    community = drawn(genomes=12, each=120, samples=6)
    monkeypatch.setattr(reassignment, "_WIDELY", 4)
    monkeypatch.setattr(reassignment, "_NEARBY", 4)
    assert right_share(community, recover(community)[0]) > 0.98


def test_genomes_that_only_markers_tell_apart_get_no_sure_contigs():
    community = twins()
    is_twin = community.labels < 2
    _, unaware = recover(community)
    labels, aware = recover(community, markers_of(community, range(5)))
    assert np.median(unaware.probabilities[is_twin]) > 0.99
    assert np.mean((labels >= 0) & (aware.probabilities > 0.9), where=is_twin) < 0.02
    assert np.mean((labels >= 0) & (aware.probabilities > 0.9), where=~is_twin) > 0.95
    assert np.mean(np.array(aware.reasons) == "ambiguous", where=is_twin) > 0.2


def test_a_eukaryote_with_two_copies_of_every_marker_stays_whole():
    community = twins()
    labels = recover(community, markers_of(community, range(2), in_operons=False))[0][community.labels < 2]
    assert np.bincount(labels[labels >= 0]).max() > 0.97 * len(labels)


def test_refine_keeps_apart_what_the_given_bins_and_the_markers_both_part():
    community = twins()
    labels, _ = recover(community, markers_of(community, range(5)), community.labels)
    assert right_share(community, labels) > 0.97


def test_refine_removes_strangers():
    community = drawn(genomes=5)
    given = community.labels.copy()
    given[:100] = (given[:100] + 1) % 5
    assert right_share(community, given) < 0.93
    assert right_share(community, recover(community, given=given)[0]) > 0.99


def test_a_plasmid_without_markers_keeps_a_bin_of_its_own():
    community = drawn(genomes=5)
    community = subset(community, (community.labels < 4) | (np.arange(len(community.labels)) < 250))
    labels, _ = recover(community, markers_of(community, range(4)))
    assert right_share(community, labels) > 0.98
    plasmid = labels[community.labels == 4]
    assert np.bincount(plasmid[plasmid >= 0]).max() > 0.9 * len(plasmid)


def test_a_part_of_a_genome_is_absorbed_and_a_stranger_is_not():
    community = drawn(genomes=3, each=400)
    clues = gather_clues(community.evidence, None, None, no_binnings(community))
    first, second, third = (np.flatnonzero(community.labels == genome) for genome in range(3))
    groups = absorb_satellites([first[:50], first[50:], second, third[:50]], clues, 1)
    assert sorted(map(list, groups)) == sorted(map(list, [first, second, third[:50]]))


def test_a_group_of_crumbs_is_no_bin_among_longer_contigs_but_is_among_its_like():
    whole, crumbs = drawn(genomes=3, apart=0.6), drawn(genomes=3, apart=0.6, lengths=(1000, 1400))
    is_crumb = whole.labels == 0
    parts = [subset(crumbs, is_crumb).evidence, subset(whole, ~is_crumb).evidence]
    _, bins = recover(joined(whole, parts))
    assert np.mean(np.array(bins.reasons[: is_crumb.sum()]) == "bin_in_crumbs") > 0.9
    assert right_share(crumbs, recover(crumbs)[0]) > 0.95


def test_separation_is_the_distance_along_the_best_direction():
    covariance, step = np.array([[1, 0.8, 0], [0.8, 1, 0], [0, 0, 0.5]]), np.array([2, -1, 1])
    points = np.random.default_rng(1).multivariate_normal(np.zeros(3), covariance, 8000)
    points[4000:] += step
    space = Space(points, np.ones_like(points), np.full(8000, 5000), 3)
    clues = Clues([], space, index_genes(None, ["contig"] * 8000), np.zeros((8000, 0)))
    found = separation(describe(np.arange(4000), clues), describe(np.arange(4000, 8000), clues))
    assert found == pytest.approx(np.sqrt(step @ np.linalg.inv(covariance) @ step), rel=0.05)


def test_pieces_hold_every_point_once_even_if_all_are_alike():
    points = np.vstack([np.random.default_rng(1).normal(size=(500, 3)), np.full((40, 3), 50)])
    pieces = cut_into_pieces(np.arange(540), points, np.ones_like(points), np.ones(540, np.int64), 30)
    assert sorted(np.concatenate(pieces)) == list(range(540))
    assert [len(piece) for piece in pieces if len(piece) > 30] == [40]


def test_closed_genomes_take_in_few_of_the_short_contigs_of_others():
    closed, short = (draw(genomes=16, each=1, lengths=span) for span in ((2e6, 4e6), (5000, 40_000)))
    parts = [closed.evidence.take(np.arange(4)), short.evidence.take(np.arange(4, 16))]
    labels, _ = recover(joined(closed, parts))
    assert sorted(labels[:4]) == [0, 1, 2, 3]
    assert np.sum(labels[4:] >= 0) <= 2


def test_links_count_for_the_groups_of_linked_contigs_unless_they_are_single_reads():
    pairs = np.array([[0, 1, 5], [0, 2, 2], [0, 3, 1], [3, 4, 9], [1, 5, 9]])
    learner = links_learner(sum_links(list("abcdez"), *pairs.T), list("edcba"))
    members = Membership.from_labels(np.array([-1, 1, 0, 0, 1]), 2)
    odds = learner.fit(learner.features, members).score(learner.features).log_likelihood / np.log(30)
    assert odds == pytest.approx(np.array([[0, 1], [0, 0], [0, 1], [0, 1], [2, 0]]))


def test_links_join_an_island_to_its_genome():
    community = drawn(genomes=4, samples=1, apart=0.15)
    community = subset(community, (community.labels > 0) | (np.arange(len(community.labels)) < 200))
    island, host = (np.flatnonzero(community.labels == genome) for genome in (0, 1))
    first, second = np.tile(island, 2), host[: 2 * len(island)]
    links = sum_links(community.evidence.names, first, second, np.full(len(first), 5))
    community.evidence.depth[island] = community.evidence.depth[host[: len(island)]]
    apart, linked = recover(community)[0], recover(community, links=links)[0]
    assert np.mean(apart[island] == np.median(apart[host])) < 0.1
    assert np.mean(linked[island] == np.median(linked[host])) > 0.8
