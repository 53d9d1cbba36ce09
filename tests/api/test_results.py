"""Results, and frames in place of files."""

import gc
import inspect
import io
import logging
import pickle
import tempfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.patches import PathPatch
from polars.testing import assert_frame_equal

from mglex_core import api
from mglex_core.cli.parser import TOOLS


@pytest.fixture(scope="module")
def depths(example):
    return pl.read_csv(example / "coverage.tsv", separator="\t")


@pytest.fixture(scope="module")
def binning(example, depths):
    return api.bin(contigs=example / "contigs.fasta", coverage=depths, no_markers=True, threads=1)


@pytest.mark.parametrize("tool", TOOLS)
def test_every_tool_is_listed_and_needs_no_output(tool):
    assert tool in dir(api)
    signature = inspect.signature(getattr(api, tool))
    assert signature.parameters["output"].default is None
    assert signature.return_annotation is api.Result


def test_a_frame_gives_what_the_command_gives_its_file(binning, example, mglex, tmp_path):
    inputs = "--contigs", example / "contigs.fasta", "--coverage", example / "coverage.tsv"
    mglex("bin", *inputs, "--no-markers", "--output", tmp_path / "command")
    binning.save(tmp_path / "saved")
    for name in binning.files.keys() - {"run.yml"}:
        assert (tmp_path / "saved" / name).read_bytes() == (tmp_path / "command" / name).read_bytes()
    assert_frame_equal(binning.assignments, pl.read_csv(tmp_path / "command/assignments.tsv", separator="\t"))
    assert binning.run["options"]["coverage"] == "coverage"
    assert binning.contig2bin.height == binning.run["counts"]["binned_contigs"]
    mglex("bin", *inputs, "--no-markers", "--output", tmp_path / "saved")  # a rerun knows the folder


def test_saving_replaces_no_other_file(example, write):
    result, precious = api.coverage(tables=example / "coverage.tsv"), write("a.fasta", ">a\nACGT\n")
    with pytest.raises(api.InputError, match="another kind"):
        result.save(precious)
    for _ in range(2):
        result.save(precious.with_name("depth.tsv.gz"))
    assert_frame_equal(pl.read_csv(precious.with_name("depth.tsv.gz"), separator="\t"), result.coverage)


@pytest.mark.parametrize(
    "form",
    [
        lambda path: pl.scan_csv(path, separator="\t"),
        lambda path: pl.read_csv(path, separator="\t").cast({"contig": pl.Categorical, "length": pl.Float64}),
        lambda path: pd.read_table(path),
        lambda path: pd.read_table(path, index_col=0),
        lambda path: pd.read_table(path, index_col=0).rename_axis(None),
        lambda path: pd.read_table(path).set_index("contig", drop=False),
        lambda path: pd.read_table(path).convert_dtypes().astype({"contig": "category"}),
        lambda path: pd.read_table(path).rename(index=lambda row: 2 * row),
        lambda path: pd.read_table(path, header=None),
    ],
)
def test_frames_of_any_make_are_read_alike(form, example):
    path = example / "coverage.tsv"
    assert_frame_equal(api.coverage(tables=form(path)).table, api.coverage(tables=[path]).table)


def test_names_stay_text():
    names = ["007", "=1+1", "1e3", '"q', "NA"]
    depths = pl.DataFrame({"contig": names, "length": [2000] * 5, "gut": [1.5, 2, 3, 4, 5]})
    assert api.coverage(tables=depths).coverage["contig"].to_list() == names
    bins = pd.Series([1, 2, None, 1, 2], names)
    assert api.summarize(coverage=depths, bins=bins).summary["bin"].sort().to_list() == ["1", "2"]


def test_a_result_has_every_row():
    names = ["Total", "#", "contig"]
    assert api.composition(contigs=dict.fromkeys(names, "ACGTAC")).table["contig"].to_list() == names


def test_functions_and_results_pass_between_processes(binning, depths, tmp_path):
    assert pickle.loads(pickle.dumps(api.bin)) is api.bin
    for output in (None, tmp_path / "depth.tsv"):
        sent = pickle.dumps(api.coverage(tables=depths, output=output))
        assert pickle.loads(sent).table["contig"].equals(depths["contig"])
    pickle.loads(pickle.dumps(binning)).save(tmp_path / "bins")
    assert (tmp_path / "bins/bins/bin_1.fasta").read_bytes() == binning.files["bins/bin_1.fasta"].read_bytes()


def test_one_path_stands_for_a_list_and_an_iterator_is_one(example):
    one = api.coverage(alignments=str(example / "sample1.bam"), names="gut", links=True)
    assert one.coverage.columns == ["contig", "length", "gut", "gut-var"]
    assert one.links.columns[:2] == ["contig_a", "contig_b"]
    assert (
        api.coverage(alignments=example.glob("sample1.bam")).coverage["sample1"].equals(one.coverage["gut"])
    )


