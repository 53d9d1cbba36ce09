"""The compiled walks against a plain version, on random and on real reads, and against other programs."""

import gzip
import random
from array import array
from collections import Counter, defaultdict

import numpy as np
import pysam
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement
from plain_calls import in_order, plain_calls

from mglex_core.errors import InputError
from mglex_core.methylation.calling import fragments
from mglex_core.methylation.calling.calls import CallOptions
from mglex_core.methylation.calling.sources import read_fragments

EM_SEQ = "methylartist_emseq/NA12878.EMSEQ.GAPDH.bam", "methylartist_emseq/chr12_prefix.derived_from_MD.fa.gz"
SIMULATED = "epialleler/reference.fasta.gz"
NO_FILTERS = {"min_mapq": 0, "min_base_quality": 0, "keep_duplicates": True}


@pytest.fixture
def found(tmp_path):
    """The stream in the form of `plain_calls`, after checking its order."""

    def run(path, options, sites=None):
        result, places = [], []
        chroms = {}
        for block in read_fragments([path], options, tmp_path, 2, sites=sites):
            places += [(chroms.setdefault(block.chrom, len(chroms)), site) for site in block.first_sites]
            sites_of, calls_of = (
                np.split(array, block.offsets[1:-1]) for array in (block.sites, block.calls)
            )
            for name, haplotype, *pairs in zip(
                block.names(), block.haplotypes, sites_of, calls_of, strict=True
            ):
                assert pairs[0][0] >= 0 and (np.diff(pairs[0]) > 0).all()
                calls = dict(zip(pairs[0].tolist(), pairs[1].tolist(), strict=True))
                result.append((name, block.chrom, str(haplotype or ""), calls))
        assert places == sorted(places)
        return in_order(result)

    return run


def read_genome(path):
    with gzip.open(path, "rt") as handle:
        return {record.id: str(record.seq) for record in SeqIO.parse(handle, "fasta")}


def site_counts(fragments):
    return Counter((chrom, *pair) for _, chrom, _, calls in fragments for pair in calls.items())


def random_read(header, genome, kind, name, flag, start, chance):
    read = pysam.AlignedSegment(header)
    read.query_name, read.flag, read.reference_id, read.reference_start = name, flag, 0, start
    cigar, bases = [], ""
    for gap in [*chance.choices("IDN", k=chance.randrange(3)), ""]:
        length, gap_length = chance.randint(1, 25), chance.randint(1, 3)
        bases += "".join(
            base if chance.random() < 0.9 else chance.choice("ACGTN")
            for base in genome[start : start + length]
        )
        bases += "CGC"[:gap_length] * (gap == "I")
        start += length + gap_length * (gap in "DN")
        cigar.append(f"{length}M" + f"{gap_length}{gap}" * bool(gap))
    left, right = chance.choice(["", "2S", "3H2S"]), chance.choice(["", "2S", "3H"])
    bases = "CG" * ("S" in left) + bases + "CG" * ("S" in right)
    read.cigarstring, read.query_sequence = left + "".join(cigar) + right, bases
    read.query_qualities = chance.choices([2, 10, 40], k=len(bases)) if chance.random() < 0.9 else None
    read.mapping_quality = chance.choice([0, 30, 30, 30])
    tags = [("HP", chance.choice([1, 2, None])), *random_tags(read, kind, chance)]
    for tag, value in chance.sample(tags, len(tags)):
        read.set_tag(tag, value)
    return read


