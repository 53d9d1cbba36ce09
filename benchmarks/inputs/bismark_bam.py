"""A large simulated Bismark BAM file, made once and kept under SCRATCH.

Paired reads of 100 bases at 25-fold depth, with Bismark's tags and falling qualities. One base in a hundred
starts a CpG, methylated in 85% of reads. Each 20 kb has a CpG-rich island; every fourth island is bipolar and
the others are unmethylated. `truth.bed`, beside the BAM file, lists the bipolar ones.
"""

import struct

import numba
import numpy as np
import pysam
from measure import SCRATCH

READ_LENGTH, DEPTH, CHROMOSOMES = 100, 25, 4
ISLAND_SPACING, ISLAND_LENGTH = 20_000, 400
A, C, G, T = 1, 2, 4, 8  # as in BAM
LETTERS = np.frombuffer(b"=ACMGRSVT", np.uint8)
NAME = np.frombuffer(b"HISEQ:376:HL7JTCCXY:4:", np.uint8)
NM_TAG, MD_TAG, XM_TAG = (np.frombuffer(tag, np.uint8) for tag in (b"NMC", b"MDZ", b"XMZ"))
CONVERSIONS = np.frombuffer(b"XRZCT\0XRZGA\0XGZCT\0XGZGA\0", np.uint8).reshape(4, 6)
CONTEXTS = np.frombuffer(b"zxh.", np.uint8)
RECORDS_AT_ONCE = 100_000


