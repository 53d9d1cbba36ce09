"""`classify`, and `posterior` and `enrich`, which read its table."""

from dataclasses import replace
from math import exp, log

import numpy as np
import pytest
from small_community import draw, options

from mglex_core.io.fasta import read_fasta
from mglex_core.metagenome.formats.likelihood import read_likelihoods, write_likelihoods
from mglex_core.metagenome.formats.model import write_model
from mglex_core.metagenome.model import aggregate
from mglex_core.metagenome.model.classification import classify_contigs

HEADER = "contig\tlength\tbin\tlog_likelihood\tp_value\tpruned\n"
TABLE = [
    ("sure", "a", log(9), 0.5),
    ("sure", "b", log(1), 0.03),
    ("torn", "b", 7, 0.02),
    ("torn", "a", 7, 0.01),
    ("foreign", "unbinned", 0, ""),
    ("foreign", "a", log(1 / 3), 0.001),
]


@pytest.fixture(scope="module")
def community():
    return draw(genomes=6, apart=0.1)


@pytest.fixture(scope="module", params=aggregate.METHODS)
def model(request, community, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    write_model(path, community.model(request.param))
    return path


@pytest.fixture
def classified(mglex, model, tmp_path):
    """The lines that `classify` writes for some evidence."""

    def run(community, *settings):
        evidence = options(community.write(tmp_path))
        mglex("classify", *evidence, "--model", model, "--output", tmp_path / "likelihood", *settings)
        return (tmp_path / "likelihood").read_text().splitlines()[1:]

    return run


@pytest.fixture
def table(write):
    def run(rows=TABLE, pruned="yes"):
        lines = (f"{contig}\t1000\t{name}\t{value}\t{p}\t{pruned}\n" for contig, name, value, p in rows)
        return write("table", HEADER + "".join(lines))

    return run


def part_of(community, rows):
    return replace(community, evidence=community.evidence.take(rows))


def test_any_split_gives_the_same_rows(classified, community):
    order = np.random.default_rng(1).permutation(len(community.labels))
    parts = [classified(part_of(community, rows)) for rows in np.split(order, [0, 1, 2, 9, 150])]
    assert sorted(line for part in parts for line in part) == sorted(classified(community))


def test_threads_and_blocks_change_no_byte(classified, community, monkeypatch):
    whole = classified(community, "--threads", 1)
    monkeypatch.setattr("mglex_core.metagenome.model.classification.block_rows", lambda count: 7)
    assert classified(community, "--threads", 3) == whole


def test_samples_join_by_name_and_may_be_more(classified, community):
    evidence = community.evidence
    depth = np.column_stack([evidence.depth[::-1, 0], evidence.depth[:, ::-1]])
    other = community.with_evidence(depth=depth, samples=["new", *evidence.samples[::-1]])
    assert classified(other) == classified(community)


def test_a_pruned_table_has_the_rows_with_a_share_or_a_p_value(classified, community):
    full = [line.split("\t") for line in classified(community, "--all-bins")]
    best = {}
    for contig, _, _, value, _, pruned in full:
        assert float(value) <= best.setdefault(contig, float(value))
        assert pruned == "no"
    expected = [
        [contig, length, name, value, p_value, "yes"]
        for contig, length, name, value, p_value, _ in full
        if name == "unbinned" or exp((float(value) - best[contig]) / 4) >= 0.001 or float(p_value) >= 0.001
    ]
    assert len(expected) < len(full)
    assert [line.split("\t") for line in classified(community)] == expected


def test_groups_without_a_name_count_as_no_bin(community):
    model = community.model()
    named, partly = (
        next(classify_contigs(replace(model, bins=bins), community.evidence, 1, all_bins=True))
        for bins in (model.bins, ["unbinned", "unbinned", *model.bins[2:]])
    )
    merged = np.isin(np.array(named.bin_names)[named.bins], ["g0", "g1", "unbinned"])
    expected = np.logaddexp.reduce(named.log_likelihoods[merged].reshape(-1, 3), axis=1)
    assert partly.log_likelihoods[partly.bins == 4] == pytest.approx(expected, abs=1e-4)


def test_the_table_reads_back_whether_edited_or_not(community, write, tmp_path, monkeypatch):
    (written,) = classify_contigs(community.model(), community.evidence, 1)
    write_likelihoods(path := tmp_path / "table", [written])
    monkeypatch.setattr("mglex_core.io.text.BLOCK_SIZE", 4000)
    text = path.read_text()
    for form in (text, text[:-1], text.replace("\n", "\r\n"), text.replace("\t", ", "), f"{text}\n{HEADER}"):
        found = read_likelihoods(write("form", form))
        assert (found.names, found.lengths.tolist()) == (written.names, written.lengths.tolist())
        assert np.array_equal(
            np.array(found.bin_names)[found.bins], np.array(written.bin_names)[written.bins]
        )
        for column in ("contigs", "log_likelihoods", "p_values", "pruned"):
            assert np.array_equal(getattr(found, column), getattr(written, column), equal_nan=True)


def test_evidence_that_is_not_given_is_done_without(mglex, rows, model, community, tmp_path):
    evidence = options(community.write(tmp_path, ["composition"]))
    notes = mglex("classify", *evidence, "--model", model, "--output", tmp_path / "out")
    assert "coverage is not given" in notes
    best = {row["contig"]: row["bin"] for row in reversed(rows(tmp_path / "out"))}
    assert np.mean([best[contig] == genome for contig, genome in community.truth.items()]) > 0.8


def test_missing_evidence_is_refused_on_request(refused, model, community, tmp_path):
    evidence = options(community.write(tmp_path, ["composition"]))
    message = refused(
        "classify", *evidence, "--model", model, "--require-evidence", "--output", tmp_path / "out"
    )
    assert "holds coverage, which is not given; give --coverage" in message


def test_evidence_that_the_model_was_not_made_for_is_refused(mglex, refused, community, example, tmp_path):
    write_model(tmp_path / "model", community.model(kinds=["composition", "absolute"]))
    mglex("composition", "--contigs", example / "contigs.fasta", "--output", tmp_path / "5-mers")
    command = "classify", "--model", tmp_path / "model", "--output", tmp_path / "no"
    assert "made for sample 's000'" in refused(*command, "--coverage", example / "coverage.tsv")
    assert "make it with --kmer 3" in refused(*command, "--composition", tmp_path / "5-mers")
    taxonomy = options(community.write(tmp_path, ["taxonomy"]))
    assert "knows only composition and coverage" in refused(*command, *taxonomy)


@pytest.mark.parametrize(("beta", "sure", "foreign"), [(1, 0.9, 0.75), (2, 81 / 82, 0.9), (0.5, 0.75, 0.634)])
def test_the_posterior_is_a_softmax(mglex, table, rows, tmp_path, beta, sure, foreign):
    mglex("posterior", "--likelihood", table(), "--output", tmp_path / "out", "--beta", beta)
    found = [float(row["probability"]) for row in rows(tmp_path / "out")]
    assert found == pytest.approx([sure, 1 - sure, 0.5, 0.5, foreign, 1 - foreign], abs=1e-4)


@pytest.mark.parametrize(
    ("settings", "sure", "torn"),
    [
        ([], "a ", "unbinned ambiguous"),
        (["--min-probability", 0], "a ", "a "),
        (["--min-probability", 0.95], "unbinned ambiguous", "unbinned ambiguous"),
    ],
)
def test_assignments_say_why_a_contig_has_no_bin(mglex, table, rows, tmp_path, settings, sure, torn):
    outputs = "--output", tmp_path / "out", "--assignments", tmp_path / "bins"
    mglex("posterior", "--likelihood", table(), *outputs, *settings)
    found = {row["contig"]: f"{row['bin']} {row['reason']}" for row in rows(tmp_path / "bins")}
    assert found == {"sure": sure, "torn": torn, "foreign": "unbinned fits_no_bin"}


def test_tables_may_be_joined_and_sorted(mglex, table, write, tmp_path):
    def posterior(path):
        mglex("posterior", "--likelihood", path, "--output", tmp_path / "out")
        return sorted((tmp_path / "out").read_text().splitlines())

    joined = write("joined", table(TABLE[::2]).read_text() + table(TABLE[1::2]).read_text())
    assert posterior(joined) == posterior(table())


@pytest.mark.parametrize(
    ("command", "option"), [(["posterior"], "--beta"), (["enrich", "--bin", "a"], "--cutoff")]
)
def test_a_setting_that_needs_the_pruned_rows_is_refused(mglex, refused, table, tmp_path, command, option):
    command = *command, "--output", tmp_path / "out", option, 0.0005, "--likelihood"
    assert "--all-bins" in refused(*command, table())
    mglex(*command, table(pruned="no"))


@pytest.mark.parametrize("command", [["posterior"], ["enrich", "--bin", "a"]])
def test_a_table_of_no_contigs(mglex, table, tmp_path, command):
    mglex(*command, "--likelihood", table([]), "--output", tmp_path / "out")
    assert len((tmp_path / "out").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (("sure", "a", 1, 0.5), "contig 'sure' has two rows for bin 'a'"),
        (("new", "a", "nan", 0.5), "line 8: the log likelihood in column 4 is 'nan'"),
        (("new", "a", 1, 1.5), "line 8: the p-value in column 5 is '1.5'"),
        (("new", "a", "inf", 0.5), "line 8: the log likelihood in column 4 is 'inf'"),
        (("new", "a", 1, "NaN"), "line 8: the p-value in column 5 is 'NaN'"),
        (("new", "a", 1, "0.5\tmore"), "line 8: the row has more cells"),
        (("", "a", 1, 0.5), "line 8: the name is empty"),
        (("new", "", 1, 0.5), "line 8: the bin is empty"),
    ],
)
def test_bad_tables_are_refused(refused, table, tmp_path, extra, message):
    assert message in refused(
        "posterior", "--likelihood", table([*TABLE, extra]), "--output", tmp_path / "no"
    )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (["a"], {"sure": "a"}),
        (["b", "--cutoff", 0.02], {"sure": "b", "torn": "b"}),
        (["a", "b", "--cutoff", 0.001], {"sure": "a", "torn": "b", "foreign": "a"}),
    ],
)
def test_enrich_keeps_what_reaches_the_cutoff_in_any_bin(mglex, table, rows, tmp_path, settings, expected):
    mglex("enrich", "--likelihood", table(), "--output", tmp_path / "out", "--bin", *settings)
    assert [(row["contig"], row["bin"]) for row in rows(tmp_path / "out")] == list(expected.items())


