"""Needs the public data, and the command in $MGLEX."""

import os
import subprocess
from pathlib import Path

import pytest
from client import ROOT

INFANT_GUT = Path(os.environ.get("MGLEX_DATA", ROOT.parent / "shared" / "data"), "communities", "infant-gut")


@pytest.mark.skipif(not INFANT_GUT.exists(), reason="needs the public data in $MGLEX_DATA")
def test_galaxy_gives_the_bins_of_the_command(history, tmp_path):
    contigs, depth = INFANT_GUT / "contigs.fna.gz", INFANT_GUT / "depth.tsv"
    inputs = {
        "contigs": history.upload(contigs, "fasta.gz"),
        "depth|source": "table",
        "depth|coverage": history.upload(depth, "tabular"),
    }
    options = ["--contigs", contigs, "--coverage", depth, "--output", tmp_path]
    subprocess.run([os.environ["MGLEX"], "bin", *options], check=True)
    expected = {path.stem: path.read_text() for path in tmp_path.glob("bins/*.fasta")}

    bins = history.elements(history.run("bin", inputs)["bin_files"])
    assert len(expected) >= 8
    assert sorted(bins) == sorted(expected)
    assert [name for name, dataset in bins.items() if history.text(dataset) != expected[name]] == []
