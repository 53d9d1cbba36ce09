from argparse import ArgumentParser

from mglex_core.cli.options import add_evidence_options

DESCRIPTION = """Score contigs against the bins of a model: a log likelihood and a p-value
for each contig and bin. Any split of the contigs gives the same rows as the whole."""
EXAMPLE = (
    "mglex classify --contigs contigs.fasta --coverage depth.tsv --model model.json --output likelihood.tsv"
)


def add_options(parser: ArgumentParser) -> None:
    add_evidence_options(parser)
    parser.add_argument("--model", metavar="JSON", help="from `mglex train`, `bin` or `refine`")
    parser.add_argument("--output", metavar="TSV", help="the table of likelihoods")
    parser.add_argument(
        "--all-bins", action="store_true", help="also list bins with no real share of a contig"
    )
    parser.add_argument(
        "--require-evidence", action="store_true", help="stop if evidence that the model holds is not given"
    )
