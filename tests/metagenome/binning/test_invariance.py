"""What must not change a result, on seeded random inputs; and the limits of the table readers."""

import random
import re

import numpy as np
import pytest
from Bio.Seq import reverse_complement

from mglex_core.errors import InputError
from mglex_core.io import text
from mglex_core.io.fasta import read_fasta
from mglex_core.metagenome.evidence.links import sum_links
from mglex_core.metagenome.formats import bins, composition, coverage, coverage_headers, likelihood, taxonomy
from mglex_core.metagenome.formats.links import read_links, write_links
from mglex_core.metagenome.report import document

seeded = pytest.mark.parametrize("seed", range(3))


def records(path):
    for batch in read_fasta(path):
        yield from zip(batch.names, map(bytes.decode, batch.bases), strict=True)


def scrambled_table(path, rng):
    header, *rows = (line.split("\t") for line in path.read_text().splitlines())
    columns = rng.sample(range(len(header)), len(header))
    rng.shuffle(rows)
    return "".join("\t".join(row[column] for column in columns) + "\n" for row in [header, *rows])


def scrambled_fasta(path, rng):
    """Other order, width and case; and the contigs that were turned round, with their lengths."""
    entries, turned = [], {}
    for name, bases in records(path):
        if rng.random() < 0.5:
            bases, turned[name] = reverse_complement(bases), len(bases)
        bases = rng.choice([str.lower, str.upper])(bases)
        entries.append(f">{name}\n" + re.sub(f"(.{{1,{rng.randint(20, 200)}}})", "\\1\n", bases))
    return "".join(rng.sample(entries, len(entries))), turned


@seeded
def test_markers(mglex, example, write, rows, tmp_path, monkeypatch, seed):
    def genes(contigs, turned, threads):
        mglex("markers", "--contigs", contigs, "--output", tmp_path / "out", "--threads", threads)
        for row in (found := rows(tmp_path / "out")):
            if length := turned.get(row["contig"]):
                row["start"], row["end"] = (str(length + 1 - int(row[end])) for end in ("end", "start"))
                row["strand"] = "-" if row["strand"] == "+" else "+"
        return sorted(found, key=lambda row: row["marker"])

    rng, path = random.Random(seed), example / "marker-genes.fasta"
    expected = genes(path, {}, 1)
    content, turned = scrambled_fasta(path, rng)
    monkeypatch.setattr(text, "BLOCK_SIZE", rng.randint(100, 20_000))
    assert expected and genes(write("contigs", content), turned, seed + 1) == expected


@seeded
def test_summarize(mglex, example, write, rows, tmp_path, monkeypatch, seed):
    def summary(contigs, depths, binning, threads):
        inputs = "--contigs", contigs, "--coverage", depths, "--bins", binning
        mglex("summarize", *inputs, "--output", tmp_path / "out", "--threads", threads)
        return rows(tmp_path / "out/summary.tsv")

    monkeypatch.setattr(document, "write_bin_report", lambda *arguments: None)
    rng = random.Random(seed)
    contigs, *tables = (example / name for name in ("contigs.fasta", "coverage.tsv", "truth.tsv"))
    expected = summary(contigs, *tables, 1)
    contigs = write("contigs", scrambled_fasta(contigs, rng)[0])
    tables = [write(path.name, scrambled_table(path, rng)) for path in tables]
    monkeypatch.setattr(text, "BLOCK_SIZE", rng.randint(1000, 20_000))
    assert expected and summary(contigs, *tables, seed + 1) == expected


@seeded
def test_coverage_tables(mglex, example, write, rows, tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    depths = write("depths", scrambled_table(example / "coverage.tsv", rng))
    monkeypatch.setattr(text, "BLOCK_SIZE", rng.randint(1000, 5000))
    mglex(
        "coverage", "--tables", depths, "--contigs", example / "contigs.fasta", "--output", tmp_path / "out"
    )
    for found, given in zip(rows(tmp_path / "out"), rows(example / "coverage.tsv"), strict=True):
        assert found.pop("contig") == given.pop("contig")
        assert {key: float(found[key]) for key in found} == {key: float(given[key]) for key in given}


@seeded
def test_links_survive_a_round_trip_in_any_order(write, tmp_path, seed):
    names = sorted(["007", "7", "NA", "1e5", '"a', "#b", "c,d"])
    links = sum_links(names, *np.random.default_rng(seed).integers(len(names), size=(3, 60)))
    write_links(tmp_path / "links", links)
    found = read_links([write("other", scrambled_table(tmp_path / "links", random.Random(seed)))])
    np.testing.assert_equal(vars(found), vars(links))


@pytest.mark.parametrize(
    ("module", "limit", "read", "content"),
    [
        (coverage, "MAX_CONTIGS", coverage.read_coverage, "contig x/a 1/b 1"),
        (coverage_headers, "MAX_SAMPLES", coverage.read_coverage, "contig x y/a 1 1"),
        (bins, "MAX_CONTIGS", bins.read_bins, "a 1/b 1"),
        (likelihood, "MAX_BINS", likelihood.read_likelihoods, "contig bin log_likelihood/a 1 0/a 2 0"),
        (likelihood, "MAX_CONTIGS", likelihood.read_likelihoods, "contig bin log_likelihood/a 1 0/b 1 0"),
        (taxonomy, "MAX_LINEAGE_DEPTH", taxonomy.read_taxonomy, "contig lineage/a x;y"),
        (
            composition,
            "MAX_CONTIGS",
            composition.read_composition,
            f"contig length AA AC AG AT CA CC CG GA GC TA/a{' 1' * 11}/b{' 1' * 11}",
        ),
    ],
)
def test_a_table_is_read_at_a_limit_and_refused_past_it(write, monkeypatch, module, limit, read, content):
    path = write("table", content.replace(" ", "\t").replace("/", "\n"))
    monkeypatch.setattr(module, limit, 2)
    read(path)
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="more than 1 "):
        read(path)
