import csv
from collections import Counter

import pytest
from client import EXAMPLE, History


@pytest.fixture
def history(request):
    return History(request.node.name)


@pytest.fixture(scope="session")
def assert_is_a_genome():
    """Check that a bin, as FASTA text, is nearly all of one genome of the example and little else."""
    with (EXAMPLE / "truth.tsv").open() as table:
        truth = {row["contig"]: row for row in csv.DictReader(table, delimiter="\t")}

    def bases(contigs):
        counts = Counter()
        for contig in contigs:
            counts[truth[contig]["bin"]] += int(truth[contig]["length"])
        return counts

    def check(fasta):
        held = bases(line[1:] for line in fasta.splitlines() if line.startswith(">"))
        ((genome, right),) = held.most_common(1)
        assert right > 0.95 * held.total()
        assert right > 0.9 * bases(truth)[genome]

    return check
