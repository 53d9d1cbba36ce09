"""The default clustering, and the comparison of samples."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from mglex_core.methylation.association import pooled_association
from mglex_core.methylation.clustering.calibrated import separate_clusters
from mglex_core.methylation.clustering.comparison import sample_p_value
from mglex_core.methylation.clustering.patterns import sum_over_calls, tally
from mglex_core.methylation.clustering.reads import UNASSIGNED, RegionReads
from mglex_core.methylation.clustering.search import Patterns
from mglex_core.methylation.levels import beta_binomial


def cluster(levels, sites, covered=True, seed=0):
    """`levels` and `covered` broadcast to reads by sites."""
    calls = np.random.default_rng(seed).random((len(levels), sites)) < levels
    names = [list(map(str, range(size))) for size in calls.shape[::-1]]
    return separate_clusters(RegionReads.of_matrix(np.where(covered, calls, -1), *names), 1)


def between(starts, length, sites):
    return (np.arange(sites) >= starts[:, None]) & (np.arange(sites) < starts[:, None] + length)


def test_sums_and_tallies_match_a_dense_matrix():
    rng = np.random.default_rng(0)
    dense = np.eye(3, dtype=int)[rng.integers(3, size=(30, 7))][:, :, :2]
    starts, counts = np.append(0, dense.sum((1, 2)).cumsum()), rng.integers(1, 5, 30)
    patterns, labels = Patterns(starts, np.nonzero(dense.reshape(30, -1))[1], counts), rng.integers(-1, 3, 30)
    values = rng.random((3, 7, 2))
    assert sum_over_calls(patterns, values) == pytest.approx(np.einsum("rsc,ksc->rk", dense, values))
    plain = [(dense * counts[:, None, None])[labels == label].sum(0) for label in range(3)]
    assert (tally(patterns, labels, 7) == plain).all()


def test_beta_binomial_is_scipys():
    found = beta_binomial(32, np.array([0.25]), np.array([200]))[0]
    assert found == pytest.approx(stats.betabinom.pmf(np.arange(33), 32, 50, 150))


@pytest.mark.parametrize("shape", [2, 5, 1000])
@pytest.mark.parametrize(("reads", "sites"), [(60, 100), (1000, 12)])
def test_one_population_is_one_cluster_however_its_reads_vary(shape, reads, sites):
    levels = np.random.default_rng(1).beta(shape, shape, (reads, 1))
    assert cluster(levels, sites).sizes.tolist() == [reads]


@pytest.mark.parametrize(("level", "sites"), [(0.9, 20), (0.55, 80)])
def test_a_group_of_five_in_a_hundred_is_found(level, sites):
    result = cluster(np.repeat([level, 0.03], [95, 5])[:, None], sites)
    assert np.flatnonzero(result.labels == 1).tolist() == [95, 96, 97, 98, 99]
    assert result.shares == pytest.approx([0.95, 0.05], abs=0.01)


def test_two_varied_groups_stay_two():
    rng = np.random.default_rng(2)
    result = cluster(np.r_[rng.beta(1, 15, 40), rng.beta(8, 2, 30)][:, None], 150)
    assert len(result.sizes) == 2
    assert (result.labels == np.repeat([0, 1], [40, 30])).mean() > 0.95


def test_reads_of_the_flanks_are_unassigned_and_leave_the_shares_alone():
    starts = np.repeat([0, 15, 15, 40], [40, 24, 16, 40])
    levels = np.full((120, 70), 0.9)
    levels[40:64, 30:40] = 0.05
    result = cluster(levels, 70, between(starts, 30, 70))
    assert result.labels.tolist() == np.repeat([UNASSIGNED, 0, 1, UNASSIGNED], [40, 24, 16, 40]).tolist()
    assert result.shares == pytest.approx([0.6, 0.4], abs=0.01)
    assert np.isnan(result.probabilities[:40]).all()


def test_blocks_that_no_read_joins_are_matched_by_level():
    rng = np.random.default_rng(3)
    kinds, starts = rng.integers(2, size=160), 5 * rng.integers(8, size=160)
    result = cluster(kinds[:, None], 40, between(starts, 5, 40))
    assert (len(set(zip(kinds, result.labels, strict=True))), result.blocks) == (2, 8)


def test_short_reads_link_two_strains_whose_levels_are_alike():
    rng = np.random.default_rng(4)
    kinds, alleles = rng.random(2000) < 0.35, rng.random(300) < 0.5
    covered = between(rng.integers(295, size=2000), 6, 300)
    result = cluster(np.where(kinds[:, None] ^ alleles, 0.99, 0.01), 300, covered)
    assert (result.labels == kinds).mean() > 0.98


def test_a_deep_amplicon_keeps_its_rare_group():
    rng = np.random.default_rng(0)
    kinds = rng.choice(5, 20_000, p=[0.4, 0.3, 0.2, 0.098, 0.002])
    sizes = cluster(np.where(rng.random((5, 30)) < 0.5, 0.97, 0.03)[kinds], 30).sizes
    assert sizes.tolist() == pytest.approx(np.bincount(kinds), rel=0.03)


def test_two_samples_get_fishers_test():
    for counts in np.random.default_rng(0).integers(1, 40, (20, 2, 2)):
        assert sample_p_value(counts, np.arange(2)) == pytest.approx(stats.fisher_exact(counts).pvalue)


def test_many_samples_keep_the_level():
    tables = np.random.default_rng(0).multinomial(30, [0.6, 0.35, 0.05], (400, 4)).swapaxes(1, 2)
    assert 0 < np.mean([sample_p_value(counts, np.arange(3)) < 0.05 for counts in tables]) <= 0.05


def test_small_clusters_hardly_weaken_the_main_comparison():
    counts, levels = np.array([[24, 38], [23, 9], [1, 2], [2, 1]]), np.array([0.05, 0.9, 0.2, 0.7])
    assert sample_p_value(counts, levels) == pytest.approx(
        stats.fisher_exact([[25, 40], [25, 10]]).pvalue / 0.8
    )


def test_unphased_variants_pool_without_the_association_of_chance():
    rng = np.random.default_rng(0)
    perfect = np.array([[[4, 0], [0, 3]], [[0, 5], [2, 0]]])
    chance = rng.multinomial(8, [0.25] * 4, 500).reshape(-1, 2, 2)
    found = pooled_association(np.r_[perfect, chance], np.repeat([0, 1], [2, 500]), 3)
    assert found == pytest.approx([1, 0, np.nan], abs=0.15, nan_ok=True)


def test_samples_differ_where_their_cells_do(mglex, example, rows, tmp_path):
    bams = example / "methylation.bam", example / "methylation-2.bam"
    mglex("calls", "--alignments", *bams, "--names", "a", "b", "--output", tmp_path / "calls")
    regions = example / "methylation-regions.bed"
    mglex(
        "dpm",
        "--calls",
        tmp_path / "calls",
        "--regions",
        regions,
        "--output",
        tmp_path / "out",
        "--pictures",
        1,
    )
    found = rows(tmp_path / "out/regions.tsv")
    assert [row["clusters"] for row in found if float(row["sample_q"]) < 0.05] == ["2"]
    assert sorted(row["clusters"] for row in found) == ["1", "1", "1", "2", "2"]
    reads = rows(tmp_path / "out/assignments.tsv")
    counted = Counter((row["region"], row["sample"], row["cluster"]) for row in reads if row["cluster"])
    listed = rows(tmp_path / "out/samples.tsv")
    assert {(row["region"], row["sample"], row["cluster"]): int(row["reads"]) for row in listed} == counted


def test_imprinted_regions_give_their_haplotypes(mglex, public_data, rows, tmp_path):
    folder = public_data / "methylation/nanomethviz"
    source = "--calls", folder / "haplotypes.calls.tsv.gz", "--regions", folder / "imprinted-regions.bed"
    mglex("dpm", *source, "--output", tmp_path / "out", "--pictures", 0)
    found = rows(tmp_path / "out/regions.tsv")
    assert [row["clusters"] for row in found] == ["2"] * 12
    assert min(float(row["haplotype_association"]) for row in found) > 0.75
