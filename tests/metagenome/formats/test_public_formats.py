"""Other programs' alignment and sequence files. Their tables are with each reader's tests."""

import shutil
import subprocess
from collections import Counter

import pysam
import pytest
from Bio import SeqIO
from made_alignments import FILTERS_OFF
from xopen import xopen

from mglex_core.io.fasta import read_fasta
from mglex_core.metagenome.formats.coverage import read_coverage


def test_public_bams_equal_samtools_depth(public_data, measured, tmp_path):
    paths = sorted((public_data / "formats" / "bam").glob("*/*.bam"))
    assert len(paths) == 9
    for path in paths:
        pysam.sort("-o", str(tmp_path / "sorted.bam"), str(path))
        sums = Counter()
        for line in pysam.depth(str(tmp_path / "sorted.bam")).splitlines():
            contig, _, depth = line.split("\t")
            sums[contig] += int(depth)
        result = measured(path, *FILTERS_OFF)
        assert result.depth[:, 0] * result.lengths == pytest.approx(
            [sums[name] for name in result.names], rel=1e-6
        )


def test_public_cram_and_metabat_table(public_data, measured):
    folder = public_data / "formats" / "bam"
    semibin = [folder / "semibin" / f"input.{kind}" for kind in ("cram", "sorted.bam", "fasta.gz")]
    both = measured(*semibin[:2], "--contigs", semibin[2])
    assert both.depth.any()
    assert (both.depth[:, 0] == both.depth[:, 1]).all()
    ours = measured(folder / "metabat" / "contigs-1000.fastq.bam")
    theirs = read_coverage(folder / "metabat" / "contigs_depth.txt")
    assert (ours.depth, ours.variance) == (
        pytest.approx(theirs.depth, 1e-5),
        pytest.approx(theirs.variance, 1e-4),
    )


def test_public_fasta_files_equal_biopythons_reading(public_data):
    paths = [path for kind in ("fa", "fna", "fasta") for path in (public_data / "formats").rglob(f"*.{kind}")]
    assert len(paths) == 6
    for path in paths:
        found = [pair for batch in read_fasta(path) for pair in zip(batch.names, batch.bases, strict=True)]
        with xopen(path) as handle:  # one is compressed under a plain name
            assert found == [(record.id, bytes(record.seq)) for record in SeqIO.parse(handle, "fasta")]


@pytest.mark.parametrize("name", ["ten_reads_two_contigs-s", "twenty_reads_two_contigs-s"])
def test_public_bams_equal_the_means_of_bedtools_histograms(public_data, measured, name):
    folder, means = public_data / "formats/bam/concoct", Counter()
    histogram = folder / f"{name}.coverage"
    for contig, depth, bases, length, _ in map(str.split, histogram.read_text().splitlines()):
        means[contig] += int(depth) * int(bases) / int(length)
    result = measured(folder / f"{name}.bam", *FILTERS_OFF)
    assert result.depth[:, 0] == pytest.approx([means[contig] for contig in result.names], rel=1e-6)


def test_public_indexes_and_reads_are_no_alignments(public_data, not_measured):
    folder = public_data / "formats/bam"
    for path in [*folder.glob("*/*.bai"), folder / "coverm/ont.reads.fq.gz"]:
        assert "not BAM, CRAM or SAM" in not_measured(path)


@pytest.mark.skipif(not shutil.which("minimap2"), reason="needs minimap2")
def test_public_nanopore_reads_are_kept(public_data, measured, tmp_path):
    inputs = [public_data / "formats/bam/coverm" / name for name in ("ont.ref.fna", "ont.reads.fq.gz")]
    sam = tmp_path / "ont.sam"
    subprocess.run(["minimap2", "-ax", "map-ont", "-o", sam, *inputs], check=True, capture_output=True)
    unfiltered, usual, strict = (
        measured(sam, *options).depth.sum()
        for options in (["--min-identity", 0], [], ["--min-identity", 0.97])
    )
    assert usual > 0.9 * unfiltered > 2 * strict


def test_concocts_example_goes_through_bin(public_data, mglex, rows, tmp_path):
    folder = public_data / "formats/concoct_small"
    inputs = "--contigs", folder / "composition.fa", "--coverage", folder / "coverage"
    mglex("bin", *inputs, "--output", tmp_path)
    names = [record.id for record in SeqIO.parse(folder / "composition.fa", "fasta")]
    assert [row["contig"] for row in rows(tmp_path / "assignments.tsv")] == names
