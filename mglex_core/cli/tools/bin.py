from argparse import ArgumentParser

from mglex_core.cli.options import add_binning_options

DESCRIPTION = """Sort the contigs of a metagenome into genome bins, each contig with a probability.
It needs no number of bins and no database. The output folder has the bins as FASTA files,
assignments.tsv with a row for every contig, summary.tsv and report.pdf."""
EXAMPLE = "mglex bin --contigs contigs.fasta --reads *_1.fq.gz --mates *_2.fq.gz --output result"


def add_options(parser: ArgumentParser) -> None:
    add_binning_options(parser)