def bismark_bam(reads=5_000_000, *, by_position=True):
    """The file's path. Unless sorted by position, it is in Bismark's own order: pairs at random."""
    folder = SCRATCH / f"bismark-{reads}"
    path = folder / ("sorted.bam" if by_position else "unsorted.bam")
    if path.exists():
        return path
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    length = reads * READ_LENGTH // DEPTH // CHROMOSOMES
    genome, levels = make_genome(length, random)
    write_truth(folder / "truth.bed", length)

    sizes = random.gamma(8, 30, reads // 2).clip(READ_LENGTH, 500).astype(np.int64)
    starts = random.integers(0, CHROMOSOMES, len(sizes)) * length + random.integers(
        2, length - 502, len(sizes)
    )
    order = np.arange(2 * len(sizes))  # of the left and right read of each pair
    if by_position:
        order = np.argsort(np.column_stack([starts, starts + sizes - READ_LENGTH]).ravel(), kind="stable")
    partial, buffer = path.with_suffix(".partial"), np.empty(RECORDS_AT_ONCE * 700, np.uint8)
    with pysam.BGZFile(str(partial), "wb") as bam:
        bam.write(header(length, by_position))
        for first in range(0, len(order), RECORDS_AT_ONCE):
            chosen = order[first : first + RECORDS_AT_ONCE]
            bam.write(
                buffer[: write_records(buffer, chosen, starts, sizes, genome, levels, length)].tobytes()
            )
    return partial.replace(path)


def make_genome(length, random):
    """The bases of all chromosomes in a row, and each position's methylation in two kinds of cell."""
    size = length * CHROMOSOMES
    genome = random.choice(np.array([A, C, G, T], np.uint8), size, p=[0.3, 0.2, 0.2, 0.3])
    island, offset = np.divmod(np.arange(size) % length - ISLAND_SPACING // 2, ISLAND_SPACING)
    in_island = offset < ISLAND_LENGTH
    cpgs = np.flatnonzero((genome[:-1] == C) & (genome[1:] == G) & ~in_island[:-1])
    genome[cpgs[random.random(len(cpgs)) < 0.75]] = T
    added = 2 * np.flatnonzero(in_island[:-1:2] & (random.random(size // 2) < 0.1))
    genome[added], genome[added + 1] = C, G
    levels = np.tile(np.where(in_island, 0.03, 0.85).astype(np.float32), (2, 1))
    levels[1, in_island & (island % 4 == 0)] = 0.95
    return genome, levels


def write_truth(path, length):
    starts = range(ISLAND_SPACING // 2, length - ISLAND_LENGTH, 4 * ISLAND_SPACING)
    rows = (
        f"chr{chrom + 1}\t{start}\t{start + ISLAND_LENGTH}\n"
        for chrom in range(CHROMOSOMES)
        for start in starts
    )
    path.write_text("".join(rows))


def header(length, by_position):
    names = [f"chr{number + 1}".encode() for number in range(CHROMOSOMES)]
    text = b"@HD\tVN:1.0\tSO:%b\n" % (b"coordinate" if by_position else b"unsorted")
    text += b"".join(b"@SQ\tSN:%b\tLN:%d\n" % (name, length) for name in names)
    entries = (struct.pack(f"<i{len(name) + 1}si", len(name) + 1, name, length) for name in names)
    return b"BAM\1" + struct.pack("<i", len(text)) + text + struct.pack("<i", len(names)) + b"".join(entries)


@numba.njit
def chance(first, second):
    """A uniform number that depends only on its arguments, so that mates and both orders agree."""
    state = np.uint64(first) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(second)
    for factor in (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)):
        state = (state ^ (state >> np.uint64(29))) * factor
    return (state >> np.uint64(11)) / 2.0**53


@numba.njit
def put(buffer, at, values):
    for index in range(len(values)):
        buffer[at + index] = values[index]
    return at + len(values)


@numba.njit
def put_integer(buffer, at, value, size):
    for byte in range(size):
        buffer[at + byte] = value >> 8 * byte & 255
    return at + size


@numba.njit
def put_digits(buffer, at, value):
    digits = 1
    while value >= 10**digits:
        digits += 1
    for place in range(digits):
        buffer[at + digits - 1 - place] = 48 + value // 10**place % 10
    return at + digits


@numba.njit
def sequence_read(read, start, is_reverse, is_bottom, genome, levels, bases, qualities, contexts):
    pair, step = read // 2, -1 if is_bottom else 1
    cytosine, converted, partner = (G, A, C) if is_bottom else (C, T, G)
    cell, decay = int(chance(pair, 1) < 0.5), 0.02 + 0.5 * chance(read, 2) ** 3
    for index in range(READ_LENGTH):
        position, cycle = start + index, READ_LENGTH - index if is_reverse else index
        bases[index], contexts[index] = genome[position], CONTEXTS[3]
        if genome[position] == cytosine:
            context = (
                0
                if genome[position + step] == partner
                else 1
                if genome[position + 2 * step] == partner
                else 2
            )
            is_methylated = chance(pair, position + 1000) < (0.005 if context else levels[cell, position])
            bases[index] = cytosine if is_methylated else converted
            contexts[index] = CONTEXTS[context] - 32 * is_methylated
        luck = chance(read, index + 10)
        is_poor = luck < 0.05 + decay * cycle / READ_LENGTH
        qualities[index] = 41 - int(39 * chance(read, index + 200) ** 3) if is_poor else 41 - 4 * (luck > 0.8)


@numba.njit
def write_records(buffer, reads, starts, sizes, genome, levels, length):
    bases, qualities, contexts = np.empty((3, READ_LENGTH), np.uint8)
    at = 0
    for read in reads:
        pair, is_right = read // 2, read % 2
        is_bottom, gap = int(chance(pair, 0) < 0.5), sizes[pair] - READ_LENGTH
        start, mate_start = starts[pair] + gap * is_right, starts[pair] + gap * (1 - is_right)
        sequence_read(read, start, is_right, is_bottom, genome, levels, bases, qualities, contexts)
        flag = 3 + (16 if is_right else 32) + (64 if is_right == is_bottom else 128)
        record, at = at, put(buffer, at + 36, NAME)
        at = put_digits(
            buffer, put_integer(buffer, put_digits(buffer, at, 1101 + pair // 30_000), 58, 1), pair
        )
        at = put_integer(buffer, at, 0, 1)
        mapq = 42 if chance(pair, 3) < 0.85 else int(40 * chance(pair, 4))
        fixed = (
            start // length,
            start % length,
            (at - record - 36) + (mapq << 8) + (4681 + (start % length >> 14) << 16),
            1 + (flag << 16),
            READ_LENGTH,
            start // length,
            mate_start % length,
            sizes[pair] * (1 - 2 * is_right),
        )
        for field in range(8):
            put_integer(buffer, record + 4 + 4 * field, fixed[field], 4)
        at = put_integer(buffer, at, READ_LENGTH << 4, 4)
        for index in range(0, READ_LENGTH, 2):
            at = put_integer(buffer, at, 16 * bases[index] + bases[index + 1], 1)
        edits = put(buffer, put(buffer, at, qualities), NM_TAG)
        at, matches, buffer[edits] = put(buffer, edits + 1, MD_TAG), 0, 0
        for index in range(READ_LENGTH):
            matches += 1
            if bases[index] != genome[start + index]:
                at = put_integer(
                    buffer, put_digits(buffer, at, matches - 1), LETTERS[genome[start + index]], 1
                )
                matches, buffer[edits] = 0, buffer[edits] + 1
        at = put_integer(buffer, put_digits(buffer, at, matches), 0, 1)
        at = put_integer(buffer, put(buffer, put(buffer, at, XM_TAG), contexts), 0, 1)
        at = put(buffer, put(buffer, at, CONVERSIONS[is_right ^ is_bottom]), CONVERSIONS[2 + is_bottom])
        put_integer(buffer, record, at - record - 4, 4)
    return at


if __name__ == "__main__":
    print(bismark_bam(), bismark_bam(by_position=False), sep="\n")
