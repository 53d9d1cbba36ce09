from argparse import ArgumentParser

from mglex_core.cli.options import add_evidence_options

DESCRIPTION = """Describe the bins of any program. summary.tsv has each bin's grade and warnings, and
report.pdf shows the contigs, the bins and what stayed unbinned.
Each kind of evidence adds columns and figures."""
EXAMPLE = "mglex summarize --contigs contigs.fasta --coverage depth.tsv --bins bins.tsv --output summary"


def add_options(parser: ArgumentParser) -> None:
    add_evidence_options(parser)
    parser.add_argument(
        "--bins", nargs="+", metavar="FILE", help="a table of contigs and bins, or the bins as FASTA files"
    )
    parser.add_argument(
        "--markers", metavar="TSV", help="genes from `mglex markers`; without them --contigs is searched"
    )
    parser.add_argument("--no-markers", action="store_true", help="leave out completeness and contamination")
    parser.add_argument("--output", metavar="DIR", help="where to write")
