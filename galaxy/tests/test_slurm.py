"""Needs the Slurm of with_slurm.sh. Its jobs have no shared cache of compiled code."""

import os
import subprocess

from client import ROOT, connect
from settings import SLURM_CORES


def test_the_binning_workflow_runs_on_the_cluster(history, assert_is_a_genome):
    assert not os.access(ROOT / "build" / "shed", os.W_OK)
    outputs = history.invoke("bin-metagenome", history.upload_example())

    bins = history.elements(outputs["bins"])
    assert len(bins) == 3
    for dataset in bins.values():
        assert_is_a_genome(history.text(dataset))

    queue = subprocess.check_output(
        ["squeue", "--states=all", "--noheader", "--format=%i %j %T %C"], text=True
    )
    print(f"\nSlurm's jobs, with their states and cores:\n{queue}")
    cores = {line.split()[0]: int(line.split()[-1]) for line in queue.splitlines()}
    admin = connect("GALAXY_ADMIN_KEY")
    ours = [job["id"] for job in history.jobs() if job["tool_id"].startswith("mglex_")]
    assert len(ours) == 5  # one for each BAM file, the join, and the binning
    for job in ours:
        assert cores[admin.jobs.show_job(job, full_details=True)["external_id"]] == SLURM_CORES
        metrics = {metric["name"]: metric["value"] for metric in admin.jobs.get_metrics(job)}
        assert int(metrics["galaxy_slots"]) == SLURM_CORES
