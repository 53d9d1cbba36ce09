"""Options that several tools share."""

from argparse import ArgumentParser, _ArgumentGroup


def add_evidence_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("evidence (give at least one)")
    group.add_argument("--contigs", metavar="FASTA", help="the assembly, for its k-mer composition")
    group.add_argument(
        "--composition", metavar="TSV", help="k-mer counts from `mglex composition`, in place of --contigs"
    )
    group.add_argument("--coverage", metavar="TSV", help="depth of each contig in each sample")
    group.add_argument("--taxonomy", metavar="TSV", help="lineages from `mglex taxonomy`")


def add_read_options(group: ArgumentParser | _ArgumentGroup) -> None:
    group.add_argument(
        "--reads",
        nargs="+",
        metavar="FASTQ",
        help="FASTQ or FASTA, one file a sample: single or interleaved, short or long",
    )
    group.add_argument(
        "--mates", nargs="+", metavar="FASTQ", help="the second reads of pairs, in the order of --reads"
    )
    group.add_argument(
        "--min-placed",
        type=float,
        metavar="SHARE",
        help="stop if less than this share of the bases in a sample's --reads fits the contigs",
    )


def add_identity_option(group: _ArgumentGroup) -> None:
    group.add_argument(
        "--min-identity",
        type=float,
        metavar="SHARE",
        help="the least identity of a read, from 0 to 1 (default: 0.97, or less where a sample's reads are "
        "damaged or noisy; 0.75 for long reads in --alignments)",
    )


def add_split_options(group: ArgumentParser | _ArgumentGroup) -> None:
    group.add_argument(
        "--split-by",
        metavar="TEXT",
        help="for joined assemblies: keep samples apart, each named in its contigs before this text",
    )
    group.add_argument(
        "--no-split",
        action="store_true",
        help="take all contigs together, even if they are joined assemblies",
    )


def add_binning_options(parser: ArgumentParser) -> None:
    parser.add_argument("--contigs", metavar="FASTA", help="the assembly")
    parser.add_argument("--output", metavar="DIR", help="where to write")
    group = parser.add_argument_group("depth (from --reads, --alignments or --coverage)")
    add_read_options(group)
    group.add_argument(
        "--alignments", nargs="+", metavar="BAM", help="reads mapped to the contigs, a file a sample"
    )
    group.add_argument("--coverage", metavar="TSV", help="depth of each contig in each sample")
    group.add_argument(
        "--names",
        nargs="+",
        metavar="NAME",
        help="the samples of --reads or --alignments (default: the files' names)",
    )
    add_identity_option(group)
    group = parser.add_argument_group("further evidence")
    group.add_argument(
        "--links", nargs="+", metavar="TSV", help="from `mglex coverage --links`, to go with --coverage"
    )
    group.add_argument("--taxonomy", metavar="TSV", help="lineages from `mglex taxonomy`")
    group.add_argument(
        "--markers", metavar="TSV", help="genes from `mglex markers`, in place of a new search"
    )
    group.add_argument(
        "--no-markers", action="store_true", help="do without marker genes: faster, and less exact"
    )
    group = parser.add_argument_group("bins")
    group.add_argument("--min-length", type=int, metavar="BASES", help="shorter contigs stay unbinned")
    group.add_argument("--min-bin-size", type=int, metavar="BASES", help="smaller bins are not reported")
    group.add_argument(
        "--min-probability",
        type=float,
        metavar="P",
        help="a contig that is less sure of its bin stays unbinned",
    )
    add_split_options(group)
    group.add_argument("--prefix", metavar="TEXT", help="name the bins TEXT_bin_1, TEXT_bin_2 and so on")
    group.add_argument("--sample-id", metavar="TEXT", help="the @SampleID of biobox.binning, for AMBER")
    group.add_argument("--no-report", action="store_true", help="leave out report.pdf, which saves a second")
