from argparse import ArgumentParser

from mglex_core.cli.tools.calls import TYPED_REGION, add_call_options
from mglex_core.methylation.bipolar.segments import MAX_WINDOW, METHODS, MIN_WINDOW

DESCRIPTION = """Find loci whose reads form a mostly unmethylated and a mostly methylated group.
Each window of consecutive CpGs is tested, and the false discovery rate is controlled over all of them."""
EXAMPLE = "mglex bipolar --alignments methylation.bam --output bipolar"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--output", metavar="DIR", help="the folder for segments, loci and the report")

    add = parser.add_argument_group("input (give one)").add_argument
    add(
        "--alignments", nargs="+", metavar="BAM", help="anything that `mglex calls` reads; samples are pooled"
    )
    add("--calls", metavar="TSV", help="a table from `mglex calls`")
    add(
        "--segments",
        nargs="+",
        metavar="TSV",
        help="names and pattern counts, such as the segments.tsv of regional runs",
    )

    add = parser.add_argument_group("segments").add_argument
    add(
        "--regions",
        nargs="+",
        metavar="BED",
        help=f"test only the segments that start in these regions; {TYPED_REGION}",
    )
    add("--window", type=int, metavar="N", help=f"sites in a segment, from {MIN_WINDOW} to {MAX_WINDOW}")
    add(
        "--max-span",
        type=int,
        metavar="BASES",
        help="the greatest distance from a segment's first site to its last",
    )
    add(
        "--min-reads",
        type=int,
        metavar="N",
        help="the fewest reads with calls at half of the sites",
    )

    add = parser.add_argument_group("the test").add_argument
    add("--method", choices=METHODS, help="`paper` is the authors' objective, test and cut-offs")
    add(
        "--tau",
        type=float,
        metavar="GAP",
        help="the gap in methylation that the groups must exceed, from 0.1 to 0.9",
    )
    add(
        "--delta",
        type=float,
        metavar="LEVEL",
        help="clusters below this level are hypo, and those above 1 minus it are hyper",
    )
    add(
        "--min-group",
        type=int,
        metavar="N",
        help="the fewest reads in the smaller group, at least 2; not for `paper`",
    )
    add(
        "--fdr",
        type=float,
        metavar="Q",
        help="segments with a q-value below this are bipolar; not for `paper`",
    )
    add_call_options(parser)
