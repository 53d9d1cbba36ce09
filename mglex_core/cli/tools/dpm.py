from argparse import ArgumentParser

DESCRIPTION = """Cluster reads by their binary calls with a Dirichlet process mixture.
The data choose the number of clusters. Calls may be methylation states or alleles, and may be missing."""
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
        help="cluster each of these on its own; without it, each stretch of overlapping reads",
    )
    add(
        "--matrix",
        metavar="TSV",
        help="a column of read names, then a column of 0, 1 or empty cells for each site",
    )

    add = parser.add_argument_group("the model").add_argument
    add("--alpha", type=float, metavar="X", help="the concentration: larger values give more clusters")
    add("--prior-a", type=float, metavar="X", help="the Beta prior's weight on call 1 at each site")
    add("--prior-b", type=float, metavar="X", help="the Beta prior's weight on call 0 at each site")
    add(
        "--priors", metavar="TSV", help="other priors for some sites: columns site, a, b and optionally chrom"
    )