def test_enrich_refusals(refused, table, write, tmp_path):
    command = "enrich", "--output", tmp_path / "no", "--likelihood", table(), "--bin"
    assert "no row is of bin 'aa'; name a bin of the table, such as 'a'" in refused(*command, "aa")
    assert "'unbinned' is none" in refused(*command, "unbinned")
    assert "'sure' is missing" in refused(*command, "a", "--contigs", write("other", ">x\nACGT\n"))
    assert "length 4 here, but 1000" in refused(*command, "a", "--contigs", write("other", ">sure\nACGT\n"))
    table([("sure", "a", 1, "")])
    assert "lacks p-values" in refused(*command, "a")


def test_a_few_seeds_of_one_genome_enrich_it(mglex, example, rows, write, tmp_path):
    own = [row["contig"] for row in rows(example / "truth.tsv") if row["bin"] == "genome_1"]
    seeds = write("seeds", "".join(f"{contig}\twanted\n" for contig in own[:5]))
    contigs = "--contigs", example / "contigs.fasta"
    evidence = *contigs, "--coverage", example / "coverage.tsv"
    model, table, kept = (tmp_path / name for name in ("model", "table", "kept"))
    mglex("train", *evidence, "--bins", seeds, "--output", model)
    mglex("classify", *evidence, "--model", model, "--output", table)
    mglex("enrich", *contigs, "--likelihood", table, "--bin", "wanted", "--output", kept)
    found, source = (
        {
            name: bases
            for batch in read_fasta(path)
            for name, bases in zip(batch.names, batch.bases, strict=True)
        }
        for path in (kept, contigs[1])
    )
    assert found.items() <= source.items()
    assert len(found.keys() & own) > 0.9 * len(own)
    assert len(found.keys() - own) < 0.15 * (len(source) - len(own))
