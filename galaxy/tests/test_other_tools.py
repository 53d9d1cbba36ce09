"""Our inputs and outputs beside those that the wrappers of tools-iuc declare, and the files for Pulsar."""

import re

import pytest
from client import EXAMPLE, ROOT, History
from galaxy.tool_util.parser import get_tool_source


@pytest.fixture(scope="module")
def refined(tmp_path_factory):
    """`refine` of MetaBAT2's and SemiBin's outputs, named and typed as their wrappers give them."""
    history, folder = History("other tools"), tmp_path_factory.mktemp("other")
    rows = [line.split("\t") for line in (EXAMPLE / "coverage.tsv").read_text().splitlines()[1:]]
    header = ["contigName", "contigLen", "totalAvgDepth", "dataset_2272.dat", "dataset_2272.dat-var"]
    depth = [header, *([row[0], row[1], row[2], row[2], row[5]] for row in rows)]
    (folder / "depth").write_text("".join("\t".join(row) + "\n" for row in depth))
    # MetaBAT2's cluster memberships have 0 for no bin.
    truth = [line.split("\t") for line in (EXAMPLE / "truth.tsv").read_text().splitlines()[1:]]
    (folder / "clusters").write_text(
        "ContigName\tClusterId\n"
        + "".join(f"{contig}\t{genome[-1] if genome[0] == 'g' else 0}\n" for contig, genome, *_ in truth)
    )
    genomes = [history.upload(path, "fasta.gz") for path in sorted(EXAMPLE.glob("genome_?.fasta.gz"))]
    form = {
        "contigs": history.upload(EXAMPLE / "contigs.fasta", "fasta"),
        "bins": history.upload(folder / "clusters", "tabular", "MetaBAT2 memberships"),
        "collections_0|fasta": history.collect("MetaBAT2", dict(zip("123", genomes, strict=True))),
        "collections_1|fasta": history.collect("SemiBin", dict(zip("012", genomes, strict=True))),
        "depth|source": "table",
        "depth|coverage": history.upload(folder / "depth", "tabular"),
        "advanced|sample_id": "gut",
        "advanced|further": ["biobox"],
    }
    history.wait()
    return history, history.run("refine", form)


def datatype(history, dataset):
    return history.galaxy.datasets.show_dataset(dataset)["extension"]


def test_each_binning_is_taken_whole_under_its_own_name(refined):
    history, outputs = refined
    given = {(row["binning"], row["given_bin"]) for row in history.rows(outputs["given_bins"])}
    expected = {"MetaBAT2 memberships": "123", "MetaBAT2": "123", "SemiBin": "012"}
    assert given == {(binning, name) for binning, names in expected.items() for name in names}


def test_checkm2_and_drep_take_fasta_and_keep_the_names_of_its_elements(refined, assert_is_a_genome):
    history, outputs = refined
    bins = history.elements(outputs["good_bins"])
    assert list(bins) == [row["bin"] for row in history.rows(outputs["summary"])]
    for name, dataset in bins.items():
        assert re.fullmatch(r"[\w.-]+", name)  # both wrappers replace any other mark
        assert datatype(history, dataset) == "fasta"
        assert_is_a_genome(history.text(dataset))


def test_binette_takes_two_tabular_columns_with_no_header(refined):
    history, outputs = refined
    assert datatype(history, outputs["contig2bin"]) == "tabular"
    assert re.fullmatch(r"(contig_\d+\tbin_\d\n){130,}", history.text(outputs["contig2bin"]))


def test_amber_takes_a_tabular_biobox_of_its_gold_standards_sample(refined):
    history, outputs = refined
    assert datatype(history, outputs["biobox"]) == "tabular"
    header = r"@Version:0\.9\.1\n@SampleID:gut\n\n@@SEQUENCEID\tBINID\t_LENGTH\n"
    assert re.fullmatch(header + r"(contig_\d+\tbin_\d\t\d+\n){130,}", history.text(outputs["biobox"]))


def test_pulsar_is_sent_all_that_a_job_needs_from_the_archive():
    archive = ROOT / "build" / "shed"
    required = get_tool_source(str(archive / "mglex_bin.xml")).parse_required_files()
    package = {
        path
        for path in ROOT.glob("mglex_core/**/*")
        if path.is_file() and "__pycache__" not in path.parts and path.suffix != ".typed"
    }
    needed = {str(path.relative_to(ROOT)) for path in package}
    needed |= {path.name for path in ROOT.glob("tools/m*.xml")} | {"column_names.py", "order_files.py"}
    assert needed <= set(required.find_required_files(str(archive)))
