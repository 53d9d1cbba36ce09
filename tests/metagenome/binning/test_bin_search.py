"""The search for genomes, on evidence that is drawn directly, with markers put where a case needs them."""

from dataclasses import replace

import numpy as np
import pytest
from small_community import draw

from mglex_core.arrays import positions
from mglex_core.metagenome.binning import mixture
from mglex_core.metagenome.binning.recovery import Assembly, Settings, recover_genomes
from mglex_core.metagenome.evidence.links import sum_links
from mglex_core.metagenome.markers.genes import Markers, custom_set

SET_SIZE = 100


def drawn(**settings):
    return draw(**{"each": 250} | settings).with_evidence(taxonomy=None)


def markers_of(community, genomes):
    """A whole set for each genome, dealt out over its first contigs."""
    numbers = np.tile(np.arange(SET_SIZE), len(genomes))
    rows = [np.resize(np.flatnonzero(community.labels == genome), SET_SIZE) for genome in genomes]
    contigs = [community.evidence.names[row] for row in np.concatenate(rows)]
    names, ones = [f"m{number}" for number in numbers], np.ones(len(numbers), np.int64)
    marker_set = custom_set(sorted(set(names)), np.full(SET_SIZE, 60))
    return Markers(marker_set, contigs, names, ones, 200 * ones, ones > 0, 100.0 * ones, ones, 60 * ones)


def recover(community, markers=None, given=None, links=None):
    count = len(community.labels)
    given = np.zeros((count, 0), np.int64) if given is None else given[:, None]
    assembly = Assembly(community.evidence, markers, links, given, np.zeros(count, np.int64))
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


def test_the_unit_of_each_sample_does_not_matter():
    community = drawn(genomes=6, samples=3, strains=True)
    rescaled = community.with_evidence(depth=community.evidence.depth * np.float32([1024, 1, 1 / 4096]))
    first, second = recover(community)[1], recover(rescaled)[1]
    assert first.bins == second.bins
    assert first.probabilities == pytest.approx(second.probabilities, abs=1e-3)


@pytest.mark.parametrize("kind", ["noise", "nearly empty", "replicate"])
def test_a_useless_sample_does_no_harm(kind):
    community, random = drawn(genomes=6, samples=2), np.random.default_rng(1)
    depth, count = community.evidence.depth, len(community.labels)
    column = {
        "noise": random.lognormal(2, 1, count),
        "nearly empty": random.poisson(0.05, count) / 10,
        "replicate": depth[:, 0],
    }[kind]
    samples = [*community.evidence.samples, "useless"]
    community = community.with_evidence(depth=np.column_stack([depth, column]).astype("f4"), samples=samples)
    assert right_share(community, recover(community)[0]) > 0.95


def test_contigs_without_a_depth_are_placed_by_the_rest():
    community = drawn(genomes=4)
    community.evidence.depth[community.evidence.lengths < 3000] = np.nan
    assert right_share(community, recover(community)[0]) > 0.97


def test_strains_that_differ_in_depth_are_parted():
    community = drawn(genomes=6, samples=4, strains=True)
    assert right_share(community, recover(community, markers_of(community, range(6)))[0]) > 0.98


def test_more_groups_than_compete_at_once(monkeypatch):
    community = drawn(genomes=12, each=120, samples=6)
    monkeypatch.setattr(mixture, "_NEIGHBOURS", 4)
    assert right_share(community, recover(community)[0]) > 0.98


def test_genomes_that_only_markers_tell_apart_get_no_sure_contigs():
    community = twins()
    is_twin = community.labels < 2
    labels, bins = recover(community, markers_of(community, range(5)))
    assert np.mean((labels >= 0) & (bins.probabilities > 0.9), where=is_twin) < 0.02
    assert np.mean((labels >= 0) & (bins.probabilities > 0.9), where=~is_twin) > 0.95


def test_two_genomes_in_one_bin_are_not_sure_however_well_they_are_linked():
    community = twins()
    rows = np.flatnonzero(community.labels < 2)
    links = sum_links(community.evidence.names, rows[1:], rows[:-1], np.full(len(rows) - 1, 5))
    labels, bins = recover(community, markers_of(community, range(5)), links=links)
    assert np.mean((labels[rows] >= 0) & (bins.probabilities[rows] > 0.9)) < 0.02


def test_relatives_are_parted_by_depth_although_shared_sequence_links_them():
    community = twins()
    first, second = (np.flatnonzero(community.labels == genome) for genome in (0, 1))
    community.evidence.depth[second] *= 3
    ends = np.hstack([[first[1:], first[:-1]], [second[1:], second[:-1]], [first, second]])
    links = sum_links(community.evidence.names, *ends, np.full(len(ends[0]), 2))
    labels, _ = recover(community, markers_of(community, range(5)), links=links)
    assert right_share(community, labels) > 0.9


def test_taxa_part_genomes_that_markers_show_to_be_two():
    community = twins()
    lineages = [("Bacteria", "genus", name) for name in np.take(community.bins, community.labels)]
    taxonomy = replace(draw().evidence.taxonomy, contigs=community.evidence.names, lineages=lineages)
    community = community.with_evidence(taxonomy=replace(taxonomy, weights=np.ones(len(lineages))))
    assert right_share(community, recover(community, markers_of(community, range(5)))[0]) > 0.9


def test_contigs_that_each_have_their_own_depth_make_no_sure_bin():
    community, random = drawn(genomes=3, samples=4), np.random.default_rng(1)
    count = len(community.labels)
    depth = random.lognormal(3, 1, (count, 1)) * random.lognormal(0, 1, (count, 4))
    labels, bins = recover(community.with_evidence(depth=depth.astype(np.float32)))
    assert not np.any((labels >= 0) & (bins.probabilities >= 0.9))


def test_refine_keeps_apart_what_the_given_bins_and_the_markers_both_part():
    community = twins()
    labels, _ = recover(community, markers_of(community, range(5)), community.labels)
    assert right_share(community, labels) > 0.97


def test_refine_keeps_a_given_bin_whose_depths_spread():
    community = drawn(genomes=4)
    is_varied = community.labels == 0
    community.evidence.depth[is_varied] *= np.random.default_rng(1).lognormal(0, 1.2, (is_varied.sum(), 1))
    assert right_share(community, recover(community, given=community.labels)[0]) > 0.97


def test_refine_removes_contaminants():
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


def test_closed_genomes_are_bins_however_alike():
    community = drawn(genomes=4, each=1, samples=1, lengths=(2e6, 4e6), strains=True)
    community.evidence.depth[:] = 20
    labels, bins = recover(community, markers_of(community, range(4)))
    assert sorted(labels) == [0, 1, 2, 3]
    assert bins.probabilities.min() > 0.99


def test_closed_genomes_take_in_few_of_the_short_contigs_of_others():
    closed, short = (drawn(genomes=16, each=1, lengths=span) for span in ((2e6, 4e6), (5000, 40_000)))
    parts = [closed.evidence.take(np.arange(4)), short.evidence.take(np.arange(4, 16))]
    columns = {
        key: np.concatenate([getattr(part, key) for part in parts]) for key in ("lengths", "counts", "depth")
    }
    labels, _ = recover(closed.with_evidence(**columns))
    assert sorted(labels[:4]) == [0, 1, 2, 3]
    assert np.sum(labels[4:] >= 0) <= 2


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
