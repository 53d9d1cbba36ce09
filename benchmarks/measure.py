"""What the benchmark scripts share: where the data are, and how a command is timed."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("MGLEX_DATA", ROOT.parent / "shared" / "data"))
SCRATCH = Path(os.environ.get("MGLEX_SCRATCH", Path(tempfile.gettempdir()) / "mglex-benchmarks"))
COMMUNITY_SCRIPT = DATA.parent / "tools" / "community.py"
MGLEX = [sys.executable, "-m", "mglex_core"]

# A child inherits its parent's peak memory, so a small fresh process starts the command.
TIMER = """
import json, os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(json.dumps([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024]))
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float


def measure(*command, repeats=1):
    """The cost of a command; of several runs, the one with the median wall time."""
    costs = []
    for _ in range(repeats):
        run = subprocess.run(
            [sys.executable, "-c", TIMER, *map(str, command)], capture_output=True, text=True
        )
        if run.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{run.stderr[-2000:]}")
        costs.append(Cost(*json.loads(run.stdout)))
    return sorted(costs, key=lambda cost: cost.wall)[repeats // 2]


def install_peer(folder, program, python, *packages):
    """The path of a program that needs an older Python than ours, installed on first use by micromamba."""
    if not (folder / "bin" / program).exists():
        environment = "-p", folder, "-c", "conda-forge", f"python={python}", "pip"
        subprocess.run(["micromamba", "create", "--quiet", "-y", *environment], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *packages], check=True)
    return folder / "bin" / program


def community(name):
    """The contigs, depth table and truth of a public community, unpacked on first use."""
    source, folder = DATA / "communities" / name, SCRATCH / name
    if (source / "contigs.fna.gz").exists():
        return source / "contigs.fna.gz", source / "depth.tsv", source / "truth.tsv"
    if not (folder / "depth.tsv").exists():
        subprocess.run([sys.executable, COMMUNITY_SCRIPT, "unpack", source, folder], check=True)
    return folder / "contigs.fna", folder / "depth.tsv", folder / "truth.tsv"


def score(truth, bins):
    """The figures that the public scoring script gives a contig-to-bin table."""
    return figures_of("score", truth, bins)


def figures_of(job, reference, table):
    command = [sys.executable, COMMUNITY_SCRIPT, job, reference, table]
    names, values = (
        line.split("\t")[:-1] for line in subprocess.check_output(command, text=True).splitlines()
    )
    return dict(zip(names, map(json.loads, values), strict=True))


def print_table(rows):
    """Print dictionaries with the same keys as a Markdown table."""
    print("| " + " | ".join(rows[0]) + " |\n" + "|---" * len(rows[0]) + "|")
    for row in rows:
        cells = (f"{value:.4g}" if isinstance(value, float) else str(value) for value in row.values())
        print("| " + " | ".join(cells) + " |")
    print(flush=True)
