"""Reads as people have them, and the faults that must stop a run."""

import bz2
import gzip
import lzma
import os
import threading

import pytest
from made_reads import fasta, fastq, genome, reverse, sequenced

from mglex_core.io import fastq as read_files
from mglex_core.metagenome.formats.coverage import read_coverage

BASES = genome(5000, 1)
FRAGMENTS = sequenced(BASES, 20, 400)[0]
FIRST, SECOND = [bases[:150] for bases in FRAGMENTS], [reverse(bases)[:150] for bases in FRAGMENTS]
ONE, TWO = fastq(FIRST, "r{}/1"), fastq(SECOND, "r{}/2")


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(read_files, "BLOCK_SIZE", 3000)


@pytest.fixture
def command(write, tmp_path):
    contigs = write("contigs", fasta({"a": BASES[:2500], "b": BASES[2500:]}))
    return ["coverage", "--contigs", contigs, "--output", tmp_path / "out", "--links", tmp_path / "links"]


@pytest.fixture
def result(mglex, command, write, tmp_path):
    def run(reads, mates=None):
        files = ["--reads", write("one", reads)] + (["--mates", write("two", mates)] if mates else [])
        mglex(*command, *files, "--names", "s", "--threads", 2)
        return (tmp_path / "out").read_text(), (tmp_path / "links").read_text()

    return run


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: gzip.compress(text[:999].encode()) + gzip.compress(text[999:].encode()),
        lambda text: bz2.compress(text.encode()),
        lambda text: lzma.compress(text.encode()),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n@", "\n\n@") + "\n\n",
        lambda text: text.replace("\n", " \n"),
        lambda text: text.lower().rstrip(),
        lambda text: text.replace("I", "@").replace("\n+", "\n+again").replace("/", " "),
        lambda text: text + "@empty\n\n+\n\n",
        lambda text: fasta([f"{bases[:70]}\n{bases[70:]}" for bases in text.splitlines()[1::4]]),
    ],
)
def test_files_as_people_save_them(result, saved):
    assert result(saved(ONE), saved(TWO)) == result(ONE, TWO)


@pytest.mark.parametrize("name", ["r{}/{}", "r{} {}:N:0", "SRR1.{}.{}"])
def test_interleaved_mates_are_pairs(result, name):
    text = "".join(
        fastq([read], name.format(number, mate))
        for number, pair in enumerate(zip(FIRST, SECOND, strict=True))
        for mate, read in enumerate(pair, 1)
    )
    assert result(text) == result(ONE, TWO)
    assert "a\tb\t" in result(text)[1]


@pytest.mark.parametrize("name", ["r{}", "SRR1.{}"])
def test_reads_that_are_only_numbered_are_no_pairs(result, name):
    assert "a\tb\t" not in result(fastq(["A", BASES[:150], BASES[-150:], "A"], name))[1]


def test_a_pipe_is_read(mglex, command, result, tmp_path):
    os.mkfifo(tmp_path / "s")
    threading.Thread(
        target=(tmp_path / "s").write_bytes, args=[gzip.compress(ONE.encode())], daemon=True
    ).start()
    assert "s: placed 2" in mglex(*command, "--reads", tmp_path / "s")
    assert (tmp_path / "out").read_text() == result(ONE)[0]


@pytest.mark.parametrize("name", ["gut_R{}_001.fastq", "gut_{}.fq", "gut.{}.fa"])
def test_a_pair_of_files_names_its_sample(mglex, command, write, tmp_path, name):
    mglex(*command, "--reads", write(name.format(1), ONE), "--mates", write(name.format(2), TWO))
    assert read_coverage(tmp_path / "out").samples[0].removesuffix("_001") == "gut"


@pytest.mark.parametrize(
    ("reads", "mates", "message"),
    [
        (ONE, TWO.replace("@r200/", "@x200/"), "two: read 201 is 'x200/2' here, but 'r200/1'"),
        (ONE, fastq(SECOND[:100], "r{}/2"), "two: the file ends after 100 reads"),
        (fastq(FIRST[:100], "r{}/1"), TWO, "one: the file ends after 100 reads"),
        (ONE, TWO[:-20], "two, line 1000: the file is cut short"),
        (ONE[:-200], None, "one, line 997: the file is cut short"),
        (ONE, gzip.compress(TWO.encode())[:-500], "two: the compressed data are damaged or cut short"),
        (ONE.replace("I\n@r100/", "\n@r100/"), None, "line 400: the read has not as many qualities"),
        (ONE.replace("@r100/", "r100/"), None, "line 401: a read should start here"),
        ("@r\nACGT\nACGT\n+\nIIII\nIIII\n", None, "line 3: a line with '+' should follow"),
        (fasta(FIRST).replace("\n", "\r"), None, "end in carriage returns"),
        ("", None, "the file has no reads"),
        ("contig\tdepth\n", None, "this is not FASTQ or FASTA"),
        (gzip.compress(b"BAM\1\0\0\0\0"), None, "give it with --alignments"),
        (fastq(sequenced(genome(5000, 2), 9, 150)[0]), None, "only 0.00% of the reads' bases fit"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
@pytest.mark.parametrize("threads", [1, 3])
def test_a_faulty_file_is_refused(refused, command, write, reads, mates, message, threads):
    files = ["--reads", write("one", reads)] + (["--mates", write("two", mates)] if mates else [])
    assert message in refused(*command, *files, "--threads", threads)


def test_files_that_are_given_wrongly_are_refused(refused, command, write):
    one, two, other = write("s_1.fq", ONE), write("s_2.fq", TWO), write("other/s_1.fq", ONE)
    assert "these are the mates of" in refused(*command, "--reads", one, two)
    assert "its own mates" in refused(*command, "--reads", one, "--mates", one)
    assert "--reads has 2 files and --mates has 1" in refused(*command, "--reads", one, other, "--mates", two)
    assert "'s_1'" in refused(*command, "--reads", one, other)


def test_an_empty_assembly_has_no_rows(mglex, write, tmp_path):
    mglex(
        "coverage", "--contigs", write("none", ""), "--reads", write("s", ONE), "--output", tmp_path / "out"
    )
    assert (tmp_path / "out").read_text() == "contig\tlength\ts\ts-var\n"
