from argparse import ArgumentParser

from mglex_core.cli.tools.calls import TYPED_REGION
from mglex_core.methylation.bipolar.segments import METHODS

DESCRIPTION = """Cluster reads by their binary calls with a Dirichlet process mixture.
The data choose the number of clusters. Calls may be methylation states or alleles, and may be missing.
Several samples are clustered together, and their shares of the clusters are compared."""
EXAMPLE = "mglex dpm --calls calls.tsv --regions bipolar/loci.bed --output clusters"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--output", metavar="DIR", help="the folder for the tables and the report")
    parser.add_argument(
        "--pictures", type=int, metavar="N", help="how many regions to draw, those with most calls first"
    )

    add = parser.add_argument_group("input (give --calls or --matrix)").add_argument
    add("--calls", metavar="TSV", help="a table from `mglex calls`")
    add(
        "--regions",
        nargs="+",
        metavar="BED",
        help=f"cluster each on its own, not each stretch of overlapping reads; {TYPED_REGION}",
    )
    add(
        "--matrix",
        metavar="TSV",
        help="a column of read names, then a column of 0, 1 or empty cells for each site",
    )

    add = parser.add_argument_group("the model").add_argument
    add(
        "--method",
        choices=METHODS,
        help="`paper` has fixed priors and assigns every read; any prior below implies it",
    )
    add("--alpha", type=float, metavar="X", help="the concentration: larger values give more clusters")
    add(
        "--prior-a",
        type=float,
        metavar="X",
        help="the Beta prior's weight on call 1 at each site, 0.1 in the paper",
    )
    add(
        "--prior-b",
        type=float,
        metavar="X",
        help="the Beta prior's weight on call 0 at each site, 0.1 in the paper",
    )
    add(
        "--priors", metavar="TSV", help="other priors for some sites: columns site, a, b and optionally chrom"
    )
