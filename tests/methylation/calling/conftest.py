import pytest
from sam_lines import HEADER


@pytest.fixture
def calls(mglex, write, rows, tmp_path):
    """Run on SAM lines, and return (sites, calls) for each row. The rows and notes are kept as attributes."""

    def run(reads, *options):
        source = write("reads.dat", HEADER + "".join(reads))
        run.notes = mglex("calls", "--alignments", source, "--output", tmp_path / "calls.tsv", *options)
        run.rows = rows(tmp_path / "calls.tsv")
        return [(row["sites"], row["calls"]) for row in run.rows]

    return run
