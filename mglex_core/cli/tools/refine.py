from argparse import ArgumentParser

from mglex_core.cli.options import add_binning_options

DESCRIPTION = """Improve and combine the bins of any programs: remove strangers, split mixed bins, join
halves, and recruit dropped contigs. The output folder is that of `mglex bin`, with changes.tsv."""
EXAMPLE = "mglex refine --contigs contigs.fasta --coverage depth.tsv --bins metabat/ vamb.tsv --output result"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--bins",
        nargs="+",
        metavar="FILE",
        help="binnings, each a table or a folder of FASTA files; loose FASTA files are together one binning",
    )
    add_binning_options(parser)
