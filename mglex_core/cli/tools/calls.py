from argparse import ArgumentParser

from mglex_core.methylation.calling.calls import HYDROXYMETHYL_CHOICES, MODIFICATIONS

DESCRIPTION = """List the methylation calls of each sequenced fragment, or its alleles at known variants.
Mates are joined and the two strands are pooled. The alignments may be in any order."""
EXAMPLE = "mglex calls --alignments methylation.bam --output calls.tsv"
TYPED_REGION = "files, or like chr7:6,728,500-6,731,500"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--alignments",
        nargs="+",
        metavar="BAM",
        help="a file for each sample: BAM, SAM or CRAM, or text from Bismark's methylation extractor",
    )
    parser.add_argument("--output", metavar="TSV", help="the table of calls")
    parser.add_argument(
        "--regions", nargs="+", metavar="BED", help=f"keep only the calls in these regions; {TYPED_REGION}"
    )
    parser.add_argument(
        "--sites", metavar="VCF", help="call alleles at these variants, not methylation: 0 is REF, 1 is ALT"
    )
    add_call_options(parser)


def add_call_options(parser: ArgumentParser) -> None:
    """One option for each field of `CallOptions`."""
    add = parser.add_argument_group("samples").add_argument
    add(
        "--names", nargs="+", metavar="NAME", help="one for each file of alignments, in place of its own name"
    )
    add(
        "--read-groups", action="store_true", help="make each read group a sample, to see the effect of a run"
    )

    add = parser.add_argument_group("from alignments to calls").add_argument
    add("--modification", choices=tuple(MODIFICATIONS), help="all but 5mC need MM tags")
    add(
        "--motif",
        nargs="+",
        metavar="MOTIF:OFFSET",
        help="IUPAC letters and the modified base's place from 0, like GATC:1, HCG:1, GCH:1, CHG:0 or CHH:0",
    )
    add(
        "--reference",
        metavar="FASTA",
        help="the genome; needed for CRAM, extractor text, and bisulfite reads without XM tags",
    )
    add(
        "--variants",
        metavar="VCF",
        help="the sample's variants: masks them, and tells allele- from cell-specific methylation",
    )
    add("--mask", metavar="VCF", help="leave out CpGs that these variants change, as C/T variants do")
    add("--min-mapq", type=int, metavar="Q", help="the lowest mapping quality")
    add("--min-base-quality", type=int, metavar="Q", help="the lowest base quality; not for MM/ML calls")
    add(
        "--keep-duplicates",
        action="store_true",
        help="use flagged duplicates, and the single strands of duplex reads",
    )
    add("--trim-start", type=int, metavar="N", help="bases to ignore at each read's 5' end")
    add("--trim-end", type=int, metavar="N", help="bases to ignore at each read's 3' end")
    add("--trim-start-r2", type=int, metavar="N", help="in place of --trim-start for read 2")
    add("--trim-end-r2", type=int, metavar="N", help="in place of --trim-end for read 2")

    add = parser.add_argument_group("Nanopore and PacBio reads (MM and ML tags)").add_argument
    add("--min-confidence", type=float, metavar="P", help="the lowest probability of the state called")
    add("--hydroxymethyl", choices=HYDROXYMETHYL_CHOICES, help="what 5hmC counts as")
    add(
        "--unlisted-unknown",
        action="store_true",
        help="for old files whose MM tags have neither '?' nor '.': unlisted bases get no call",
    )
