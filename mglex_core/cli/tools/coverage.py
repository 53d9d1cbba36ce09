from argparse import ArgumentParser

from mglex_core.cli.options import add_identity_option, add_read_options, add_split_options

DESCRIPTION = """Measure the mean read depth of each contig in each sample, or join depth tables.
Reads need no alignment: they are placed on --contigs here.
Alignments may be BAM, CRAM or SAM, of short or long reads, in any order and with no index.
With --contigs alone, the depth is the one that the assembler wrote in each FASTA header."""
EXAMPLE = "mglex coverage --contigs contigs.fasta --reads *_1.fq.gz --mates *_2.fq.gz --output coverage.tsv"


def add_options(parser: ArgumentParser) -> None:
    add_read_options(parser)
    parser.add_argument("--alignments", nargs="+", metavar="BAM", help="aligned reads, one file a sample")
    parser.add_argument(
        "--tables",
        nargs="+",
        metavar="TSV",
        help="depth tables to join: ours, plain ones, or those of MetaBAT, CoverM, fairy, CONCOCT, "
        "strobealign, Vamb, BBMap, samtools coverage, mosdepth or Flye",
    )
    parser.add_argument(
        "--contigs",
        metavar="FASTA",
        help="the assembly: it sets the rows and their order, and reads and CRAM need it",
    )
    parser.add_argument(
        "--names", nargs="+", metavar="NAME", help="the samples' names, in place of file and column names"
    )
    add_split_options(parser)
    parser.add_argument("--output", metavar="TSV", help="the table of depths")
    parser.add_argument("--format", choices=("mglex", "metabat"), help="the layout of that table")
    parser.add_argument("--links", metavar="TSV", help="also write how many reads join each two contigs")
    group = parser.add_argument_group("read filters")
    add_identity_option(group)
    group.add_argument("--min-mapq", type=int, metavar="Q", help="the least mapping quality")
    group.add_argument(
        "--exclude-flags",
        type=int,
        metavar="FLAGS",
        help="leave out records with any of these SAM flags; "
        "the default is unmapped, secondary, failed quality control and duplicate",
    )
    group.add_argument("--trim-ends", type=int, metavar="BASES", help="ignore this much of each contig end")
