"""What the forms offer, choose and refuse."""

import pytest
from bioblend import ConnectionError as Refusal
from client import EXAMPLE, History


@pytest.fixture(scope="module")
def uploads(tmp_path_factory):
    """A history as a user might have it, in which Galaxy has guessed the types."""
    history, table = History("forms"), tmp_path_factory.mktemp("forms") / "depth.csv"
    table.write_text((EXAMPLE / "coverage.tsv").read_text().replace("\t", ";"))
    files = [EXAMPLE / "contigs.fasta", EXAMPLE / "bins-split.tsv", table, EXAMPLE / "model.json"]
    items = {path.name: history.upload(path, "auto") for path in files}
    history.wait()
    return history, items


def field(history, tool, name):
    form = history.galaxy.tools.build(f"mglex_{tool}", history_id=history.id)
    return next(entry for entry in form["inputs"] if entry["name"] == name)


def offered(entry):
    return {option["name"] for option in entry["options"]["hda"]}


def test_a_table_with_semicolons_is_offered_and_read(uploads):
    history, items = uploads
    assert "depth.csv" in offered(field(history, "train", "coverage"))
    joined = history.run("coverage", {"depth|source": "tables", "depth|tables": items["depth.csv"]})
    assert list(history.rows(joined["coverage"])[0])[2:5] == ["sample1", "sample2", "sample3"]


def test_no_model_is_offered_as_annotations_and_no_truth_is_guessed(uploads):
    history, _ = uploads
    annotations = offered(field(history, "taxonomy", "annotations"))
    assert "bins-split.tsv" in annotations
    assert "model.json" not in annotations
    assert field(history, "evaluate", "truth")["value"] is None


def test_a_form_marks_a_fasta_file_that_is_chosen_as_a_table(uploads):
    history, items = uploads
    form = history.galaxy.tools.build(
        "mglex_train", {"coverage": items["contigs.fasta"]}, history_id=history.id
    )
    assert "not a table" in str(form["errors"]["coverage"])


@pytest.mark.parametrize(
    ("tool", "form", "message"),
    [
        ("refine", {"contigs": "contigs.fasta", "depth|source": "none"}, "at least one binning"),
        ("evaluate", {"truth": "bins-split.tsv"}, "at least one binning"),
        ("evaluate", {"prediction": "bins-split.tsv"}, "Choose the true genomes"),
    ],
)
def test_the_form_refuses_before_a_job_starts(uploads, tool, form, message):
    history, items = uploads
    with pytest.raises(Refusal, match=message):
        history.start(tool, {name: items.get(value, value) for name, value in form.items()})
