from argparse import ArgumentParser

DESCRIPTION = """Write each bin as a FASTA file, with contig2bin.tsv for DAS Tool and Binette and
biobox.binning for AMBER. Sequences and their descriptions stay as they are."""
EXAMPLE = "mglex extract --contigs contigs.fasta --bins assignments.tsv --output result"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--contigs", metavar="FASTA", help="the assembly")
    parser.add_argument(
        "--bins",
        nargs="+",
        metavar="FILE",
        help="a table of contigs and bins, a folder of FASTA files, or FASTA files that are each a bin",
    )
    parser.add_argument(
        "--quality", metavar="TSV", help="write only the good bins, by our summary.tsv or CheckM2's report"
    )
    parser.add_argument(
        "--grade",
        choices=("high", "medium"),
        help="the lowest grade to write, with --quality (default: medium)",
    )
    parser.add_argument("--output", metavar="DIR", help="the folder to write")
    parser.add_argument("--sample-id", metavar="TEXT", help="the @SampleID of biobox.binning")
