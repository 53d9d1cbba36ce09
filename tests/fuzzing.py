"""Mutation fuzzing of our own parsers, in the current folder: the seeds, the mutations and the readers.

`test_fuzzing.py` runs a few cases of each target, and `benchmarks/fuzz.py` runs them for minutes.
"""

import gzip
import io
import re
import shutil
import struct
from array import array
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pysam
from made_alignments import as_bgzf
from made_reads import fasta, fastq, reverse
from metagenome.evidence import test_taxonomy
from metagenome.formats import test_bins, test_coverage_tables

from mglex_core import api
from mglex_core.io import bed, text, vcf
from mglex_core.io import fastq as fastq_files
from mglex_core.io.bam import bgzf
from mglex_core.io.fasta import read_fasta, write_fasta
from mglex_core.metagenome.formats import (
    bins,
    community,
    composition,
    likelihood,
    links,
    markers,
    model,
    profiles,
    taxdump,
)
from mglex_core.methylation.formats import calls, matrix, segments

EXAMPLE = Path(__file__).resolve().parents[1] / "test-data"
INPUT, OUTPUT = Path("current"), Path("results", "output")
EDGE_NUMBERS = [0, 1, 2, 16, 32, 128, 256, 2**31, *(2**bits - 1 for bits in (4, 5, 7, 8, 15, 16, 28, 31, 32))]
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
            [rng.choice(EDGE_CELLS), rng.choice(parts), parts[place][:9999] * rng.choice([2, 300])]
        )
    data = bytearray(b"".join(parts))
    if rng.random() < 0.3:
        mutate_bytes(data, rng)
    if rng.random() < 0.05:
        data = bytearray(gzip.compress(data, mtime=0))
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
    data = bytearray(as_bgzf(raw, rng.choice([300, 60_000]), level=0))
    if rng.random() < 0.05:
        mutate_bytes(data, rng)
    return bytes(data)


def bam_seeds(name, *changes):
    """The header and first records of a file: as they are, and after each change."""
    for change in (lambda read: None, *changes):
        with pysam.AlignmentFile(EXAMPLE / name) as source:
            with pysam.AlignmentFile("seed.bam", "wb", template=source) as target:
                for read in source.head(12):
                    change(read)
                    target.write(read)
            with pysam.AlignmentFile("header.bam", "wb", template=source):
                pass
        header, raw = (gzip.decompress(Path(file).read_bytes()) for file in ("header.bam", "seed.bam"))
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
    getattr(api, tool)(output=Path(tool), threads=1, **options)
    return Path(tool)


def tabs(*tables):
    return [table.replace("|", "\t").replace("/", "\n").encode() + b"\n" for table in tables]


def alignment_target(name, run, *changes):
    seeds = list(bam_seeds(name, as_split_read, with_cigar_in_tag, *changes))

    def read(path, rng):
        with patch.object(bgzf, "PIECE_SIZE", rng.choice([200, 1 << 22])):
            run(path, rng)

    return [(seed, mutate_bam, read) for seed in seeds]


def text_target(*groups):
    def read(run, path, rng):
        with patch.object(text, "BLOCK_SIZE", rng.choice([1024, 1 << 20])):
            run(path)

    return [(seed, mutate_text, partial(read, run)) for run, seeds in groups for seed in seeds]


def run_coverage(path, rng):
    identity = rng.choice([None, 0])
    api.coverage(
        alignments=[path], output=OUTPUT, links=OUTPUT.with_name("links"), min_identity=identity, threads=2
    )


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


def reads_target():
    bases = next(read_fasta(EXAMPLE / "contigs.fasta")).bases[0].decode()
    write_fasta("assembly", [("x:a", bases[:1500].encode()), ("y:a", bases[700:2000].encode())])
    pair = fastq([bases[:90]], "r/1") + fastq([reverse(bases[1400:1550])], "r/2")
    Path("mates").write_text(pair)

    def read(path, rng):
        options = rng.choice([{}, {"mates": ["mates"]}, {"split_by": ":"}])
        with patch.object(fastq_files, "BLOCK_SIZE", rng.choice([200, 1 << 16])):
            api.coverage(
                contigs="assembly",
                reads=[path],
                output=OUTPUT,
                links=OUTPUT.with_name("links"),
                threads=2,
                **options,
            )

    seeds = [pair, pair + fastq([bases[:2000]]), fasta([bases[500:600], f"{bases[:300]}\n{bases[300:900]}"])]
    return [(seed.encode(), mutate_text, read) for seed in seeds]


