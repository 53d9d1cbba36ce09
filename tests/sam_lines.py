"""Small SAM and VCF files, written out line by line."""

GENOME = "AACGTTCGAACGTTCATACGTTAA"
REFERENCE = f">chr1 a description\n{GENOME[:9].lower()}\n{GENOME[9:]}\n"
HEADER = "".join(f"@SQ\tSN:{name}\tLN:50000\n" for name in ("chr1", "chrX", "7", "scaffold_1|a"))
VCF_HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"


def read(bases, *tags, name="r", flag=0, start=0, cigar=None, chrom="chr1", mapq=40, qualities=None):
    fields = name, flag, chrom, start + 1, mapq, cigar or f"{len(bases)}M", "*", 0, 0, bases
    return "\t".join(map(str, [*fields, qualities or "I" * len(bases), *tags])) + "\n"


def bismark(letters, *tags, strand="CT", **fields):
    bases = letters.translate(str.maketrans("Zz.", "CTA" if strand == "CT" else "GAT"))
    return read(bases, f"XM:Z:{letters}", f"XG:Z:{strand}", *tags, **fields)


def vcf(*variants):
    return VCF_HEADER + "".join(
        f"chr1\t{site + 1}\t.\t{old}\t{new}\t.\t{status}\t.\n" for site, old, new, status in variants
    )
