from argparse import ArgumentParser

DESCRIPTION = """Put each read's cluster from `mglex dpm` into the tag cl of a sorted BAM file.
In IGV, choose "Group alignments by", then "tag", and type cl."""
EXAMPLE = (
    "mglex tag --alignments methylation.bam --assignments methylation-assignments.tsv --output tagged.bam"
)


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--alignments", metavar="BAM", help="the reads that the calls were made from: BAM, SAM or CRAM")
    add("--assignments", metavar="TSV", help="assignments.tsv of `mglex dpm`")
    add("--output", metavar="BAM", help="all alignments, sorted; an index is written beside it")
    add("--name", metavar="NAME", help="the sample's name among several, if it is not the file's own")
    add("--region", nargs="+", metavar="NAME", help="use only the clusters of these regions of the table")
    add("--reference", metavar="FASTA", help="the genome; needed for CRAM")
