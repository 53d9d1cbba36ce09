"""`train` through the command, and the model files that it writes."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from small_community import draw, options, write_bins

from mglex_core.metagenome.formats.model import _KINDS, read_model, write_model
from mglex_core.metagenome.model.aggregate import METHODS

STORED = Path(__file__).parent / "models"
each_method = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(scope="module")
def community():
    return draw()


@pytest.fixture
def placed(mglex, rows, tmp_path):
    """Train, classify and assign. Each contig's bin; the files stay in `tmp_path`."""

    def run(evidence, seeds, *settings):
        model, table, bins = (tmp_path / name for name in ("model", "likelihood", "bins"))
        seeds = write_bins(tmp_path / "seeds", seeds) if isinstance(seeds, dict) else seeds
        mglex("train", *options(evidence), "--bins", seeds, "--output", model, *settings)
        mglex("classify", *options(evidence), "--model", model, "--output", table)
        mglex("posterior", "--likelihood", table, "--output", tmp_path / "posterior", "--assignments", bins)
        return {row["contig"]: row["bin"] for row in rows(bins)}

    return run


def share_right(found, truth):
    return np.mean([found.get(contig) == genome for contig, genome in truth.items()])


@pytest.mark.parametrize("header", ["", "contig\n"])
def test_a_plain_list_is_one_bin_and_a_note_says_what_the_model_holds(mglex, example, tmp_path, header):
    (tmp_path / "list").write_text(header + (example / "seed-list.txt").read_text())
    evidence = "--contigs", example / "contigs.fasta", "--coverage", example / "coverage.tsv"
    notes = mglex(
        "train", *evidence, "--bins", tmp_path / "list", "--list-name", "mine", "--output", tmp_path / "m"
    )
    assert read_model(tmp_path / "m").named_bins == ["mine"]
    assert "on 10 contigs" in notes
    assert "with the samples 'sample1', 'sample2', 'sample3'" in notes


@each_method
def test_ten_seeds_a_genome_place_the_example(placed, example, rows, method):
    evidence = {"contigs": example / "contigs.fasta", "coverage": example / "coverage.tsv"}
    found = placed(evidence, example / "seeds.tsv", "--method", method)
    truth = {row["contig"]: row["bin"] for row in rows(example / "truth.tsv")}
    assert share_right(found, {c: g for c, g in truth.items() if g.startswith("genome")}) > 0.95
    minor = [found[contig] for contig, genome in truth.items() if genome.startswith("minor")]
    # One of the two minor genomes is a close relative of a trained one.
    assert (minor.count("unbinned") >= len(minor) / 2) == (method == "calibrated")


@each_method
@pytest.mark.parametrize(
    ("sources", "least"),
    [("composition", 0.95), ("coverage", 0.9), ("taxonomy", 0.4), ("coverage taxonomy", 0.9)],
)
def test_any_evidence_serves(placed, community, tmp_path, method, sources, least):
    found = placed(community.write(tmp_path, sources.split()), community.seeds, "--method", method)
    assert share_right(found, community.truth) > least


@each_method
@pytest.mark.parametrize("samples", [1, 2, 200])
def test_any_number_of_samples(placed, tmp_path, method, samples):
    community = draw(samples=samples)
    found = placed(community.write(tmp_path), community.seeds, "--method", method)
    assert share_right(found, community.truth) > 0.95


@pytest.mark.parametrize("kind", ["absolute", "relative", "composition", "taxonomy"])
def test_submodels_can_be_chosen_singly(placed, community, tmp_path, kind):
    placed(community.write(tmp_path), community.seeds, "--method", "paper", "--submodels", kind)
    assert [part.kind for part in read_model(tmp_path / "model").submodels] == [f"paper_{kind}"]


@each_method
def test_a_posterior_table_gives_soft_assignments(placed, community, write, tmp_path, method):
    lines = [f"{contig}\t{genome}\t0.8\n{contig}\tall\t0.1\n" for contig, genome in community.truth.items()]
    soft = write("soft", "contig\tbin\tprobability\n" + "".join(lines) + "c0\tunbinned\t0.1\n")
    found = placed(community.write(tmp_path), soft, "--method", method)
    assert read_model(tmp_path / "model").bins == ["all", *community.bins]
    assert share_right(found, community.truth) > 0.95


@each_method
@pytest.mark.parametrize("source", ["composition", "coverage", "taxonomy"])
def test_a_bin_of_one_short_contig_does_not_run_away(placed, tmp_path, method, source):
    community = draw(lengths=(200, 20_000))
    shortest = community.evidence.names[community.evidence.lengths.argmin()]
    evidence = community.write(tmp_path, [source])
    found = placed(evidence, community.seeds | {shortest: "lone"}, "--method", method)
    assert Counter(found.values())["lone"] < 0.1 * len(found)


@each_method
def test_one_seed_a_bin_is_enough(placed, community, tmp_path, method):
    seeds = dict(list(community.truth.items())[:4])
    assert share_right(placed(community.write(tmp_path), seeds, "--method", method), community.truth) > 0.9


