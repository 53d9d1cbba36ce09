"""The workflows of 0.1.0, unchanged, on today's wrappers."""

from pathlib import Path

import pytest
from client import EXAMPLE, History

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(scope="module")
def started():
    """The history, and each workflow's invocation. They run side by side."""
    history = History("released workflows")
    example = history.upload_example()
    depth, seeds, truth, joined = (
        history.upload(EXAMPLE / f"{name}.tsv", "tabular")
        for name in ("coverage", "seeds", "truth", "bins-joined")
    )
    common = {"contigs": example["contigs"], "depth": depth}
    inputs = {
        "bin-metagenome": example,
        "refine-bins": common | {"binnings": history.collect("binnings", {"joined": joined})},
        "extend-bins": common | {"known bins": seeds, "truth": truth},
        "enrich-genome": common | {"seeds": seeds, "genome": "genome_3"},
        "bipolar-loci": {"alignments": history.upload(EXAMPLE / "methylation.bam", "bam")},
    }
    # The run form sends both: the steps take today's tools, and new fields their defaults.
    upgrade = {"require_exact_tool_versions": False, "allow_tool_state_corrections": True}
    return history, {
        name: history.start_workflow(RELEASED / f"{name}.gxwf.yml", inputs[name], **upgrade)
        for name in inputs
    }


@pytest.mark.parametrize("name", ["bin-metagenome", "refine-bins", "extend-bins"])
def test_bins(started, name, assert_is_a_genome):
    history, invocations = started
    bins = history.elements(history.outputs_of(invocations[name])["bins"])
    assert len(bins) == 3
    for dataset in bins.values():
        assert_is_a_genome(history.text(dataset))


def test_enrichment(started):
    history, invocations = started
    assert ">contig_1\n" in history.text(history.outputs_of(invocations["enrich-genome"])["enriched"])


def test_bipolar_loci(started):
    history, invocations = started
    assert len(history.text(history.outputs_of(invocations["bipolar-loci"])["bed"]).splitlines()) == 2
