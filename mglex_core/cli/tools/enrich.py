from argparse import ArgumentParser

DESCRIPTION = """Keep the contigs that could belong to chosen bins: those whose p-value in any of them
reaches the cutoff. This is a filter that loses few of a genome's contigs, not a binning."""
EXAMPLE = "mglex enrich --likelihood likelihood.tsv --bin bin_1 --contigs contigs.fasta --output kept.fasta"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--likelihood", metavar="TSV", help="from `mglex classify`")
    parser.add_argument("--bin", nargs="+", metavar="NAME", help="the bins to enrich")
    parser.add_argument(
        "--cutoff", type=float, metavar="P", help="about this share of a bin's own contigs is lost"
    )
    parser.add_argument("--contigs", metavar="FASTA", help="the assembly; with it, the output is FASTA")
    parser.add_argument("--output", metavar="FILE", help="the contigs kept: a table, or FASTA")