@each_method
def test_zeros_and_unseen_k_mers_do_no_harm(placed, community, tmp_path, method):
    depth, counts = community.evidence.depth.copy(), community.evidence.counts.copy()
    depth[:, 2] = depth[community.labels == 0, 1] = depth[community.labels == 1] = depth[2] = 0
    counts[community.labels == 2, :3] = counts[3] = 0
    evidence = community.with_evidence(depth=depth, counts=counts).write(tmp_path)
    assert share_right(placed(evidence, community.seeds, "--method", method), community.truth) > 0.9
    table = (tmp_path / "likelihood").read_text().lower()
    assert "nan" not in table
    assert "inf" not in table


@each_method
def test_the_order_of_rows_and_samples_and_the_threads_change_no_byte(placed, community, tmp_path, method):
    placed(community.write(tmp_path), community.seeds, "--method", method, "--threads", 1)
    first = (tmp_path / "model").read_bytes()
    evidence = community.evidence.take(np.random.default_rng(1).permutation(len(community.labels)))
    shuffled = replace(community, evidence=evidence.with_samples(evidence.samples[::-1]))
    seeds = dict(reversed(community.seeds.items()))
    placed(shuffled.write(tmp_path), seeds, "--method", method, "--threads", 3)
    assert (tmp_path / "model").read_bytes() == first


@pytest.mark.parametrize(
    ("sources", "seeds", "settings", "message"),
    [
        ([], {"c0": "a"}, [], "give at least one of --contigs"),
        (["composition"], {"c0": "a", "other": "b"}, [], "contig 'other' is not in the assembly"),
        (["composition"], {"c0": "unbinned"}, [], "no contig has a bin"),
        (["composition"], {"c0": "a"}, ["--submodels", "absolute"], "absolute needs --coverage"),
        (["coverage"], {"c0": "a"}, ["--submodels", "relative"], "two or more samples"),
    ],
)
def test_refusals(refused, tmp_path, sources, seeds, settings, message):
    evidence, seeds = draw(samples=1).write(tmp_path, sources), write_bins(tmp_path / "seeds", seeds)
    arguments = *options(evidence), "--bins", seeds, "--output", tmp_path / "model", *settings
    assert message in refused("train", *arguments)


@each_method
def test_a_model_is_read_as_it_was_written(community, tmp_path, method):
    write_model(tmp_path / "first", community.model(method))
    write_model(tmp_path / "second.gz", read_model(tmp_path / "first"))
    write_model(tmp_path / "third", read_model(tmp_path / "second.gz"))
    assert (tmp_path / "third").read_bytes() == (tmp_path / "first").read_bytes()


@pytest.mark.parametrize("method", ["calibrated", "paper", "paper-held-out"])
def test_models_of_format_version_1_give_the_rows_that_they_did(mglex, rows, tmp_path, method):
    # Never make these files again: they stand for the models that users have kept.
    evidence = {source: STORED / f"{source}.tsv" for source in ("composition", "coverage", "taxonomy")}
    model = STORED / f"version-1-{method}.json"
    mglex("classify", *options(evidence), "--model", model, "--output", tmp_path / "out", "--all-bins")
    for found, stored in zip(rows(tmp_path / "out"), rows(model.with_suffix(".tsv")), strict=True):
        assert (found["contig"], found["bin"]) == (stored["contig"], stored["bin"])
        for column in ("log_likelihood", "p_value"):
            assert float(found[column] or 0) == pytest.approx(float(stored[column] or 0), abs=2e-4)


def test_the_stored_models_hold_every_kind_of_part():
    text = "".join(path.read_text() for path in STORED.glob("*.json"))
    assert [kind for kind in _KINDS if f'"kind":"{kind}"' not in text] == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged or cut short"),
        (lambda text: text.replace('"g1"', '"g7"'), "checksum does not match"),
        (lambda text: text.replace('"sha256"', '"sum"'), "it lacks 'sha256'"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "upgrade mglex"),
        (lambda text: '{"name": "something else"}', "this is not a model"),
        (lambda text: "contig\tbin\n", "this is not a model"),
        (lambda text: b"\x80\x03cmglex.models.aggregate\nAggregateModel\n", "not UTF-8 text"),
        (lambda text: "", "this is not a model"),
    ],
)
def test_damaged_newer_and_foreign_models_are_refused(refused, write, tmp_path, change, message):
    model = write("model", change((STORED / "version-1-calibrated.json").read_text()))
    line = refused(
        "classify", "--coverage", STORED / "coverage.tsv", "--model", model, "--output", tmp_path / "no"
    )
    assert message in line
    assert str(model) in line


def test_a_model_may_be_laid_out_anew(write):
    path = STORED / "version-1-paper.json"
    pretty = write("pretty", json.dumps(json.loads(path.read_text()), indent=2).replace("\n", "\r\n"))
    assert read_model(pretty).bins == read_model(path).bins
