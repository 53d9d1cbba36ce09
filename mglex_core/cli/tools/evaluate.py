from argparse import ArgumentParser

from mglex_core.metagenome.evaluation.scoring import MATCH_CHOICES

DESCRIPTION = """Score binnings against the true genomes: purity, completeness, adjusted Rand index and
recovered genomes as in AMBER, the MSE and MPC of the MGLEX paper, and calibration.
Contigs that the truth does not list are not scored."""
EXAMPLE = "mglex evaluate --truth truth.tsv --prediction result/assignments.tsv --output scores.tsv"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--truth", metavar="FILE", help="the genome of each contig, as any table of bins")
    parser.add_argument(
        "--prediction",
        nargs="+",
        metavar="FILE",
        help="binnings: each a table of bins, posteriors or likelihoods, or a folder of FASTA files",
    )
    parser.add_argument("--output", metavar="TSV", help="the scores, one row a prediction")
    parser.add_argument("--contigs", metavar="FASTA", help="the assembly, if no table gives the lengths")
    parser.add_argument("--names", nargs="+", metavar="NAME", help="a name for each prediction")
    parser.add_argument(
        "--match",
        choices=MATCH_CHOICES,
        help="how bins are paired with genomes; auto trusts equal names, except numbers such as bin_7",
    )
    parser.add_argument("--per-bin", metavar="TSV", help="also write each bin's purity and completeness")
    parser.add_argument(
        "--calibration", metavar="TSV", help="also write stated against observed probabilities"
    )
    parser.add_argument(
        "--beta-scan", metavar="TSV", help="also write the scores of likelihoods at each beta"
    )
