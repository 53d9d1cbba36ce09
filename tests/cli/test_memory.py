"""Short contigs cost little, and a limit on addresses is met or named."""

import subprocess
import sys

import numpy as np
import pytest

from mglex_core.metagenome.steps.evidence import load_evidence


def test_short_contigs_keep_their_gc_but_no_counts(example):
    whole = load_evidence(contigs=example / "contigs.fasta", threads=1)
    lean = load_evidence(contigs=example / "contigs.fasta", threads=1, min_length=3000)
    long = np.flatnonzero(whole.lengths >= 3000)
    assert len(lean.counts) == len(long) < len(whole.names)
    np.testing.assert_array_equal(lean.gc, whole.gc)
    backward = np.arange(len(whole.names))[::-1]
    np.testing.assert_array_equal(lean.take(backward).take(backward[long]).counts, whole.counts[long])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems ignore the limit")
@pytest.mark.parametrize(("megabytes", "status"), [(500, 1), (1100, 0)])
def test_an_address_limit_is_met_or_named(megabytes, status, example, tmp_path):
    command = [sys.executable, "-m", "mglex_core", "bin", "--threads", "1", "--quiet", "--output", tmp_path]
    command += ["--contigs", example / "contigs.fasta", "--coverage", example / "coverage.tsv"]
    limited = ["sh", "-c", f'ulimit -c 0; ulimit -v {megabytes << 10}; exec "$@"', "-", *command]
    run = subprocess.run(limited, capture_output=True, text=True, timeout=600)
    assert run.returncode == status, run.stderr
    assert ("`ulimit -v` allows 500 MB" in run.stderr) == bool(status)
