"""Options that several tools share."""

from argparse import ArgumentParser


def add_evidence_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("evidence (give at least one)")
    group.add_argument("--contigs", metavar="FASTA", help="the assembly, for its k-mer composition")
    group.add_argument(
        "--composition", metavar="TSV", help="k-mer counts from `mglex composition`, in place of --contigs"
    )
    group.add_argument("--coverage", metavar="TSV", help="depth of each contig in each sample")
    group.add_argument("--taxonomy", metavar="TSV", help="lineages from `mglex taxonomy`")
