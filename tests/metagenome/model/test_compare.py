"""`compare`, and the nearest neighbours that `summarize` names. test_model_paper.py has the equations."""

from dataclasses import replace
from itertools import combinations
from math import exp

import numpy as np
import pytest
from Bio import Phylo
from small_community import draw, options, write_bins

from mglex_core.metagenome.formats.model import write_model
from mglex_core.metagenome.model.aggregate import METHODS
from mglex_core.metagenome.model.similarity import average_linkage, bin_distances

STRAINS = {"g0": "g1", "g1": "g0", "g2": "g3", "g3": "g2", "g4": "g5", "g5": "g4"}


@pytest.fixture(scope="module")
def community():
    return draw(genomes=6, strains=True)


@pytest.fixture
def compared(mglex, rows, tmp_path):
    """The table's rows, and the tree."""

    def run(community, model, *settings):
        write_model(tmp_path / "model", model)
        files = {"model": tmp_path / "model", "output": tmp_path / "pairs", "tree": tmp_path / "tree"}
        mglex("compare", *options(community.write(tmp_path) | files), *settings)
        return rows(files["output"]), Phylo.read(files["tree"], "newick")

    return run


@pytest.mark.parametrize(("method", "kinds"), [("calibrated", []), ("paper", ["composition", "taxonomy"])])
def test_strains_are_neighbours_in_the_table_and_the_tree(compared, community, method, kinds):
    pairs, tree = compared(community, community.model(method, kinds))
    assert [(row["bin_a"], row["bin_b"]) for row in pairs] == list(combinations(community.bins, 2))
    for row in pairs:
        first, second, distance = row["bin_a"], row["bin_b"], float(row["distance"])
        assert float(row["similarity"]) == pytest.approx(exp(-distance), abs=2e-6)
        assert (distance < 2) == (STRAINS[first] == second)
        if distance < 2:
            assert tree.common_ancestor(first, second).count_terminals() == 2
            assert tree.distance(first, second) == pytest.approx(distance, abs=2e-6)


def test_long_contigs_have_no_more_say(community):
    evidence, model = community.evidence, community.model()
    factors = np.where(np.arange(len(evidence.names)) < 12, 100, 1)
    longer = replace(evidence, lengths=evidence.lengths * factors, counts=evidence.counts * factors[:, None])
    assert bin_distances(model, longer) == pytest.approx(bin_distances(model, evidence), rel=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_the_halves_of_a_genome_are_alike(method):
    community = draw(genomes=2, each=600, apart=0.05)
    halves = replace(community, labels=np.arange(1200) % 4, bins=list("abcd"))
    similarities = np.exp(-bin_distances(halves.model(method), halves.evidence))
    assert min(similarities[0, 2], similarities[1, 3]) > 0.6 > 0.3 > similarities[0, 1]


def test_average_linkage():
    tree = average_linkage(list("abc"), np.array([[0, 1, 4], [1, 0, 6], [4, 6, 0.0]]))
    assert (tree.joins, tree.distances.tolist()) == ([(0, 1), (2, 3)], [0, 0, 0, 1, 5])
    assert average_linkage(list("ab"), np.array([[0, np.nan], [np.nan, 0]])).distances[-1] == 20


@pytest.mark.parametrize("names", [["only"], ["bin_1", "a (b), c:d;", "$\\x$ é"]])
def test_any_names_reach_the_tree_and_the_picture(compared, tmp_path, names):
    community = replace(draw(genomes=len(names)), bins=names)
    pairs, tree = compared(community, community.model(), "--picture", tmp_path / "picture")
    assert len(pairs) == len(list(combinations(names, 2)))
    assert sorted(leaf.name for leaf in tree.get_terminals()) == sorted(names)
    assert (tmp_path / "picture").read_bytes().startswith(b"%PDF")


def test_a_pair_that_no_contig_fits_has_no_similarity(compared):
    community = draw(apart=1)
    of_one = replace(community, evidence=community.evidence.take(np.flatnonzero(community.labels == 0)))
    pairs, tree = compared(of_one, community.model())
    assert [row["similarity"] == "" for row in pairs] == [row["bin_a"] != "g0" for row in pairs]
    assert tree.count_terminals() == 4


def test_threads_and_the_order_of_contigs_change_nothing(compared, community, monkeypatch):
    monkeypatch.setattr("mglex_core.metagenome.model.similarity.block_rows", lambda count: 50)
    model, backwards = community.model(), community.evidence.take(np.arange(len(community.labels))[::-1])
    first = compared(community, model, "--threads", 1)[0]
    assert compared(replace(community, evidence=backwards), model, "--threads", 3)[0] == first


def test_summarize_names_the_nearest_bin(mglex, community, rows, tmp_path):
    bins = write_bins(tmp_path / "bins", community.truth)
    mglex("summarize", *options(community.write(tmp_path)), "--bins", bins, "--output", tmp_path / "out")
    assert {row["bin"]: row["nearest_bin"] for row in rows(tmp_path / "out" / "summary.tsv")} == STRAINS
