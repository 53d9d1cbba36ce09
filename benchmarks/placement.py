"""Depths from reads, against those of minimap2, `samtools sort` and jgi_summarize_bam_contig_depths.

The first run makes the reads and aligns them, in about ten minutes; see `inputs/read_community.py`.
"""

import re
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import polars as pl
from inputs.read_community import FOLDER, LONG, SHORT, align_command, alignments, assembly, reads
from measure import DATA, MGLEX, community, measure, print_table, score

from mglex_core import api
from mglex_core.io.fasta import read_lengths, write_fasta
from mglex_core.metagenome.formats.coverage import read_coverage

JGI = "jgi_summarize_bam_contig_depths"
INFLATE = """import sys; from isal import igzip
for path in sys.argv[1:]:
    with igzip.open(path) as file:
        while file.read(1 << 18): pass"""
# The contigs, the reads, and minimap2's preset
REAL = [
    ("blobtools/assembly.fna", "blobtools/mapping_1.bam", "sr"),
    ("metabat/contigs.fa", "metabat/contigs-1000.fastq.bam", "sr"),
    ("coverm/ont.ref.fna", "coverm/ont.reads.fq.gz", "map-ont"),
]
# Human reads, whose consensus serves as the assembly
LONG_REAL = [
    ("fibertools/ONT.NAPA.bam", "map-ont"),
    ("nanomethviz/peg3.bam", "map-ont"),
    ("fibertools/sample.bam", "map-hifi"),
]
GROUPS = [*([sample] for sample in [*SHORT, *LONG]), SHORT]


def read_options(samples):
    first, *second = zip(*map(reads, samples), strict=True)
    options = ["--contigs", assembly(samples[0])[0], "--reads", *first]
    return options + (["--mates", *second[0]] if second else [])


def speed(folder):
    """Three samples. Each is aligned alone, as the chain needs."""
    contigs, files = assembly(SHORT[0])[0], [path for sample in SHORT for path in reads(sample)]
    bams, table = [folder / f"{sample}.bam" for sample in SHORT], folder / "jgi.tsv"
    chain = sum(
        measure(*align_command(contigs, reads(sample), "sr", bam)).cpu
        for sample, bam in zip(SHORT, bams, strict=True)
    )
    chain += measure(JGI, "--outputDepth", table, *bams).cpu
    metabat = measure("metabat2", "-t", 1, "--seed", 1, "-i", contigs, "-a", table, "-o", folder / "bin").cpu
    options = [*read_options(SHORT), "--threads", 1, "--output"]
    depths = measure(
        *MGLEX, "coverage", "--links", folder / "links", *options, folder / "depth", repeats=3
    ).cpu
    bins = measure(*MGLEX, "bin", *options, folder / "result", repeats=3).cpu
    rows = [
        ("minimap2, samtools sort, jgi", chain, "coverage", depths),
        ("inflating with gzip", measure("gzip", "-t", *files).cpu, "coverage", depths),
        (
            "inflating with ISA-L",
            measure(sys.executable, "-c", INFLATE, *files, repeats=3).cpu,
            "coverage",
            depths,
        ),
        ("minimap2, samtools sort, jgi, MetaBAT2", chain + metabat, "bin", bins),
    ]
    print_table(
        [
            {"Peer": peer, "CPU s": theirs, "mglex": tool, "its CPU s": ours, "ratio": theirs / ours}
            for peer, theirs, tool, ours in rows
        ]
    )


def threads(folder):
    """On one sample, which is three joined. The large assembly has 281 Mb of other contigs too."""

    def joined(samples):
        for parts in zip(*map(reads, samples), strict=True):
            (folder / parts[0].name).write_bytes(b"".join(part.read_bytes() for part in parts))
            yield folder / parts[0].name

    contigs, large, (first, second) = assembly(SHORT[0])[0], folder / "large.fasta", joined(SHORT)
    large.write_bytes(contigs.read_bytes() + community("1-sample")[0].read_bytes().replace(b">", b">x"))
    cases = {"short": [contigs, first, "--mates", second], "short, large": [large, first, "--mates", second]}
    cases |= {sample: [assembly(sample)[0], *joined([sample] * 3)] for sample in LONG}
    rows = []
    for name, (fasta, *files) in cases.items():
        command = [*MGLEX, "coverage", "--no-split", "--contigs", fasta, "--reads", *files]
        costs, written = [], []
        for count in (1, 2):
            outputs = ["--output", folder / "depth", "--links", folder / "links"]
            costs.append(measure(*command, *outputs, "--threads", count, repeats=3))
            written.append([path.read_bytes() for path in outputs[1::2]])
        rows.append(
            {
                "Reads": name,
                "assembly, Mb": read_lengths(fasta)[1].sum() / 1e6,
                "wall s, 1 thread": costs[0].wall,
                "2 threads": costs[1].wall,
                "speed-up": costs[0].wall / costs[1].wall,
                "peak MB": max(cost.peak_mb for cost in costs),
                "same bytes": written[0] == written[1],
            }
        )
    print_table(rows)


