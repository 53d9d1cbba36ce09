"""Make the methylation example in test-data/: simulated Bismark alignments of two small chromosomes.

Run it from the project's root: python tests/make_methylation_example.py
"""

import textwrap
from pathlib import Path

import numpy as np
import pysam

from mglex_core import api

LENGTHS = {"chr1": 6000, "chrX": 3000}
# A CpG-rich locus, and its methylation on haplotypes 1 and 2 in each of two kinds of cell.
LOCI = {
    "imprinted": ("chr1", 1000, 1200, [[0.03, 0.96], [0.03, 0.96]]),
    "unmethylated": ("chr1", 2800, 3000, [[0.03, 0.03], [0.03, 0.03]]),
    "cell_specific": ("chr1", 4600, 4800, [[0.03, 0.03], [0.96, 0.96]]),
    "methylated": ("chrX", 700, 900, [[0.96, 0.96], [0.96, 0.96]]),
    "half_methylated": ("chrX", 2000, 2200, [[0.5, 0.5], [0.5, 0.5]]),
}
BACKGROUND = 0.9
# Haplotype 2 has the alternative bases. The last one turns the first CpG of a locus into TpG.
VARIANTS = [
    *(("chr1", position, "A", "T") for position in (1025, 1065, 1105, 1145, 1185)),
    ("chrX", 700, "C", "T"),
]
READ_LENGTH, DEPTH = 100, 60


def make_chromosome(chrom, random):
    bases = list(
        "".join(random.choice(list("ACGT"), LENGTHS[chrom], p=[0.3, 0.2, 0.2, 0.3])).replace("CG", "TG")
    )
    cpgs = set(range(30, len(bases) - 30, 140))
    for locus_chrom, start, end, _ in LOCI.values():
        if locus_chrom == chrom:
            cpgs = {site for site in cpgs if not start - 100 < site < end + 100}
            cpgs |= {start, *(site + random.choice([0, 2, 8, 10]) for site in range(start + 20, end, 20))}
    for site in cpgs:
        bases[site : site + 2] = "CG"
    for variant_chrom, position, reference, _ in VARIANTS:
        if variant_chrom == chrom:
            bases[position] = reference
    return "".join(bases)


def convert(chrom, genome, start, end, is_bottom, haplotype, random, second_kind):
    """The molecule's bases after bisulfite, and Bismark's letter for each."""
    cytosine, converted, partner, step = ("G", "A", "C", -1) if is_bottom else ("C", "T", "G", 1)
    changed = {position: base for where, position, _, base in VARIANTS if where == chrom and haplotype == 2}
    cell = random.integers(2) if second_kind is None else int(random.random() < second_kind)
    bases, letters = [], []
    for position in range(start, end):
        base, letter = changed.get(position, genome[position]), "."
        if genome[position] == cytosine:
            letter = "z" if genome[position + step] == partner else "h"
            letter = "x" if letter == "h" and genome[position + 2 * step] == partner else letter
            level = level_at(chrom, position, cell, haplotype) if letter == "z" else 0
            if base == cytosine and random.random() < level:
                letter = "Z"
            else:
                base = converted
        bases.append(base)
        letters.append(letter)
    return "".join(bases), "".join(letters)


def level_at(chrom, position, cell, haplotype):
    for locus_chrom, start, end, levels in LOCI.values():
        if locus_chrom == chrom and start <= position < end:
            return levels[cell][haplotype - 1]
    return BACKGROUND


def make_pair(header, chrom, genome, name, random, second_kind):
    size = int(np.clip(random.normal(190, 35), READ_LENGTH, 300))
    start = int(random.integers(2, len(genome) - size - 2))
    is_bottom, haplotype = random.random() < 0.5, int(random.integers(1, 3))
    bases, letters = convert(chrom, genome, start, start + size, is_bottom, haplotype, random, second_kind)
    is_phased, is_duplicate = random.random() < 0.9, random.random() < 0.03
    for is_right, offset in enumerate((0, size - READ_LENGTH)):
        read = pysam.AlignedSegment(header)
        read.query_name, read.reference_name, read.next_reference_name = name, chrom, chrom
        read.flag = (
            3 | (16 if is_right else 32) | (64 if is_right == is_bottom else 128) | 1024 * is_duplicate
        )
        read.reference_start, read.next_reference_start = start + offset, start + size - READ_LENGTH - offset
        read.mapping_quality, read.cigarstring = 42, f"{READ_LENGTH}M"
        read.template_length = -size if is_right else size
        read.query_sequence = bases[offset : offset + READ_LENGTH]
        read.query_qualities = random.choice([37, 25, 2], READ_LENGTH, p=[0.97, 0.025, 0.005]).tolist()
        read.set_tag("XM", letters[offset : offset + READ_LENGTH])
        read.set_tag("XR", "CT" if read.is_read1 else "GA")
        read.set_tag("XG", "GA" if is_bottom else "CT")
        read.set_tag("HP", haplotype if is_phased else None)
        yield read


def write_example(folder):
    random = np.random.default_rng(1)
    genomes = {chrom: make_chromosome(chrom, random) for chrom in LENGTHS}
    fasta = (f">{chrom}\n{textwrap.fill(bases, 80)}\n" for chrom, bases in genomes.items())
    (folder / "methylation-reference.fasta").write_text("".join(fasta))
    regions = (f"{chrom}\t{start}\t{end}\t{name}\n" for name, (chrom, start, end, _) in LOCI.items())
    (folder / "methylation-regions.bed").write_text("".join(regions))
    vcf = [
        "##fileformat=VCFv4.2",
        *(f"##contig=<ID={chrom},length={length}>" for chrom, length in LENGTHS.items()),
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO",
        *(f"{chrom}\t{position + 1}\t.\t{old}\t{new}\t.\tPASS\t." for chrom, position, old, new in VARIANTS),
    ]
    (folder / "methylation-variants.vcf").write_text("\n".join(vcf) + "\n")

    write_sample(folder / "methylation.bam", genomes, random, None)
    write_sample(folder / "methylation-2.bam", genomes, random, 0.85)
    api.calls(alignments=folder / "methylation.bam", output=folder / "methylation-calls.tsv")
    clusters = api.dpm(calls=folder / "methylation-calls.tsv", regions=folder / "methylation-regions.bed")
    (folder / "methylation-assignments.tsv").write_bytes(clusters.files["assignments.tsv"].read_bytes())


def write_sample(path, genomes, random, second_kind):
    """`second_kind` is the share of that kind of cell; None is one half."""
    sequences = [{"SN": chrom, "LN": length} for chrom, length in LENGTHS.items()]
    header = pysam.AlignmentHeader.from_dict({"HD": {"VN": "1.6", "SO": "coordinate"}, "SQ": sequences})
    chroms = [chrom for chrom, length in LENGTHS.items() for _ in range(length * DEPTH // (2 * READ_LENGTH))]
    reads = [
        read
        for number, chrom in enumerate(chroms, 1)
        for read in make_pair(header, chrom, genomes[chrom], f"read{number}", random, second_kind)
    ]
    with pysam.AlignmentFile(path, "wb", header=header) as bam:
        for read in sorted(reads, key=lambda read: (read.reference_id, read.reference_start)):
            bam.write(read)


if __name__ == "__main__":
    write_example(Path("test-data"))
