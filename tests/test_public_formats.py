"""Other programs' alignment and sequence files. Their tables are with each reader's tests."""

from collections import Counter

import pysam
import pytest
from made_alignments import FILTERS_OFF

from mglex_core.formats.coverage import read_coverage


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
