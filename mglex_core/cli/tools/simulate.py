from argparse import ArgumentParser

DESCRIPTION = """Make a metagenome whose genomes are known: contigs, their depth in each sample, the
true bin of each, and on request BAM files of read pairs. The genomes are yours or synthetic.
Without a community file there are three samples and a short-read assembly."""
EXAMPLE = "mglex simulate --community community.yml --seed 1 --output simulated"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--community", metavar="YAML", help="samples, abundances, assembly and reads")
    parser.add_argument(
        "--genomes", nargs="+", metavar="FASTA", help="one file for each genome (default: synthetic genomes)"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="the same seed gives the same community")
    parser.add_argument("--output", metavar="DIR", help="where to write")
