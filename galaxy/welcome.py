"""Load the workflows and the example into a new Galaxy, then keep it open until Ctrl-C."""

import os
import signal
from contextlib import suppress

import yaml
from client import EXAMPLE, ROOT, History, connect, import_workflow, pair

HISTORY = "MGLEX example"
FURTHER_FILES = {
    "methylation.bam": "bam",
    "methylation-reference.fasta": "fasta",
    "seeds.tsv": "tabular",
    "truth.tsv": "tabular",
    "coverage.tsv": "tabular",
}


def load() -> str:
    """Add what an earlier start has not, and return the id of the example's history."""
    galaxy = connect()
    for path in sorted(ROOT.glob("workflows/*.gxwf.yml")):
        if not galaxy.workflows.get_workflows(name=yaml.safe_load(path.read_text())["label"]):
            import_workflow(galaxy, path)
    for earlier in galaxy.histories.get_histories(name=HISTORY):
        return earlier["id"]
    history = History(HISTORY)
    for name, datatype in FURTHER_FILES.items():
        history.upload(EXAMPLE / name, datatype)
    binnings = {name: history.upload(EXAMPLE / f"bins-{name}.tsv", "tabular") for name in ("joined", "split")}
    history.collect("binnings", binnings)
    pairs = {
        name: pair(*(history.upload(EXAMPLE / f"{name}_{mate}.fq.gz", "fastqsanger.gz") for mate in (1, 2)))
        for name in ("sample1", "sample2", "sample3")
    }
    history.collect("paired reads", pairs)
    example = history.upload_example()  # last, since a form offers the newest dataset first
    history.collect("assemblies", {"example": example["contigs"]})
    history.wait()
    return history.id


if __name__ == "__main__":
    page = f"{os.environ['GALAXY_URL']}/histories/view?id={load()}"
    print(f"Open {page} and click 'Switch to this history'. Ctrl-C stops Galaxy.", flush=True)
    with suppress(KeyboardInterrupt):
        signal.pause()
