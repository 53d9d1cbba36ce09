from argparse import ArgumentParser

DESCRIPTION = """Turn taxonomic annotations of contigs into weighted lineages.
Reads the output of Kraken2, MMseqs2, CAT and taxator-tk, tabular BLAST or DIAMOND hits,
CAMI bioboxes, and tables with the columns 'contig' and 'lineage' or 'taxid'."""
EXAMPLE = "mglex taxonomy --annotations kraken2.txt --taxdump taxdump --output taxonomy.tsv"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--annotations", metavar="FILE", help="the classifier's or aligner's output")
    parser.add_argument("--output", metavar="TSV", help="the table of lineages")
    parser.add_argument(
        "--taxdump", metavar="DIR", help="a folder with nodes.dmp and names.dmp, to resolve numeric taxa"
    )
    parser.add_argument(
        "--subjects", metavar="TSV", help="the lineage or taxid of each subject, for hits that name no taxa"
    )
    parser.add_argument(
        "--proteins",
        action="store_true",
        help="the queries are genes named CONTIG_1, CONTIG_2, as by Prodigal",
    )
