"""The time and memory of `bipolar` and `dpm`.

python benchmarks/bipolar_speed.py
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from bipolar_accuracy import MIXTURES, NULLS, simulate
from bismark_bam import bismark_bam
from measure import MGLEX, SCRATCH, measure, print_table

from mglex_core.formats.segments import pattern_columns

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
    def run(tool, option, path, threads=1):
        return measure(*MGLEX, tool, option, path, "--output", output / tool, "--threads", threads, "--quiet")

    def row(name, cost):
        return {"run": name, "wall s": cost.wall, "CPU s": cost.cpu, "peak MB": round(cost.peak_mb)}

    FOLDER.mkdir(parents=True, exist_ok=True)
    table, bam = segment_table(), bismark_bam()
    for tool in ("bipolar", "dpm"):  # compiles what is not yet cached
        run(tool, "--calls", amplicon(1000))
    run("bipolar", "--alignments", bismark_bam(100_000))

    floor = measure("samtools", "view", "-c", bam)
    from_table = [run("bipolar", "--segments", table, threads) for threads in (1, 2)]
    from_bam = [run("bipolar", "--alignments", bam, threads) for threads in (1, 2)]
    rows = [row("samtools view -c, 5 million reads", floor)]
    for name, costs in (("5 million reads", from_bam), (f"{SEGMENTS:,} segments", from_table)):
        rows += [row(f"bipolar, {name}, --threads {threads}", cost) for threads, cost in enumerate(costs, 1)]
    for tool in ("bipolar", "dpm"):
        for reads in (1000, 10_000, 100_000):
            rows.append(
                row(f"{tool}, {reads:,} reads on one amplicon", run(tool, "--calls", amplicon(reads)))
            )
    print_table(rows)
    print_table(
        [
            {
                "distinct segments a CPU second": round(SEGMENTS / from_table[0].cpu),
                "BAM to loci, times samtools' CPU": from_bam[0].cpu / floor.cpu,
                "two threads, BAM": from_bam[0].wall / from_bam[1].wall,
                "two threads, segments": from_table[0].wall / from_table[1].wall,
            }
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
