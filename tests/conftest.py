import csv
import os
from pathlib import Path

import pysam
import pytest
from hypothesis import settings
from made_alignments import LENGTHS, sam_text

from mglex_core.cli.main import main
from mglex_core.metagenome.formats.coverage import read_coverage

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def example():
    """The folder of small files that the project makes itself."""
    return ROOT / "test-data"


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data, which is no part of the project."""
    folder = Path(os.environ.get("MGLEX_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set MGLEX_DATA to the folder of public data")
    return folder


@pytest.fixture
def mglex(capfd):
    """Run the command, which must succeed, and return its notes."""

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        notes = capfd.readouterr().err
        assert status == 0, notes
        return notes

    return run


@pytest.fixture
def refused(capfd, tmp_path):
    """Run the command, which must fail with one line and leave `tmp_path` as it was; return that line."""

    def run(*arguments):
        before = sorted(tmp_path.rglob("*"))
        capfd.readouterr()
        status = main([*map(str, arguments), "--quiet"])
        lines = [line for line in capfd.readouterr().err.splitlines() if ": warning: " not in line]
        assert status != 0
        assert len(lines) == 1, lines
        assert sorted(tmp_path.rglob("*")) == before
        return lines[0]

    return run


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file in `tmp_path`."""

    def run(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return run


@pytest.fixture(scope="session")
def rows():
    """Read an output table as a list of dictionaries."""

    def run(path):
        with Path(path).open(newline="", encoding="utf-8") as handle:
            return list(csv.DictReader(handle, delimiter="\t"))

    return run


@pytest.fixture
def bam(write, tmp_path):
    """Write SAM lines as a BAM file."""

    def run(reads, lengths=LENGTHS, name="s.bam"):
        sam = write("source.sam", sam_text(reads, lengths))
        pysam.view("-b", "-o", str(tmp_path / name), str(sam), catch_stdout=False)
        return tmp_path / name

    return run


@pytest.fixture
def measured(mglex, tmp_path):
    """The depths that `coverage` gives alignment files."""

    def run(*arguments):
        mglex("coverage", "--output", tmp_path / "out.tsv", "--alignments", *arguments)
        return read_coverage(tmp_path / "out.tsv")

    return run


@pytest.fixture
def not_measured(refused, tmp_path):
    """The line with which `coverage` refuses alignment files."""
    return lambda *arguments: refused("coverage", "--output", tmp_path / "no.tsv", "--alignments", *arguments)
