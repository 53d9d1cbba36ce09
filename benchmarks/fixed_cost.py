"""What `bin` costs however small its input: the example, with and without markers and the report."""

import compileall
import tempfile

from measure import MGLEX, ROOT, measure, print_table

CHOICES = ["--no-markers --no-report", "--no-markers", "--no-report", ""]


def main():
    compileall.compile_dir(ROOT / "mglex_core", quiet=1)  # as an installed package is
    inputs = ["--contigs", ROOT / "test-data/contigs.fasta", "--coverage", ROOT / "test-data/coverage.tsv"]
    rows = []
    for options in CHOICES:
        with tempfile.TemporaryDirectory() as folder:
            cost = measure(*MGLEX, "bin", *inputs, *options.split(), "--output", folder, repeats=5)
        rows.append({"command": f"mglex bin {options}".strip(), "wall s": cost.wall, "CPU s": cost.cpu})
    print_table(rows)


if __name__ == "__main__":
    main()
