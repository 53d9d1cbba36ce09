"""Make larger stand-ins for the files in test-data/ that the workflows' tests use, once, under SCRATCH."""

import subprocess

import polars as pl
import pysam
import yaml
from inputs.bismark_bam import bismark_bam
from measure import MGLEX, SCRATCH

SIZES = {"usual": 1, "tenfold": 10}
GENOMES, BISULFITE_READS, SEEDS_PER_GENOME = 10, 200_000, 10


def write_binnings(folder):
    """Seeds, and two binnings that drop short contigs: one joins genomes in pairs, and one halves each."""
    truth = pl.read_csv(folder / "truth.tsv", separator="\t").sort("length", "contig", descending=True)
    long = truth.filter(pl.col("length") >= 2500)
    number = pl.col("bin").rank("dense")
    tables = {
        "bins-joined.tsv": long.with_columns(bin=pl.format("A{}", number // 2)),
        "bins-split.tsv": long.with_columns(bin=pl.format("B{}_{}", number, pl.int_range(pl.len()) % 2)),
        "seeds.tsv": truth.group_by("bin", maintain_order=True).head(SEEDS_PER_GENOME),
    }
    for name, table in tables.items():
        table.select("contig", "bin").write_csv(folder / name, separator="\t")
    seeds = tables["seeds.tsv"].filter(bin="genome_3")
    seeds.select("contig").write_csv(folder / "seed-list.txt", include_header=False)


def make(folder, scale):
    design = {"synthetic": {"count": GENOMES * scale, "size": 1_000_000}, "depth": 3, "alignments": True}
    community = folder.with_suffix(".yml")
    community.write_text(yaml.safe_dump(design))
    options = ["--community", community, "--seed", "11", "--output", folder]
    subprocess.run([*MGLEX, "simulate", *options], check=True)
    write_binnings(folder)
    for bam in folder.glob("sample*.bam"):
        first, second = (bam.with_name(f"{bam.stem}_{mate}.fq.gz") for mate in (1, 2))
        pysam.sort("-n", "-o", str(folder / "by-name"), str(bam))
        pysam.fastq("-1", str(first), "-2", str(second), str(folder / "by-name"))
    for name in ("methylation-2.bam", "methylation.bam"):  # two samples with the same reads
        (folder / name).symlink_to(bismark_bam(BISULFITE_READS * scale))


if __name__ == "__main__":
    (SCRATCH / "workflows").mkdir(parents=True, exist_ok=True)
    for size, scale in SIZES.items():
        if not (SCRATCH / "workflows" / size / "methylation.bam").exists():
            make(SCRATCH / "workflows" / size, scale)
