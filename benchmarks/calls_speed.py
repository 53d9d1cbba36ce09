"""The time and memory of `mglex calls` on 5 million Bismark reads, beside `samtools view -c`."""

import sys
import tempfile
from pathlib import Path

from bismark_bam import bismark_bam
from measure import MGLEX, ROOT, measure, print_table

# What `bipolar --alignments` pays for its calls: no names and no table.
STREAM = """
import pathlib, sys
from mglex_core.api._calls import CallOptions, stream_calls
for _ in stream_calls(sys.argv[1], CallOptions(), pathlib.Path(sys.argv[2]), 1, names=False):
    pass
"""


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        calls = [*MGLEX, "calls", "--output", Path(folder, "calls.tsv"), "--alignments"]
        measure(*calls, ROOT / "test-data" / "methylation.bam")  # compiles
        for order, by_position in (("by position", True), ("Bismark's", False)):
            bam = bismark_bam(by_position=by_position)
            costs = {
                "samtools view -c": measure("samtools", "view", "-c", bam, repeats=3),
                "calls as a stream, 1 thread": measure(sys.executable, "-c", STREAM, bam, folder),
                "mglex calls, 1 thread": measure(*calls, bam, "--threads", 1),
                "mglex calls, 2 threads": measure(*calls, bam, "--threads", 2),
            }
            rows += [
                {
                    "order of reads": order,
                    "command": command,
                    "wall s": cost.wall,
                    "CPU s": cost.cpu,
                    "CPU / samtools": cost.cpu / costs["samtools view -c"].cpu,
                    "peak MB": round(cost.peak_mb),
                }
                for command, cost in costs.items()
            ]
    print_table(rows)


if __name__ == "__main__":
    main()
