from argparse import ArgumentParser

from mglex_core.cli.options import add_evidence_options
from mglex_core.metagenome.model.aggregate import METHODS
from mglex_core.metagenome.model.submodel import SUBMODELS

DESCRIPTION = """Fit a model to known bins. A few contigs of each are enough. Give the whole
assembly as evidence: the contigs without a bin show how much of it is in none of them."""
EXAMPLE = "mglex train --contigs contigs.fasta --coverage depth.tsv --bins seeds.tsv --output model.json"


def add_options(parser: ArgumentParser) -> None:
    add_evidence_options(parser)
    parser.add_argument(
        "--bins",
        nargs="+",
        metavar="FILE",
        help="a table of contig and bin, a posterior table, or bins as FASTA",
    )
    parser.add_argument(
        "--list-name", metavar="NAME", help="the bin's name, if --bins is a plain list of contigs"
    )
    parser.add_argument("--output", metavar="JSON", help="the model")
    parser.add_argument("--method", choices=METHODS, help="our own formulas, or the published ones")
    parser.add_argument(
        "--submodels",
        nargs="+",
        choices=list(SUBMODELS),
        metavar="NAME",
        help=f"any of {', '.join(SUBMODELS)} (default: all that the evidence allows)",
    )
