"""Small alignment files for tests."""

import gzip
import random
import struct

from mglex_core.io.bam import bgzf

FILTERS_OFF = ("--min-identity", 0, "--trim-ends", 0)
LENGTHS = {"a": 1000, "b": 2000, "007": 400}


def read(name="r", flag=0, contig="a", start=100, cigar="100M", tags="NM:i:0", mapq=60, mate="*", bases="*"):
    fields = [
        name,
        flag,
        contig,
        start + 1,
        mapq,
        cigar,
        mate,
        int(mate != "*"),
        0,
        bases,
        "*",
        *tags.split(),
    ]
    return "\t".join(map(str, fields)) + "\n"


def sam_text(reads, lengths=LENGTHS):
    return (
        "@HD\tVN:1.6\n"
        + "".join(f"@SQ\tSN:{n}\tLN:{length}\n" for n, length in lengths.items())
        + "".join(reads)
    )


def random_reads(seed, count=600):
    rng, reads = random.Random(seed), []
    for number in range(count):
        contig = rng.choice(list(LENGTHS))
        middle = "".join(
            f"{rng.randint(1, 3)}{rng.choice('IDNX')}{rng.randint(1, 40)}{rng.choice('M=')}"
            for _ in range(rng.randrange(3))
        )
        cigar = f"{rng.choice(['', '5S', '9H'])}{rng.randint(30, 90)}M{middle}{rng.choice(['', '7S'])}"
        flag = rng.choice([0, 0, 16, 4, 256, 512, 1024, 2048])
        start = rng.randrange(LENGTHS[contig])  # some run past the end
        reads.append(
            read(
                f"r{number}", flag, contig, start, cigar, f"XZ:Z:x NM:i:{rng.randrange(7)}", rng.randrange(60)
            )
        )
    return reads


def as_bgzf(data, member_size=60_000, level=1):
    members = []
    for start in range(0, len(data), member_size):
        body = gzip.compress(data[start : start + member_size], level)[10:]
        members.append(bgzf.END_MARKER[:16] + struct.pack("<H", len(body) + 17) + body)
    return b"".join(members) + bgzf.END_MARKER
