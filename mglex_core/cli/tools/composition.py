from argparse import ArgumentParser

DESCRIPTION = """Count the k-mers of each contig. A k-mer and its reverse complement share a column.
Letter case is ignored, and no k-mer spans an ambiguous base."""
EXAMPLE = "mglex composition --contigs contigs.fasta --output composition.tsv"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--contigs", metavar="FASTA", help="the assembly")
    parser.add_argument("--output", metavar="TSV", help="the table of counts")
    parser.add_argument("--kmer", type=int, metavar="K", help="the k-mer size, from 2 to 6")
