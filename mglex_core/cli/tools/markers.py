from argparse import ArgumentParser

DESCRIPTION = """Find single-copy marker genes, which tell how complete and how pure a bin is.
The default set has families for bacteria and families for archaea, and needs no download."""
EXAMPLE = "mglex markers --contigs contigs.fasta --output markers.tsv"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--contigs", metavar="FASTA", help="the assembly")
    parser.add_argument("--output", metavar="TSV", help="the table of genes")
    parser.add_argument(
        "--hmm", metavar="FILE", help="HMMER3 profiles of single-copy proteins, in place of the default set"
    )
