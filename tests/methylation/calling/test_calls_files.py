"""The calls tool on whole files: in any order and format, and when they are damaged or do not fit."""

import gzip
import os
import random

import pysam
import pytest
from sam_lines import HEADER, REFERENCE, read, vcf

from mglex_core.io.bam import bgzf
from mglex_core.methylation.calling import fragments
from mglex_core.methylation.calling import sources as call_sources


@pytest.fixture
def reference(write):
    return write("genome.dat", REFERENCE)


@pytest.fixture
def refuse(refused, tmp_path):
    return lambda source, *options: refused(
        "calls", "--alignments", source, "--output", tmp_path / "out", *options
    )


@pytest.fixture
def tiny_buffers(monkeypatch):
    monkeypatch.setattr(bgzf, "PIECE_SIZE", 1)
    monkeypatch.setattr(fragments, "BATCH_BYTES", 1)
    monkeypatch.setattr(fragments, "RUN_BYTES", 20_000)
    monkeypatch.setattr(fragments, "CHUNKS_PER_RUN", 5)
    monkeypatch.setattr(call_sources, "BLOCKS_ON_TRIAL", 3)


def rewritten(source, target, arrange, mode="wb", **settings):
    with (
        pysam.AlignmentFile(source) as bam,
        pysam.AlignmentFile(target, mode, template=bam, **settings) as copy,
    ):
        for record in arrange(list(bam)):
            copy.write(record)
    return target


@pytest.mark.usefixtures("tiny_buffers")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "arrange",
    [
        list,
        lambda reads: sorted(reads, key=lambda read: read.query_name),
        lambda reads: random.Random(1).sample(reads, len(reads)),
    ],
)
def test_the_example_gives_the_same_bytes_in_any_order(mglex, example, tmp_path, arrange, threads):
    bam = rewritten(example / "methylation.bam", tmp_path / "reads.dat", arrange)
    mglex("calls", "--alignments", bam, "--output", tmp_path / "calls.tsv", "--threads", threads)
    assert (tmp_path / "calls.tsv").read_bytes() == (example / "methylation-calls.tsv").read_bytes()


def test_an_index_speeds_up_regions_and_changes_nothing(mglex, example, write, tmp_path):
    bam = write("reads.dat", (example / "methylation.bam").read_bytes())
    regions = write("regions", "chrX\t700\t701\nchr1\t1000\t1100\nchr1\t1050\t1200\nchr9\t0\t9\n")

    def run():
        notes = mglex("calls", "--alignments", bam, "--regions", regions, "--output", tmp_path / "calls.tsv")
        assert len(notes.splitlines()) == 1
        return "of 5,400 alignments" in notes, (tmp_path / "calls.tsv").read_bytes()

    _, expected = run()
    pysam.index(str(bam))
    assert run() == (False, expected)
    os.utime(f"{bam}.bai", (0, 0))
    assert run() == (True, expected)
    write("reads.dat.bai", "damaged")
    assert run() == (True, expected)


def test_cram_without_xm_gives_the_same_bytes(mglex, example, write, tmp_path):
    def without_xm(reads):
        for record in reads:
            record.set_tag("XM", None)
        return reads

    genome = write("genome.fasta", (example / "methylation-reference.fasta").read_bytes())
    cram = rewritten(
        example / "methylation.bam", tmp_path / "reads.dat", without_xm, "wc", reference_filename=str(genome)
    )
    mglex("calls", "--alignments", cram, "--reference", genome, "--output", tmp_path / "calls.tsv")
    assert (tmp_path / "calls.tsv").read_bytes() == (example / "methylation-calls.tsv").read_bytes()


@pytest.mark.usefixtures("tiny_buffers")
def test_disorder_that_shows_late_is_refused(refuse, example, tmp_path):
    bam = rewritten(example / "methylation.bam", tmp_path / "reads.dat", lambda reads: reads + reads[:9])
    assert "sorted by position, but they are not" in refuse(bam)


def test_reads_that_give_nothing_are_refused(refuse, write):
    assert "--reference" in refuse(write("a", HEADER + read("AACG", "YD:Z:f")))
    assert "without methylation or strand tags" in refuse(write("a", HEADER + read("AACG", "XM:i:0")))
    assert "without calls of 5mC, but have 6mA" in refuse(
        write("a", HEADER + read("AACG", "MM:Z:A+a,0;", "ML:B:C,9"))
    )
    assert "hard clipping" in refuse(write("a", HEADER + read("AACG", "MM:Z:C+m;", cigar="9H4M")))
    assert "--reference" in refuse(write("a", "r\t+\tchr1\t3\tZ\n"))


def test_files_of_another_genome_are_refused(refuse, example, write, reference):
    bam = example / "methylation.bam"
    shifted = (
        (example / "methylation-reference.fasta")
        .read_text()
        .replace("chr1\n", "chr1\nA")
        .replace("X\n", "X\nA")
    )
    assert "do not fit this file" in refuse(bam, "--reference", write("shifted", shifted))
    assert "'chr1' has 24 bases here" in refuse(bam, "--reference", reference)
    assert "no sequence 'chr1'" in refuse(bam, "--reference", write("other", ">1\nACGT\n"))
    assert "such as '1'" in refuse(bam, "--regions", write("regions", "1\t0\t9\n"))
    assert "such as '1'" in refuse(bam, "--mask", write("mask", vcf((1, "C", "T", ".")).replace("chr1", "1")))
    made_up = write("sites", vcf(*((site, "C", "G", ".") for site in range(100, 900))))
    assert "do not fit this file" in refuse(write("dna", HEADER + read("ACGT" * 250)), "--sites", made_up)


def test_damaged_files_are_refused(refuse, example, write, reference):
    bam, variants = example / "methylation.bam", vcf(*((site, "C", "T", ".") for site in range(20_000)))
    assert "cut short" in refuse(write("cut", bam.read_bytes()[:50_000]))
    assert "not a whole VCF" in refuse(bam, "--sites", reference)
    assert "not a whole VCF" in refuse(bam, "--sites", bam)
    assert "not a whole VCF" in refuse(bam, "--sites", write("empty", ""))
    assert "number 3 is damaged" in refuse(bam, "--sites", write("bad", variants.replace("\t3\t", "\tx\t")))
    assert "cut short" in refuse(bam, "--sites", write("cut", gzip.compress(variants.encode())[:-900]))
    assert "cut short" in refuse(bam, "--sites", write("cut", variants[:-12]))
    text = write("text", "r\t+\tchr1\t3\tZ\nr\t+\tchr1\t7\tz\n")
    assert "line 2: columns 2 and 5" in refuse(text, "--reference", reference)


@pytest.mark.parametrize("options", [["--min-confidence", 0.4], ["--trim-end", -1], ["--min-mapq", 256]])
def test_options_out_of_range(refuse, example, options):
    assert options[0] in refuse(example / "methylation.bam", *options)
