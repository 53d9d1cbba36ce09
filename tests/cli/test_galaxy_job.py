"""What a Galaxy job prints. `galaxy/tests/test_mistakes.py` checks the same through a server."""

import json
import subprocess
import sys

import pytest
from test_wrappers import ROOT, load

from mglex_core.cli.galaxy.datasets import JobInputs
from mglex_core.cli.galaxy.fields import Fields
from mglex_core.cli.galaxy.history import BOX, History
from mglex_core.cli.parser import TOOLS
from mglex_core.errors import InputError
from mglex_core.progress import log
from mglex_core.wording import Wording

PLAIN = Wording(str, lambda tool, _: tool)


def describe(folder, names, collections=()):
    datasets = [
        {"path": str(path), "name": name, "number": number}
        for number, (path, name) in enumerate(names.items(), 1)
    ]
    (folder / "job.json").write_text(json.dumps({"datasets": datasets, "collections": collections}))
    return folder / "job.json"


def test_a_job_names_datasets_and_fields_in_its_messages_and_its_record(example, tmp_path):
    contigs, depth = example / "contigs.fasta", tmp_path / "dataset_2.dat"
    depth.write_bytes((example / "coverage.tsv").read_bytes())
    job = describe(tmp_path, {contigs: "my assembly", depth: "depths"})
    command = [sys.executable, "-m", "mglex_core.cli.galaxy", ROOT / "tools", job, "bin", "--no-markers"]
    command += ["--contigs", contigs, "--coverage", depth, "--min-length", "9999999", "--output", "result"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    record = (tmp_path / "result" / "run.yml").read_text()
    assert done.stderr.startswith("Warning: no bin was found")
    assert 'see "Shortest contig to bin"' in done.stderr
    assert "my assembly" in record
    assert not any(text in record for text in ("--min-length", str(tmp_path), str(example)))


def test_links_and_folders_are_named_and_equal_names_numbered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second, genome = (tmp_path / name for name in ("1.dat", "2.dat", "hg38.fa"))
    (tmp_path / "bins").mkdir()
    for link, target in (("reads", first), ("bins/a", second), ("index", genome)):
        target.touch()
        (tmp_path / link).symlink_to(target)
    inputs = JobInputs(describe(tmp_path, {first: "x", second: "x"}, [{"name": "B", "paths": [str(second)]}]))
    arguments = inputs.prepared(["reads", "--names=x", "bins", "--names=x", str(genome), "--names=y"])
    assert arguments[1::2] == ["--names=x (1)", "--names=x (2)", "--names=y"]
    wording = Wording(str, lambda tool, _: tool, inputs.names_by_path(arguments))
    assert wording(f"reads of {arguments[0]}, {arguments[2]}/a in {arguments[2]}, {genome}") == (
        "reads of 'x' (dataset 1), 'x' (dataset 2) in collection 'B', the server's hg38.fa"
    )


@pytest.mark.parametrize("tool", TOOLS)
def test_labels_are_those_that_galaxy_shows(tool):
    fields = reversed(load(tool).findall("inputs//param[@argument]"))
    labels = {field.get("argument"): f'"{field.get("label")}"' for field in fields}
    labels.pop("--names", None)
    ours = Fields(ROOT / "tools", tool)
    assert {option: ours.option(option) for option in labels} == labels


def test_warnings_come_before_notes(capsys):
    with History(PLAIN) as history, history.showing_notes("mglex bin", quiet=False):
        log.info("a note")
        log.warning("a doubt")
    assert capsys.readouterr().err == "Warning: a doubt\na note\n"


def test_a_long_error_comes_first_and_keeps_its_remedy(capsys):
    with History(PLAIN) as history, history.showing_notes("mglex bin", quiet=False):
        log.warning("a doubt")
        history.show_error("mglex bin", InputError(f"contig {'c' * 300} is odd", "mend it"))
    box, whole, warning = capsys.readouterr().err.splitlines()
    assert (len(box), box[:8], box[-10:]) == (BOX, "Contig c", "… Mend it.")
    assert whole.endswith("c is odd. Mend it.")
    assert warning == "Warning: a doubt"
