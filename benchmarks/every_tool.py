"""Time every tool through the command and through the library, on the example and on two larger inputs.

The larger inputs are those of the Galaxy workflows' benchmark, and nothing was tuned to them. The library's
time is that of a second call in one process, so without the start of Python, imports and loading.
"""

import inspect
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from compilation import EXAMPLES
from measure import MGLEX, ROOT, SCRATCH, measure, print_table
from workflow_inputs import SIZES

from mglex_core import api
from mglex_core.cli.parser import make_tool_parser


def stand_ins(size):
    """A folder with a larger file for each one of test-data/ that the tools' examples read."""
    folder = SCRATCH / "workflows" / size
    if not (folder / "methylation-regions.bed").exists():
        evidence = {"contigs": folder / "contigs.fasta", "coverage": folder / "coverage.tsv"}
        api.train(**evidence, bins=folder / "seeds.tsv", output=folder / "model.json")
        api.classify(**evidence, model=folder / "model.json", output=folder / "likelihood.tsv")
        api.calls(alignments=folder / "methylation.bam", output=folder / "methylation-calls.tsv")
        example = [line.split("\t") for line in (ROOT / "test-data/kraken2.txt").read_text().splitlines()]
        names = [line.split("\t")[0] for line in (folder / "truth.tsv").read_text().splitlines()[1:]]
        rows = (example[place % len(example)] for place in range(len(names)))
        labels = ("\t".join([row[0], name, *row[2:]]) + "\n" for name, row in zip(names, rows, strict=True))
        (folder / "kraken2.txt").write_text("".join(labels))
        (folder / "taxdump").symlink_to(ROOT / "test-data/taxdump")
        (folder / "marker-genes.fasta").symlink_to(folder / "contigs.fasta")
        (folder / "community.yml").symlink_to(folder.with_suffix(".yml"))
        with (folder / "methylation-calls.tsv").open() as handle:
            chromosome = [next(handle), next(handle)][1].split("\t")[1]
        starts = range(0, 100_000 * SIZES[size], 1000)
        (folder / "methylation-regions.bed").write_text(
            "".join(f"{chromosome}\t{at}\t{at + 300}\n" for at in starts)
        )
        reads = api.dpm(calls=folder / "methylation-calls.tsv", regions=folder / "methylation-regions.bed")
        reads.assignments.write_csv(folder / "methylation-assignments.tsv", separator="\t")
    return folder


def costs(tool, folder):
    with tempfile.TemporaryDirectory() as work:
        arguments = [word.replace("@", f"{folder}/") for word in EXAMPLES[tool].split()]
        arguments += ["--output", str(Path(work) / "output")]
        function, options = getattr(api, tool), vars(make_tool_parser(tool).parse_args(arguments))
        start = time.perf_counter()
        function(**{name: options[name] for name in inspect.signature(function).parameters})
        library = time.perf_counter() - start
        command = measure(*MGLEX, tool, *arguments)
    return f"{command.wall:.2f} / {library:.2f} / {command.peak_mb:.0f}"


def main():
    subprocess.run([sys.executable, ROOT / "benchmarks/workflow_inputs.py"], check=True)
    folders = {"example": ROOT / "test-data"} | {size: stand_ins(size) for size in SIZES}
    rows = []
    for tool in sys.argv[1:] or EXAMPLES:
        costs(tool, folders["example"])
        rows.append({"tool": tool} | {size: costs(tool, folder) for size, folder in folders.items()})
    print_table(rows)
    print(f"`mglex --help` takes {measure(*MGLEX, '--help', repeats=5).wall:.2f} s.")


if __name__ == "__main__":
    main()
