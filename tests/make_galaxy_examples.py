"""Derive from the binning example its reads, and the files in test-data/ that the wrappers' tests start from.

Run it again when the example or the model's format changes: python tests/make_galaxy_examples.py
"""

import gzip
import tempfile
from pathlib import Path

import polars as pl
import pysam

from mglex_core import api
from mglex_core.metagenome.formats.profiles import read_default_profiles

FOLDER = Path(__file__).resolve().parents[1] / "test-data"
SEEDS_PER_GENOME = 10
# A made-up taxonomy: taxon, parent, rank, name.
TAXA = [
    (1, 1, "no rank", "root"),
    (2, 1, "domain", "Bacteria"),
    (10, 2, "genus", "Alpha"),
    (20, 2, "genus", "Beta"),
    (101, 10, "species", "Alpha one"),
    (102, 10, "species", "Alpha two"),
    (103, 20, "species", "Beta three"),
]


def write(name, frame, header=True):
    frame.write_csv(FOLDER / name, separator="\t", include_header=header)


def write_binnings(genomes):
    """Seeds, and two binnings with the usual faults: both drop short contigs; one joins, one splits."""
    longest = genomes.sort("length", "contig", descending=True).group_by("bin", maintain_order=True)
    write("seeds.tsv", longest.head(SEEDS_PER_GENOME).select("contig", "bin"))
    seeds = longest.head(SEEDS_PER_GENOME).filter(bin="genome_3")
    write("seed-list.txt", seeds.select("contig"), header=False)
    long = genomes.filter(pl.col("length") >= 2500)
    joined = pl.col("bin").replace({"genome_1": "A1", "genome_2": "A1", "genome_3": "A2"})
    write("bins-joined.tsv", long.select("contig", joined), header=False)
    split = pl.col("bin").replace({"genome_1": "B1", "genome_2": "B2", "genome_3": "B3"})
    other_half = (pl.col("bin") == "genome_3") & (pl.int_range(pl.len()) % 2 == 0)
    write(
        "bins-split.tsv",
        long.select("contig", pl.when(other_half).then(pl.lit("B4")).otherwise(split)),
        header=False,
    )


def write_taxonomy(genomes):
    (FOLDER / "taxdump").mkdir(exist_ok=True)
    nodes = (f"{taxon}\t|\t{parent}\t|\t{rank}\t|\n" for taxon, parent, rank, _ in TAXA)
    names = (f"{taxon}\t|\t{name}\t|\t\t|\tscientific name\t|\n" for taxon, _, _, name in TAXA)
    (FOLDER / "taxdump" / "nodes.dmp").write_text("".join(nodes))
    (FOLDER / "taxdump" / "names.dmp").write_text("".join(names))
    taxon = pl.col("bin").str.replace("genome_", "10").alias("taxon")
    kmers = pl.format("{}:{}", taxon, pl.col("length") - 34).alias("kmers")
    write("kraken2.txt", genomes[::2].select(pl.lit("C"), "contig", taxon, "length", kmers), header=False)


def write_reads(alignments):
    """The reads as they were before they were aligned. In the file's order they compress well."""
    records = {}
    with pysam.AlignmentFile(alignments) as file:
        for read in file:
            qualities = pysam.qualities_to_qualitystring(read.get_forward_qualities())
            text = f"@{read.query_name}/{1 + read.is_read2}\n{read.get_forward_sequence()}\n+\n{qualities}\n"
            records.setdefault(read.query_name, ["", ""])[read.is_read2] = text
    for mate, texts in enumerate(zip(*records.values(), strict=True), 1):
        (FOLDER / f"{alignments.stem}_{mate}.fq.gz").write_bytes(
            gzip.compress("".join(texts).encode(), mtime=0)
        )


def write_fasta_bins():
    """Each genome as a file, and a made-up report on them in the layout of CheckM2's."""
    with tempfile.TemporaryDirectory() as folder:
        api.extract(contigs=FOLDER / "contigs.fasta", bins=FOLDER / "truth.tsv", output=folder)
        for path in Path(folder).glob("bins/genome_*.fasta"):
            (FOLDER / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    rows = [("genome_1", 97.5, 0.8), ("genome_2", 71.0, 2.1), ("genome_3", 99.1, 14.3)]
    write("checkm2.tsv", pl.DataFrame(rows, ["Name", "Completeness", "Contamination"], orient="row"))


def write_evidence():
    contigs = FOLDER / "contigs.fasta"
    api.composition(contigs=contigs, output=FOLDER / "composition.tsv")
    api.markers(contigs=contigs, output=FOLDER / "markers.tsv")
    with (FOLDER / "one-marker.hmm").open("wb") as file:
        found = set(pl.read_csv(FOLDER / "markers.tsv", separator="\t")["marker"])
        min((one.hmm for one in read_default_profiles() if one.name in found), key=lambda hmm: hmm.M).write(
            file
        )
    api.taxonomy(
        annotations=FOLDER / "kraken2.txt", taxdump=FOLDER / "taxdump", output=FOLDER / "lineages.tsv"
    )
    api.coverage(alignments=[FOLDER / "sample1.bam"], links=FOLDER / "links.tsv")


def write_rare_inputs():
    """A few lines of each kind of input that the two examples lack."""
    calls = pl.read_csv(FOLDER / "methylation-calls.tsv", separator="\t", infer_schema=False).head(40)
    extractor = [
        f"{row['read']}\t{'-+'[int(call)]}\t{row['chrom']}\t{int(site) + 1}\t{'zZ'[int(call)]}"
        for row in calls.iter_rows(named=True)
        for site, call in zip(row["sites"].split(","), row["calls"], strict=True)
    ]
    texts = {
        "methylation-extractor.tsv": extractor,
        "methylation-matrix.tsv": ["read\ta\tb\tc\td", *(f"r{n}" + f"\t{n % 2}" * 4 for n in range(20))],
        "methylation-segments.tsv": ["segment\tpatterns", "two\t0000:15;1111:15;", "one\t0000:29;0100:1;"],
        "protein-hits.tsv": [
            f"contig_{n}_1\tprotein_{n % 2}\t90\t99\t9\t0\t1\t99\t1\t99\t1e-30\t150" for n in range(1, 61)
        ],
        "protein-taxa.tsv": ["subject\tlineage", "protein_0\tBacteria;Alpha", "protein_1\tBacteria;Beta"],
        "spades.fasta": [">NODE_1_length_8_cov_12.5", "ACGTACGT"],
    }
    for name, lines in texts.items():
        (FOLDER / name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    truth = pl.read_csv(FOLDER / "truth.tsv", separator="\t").filter(pl.col("bin").str.starts_with("genome"))
    for alignments in FOLDER.glob("sample?.bam"):
        write_reads(alignments)
    write_binnings(truth)
    write_taxonomy(truth)
    write_fasta_bins()
    write_evidence()
    write_rare_inputs()
    evidence = {"contigs": FOLDER / "contigs.fasta", "coverage": FOLDER / "coverage.tsv"}
    api.train(**evidence, bins=FOLDER / "seeds.tsv", output=FOLDER / "model.json")
    api.classify(**evidence, model=FOLDER / "model.json", output=FOLDER / "likelihood.tsv")
