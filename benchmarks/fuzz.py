"""Mutation fuzzing of our own parsers, on the files in test-data/, with bounds checks in the compiled code.

    python benchmarks/fuzz.py coverage-bam --minutes 10

A mutated input must be read or be refused with an InputError. Any other exception or a numeric warning is a
finding, and its input is kept. A hang or a crash ends the run, and leaves its input as `current`.
"""

# ruff: noqa: E402
import argparse
import faulthandler
import gzip
import logging
import os
import random
import re
import shutil
import struct
import sys
import time
import traceback
import warnings
from array import array
from collections import Counter
from pathlib import Path

from measure import ROOT, SCRATCH, print_table

# numba reads these on import. Its cache knows neither of bounds checks nor of edits to called kernels.
FOLDER = SCRATCH / "fuzz" / f"run-{os.getpid()}"
os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(FOLDER / "numba"), "POLARS_MAX_THREADS": "1"}

import pysam

from mglex_core import api
from mglex_core.formats import (
    bed,
    bgzf,
    bins,
    calls,
    composition,
    likelihood,
    links,
    markers,
    matrix,
    model,
    segments,
    vcf,
)

EXAMPLE = ROOT / "test-data"
OUTPUT = FOLDER / "output"
HANG_SECONDS = 60
EDGE_NUMBERS = [
    0,
    1,
    2,
    15,
    16,
    31,
    32,
    127,
    128,
    255,
    256,
    32767,
    65535,
    2**28 - 1,
    2**31 - 1,
    2**31,
    2**32 - 1,
]
EDGE_CELLS = [
    *b"0 -1 1e400 1e-400 nan inf NA 1,5 1.5 99999999999999999999 2147483648 * . [] {} null true".split(),
    *(bytes([byte]) for byte in b"\0\t\n\r \"'#@>,;:=\\\xff"),
    b"",
    "\ufeff\u2028\u00b2\u0130".encode(),
]


def mutate_bytes(data, rng):
    place = rng.randrange(len(data) + 1)
    span, size = rng.choice([1, 1, 2, 4, 30]), rng.choice([1, 2, 4])
    match rng.randrange(7):
        case 0:
            data[place : place + 1] = rng.randbytes(1)
        case 1 | 2:
            data[place : place + size] = struct.pack("<I", rng.choice(EDGE_NUMBERS))[:size]
        case 3:
            data[place : place + 1] = [rng.choice(b"AcCsSiIfZHB0123456789,;+-?.mh")]
        case 4:
            del data[place : place + span]
        case 5:
            data[place:place] = data[rng.randrange(len(data) + 1) :][:span]
        case 6:
            del data[place:]


def mutate_text(seed, rng):
    parts = re.split(rb"([\t\n,;: ])", seed)
    for _ in range(rng.randint(1, 3)):
        # Headers decide the most, so the start gets half of the changes.
        place = rng.randrange(min(len(parts), rng.choice([30, len(parts)])))
        parts[place] = rng.choice(
            [rng.choice(EDGE_CELLS), rng.choice(parts), parts[place] * rng.choice([2, 300])]
        )
    data = bytearray(b"".join(parts))
    if rng.random() < 0.3:
        mutate_bytes(data, rng)
    if rng.random() < 0.05:
        data = bytearray(gzip.compress(data))
        mutate_bytes(data, rng)
    return bytes(data)


def mutate_bam(seed, rng):
    """Beneath the compression, and mostly with each record's size mended, so that the walk gets far."""
    header, records = bytearray(seed[0]), [bytearray(record) for record in seed[1]]
    for _ in range(rng.randint(1, 3)):
        mutate_bytes(header if rng.random() < 0.05 else rng.choice(records), rng)
    if rng.random() < 0.5:  # the last record has no neighbour to hide a read past its end
        changed = [bytes(record) != old for record, old in zip(records, seed[1], strict=True)]
        records = records[: changed.index(True) + 1] if any(changed) else records
    raw = header + b"".join(struct.pack("<I", len(record)) + record for record in records)
    if rng.random() < 0.1:
        mutate_bytes(raw, rng)
    data, size = bytearray(), rng.choice([300, 60_000])
    for start in range(0, len(raw), size):
        member = gzip.compress(raw[start : start + size], 0)[10:]
        data += bgzf.END_MARKER[:16] + struct.pack("<H", len(member) + 17) + member
    data += bgzf.END_MARKER
    if rng.random() < 0.05:
        mutate_bytes(data, rng)
    return bytes(data)


