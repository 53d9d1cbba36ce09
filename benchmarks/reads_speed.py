"""The time and memory of `calls`, `dpm`, `bipolar` and `tag`.

python benchmarks/reads_speed.py [brief]

`brief` leaves out the inputs that take longest to make.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from inputs.bismark_bam import bismark_bam
from measure import MGLEX, ROOT, SCRATCH, measure, print_table
from reads_accuracy import MIXTURES, NULLS, simulate

from mglex_core.methylation.formats.segments import pattern_columns

EXAMPLE = ROOT / "test-data"
FOLDER = SCRATCH / "read-clustering"
SEGMENTS = 1_000_000
AMPLICON_SITES = 30


def segment_table():
    """Segments of 20 reads, no two with the same counts; a third are drawn as mixtures."""
    path = FOLDER / f"segments-{SEGMENTS}.tsv"
    if not path.exists():
        scenarios = [*NULLS.values(), *list(MIXTURES.values()) * 3]
        patterns = pl.concat(pattern_columns(simulate(scenario, 80_000, 20)) for scenario in scenarios)
        distinct = (
            patterns.select("patterns").unique(maintain_order=True).sample(SEGMENTS, shuffle=True, seed=1)
        )
        distinct.with_row_index("segment").write_csv(path, separator="\t")
    return path


def amplicon(reads):
    """Three kinds of read, with 5% of calls wrong and 2% missing."""
    path = FOLDER / f"amplicon-{reads}.tsv"
    if not path.exists():
        rng = np.random.default_rng(reads)
        kinds = np.arange(AMPLICON_SITES) < rng.choice([0, 10, AMPLICON_SITES], (reads, 1), p=[0.6, 0.1, 0.3])
        calls, kept = kinds ^ (rng.random(kinds.shape) < 0.05), rng.random(kinds.shape) > 0.02
        rows = [
            (
                f"r{read}",
                "amplicon",
                ",".join(map(str, 10 * np.flatnonzero(keep))),
                "".join(map(str, row[keep])),
            )
            for read, (row, keep) in enumerate(zip(calls.astype(int), kept, strict=True))
        ]
        pl.DataFrame(rows, ["read", "chrom", "sites", "calls"], orient="row").write_csv(path, separator="\t")
    return path


def main(output):
    rows = []

    def record(source, command, cost):
        figures = {"wall s": round(cost.wall, 2), "CPU s": round(cost.cpu, 2), "peak MB": round(cost.peak_mb)}
        rows.append({"input": source, "command": f"`{command}`"} | figures)
        return cost

    def run(source, tool, option, path, threads=1, repeats=1, more=()):
        command = (
            *MGLEX,
            tool,
            option,
            path,
            *more,
            "--output",
            output / tool,
            "--threads",
            threads,
            "--quiet",
        )
        return record(source, f"{tool} --threads {threads}", measure(*command, repeats=repeats))

    def count(source, bam):
        return record(source, "samtools view -c", measure("samtools", "view", "-c", bam, repeats=3))

    FOLDER.mkdir(parents=True, exist_ok=True)
    # The median of three leaves out a first run that compiles.
    run("the example", "calls", "--alignments", EXAMPLE / "methylation.bam", repeats=3)
    run("the example", "dpm", "--calls", EXAMPLE / "methylation-calls.tsv", repeats=3)
    run("the example", "bipolar", "--alignments", EXAMPLE / "methylation.bam", repeats=3)
    table = "--assignments", EXAMPLE / "methylation-assignments.tsv"
    run("the example", "tag", "--alignments", EXAMPLE / "methylation.bam", repeats=3, more=table)
    for tool in ("dpm", "bipolar"):
        for reads in (1000, 10_000, 100_000):
            run(f"{reads:,} reads on one amplicon", tool, "--calls", amplicon(reads))

    source, bam = "5 million reads, by position", bismark_bam()
    floor = count(source, bam)
    run(source, "calls", "--alignments", bam)
    from_bam = [run(source, "bipolar", "--alignments", bam, threads, 3) for threads in (1, 2)]
    ratios = {
        "CPU time over samtools', reads by position": from_bam[0].cpu / floor.cpu,
        "speed with two threads over one, 5 million reads": from_bam[0].wall / from_bam[1].wall,
    }
    if "brief" not in sys.argv:
        source, bam = "10 million reads, by position", bismark_bam(10_000_000)
        one, two = (run(source, "bipolar", "--alignments", bam, threads) for threads in (1, 2))
        ratios["speed with two threads over one, 10 million reads"] = one.wall / two.wall
        source, bam = "5 million reads, in Bismark's order", bismark_bam(by_position=False)
        floor, one = count(source, bam), run(source, "bipolar", "--alignments", bam)
        ratios["CPU time over samtools', reads in Bismark's order"] = one.cpu / floor.cpu
        source, table = f"{SEGMENTS:,} distinct segments", segment_table()
        one, two = (run(source, "bipolar", "--segments", table, threads) for threads in (1, 2))
        ratios["speed with two threads over one, segments"] = one.wall / two.wall
        ratios["thousands of distinct segments a CPU second"] = SEGMENTS / one.cpu / 1000
    print_table(rows)
    figures = {name: f"{ratio:.2f}" for name, ratio in ratios.items()}
    print_table([{"`bipolar`": name, "measured": figure} for name, figure in figures.items()])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
