"""`mglex coverage` against MetaBAT2's jgi_summarize_bam_contig_depths and `samtools depth`.

The first run simulates and maps over five million reads, which needs art_illumina, minimap2 and samtools.
"""

import subprocess
import tempfile
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from measure import DATA, MGLEX, SCRATCH, community, measure, print_table

from mglex_core import api

JGI = "jgi_summarize_bam_contig_depths"
MAKE_BAM = """
art_illumina -ss HS25 -i "$1" -p -l 150 -f 10 -m 400 -s 50 -rs 1 -na -q -o reads > /dev/null
minimap2 -ax sr -t 1 "$1" reads1.fq reads2.fq | samtools sort -m 1G -o sorted.bam
"""


def large_bam():
    bam = SCRATCH / "coverage" / "reads.bam"
    if not bam.exists():
        bam.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=bam.parent) as folder:
            command = ["bash", "-eo", "pipefail", "-c", MAKE_BAM, "-", community("assembled")[0]]
            subprocess.run(command, cwd=folder, check=True)
            Path(folder, "sorted.bam").rename(bam)
    return bam


def depths(path):
    """Of the first sample, in our table or MetaBAT's."""
    table = pl.read_csv(path, separator="\t", infer_schema=False)
    return table[:, 3 if "totalAvgDepth" in table.columns else 2].cast(pl.Float64).to_numpy()


def median_difference(ours, theirs):
    covered = theirs > 0
    return f"{np.median(abs(ours[covered] / theirs[covered] - 1)):.4%}"


def speed(folder):
    bam, ours, theirs = large_bam(), folder / "ours.tsv", folder / "theirs.tsv"
    command = [*MGLEX, "coverage", "--alignments", bam, "--output", ours, "--threads"]
    measure(*command, 2)  # fills the caches of files and of compiled code
    peer = measure(JGI, "--outputDepth", theirs, bam, repeats=3)
    one, two = (measure(*command, threads, repeats=5) for threads in (1, 2))
    print_table(
        [
            {
                "program": name,
                "wall s": cost.wall,
                "CPU s": cost.cpu,
                "peak MB": cost.peak_mb,
                "speed": peer.wall / cost.wall,
            }
            for name, cost in ((JGI, peer), ("mglex, 1 thread", one), ("mglex, 2 threads", two))
        ]
    )
    many = [
        *MGLEX,
        "coverage",
        "--alignments",
        *[bam] * 4,
        "--names",
        *"abcd",
        "--output",
        folder / "four.tsv",
    ]
    one_on_many, two_on_many = (measure(*many, "--threads", threads) for threads in (1, 2))
    print_table(
        [
            {
                "reads": int(subprocess.check_output(["samtools", "view", "-@2", "-c", "-F", "0x900", bam])),
                "2 threads against 1": one.wall / two.wall,
                "the same, on 4 such files": one_on_many.wall / two_on_many.wall,
                "median difference in depth": median_difference(depths(ours), depths(theirs)),
            }
        ]
    )


def agreement(bam, folder):
    ours, theirs, ordered = folder / "ours.tsv", folder / "theirs.tsv", folder / "sorted.bam"
    subprocess.run(["samtools", "sort", "-o", ordered, bam], check=True)
    subprocess.run([JGI, "--outputDepth", theirs, ordered], check=True, capture_output=True)
    api.coverage(alignments=[bam], output=ours)
    against_jgi = median_difference(depths(ours), depths(theirs))
    api.coverage(alignments=[bam], output=ours, min_identity=0, trim_ends=0)
    sums = Counter()
    for line in subprocess.check_output(["samtools", "depth", ordered], text=True).splitlines():
        contig, _, depth = line.split("\t")
        sums[contig] += int(depth)
    table = pl.read_csv(ours, separator="\t")
    expected = np.array([sums[contig] / length for contig, length in table[:, :2].rows()])
    return {
        "file": f"{bam.parent.name}/{bam.name}",
        "defaults against jgi, median": against_jgi,
        "filters off against samtools depth, largest": float(
            np.max(abs(depths(ours) - expected) / np.maximum(expected, 1e-9))
        ),
    }


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["speed", "agreement"])
    with tempfile.TemporaryDirectory() as temporary:
        if parser.parse_args().job == "speed":
            speed(Path(temporary))
        else:
            bams = sorted(DATA.glob("formats/bam/*/*.bam"))
            print_table([agreement(bam, Path(temporary)) for bam in bams])