def random_tags(read, kind, chance):
    bases = read.query_sequence
    if kind == "XM":
        strand = chance.choice(["CT", "GA"])
        letters = (chance.choice("zZh") if base == strand[0] else "." for base in bases)
        return [("XM", "".join(letters)), ("XG", chance.choice([strand, None]))]
    if kind != "MM":
        return [chance.choice([("XG", "CT"), ("XG", "GA"), ("YD", "r"), ("ZS", "+-"), ("XG", 0)])]
    text, values = "", array("B")
    for head in chance.choice([["C+m"], ["A+a", "C+mh"], ["C+h", "C+m"], ["G-m", "C+hm"]]):
        left = (reverse_complement(bases) if read.is_reverse else bases).count(head[0])
        text += head + chance.choice(["", "?", "."])
        while (left := left - 1 - (skip := chance.randrange(2))) >= 0:
            text += f",{skip}"
            values.extend(chance.choices([0, 10, 120, 240], k=len(head) - 2))
        text += ";"
    return [("MM", text), ("ML", values or None), ("MN", len(bases))]


def random_bam(path, genome, kind, chance, pairs=600):
    header = pysam.AlignmentHeader.from_references(["c"], [len(genome)])
    with pysam.AlignmentFile(path, "wb", header=header) as bam:
        for number in range(pairs):
            start = chance.randrange(len(genome) - 130)
            for flag in chance.choice([[99, 147], [83, 163], [0], [16], [1024]]):
                bam.write(
                    random_read(
                        header, genome, kind, f"r{number}", flag, start + chance.randrange(30), chance
                    )
                )
    return path


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["XM", "MM", "reference", "alleles"])
def test_random_reads(found, write, tmp_path, monkeypatch, kind, seed):
    monkeypatch.setattr(fragments, "BATCH_BYTES", 1)
    chance = random.Random(seed)
    genome = "".join(chance.choices(["CG", "A", "C", "G", "T"], k=25_000))
    bam = random_bam(tmp_path / "reads.bam", genome, kind, chance)
    options = CallOptions(
        reference=write("genome", f">c\n{genome}\n") if kind == "reference" else None,
        trim_start=seed * 3,
        trim_end_r2=seed * 4,
        keep_duplicates=seed == 1,
        unlisted_unknown=seed == 1,
        hydroxymethyl=("missing", "methylated", "unmethylated")[seed],
    )
    variants = sites = None
    if kind == "alleles":
        variants = {
            ("c", site): (
                genome[site],
                "".join(chance.sample("ACGT".replace(genome[site], ""), chance.randint(1, 2))),
            )
            for site in range(0, len(genome), 7)
        }
        lines = (
            f"c\t{site + 1}\t.\t{old}\t{','.join(new)}\t.\t.\t.\n"
            for (_, site), (old, new) in variants.items()
        )
        sites = write(
            "sites", "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n" + "".join(lines)
        )
    expected = plain_calls(bam, options, options.reference and {"c": genome}, variants)
    assert len(expected) > 200
    assert found(bam, options, sites) == expected


@pytest.mark.parametrize("kind", ["XM", "MM", "reference"])
def test_corrupt_records_give_sound_calls_or_a_message(found, write, tmp_path, kind):
    """To see any read outside an array too, run with NUMBA_BOUNDSCHECK=1."""
    chance = random.Random(0)
    genome = "".join(chance.choices(["CG", "A", "T"], k=300))
    sound = gzip.decompress(random_bam(tmp_path / "sound.bam", genome, kind, chance, pairs=3).read_bytes())
    options = CallOptions(
        reference=write("genome", f">c\n{genome}\n") if kind == "reference" else None, **NO_FILTERS
    )
    outcomes = Counter()
    for _ in range(150):
        data = bytearray(sound)
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(40, len(data))] = chance.choice([0, 255, *b"Z,;9", chance.randrange(256)])
        with pysam.BGZFile(str(tmp_path / "corrupt.bam"), "wb") as bam:
            bam.write(bytes(data))
        try:
            outcomes["calls"] += bool(found(tmp_path / "corrupt.bam", options))
        except InputError:
            outcomes["message"] += 1
    assert min(outcomes["calls"], outcomes["message"]) > 10


