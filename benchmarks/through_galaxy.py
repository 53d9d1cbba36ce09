"""Bin the real infant gut assembly through Galaxy and with the command, and compare the bins.

Run it as `make benchmark-galaxy`, which starts a Galaxy and passes the path of the command.
"""

import sys
import tempfile
import time
from pathlib import Path

from measure import ROOT, community, measure, print_table

sys.path.append(str(ROOT / "galaxy"))
from client import History


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def upload(history, contigs, depth):
    inputs = {
        "contigs": history.upload(contigs, "fasta.gz"),
        "depth|source": "table",
        "depth|coverage": history.upload(depth, "tabular"),
    }
    history.wait()
    return inputs


def main(command):
    contigs, depth, _ = community("infant-gut")
    history = History("infant-gut")
    inputs, upload_seconds = timed(upload, history, contigs, depth)
    _, first_seconds = timed(history.run, "bin", inputs)
    outputs, seconds = timed(history.run, "bin", inputs)
    from_galaxy = {
        name: history.text(bin_id) for name, bin_id in history.elements(outputs["bin_files"]).items()
    }

    with tempfile.TemporaryDirectory() as folder:
        arguments = ["--contigs", contigs, "--coverage", depth, "--threads", 1, "--output", folder]
        cost = min((measure(command, "bin", *arguments) for _ in range(2)), key=lambda cost: cost.wall)
        from_command = {path.stem: path.read_text() for path in Path(folder, "bins").glob("*.fasta")}

    same = sum(from_galaxy.get(name) == text for name, text in from_command.items())
    print_table(
        [
            {
                "Bins from the command": len(from_command),
                "Bins from Galaxy": len(from_galaxy),
                "Identical files": same,
                "Command, s": cost.wall,
                "Upload, s": upload_seconds,
                "First Galaxy job, s": first_seconds,
                "Next Galaxy job, s": seconds,
            }
        ]
    )
    if not from_command or from_galaxy != from_command:
        sys.exit("Galaxy and the command gave different bins")


if __name__ == "__main__":
    main(sys.argv[1])