def test_results_feed_the_next_tool(binning, example, depths):
    evidence = {"contigs": example / "contigs.fasta", "coverage": depths}
    scores = api.classify(model=binning.model, **evidence)
    placed = api.posterior(likelihood=scores)
    assert_frame_equal(placed.posterior, api.posterior(likelihood=scores.likelihood).posterior)
    assert (placed.assignments["bin"] == binning.assignments["bin"]).mean() > 0.8
    judged = api.evaluate(truth=example / "truth.tsv", prediction=[binning, binning.assignments])
    assert judged.scores["ari"][0] == judged.scores["ari"][1] > 0.9
    kept = api.enrich(likelihood=scores, bin="bin_1", contigs=evidence["contigs"]).contigs
    assert kept["contig"].sort().equals(api.enrich(likelihood=scores, bin="bin_1").contigs["contig"].sort())
    assert api.composition(contigs=kept).composition["length"].equals(kept["sequence"].str.len_bytes())
    assert api.compare(model=binning, **evidence).tree.count("bin_") == binning.summary.height
    with pytest.raises(api.InputError, match=r"^likelihood: .* run `api.classify` with `all_bins`$"):
        api.posterior(likelihood=scores.likelihood, beta=0.1)


def test_calls_stay_text_on_their_way_to_clusters(example):
    calls = api.calls(alignments=example / "methylation.bam")
    assert calls.calls.schema["calls"] == calls.calls.schema["sites"] == pl.String
    path = example / "methylation-regions.bed"
    regions = pl.read_csv(path, separator="\t", has_header=False)
    expected = api.dpm(calls=calls, regions=path, pictures=0)
    for frame in (regions, regions[:, :4].rename(dict(zip(regions.columns, BED, strict=False)))):
        assert_frame_equal(api.dpm(calls=calls.calls, regions=frame, pictures=0).clusters, expected.clusters)
    assert expected.regions.schema["sites"] == pl.Int64


BED = "chrom", "start", "end", "name"
TWO = {"contig": ["a", "b"], "length": [2000, 3000]}


@pytest.mark.parametrize(
    ("tool", "keywords", "message"),
    [
        ("coverage", {"tables": pl.DataFrame(TWO | {"s": [1.5, -2]})}, r"^tables, row 1: the depth"),
        (
            "coverage",
            {"tables": [pd.DataFrame(TWO | {"s": [np.nan, 2.5]})]},
            r"^tables\[0\], row 0: .* empty",
        ),
        ("coverage", {"tables": pl.DataFrame()}, r"^tables: .* empty"),
        ("coverage", {"tables": pd.DataFrame([[1, 2]], columns=["a", "a"])}, "`tables` has two columns"),
        ("coverage", {}, "^give .*`alignments`"),
        ("composition", {"contigs": {"a": "ACGT", "b": ">ACGT"}}, r"^contigs, row 1: '>' in 'b'"),
        ("composition", {"contigs": pl.DataFrame(TWO)}, "`contigs` must have .* 'sequence'"),
        ("composition", {"contigs": 5}, "`contigs` must be a path or a data frame, not int"),
        ("composition", {"contigs": "--kmer", "kmer": 99}, "^`kmer` must be from"),
        ("composition", {"contigs": "a", "kmer": "4"}, "^`kmer` must be a whole number, not '4'"),
        ("composition", {"contigs": "a", "output": pl.DataFrame()}, "`output` is an output"),
        ("bin", {"contigs": "a", "min_length": np.int64(0)}, "^`min_length` must be from"),
        ("dpm", {"matrix": np.array([[0, 1], [1, 2]])}, r"^matrix, row 1: the call"),
        ("dpm", {"matrix": pl.DataFrame({"a": [0, 2, 1], "b": [1, 0, 1]})}, r"^matrix, row 1: the call"),
        ("dpm", {"matrix": [0, 1]}, "`matrix` must have a row"),
    ],
)
def test_errors_name_the_keyword_and_the_row(tool, keywords, message):
    with pytest.raises((api.InputError, api.UsageError), match=message):
        getattr(api, tool)(**keywords)


def test_notes_name_keywords_too(example, caplog):
    with caplog.at_level(logging.WARNING, "mglex"):
        result = api.bin(contigs=example / "contigs.fasta", no_markers=True, min_length=1e8)
    assert "see `min_length`" in caplog.text
    assert result.summary.is_empty()
    assert result.contig2bin.columns == ["contig", "bin"]


def test_a_table_is_read_when_asked_for_and_never_from_a_later_run(example, depths, tmp_path):
    first = api.coverage(tables=depths, output=tmp_path / "depth.tsv")
    second = api.coverage(tables=depths.head(3), output=tmp_path / "depth.tsv")
    assert second.coverage.height == 3
    with pytest.raises(api.InputError, match="changed or removed"):
        first.coverage  # noqa: B018
    with pytest.raises(AttributeError, match="it has coverage, table"):
        second.summary  # noqa: B018


def test_no_file_outlives_the_result(depths, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    result = api.coverage(tables=depths)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["coverage.tsv"]
    del result
    with pytest.raises(api.InputError):
        api.coverage(tables=depths.head(0).drop("contig", "length").clear(2))
    gc.collect()
    assert list(tmp_path.iterdir()) == []


def test_the_report_comes_as_figures(binning):
    assert len(binning.figures) == binning.files["report.pdf"].read_bytes().count(b"/Type /Page ")
    binning.figures[0].savefig(io.BytesIO(), format="svg")
    page = binning.figures[0]
    with_dots = page._repr_png_()
    assert with_dots.startswith(b"\x89PNG")
    for dots in page.findobj(PathPatch):
        dots.set_visible(False)
    assert page._repr_png_() != with_dots