def bam_seeds(name, *changes):
    """The header and first records of a file: as they are, and after each change."""
    for change in (lambda read: None, *changes):
        with pysam.AlignmentFile(EXAMPLE / name) as source:
            with pysam.AlignmentFile(FOLDER / "seed.bam", "wb", template=source) as target:
                for read in source.head(12):
                    change(read)
                    target.write(read)
            with pysam.AlignmentFile(FOLDER / "header.bam", "wb", template=source):
                pass
        header, raw = (gzip.decompress((FOLDER / file).read_bytes()) for file in ("header.bam", "seed.bam"))
        records, place = [], len(header)
        while place < len(raw):
            start, place = place + 4, place + 4 + struct.unpack_from("<I", raw, place)[0]
            records.append(raw[start:place])
        yield header, records


def as_split_read(read):
    read.flag &= 16
    read.cigarstring = f"3H5S10=2I1X3D9N{read.query_length - 18}M"
    for tag, value in (("NM", None), ("MD", "10A0^ACG70"), ("SA", "x,1,+,5M,60,0;")):
        read.set_tag(tag, value)


def with_cigar_in_tag(read):
    read.set_tag("CG", array("I", [length << 4 | operation for operation, length in read.cigartuples]))
    read.cigarstring = f"{read.query_length}S{read.reference_length}N"


def with_modifications(read):
    count = min(read.get_forward_sequence().count("C"), 6)
    read.flag &= 16
    read.set_tags(
        [("MM", f"C+mh?{',0' * count};A+a.,1;"), ("ML", array("B", [250, 2] * count + [9])), ("HP", 1)]
    )


def with_strand_only(read):
    read.set_tags([("YD", "r" if read.get_tag("XG") == "GA" else "f")])


def head(path, lines=25):
    return b"".join(Path(path).read_bytes().splitlines(keepends=True)[:lines])


def made(tool, **options):
    """The output of a tool, as a seed for the reader of that output."""
    getattr(api, tool)(output=FOLDER / tool, threads=1, **options)
    return FOLDER / tool


def tabs(*tables):
    return [table.replace("|", "\t").replace("/", "\n").encode() + b"\n" for table in tables]


def alignment_target(name, run, *changes):
    seeds = list(bam_seeds(name, as_split_read, with_cigar_in_tag, *changes))

    def read(path, rng):
        bgzf.PIECE_SIZE = rng.choice([200, 1 << 22])
        run(path, rng)

    return [(seed, mutate_bam, read) for seed in seeds]


def text_target(*groups):
    return [
        (seed, mutate_text, lambda path, _, run=run: run(path)) for run, seeds in groups for seed in seeds
    ]


def run_coverage(path, rng):
    identity = rng.choice([None, 0])
    api.coverage(alignments=[path], output=OUTPUT, links=FOLDER / "links", min_identity=identity, threads=2)


def run_calls(path, rng):
    reference, variants = EXAMPLE / "methylation-reference.fasta", EXAMPLE / "methylation-variants.vcf"
    options = rng.choice([{}, {"reference": reference, "trim_end": 3}, {"sites": variants}])
    api.calls(alignments=path, output=OUTPUT, threads=1, **options)


def sequence_target():
    seeds = [
        b">a_length_9_cov_2.5 note\nACGTNacgt\nRYK\n\n>b multi=3.0\r\nAC\r\n>c\n",
        head(EXAMPLE / "contigs.fasta"),
    ]
    return text_target(
        (lambda path: api.composition(contigs=path, output=OUTPUT, kmer=3, threads=1), seeds),
        (lambda path: api.coverage(contigs=path, output=OUTPUT, threads=1), seeds[:1]),
    )