@pytest.mark.parametrize(
    ("alignments", "reference"),
    [
        ("bismark/tiny_pe_bismark.bam", None),
        ("bismark/nondir_pe_1030.bam", None),
        ("metheor/test.chr19.XM.sam", None),
        ("metheor/test6.bam", None),
        ("epialleler/amplicon010meth.bam", None),
        ("epialleler/dragen-pe-unsort-xg.bam", SIMULATED),
        ("epialleler/bwameth-pe-namesort-yd.bam", SIMULATED),
        ("epialleler/bsmap-pe-unsort-zs.bam", SIMULATED),
        ("nanomethviz/peg3_lower_case.bam", None),
    ],
)
def test_real_reads(found, public_data, alignments, reference):
    folder = public_data / "methylation"
    options = CallOptions(reference=reference and folder / reference)
    expected = plain_calls(folder / alignments, options, reference and read_genome(folder / reference))
    assert expected
    assert found(folder / alignments, options) == expected


def mates_at(path, chrom, site):
    """For each fragment and each base of a CpG, what its reads have there."""
    bases = defaultdict(list)
    with pysam.AlignmentFile(path) as bam:
        for read in (
            read for read in bam if read.reference_name == chrom and read.get_overlap(site, site + 2)
        ):
            for index, position in read.get_aligned_pairs(matches_only=True):
                if position in (site, site + 1):
                    bases[read.query_name, position].append(read.query_sequence[index])
    return bases.values()


def sites_that_differ(ours, theirs):
    return {key[:2] for key in (ours - theirs) + (theirs - ours)}


def test_site_counts_agree_with_methyldackel(found, public_data, tmp_path):
    """It leaves out pairs that are not flagged as proper, and settles mates' disagreements by quality."""
    bam, reference = (public_data / "methylation" / name for name in EM_SEQ)
    theirs = Counter()
    for line in (bam.parent / "outputs" / "methyldackel_merged_CpG.bedGraph").read_text().splitlines()[1:]:
        chrom, site, _, _, methylated, unmethylated = line.split()
        theirs.update({(chrom, int(site), 1): int(methylated), (chrom, int(site), 0): int(unmethylated)})
    ours = site_counts(found(bam, CallOptions(reference=reference)))
    assert {key[:2] for key in ours} == {key[:2] for key in theirs}
    assert not theirs - ours
    assert (ours - theirs).total() < 0.02 * theirs.total()

    proper = tmp_path / "proper.bam"
    pysam.view(
        "-f", "PROPER_PAIR", "-F", "SECONDARY,SUPPLEMENTARY", "-o", str(proper), str(bam), catch_stdout=False
    )
    differing = sites_that_differ(site_counts(found(proper, CallOptions(reference=reference))), theirs)
    assert len(differing) < 10
    for chrom, site in differing:
        assert any(len(set(bases)) == 2 for bases in mates_at(proper, chrom, site))


@pytest.mark.parametrize("layout", ["se", "pe"])
@pytest.mark.parametrize(
    "name", ["dragen-{}-unsort-xg-xm.bam", "dragen-{}-unsort-xg.bam", "bsmap-{}-unsort-zs.bam"]
)
def test_site_counts_agree_with_dragen(found, public_data, name, layout):
    """Where mates overlap it goes by one of them, even if the other disagrees or alone has a call."""
    folder = public_data / "methylation" / "epialleler"
    theirs = Counter()
    with gzip.open(folder / f"dragen-{layout}.CX_report.txt.gz", "rt") as report:
        for chrom, position, strand, methylated, unmethylated, context, _ in map(str.split, report):
            site = int(position) - 1 - (strand == "-")
            if context == "CG":
                theirs.update({(chrom, site, 1): int(methylated), (chrom, site, 0): int(unmethylated)})
    bam = folder / name.format(layout)
    reference = None if "xm" in name else public_data / "methylation" / SIMULATED
    differing = sites_that_differ(
        site_counts(found(bam, CallOptions(reference=reference, **NO_FILTERS))), theirs
    )
    assert theirs.total() > 300
    assert len(differing) <= (0 if layout == "se" else 18)
    for chrom, site in differing:
        assert any(len(set(bases)) == 2 for bases in mates_at(bam, chrom, site))