def binning_target():
    depths = [test_coverage_tables.tabs(kind[0]).encode() for kind in test_coverage_tables.KINDS.values()]
    binnings = [form.encode() for form in test_bins.FORMS.values()]
    lineages = [form.encode() for form, _ in (test_taxonomy.NUMBERED | test_taxonomy.NAMED).values()]
    counts = made("composition", contigs=EXAMPLE / "contigs.fasta", kmer=2)
    genes = made("markers", contigs=EXAMPLE / "marker-genes.fasta")
    # The repeats give readers with one form their share of the cases.
    return text_target(
        (lambda path: api.coverage(tables=[path], output=OUTPUT, threads=1), depths),
        (bins.read_bins, binnings),
        (lambda path: bins.read_bins(path, ["007", "NA"]), binnings),
        (lambda path: api.taxonomy(annotations=path, output=OUTPUT, threads=1), lineages),
        (composition.read_composition, [head(counts)] * 5),
        (lambda path: links.read_links([path]), tabs("contig_a|contig_b|links/a|b|3/c|a|1") * 5),
        (markers.read_markers, [head(genes)] * 5),
        (likelihood.read_likelihoods, [head(EXAMPLE / "likelihood.tsv")] * 10),
    )


def taxdump_group(member):
    def read(path):
        shutil.copytree(EXAMPLE / "taxdump", "taxdump", dirs_exist_ok=True)
        shutil.copy(path, Path("taxdump", member))
        taxdump.resolve_taxa("taxdump", range(2000))

    return read, [head(EXAMPLE / "taxdump" / member)]


def settings_target():
    evidence = {"coverage": EXAMPLE / "coverage.tsv"}
    evidence["composition"] = made("composition", contigs=EXAMPLE / "contigs.fasta", kmer=2)
    shortest = io.BytesIO()
    min((profile.hmm for profile in profiles.read_default_profiles()), key=lambda hmm: hmm.M).write(shortest)
    return text_target(
        (model.read_model, [made("train", bins=EXAMPLE / "truth.tsv", **evidence).read_bytes()]),
        (profiles.read_profiles, [shortest.getvalue()]),
        (community.read_community, [head(EXAMPLE / "community.yml")]),
        *map(taxdump_group, ("nodes.dmp", "names.dmp")),
    )


def read_segments(path):
    for rows, window in segments.read_segment_rows([path]):
        segments.parse_segments(rows, window, allow_holes=True)


def methylation_target():
    return text_target(
        (lambda path: list(calls.read_calls(path, Path.cwd())), [head(EXAMPLE / "methylation-calls.tsv")]),
        (bed.read_bed, [head(EXAMPLE / "methylation-regions.bed")]),
        (lambda path: vcf.read_variants(path, ["chr1"]), [head(EXAMPLE / "methylation-variants.vcf")]),
        (matrix.read_matrix, tabs("read|1|2|3/a|0|1|/b|1|1|0")),
        (read_segments, tabs("segment|patterns/a|0000:8;1111:5;/b|0101:2;")),
    )


TARGETS = {
    "coverage-bam": lambda: alignment_target("sample1.bam", run_coverage),
    "reads": reads_target,
    "fasta": sequence_target,
    "binning-tables": binning_target,
    "settings": settings_target,
    "calls-bam": lambda: alignment_target("methylation.bam", run_calls, with_modifications, with_strand_only),
    "methylation-tables": methylation_target,
}


def run_case(cases, rng):
    """Whether a mutated input was "read" or "refused". Any other end is a fault."""
    original, mutate, read = rng.choice(cases)
    INPUT.write_bytes(mutate(original, rng))
    # Another tool's result in the output's place would be refused before the input is read.
    shutil.rmtree(OUTPUT.parent, ignore_errors=True)
    OUTPUT.parent.mkdir()
    try:
        read(INPUT, rng)
    except api.InputError:
        return "refused"
    return "read"