def binning_target():
    evidence = {"composition": made("composition", contigs=EXAMPLE / "contigs.fasta", kmer=2)}
    evidence["coverage"] = EXAMPLE / "coverage.tsv"
    trained = made("train", bins=EXAMPLE / "truth.tsv", **evidence)
    depths = tabs(
        "contigName|contigLen|totalAvgDepth|x|x-var/a|900|1.5|1.5|3/b|800|0|0|0",
        "a.concoct_part_0|1.5/a.concoct_part_1|2",
        "Contig|x Mean|x Length|x Variance/a|1.5|900|2/b|0|800|0",
        "chrom|length|bases|mean/a|900|90|0.1/total|900|90|0.1",
        "#rname|startpos|endpos|meandepth/a|1|900|1.5",
    )
    binnings = tabs(
        "@Version:0.9.1/@SampleID:s/@@SEQUENCEID|BINID/a|1/b|2", "clustername|contigname/1|a", "a,0/b,1"
    )
    lineages = tabs("contig|lineage|weight/a|A;B;C|2/b|A|1", "C|a|2|900|2:5 0:1/U|b|0|800|0:9")
    return text_target(
        (
            lambda path: api.coverage(tables=[path], output=OUTPUT, threads=1),
            [head(evidence["coverage"]), *depths],
        ),
        (bins.read_bins, [head(EXAMPLE / "truth.tsv"), *binnings]),
        (lambda path: api.taxonomy(annotations=path, output=OUTPUT, threads=1), lineages),
        (composition.read_composition, [head(evidence["composition"])]),
        (lambda path: links.read_links([path]), tabs("contig_a|contig_b|links/a|b|3/c|a|1")),
        (markers.read_markers, tabs("contig|marker|start|end|strand|score/a|COG0012|10|900|+|55.5")),
        (likelihood.read_likelihoods, [head(made("classify", model=trained, **evidence))]),
        (model.read_model, [trained.read_bytes()]),
    )


def read_segments(path):
    for rows, window in segments.read_segment_rows([path]):
        segments.parse_segments(rows, window)


def methylation_target():
    return text_target(
        (lambda path: list(calls.read_calls(path, FOLDER)), [head(EXAMPLE / "methylation-calls.tsv")]),
        (bed.read_bed, [head(EXAMPLE / "methylation-regions.bed")]),
        (lambda path: vcf.read_variants(path, ["chr1"]), [head(EXAMPLE / "methylation-variants.vcf")]),
        (matrix.read_matrix, tabs("read|1|2|3/a|0|1|/b|1|1|0")),
        (read_segments, tabs("segment|patterns/a|0000:8;1111:5;/b|0101:2;")),
    )


TARGETS = {
    "coverage-bam": lambda: alignment_target("sample1.bam", run_coverage),
    "calls-bam": lambda: alignment_target("methylation.bam", run_calls, with_modifications, with_strand_only),
    "fasta": sequence_target,
    "binning-tables": binning_target,
    "methylation-tables": methylation_target,
}


def fuzz(target, minutes, seed):
    cases, rng, current = TARGETS[target](), random.Random(seed), FOLDER / "current"
    outcomes, findings = Counter(read=0, refused=0, failed=0), set()
    deadline = time.monotonic() + 60 * minutes
    while time.monotonic() < deadline:
        original, mutate, read = rng.choice(cases)
        current.write_bytes(mutate(original, rng))
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            read(current, rng)
            outcomes["read"] += 1
        except api.InputError:
            outcomes["refused"] += 1
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in polars is no Exception
            outcomes["failed"] += 1
            frame = [
                frame
                for frame in traceback.extract_tb(error.__traceback__)
                if "site-packages" not in frame.filename
            ][-1]
            place = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            if place not in findings:
                findings.add(place)
                kept = shutil.copy(current, FOLDER / f"finding-{len(findings)}")
                print(f"{kept}: {place}: {str(error)[:200]}", file=sys.stderr)
    faulthandler.cancel_dump_traceback_later()
    return {"target": target, "minutes": minutes, "inputs": outcomes.total(), **outcomes}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("targets", nargs="+", choices=TARGETS)
    parser.add_argument("--minutes", type=float, default=10, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    print(f"working in {FOLDER}", file=sys.stderr)
    faulthandler.enable()
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    results = [fuzz(target, options.minutes, options.seed) for target in options.targets]
    print_table(results)
    if any(result["failed"] for result in results):
        sys.exit(1)
    shutil.rmtree(FOLDER)


if __name__ == "__main__":
    main()
