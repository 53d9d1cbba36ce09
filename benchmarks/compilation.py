"""What compilation costs a Galaxy job: each tool on the example, with no cache and with one.

The package runs as the wrappers run it: from a folder that takes no cache, with a new home directory.
Name tools as arguments to measure only those.
"""

import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import ROOT, measure, print_table

EVIDENCE = "--contigs @contigs.fasta --coverage @coverage.tsv"
EXAMPLES = {
    "bin": "--contigs @contigs.fasta --alignments @sample1.bam @sample2.bam @sample3.bam",
    "refine": f"{EVIDENCE} --bins @bins-joined.tsv @bins-split.tsv",
    "extract": "--contigs @contigs.fasta --bins @truth.tsv",
    "summarize": f"{EVIDENCE} --bins @truth.tsv",
    "composition": "--contigs @contigs.fasta",
    "coverage": "--alignments @sample1.bam",
    "taxonomy": "--annotations @kraken2.txt --taxdump @taxdump",
    "markers": "--contigs @marker-genes.fasta",
    "train": f"{EVIDENCE} --bins @seeds.tsv",
    "classify": f"{EVIDENCE} --model @model.json",
    "posterior": "--likelihood @likelihood.tsv",
    "enrich": "--likelihood @likelihood.tsv --bin genome_1",
    "compare": f"{EVIDENCE} --model @model.json",
    "evaluate": "--truth @truth.tsv --prediction @bins-split.tsv",
    "simulate": "--community @community.yml --seed 1",
    "calls": "--alignments @methylation.bam",
    "dpm": "--calls @methylation-calls.tsv --regions @methylation-regions.bed",
    "bipolar": "--alignments @methylation.bam",
    "tag": "--alignments @methylation.bam --assignments @methylation-assignments.tsv",
}


def install(folder):
    """A file where each cache folder would go makes the copy read-only in effect, even for root."""
    package = shutil.copytree(ROOT / "mglex_core", folder / "mglex_core", ignore=lambda *_: ["__pycache__"])
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()


def job_costs(tool, installed):
    with tempfile.TemporaryDirectory() as home:
        arguments = [word.replace("@", f"{ROOT}/test-data/") for word in EXAMPLES[tool].split()]
        command = ["env", "-i", f"HOME={home}", f"PYTHONPATH={installed}", sys.executable, "-B", "-s", "-P"]
        command += ["-m", "mglex_core", tool, *arguments, "--threads", 1, "--output", f"{home}/output"]
        # The first run leaves its caches in the home directory, as a shared folder would keep them.
        cold, warm = measure(*command), measure(*command)
    return {
        "Tool": tool,
        "No cache, CPU s": round(cold.cpu, 1),
        "With caches, CPU s": round(warm.cpu, 1),
        "Difference, s": round(round(cold.cpu, 1) - round(warm.cpu, 1), 1),
        "No cache, peak MB": round(cold.peak_mb),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        install(Path(folder))
        print_table(list(pool.map(lambda tool: job_costs(tool, folder), sys.argv[1:] or EXAMPLES)))
