from argparse import ArgumentParser

from mglex_core.cli.options import add_evidence_options

DESCRIPTION = """Measure how alike each pair of a model's bins is, from 0 to 1, by how well they could
stand in for each other. Strains of a species and parts of one genome come out as neighbours.
Give the contigs that the bins were made from."""
EXAMPLE = "mglex compare --contigs contigs.fasta --model model.json --output pairs.tsv --tree bins.nwk"


def add_options(parser: ArgumentParser) -> None:
    add_evidence_options(parser)
    parser.add_argument("--model", metavar="JSON", help="from `mglex train`, `bin` or `refine`")
    parser.add_argument("--output", metavar="TSV", help="the table of pairs")
    parser.add_argument("--tree", metavar="NEWICK", help="also write the tree of the bins")
    parser.add_argument("--picture", metavar="PDF", help="also draw that tree")
