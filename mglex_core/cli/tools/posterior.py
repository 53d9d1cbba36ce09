from argparse import ArgumentParser

DESCRIPTION = """Turn likelihoods into each contig's probability of being from each bin, or from none of them,
and pick one bin for each contig."""
EXAMPLE = "mglex posterior --likelihood likelihood.tsv --output posterior.tsv --assignments assignments.tsv"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--likelihood", metavar="TSV", help="from `mglex classify`")
    parser.add_argument("--output", metavar="TSV", help="the table of probabilities")
    parser.add_argument("--assignments", metavar="TSV", help="also write one row a contig, with its best bin")
    parser.add_argument(
        "--min-probability",
        type=float,
        metavar="P",
        help="a contig that is less sure of its bin stays unbinned",
    )
    parser.add_argument("--beta", type=float, help="over 1 sharpens the probabilities, under 1 flattens them")
