"""`Model` and `ReadClusters` agree with the tools."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import cross_val_score

from mglex_core import api


@pytest.fixture(scope="module")
def evidence(example):
    return {"contigs": example / "contigs.fasta", "coverage": pd.read_table(example / "coverage.tsv")}


@pytest.fixture(scope="module")
def model(evidence, example):
    return api.Model().fit(evidence, example / "seeds.tsv")


def test_arrays_hold_what_classify_and_posterior_write(model, evidence):
    scores = api.classify(model=model, all_bins=True, **evidence)
    placed = api.posterior(likelihood=scores)
    rows = {name: row for row, name in enumerate(placed.assignments["contig"])}
    columns = {name: column for column, name in enumerate(model.classes_)}
    for table, matrix in (
        (placed.posterior.select("contig", "bin", "probability"), model.predict_proba(evidence)),
        (scores.likelihood.select("contig", "bin", "p_value"), model.p_values(evidence)),
    ):
        found = [matrix[rows[contig], columns[name]] for contig, name, _ in table.rows()]
        np.testing.assert_allclose(found, table[:, 2], atol=1e-4)
    assert model.predict(evidence).tolist() == placed.assignments["bin"].to_list()
    np.testing.assert_allclose(model.predict_proba(evidence).sum(axis=1), 1)


def test_labels_of_any_form_give_the_model_of_the_command(evidence, example, mglex, tmp_path):
    files = "--contigs", evidence["contigs"], "--coverage", example / "coverage.tsv"
    mglex("train", *files, "--bins", example / "seeds.tsv", "--output", tmp_path / "command.json")
    seeds = pd.read_table(example / "seeds.tsv", index_col=0)["bin"]
    in_order = evidence["coverage"]["contig"].map(seeds)
    for labels in (seeds, dict(seeds), in_order, in_order.astype("string"), in_order.to_numpy()):
        api.Model().fit(evidence, labels).save(tmp_path / "own.json")
        assert (tmp_path / "own.json").read_bytes() == (tmp_path / "command.json").read_bytes()


def test_a_stored_model_scores_alike(model, evidence, tmp_path):
    model.save(tmp_path / "model.json")
    for stored in (api.Model.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(stored.predict_proba(evidence), model.predict_proba(evidence))


def test_rows_follow_the_frame(evidence, example):
    depths = evidence["coverage"].sample(frac=1, random_state=1)
    labels = depths["contig"].map(pd.read_table(example / "truth.tsv", index_col=0)["bin"])
    fitted = api.Model(method="paper").fit(depths[:90], labels[:90])
    assert fitted.score(depths[90:], labels[90:]) > 0.9
    assert cross_val_score(api.Model(), depths, labels, cv=2).min() > 0.7
    assert fitted.score(depths[90:], labels[90:].tolist()[::-1]) < 0.6


def test_misuse_is_named(model, evidence):
    assert not hasattr(api.Model(), "classes_")
    assert api.Model(**model.get_params()).set_params(method="paper").method == "paper"
    for message, call in {
        "not fitted": lambda: api.Model().predict(evidence),
        "`y` has 2 labels": lambda: api.Model().fit(evidence, ["a", "b"]),
        "`X` must be": lambda: model.predict(np.ones((3, 3))),
        "no parameter `beta`": lambda: model.set_params(beta=1),
        "^coverage: the model was made for sample": lambda: model.predict(evidence["coverage"].iloc[:, :3]),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()


def test_reads_are_clustered_from_a_matrix_of_any_make():
    random = np.random.default_rng(1)
    truth = random.random(40) < 0.4
    matrix = np.where(
        random.random((40, 12)) < 0.2, np.nan, truth[:, None] ^ (random.random((40, 12)) < 0.03)
    )
    names = [f"r{row}" for row in range(40)]
    for form in (
        matrix,
        np.ma.array(np.nan_to_num(matrix).astype(bool), mask=np.isnan(matrix)),
        [[None if np.isnan(cell) else int(cell) for cell in row] for row in matrix],
        pd.DataFrame(matrix),
        pd.DataFrame(matrix, names).astype("Int8"),
        pl.DataFrame(matrix),
        pl.DataFrame(matrix).insert_column(0, pl.Series("name", names)),
    ):
        assert api.ReadClusters().fit_predict(form).tolist() == (1 + truth).tolist()
