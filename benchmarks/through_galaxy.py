"""Time workflows through Galaxy: on the example, on a usual input, and on one ten times larger.

Run it as `make benchmark-galaxy`, which makes the inputs, starts a Galaxy and names the workflows.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
import yaml
from measure import ROOT, SCRATCH, print_table

sys.path.append(str(ROOT / "galaxy"))
from client import EXAMPLE, History, pair

FOLDERS = {"example": EXAMPLE} | {size: SCRATCH / "workflows" / size for size in ("usual", "tenfold")}


@cache
def upload(history, path, datatype):
    return history.upload(path, datatype)


def inputs_of(workflow, folder, history):
    """Those of the workflow's test, with its files taken from `folder`. An optional one may be missing."""

    def reference(item):
        if isinstance(item, str):
            return item
        if item.get("type") == "paired":
            return pair(*map(reference, item["elements"]))
        if item["class"] == "Collection":
            parts = {part["identifier"]: reference(part) for part in item["elements"]}
            return history.collect("list", parts) if all(parts.values()) else None
        path = folder / Path(item["path"]).name
        return upload(history, path, item["filetype"]) if path.exists() else None

    job = yaml.safe_load((ROOT / "workflows" / f"{workflow}.gxwf-tests.yml").read_text())[0]["job"]
    return {name: value for name, item in job.items() if (value := reference(item))}


def largest_job_mb():
    """Galaxy measures no memory without cgroups, so look at the tools among its processes."""
    sizes = [0]
    for process in psutil.Process(os.getppid()).children(recursive=True):
        with suppress(psutil.Error):
            if "mglex_core.cli.galaxy" in process.cmdline():
                sizes.append(process.memory_info().rss)
    return max(sizes) // 2**20


def cost(history, workflow, inputs):
    earlier, peak, start = len(history.jobs()), 0, time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        invocation = pool.submit(history.invoke, workflow, inputs)
        while wait([invocation], timeout=0.2).not_done:
            peak = max(peak, largest_job_mb())
    invocation.result()
    seconds = round(time.perf_counter() - start)
    return {"Jobs": len(history.jobs()) - earlier, "Wall s": seconds, "Largest job, MB": peak}


def main(workflows):
    histories = {size: History(size) for size in FOLDERS}
    inputs = {
        (workflow, size): inputs_of(workflow, folder, histories[size])
        for workflow in workflows
        for size, folder in FOLDERS.items()
    }
    for history in histories.values():
        history.wait()
    print_table(
        [
            {"Workflow": workflow, "Input": size} | cost(histories[size], workflow, given)
            for (workflow, size), given in inputs.items()
        ]
    )


if __name__ == "__main__":
    main(sys.argv[1:])