def tables(sample, source):
    """The depths and links of a sample, from `reads` or `alignments`. Delete them to measure again."""
    depth, links = (FOLDER / f"{sample}-{source}-{kind}.tsv" for kind in ("depth", "links"))
    if not depth.exists():
        options = read_options([sample]) if source == "reads" else ["--alignments", alignments(sample)]
        measure(*MGLEX, "coverage", *options, "--output", depth, "--links", links, "--threads", 1)
    return depth, links


def agreement(ours, theirs):
    """By bases, over the contigs that the alignment covers three times or more."""
    ours, theirs = read_coverage(ours), read_coverage(theirs)
    deep = theirs.depth[:, 0] >= min(3, theirs.depth.max() / 2)
    ratios, lengths = ours.depth[deep, 0] / theirs.depth[deep, 0], ours.lengths[deep]
    return {
        "contigs": int(deep.sum()),
        "mean depth": float(np.average(theirs.depth[deep, 0], weights=lengths)),
        "within 10%": np.average(abs(ratios - 1) <= 0.1, weights=lengths),
        "within 3%": np.average(abs(ratios - 1) <= 0.03, weights=lengths),
        "median ratio": float(np.quantile(ratios, 0.5, weights=lengths, method="inverted_cdf")),
    }


def jgi_table(bam, table, identity):
    measure(JGI, "--percentIdentity", identity, "--outputDepth", table, bam)
    return table


def shared_links(ours, theirs):
    ours, theirs = (pl.read_csv(path, separator="\t") for path in (ours, theirs))
    both = (
        ours.join(theirs, ["contig_a", "contig_b"])
        .select(pl.min_horizontal("links", "links_right"))
        .sum()
        .item()
    )
    return {"links found": both / theirs["links"].sum(), "links confirmed": both / ours["links"].sum()}


def depths(folder):
    """jgi's least identity is its default, but for noisy reads, which that would drop."""
    rows = []
    for sample in [*SHORT, *LONG]:
        ours, links = tables(sample, "reads")
        theirs = jgi_table(alignments(sample), folder / "jgi.tsv", 85 if sample == "noisy" else 97)
        rows.append(
            {"Reads": sample} | agreement(ours, theirs) | shared_links(links, tables(sample, "alignments")[1])
        )
    print_table(rows)


def consensus(bam, fasta):
    """In contigs of 10 kb."""
    text = subprocess.check_output(["samtools", "consensus", "-m", "simple", "-c", "0.3", bam])
    stretches = re.findall(rb"[ACGT]{2000,10000}", re.sub(rb"\n(?!>)", b"", text))
    write_fasta(fasta, ((f"c{number}", bases) for number, bases in enumerate(stretches)))
    return fasta


def real(folder):
    rows, bam, ours, formats = [], folder / "aligned.bam", folder / "ours.tsv", DATA / "formats" / "bam"
    cases = [(formats / contigs, formats / source, preset) for contigs, source, preset in REAL]
    for source, preset in LONG_REAL:
        path = DATA / "methylation" / source
        cases.append((consensus(path, folder / f"{path.stem}.fasta"), path, preset))
    for contigs, source, preset in cases:
        fastq = folder / "reads.fq" if source.suffix == ".bam" else source
        if fastq != source:
            script = 'samtools collate -O "$1" "$2" | samtools fastq > "$2"'
            subprocess.run(["sh", "-c", script, "-", source, fastq], check=True, capture_output=True)
        measure(*align_command(contigs, [fastq], preset, bam))
        api.coverage(contigs=contigs, reads=[fastq], output=ours)
        theirs = jgi_table(bam, folder / "jgi.tsv", 75 if preset == "map-ont" else 97)
        rows.append({"Reads": f"{source.parent.name}/{source.name}"} | agreement(ours, theirs))
    print_table(rows)


def bins(folder):
    """From the tables that were kept, so a new search for genomes is compared in a minute."""
    rows = []
    for samples in GROUPS:
        contigs, truth = assembly(samples[0])
        markers, row = folder / f"{contigs.stem}-markers.tsv", {"Reads": ", ".join(samples)}
        if not markers.exists():
            api.markers(contigs=contigs, output=markers)
        for source in ("reads", "alignments"):
            measured, links = zip(*(tables(sample, source) for sample in samples), strict=True)
            api.coverage(tables=measured, output=folder / "depth.tsv")
            api.bin(
                contigs=contigs,
                coverage=folder / "depth.tsv",
                links=links,
                markers=markers,
                output=folder / "result",
            )
            figures = score(truth, folder / "result" / "contig2bin.tsv")
            row[f"from {source}"] = f"{figures['near_complete']} / {figures['medium']}"
        rows.append(row)
    print_table(rows)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (speed, threads, depths, real, bins)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    with tempfile.TemporaryDirectory() as temporary:
        jobs[parser.parse_args().job](Path(temporary))
