from argparse import ArgumentParser

from mglex_core.cli.options import add_binning_options

DESCRIPTION = """Improve and combine the bins of any programs: remove contaminants, split mixed bins, join
halves, and recruit dropped contigs. The output folder is that of `mglex bin`, with changes.tsv
and given_bins.tsv, which has the quality of each given bin before and after."""
EXAMPLE = "mglex refine --contigs contigs.fasta --coverage depth.tsv --bins metabat/ vamb.tsv --output result"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--bins",
        nargs="+",
        metavar="FILE",
        help="binnings, each a table or a folder of FASTA files; loose FASTA files are together one binning",
    )
    parser.add_argument(
        "--binning-names",
        nargs="+",
        metavar="NAME",
        help="their names in the tables (default: the files' names)",
    )
    add_binning_options(parser)
