"""Other modifications and motifs, several samples, alleles beside methylation, and typed regions."""

import random
import re

import pytest
from Bio.Data.IUPACData import ambiguous_dna_values
from Bio.Seq import reverse_complement
from sam_lines import HEADER, VCF_HEADER, bismark, read

from mglex_core.methylation.calling.motifs import Motif

# How far the other strand's modified base lies from a site.
SHIFTS = {"CG:0": 1, "HCG:1": 1, "GCH:1": -1, "CHH:0": 0, "CHG:0": 0, "CCWGG:1": 2, "GATC:1": 1, "GAAGA:4": 0}


def plain_sites(genome, motif, is_bottom):
    """The site of each modified base of one strand, by that base's position."""
    letters, offset = motif.split(":")
    pattern = "".join(f"[{ambiguous_dna_values[letter]}]" for letter in letters)
    strand = reverse_complement(genome) if is_bottom else genome
    found = [match.start() + int(offset) for match in re.finditer(f"(?={pattern})", strand)]
    bases = [len(genome) - 1 - place for place in found] if is_bottom else found
    return {base: base - SHIFTS[motif] * is_bottom for base in bases}


@pytest.mark.parametrize("is_bottom", [False, True])
@pytest.mark.parametrize("motifs", [*([motif] for motif in SHIFTS), ["CG:0", "CHH:0"]], ids=" ".join)
def test_every_kind_of_read_gives_the_calls_of_a_plain_search(calls, write, motifs, is_bottom):
    rng = random.Random(1)
    genome = "TT" + "".join(rng.choices("ACGT", k=4000)) + "AA"
    base = Motif.parse(motifs[0]).base
    stored = reverse_complement(base) if is_bottom else base
    states = {place: rng.random() < 0.5 for place, letter in enumerate(genome) if letter == stored}
    sites = sorted((site, place) for m in motifs for place, site in plain_sites(genome, m, is_bottom).items())
    expected = (
        ",".join(str(site) for site, _ in sites),
        "".join(str(int(states[place])) for _, place in sites),
    )

    values = [str(255 * state) for state in states.values()][:: -1 if is_bottom else 1]
    tags = f"MM:Z:{base}+{'a' if base == 'A' else 'm'}?{',0' * len(values)};", f"ML:B:C,{','.join(values)}"
    options = "--motif", *motifs, "--modification", "6mA" if base == "A" else "5mC"
    reads = [read(genome, *tags, flag=16 * is_bottom)]
    if base == "C":
        converted = "".join(
            letter if states.get(place, True) else "TA"[is_bottom] for place, letter in enumerate(genome)
        )
        cpgs = plain_sites(genome, "CG:0", is_bottom)
        letters = "".join(
            ("zZ" if place in cpgs else "hH")[states[place]] if place in states else "."
            for place in range(len(genome))
        )
        strand = f"XG:Z:{'GA' if is_bottom else 'CT'}"
        reads += [read(converted, f"XM:Z:{letters}", strand), read(converted, strand)]
    assert calls(reads[:2], *options) == [expected] * len(reads[:2])
    assert calls(reads, *options, "--reference", write("genome", f">chr1\n{genome}\n")) == [expected] * len(
        reads
    )


def test_each_modification_is_read_from_its_own_entry(calls):
    tags = "MM:Z:C+mh?,0,0,0;C+21839?,0,0,0;T-a?,0;", "ML:B:C,255,0,0,255,0,0,0,0,255,255"
    reads = [read("CGCGCGATC", *tags)]
    assert calls(reads) == [("0", "1")]
    assert "also have calls of 5hmC and 6mA and 4mC" in calls.notes
    assert calls(reads, "--modification", "5hmC") == [("0,2,4", "010")]
    assert calls(reads, "--modification", "4mC") == [("0,2,4", "001")]
    assert calls(reads, "--modification", "6mA", "--motif", "gatc:1") == [("6", "1")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--motif", "CG"], "such as GATC:1"),
        (["--motif", "CG:2"], "such as GATC:1"),
        (["--modification", "6mA"], "points at A"),
        (["--modification", "5hmC"], "without calls of 5hmC, but have 5mC"),
        (["--names", "a", "b"], "one name for each"),
        (["--read-groups"], "fewer than two read groups"),
        (["--regions", "chr1:9-5"], "must run upwards"),
        (["--regions", "7q:1-5"], "use the same names"),
    ],
)
def test_options_that_do_not_fit(refused, example, tmp_path, options, message):
    source = "--alignments", example / "methylation.bam"
    assert message in refused("calls", *source, *options, "--output", tmp_path / "out")


def test_a_typed_region_counts_from_one(calls):
    assert calls([bismark("Z.Z.z.Z.", start=1000)], "--regions", "chr1:1,003-1,005") == [("1002,1004", "10")]


def test_files_are_samples_whatever_their_read_names_and_order_of_chromosomes(
    mglex, refused, write, rows, tmp_path
):
    first = write("liver.sam", HEADER + bismark("Z.", flag=99) + bismark("Z.", chrom="chrX"))
    backwards = "".join(reversed(HEADER.splitlines(keepends=True)))
    second = write("brain.sam", backwards + bismark("z.", flag=147, start=4))
    mglex("calls", "--alignments", first, second, "--output", tmp_path / "out")
    found = [(row["chrom"], row["calls"], row["sample"]) for row in rows(tmp_path / "out")]
    assert found == [("chr1", "1", "liver"), ("chr1", "0", "brain"), ("chrX", "1", "liver")]
    other = write("mouse.sam", HEADER.replace("50000", "40000"))
    assert "another length" in refused("calls", "--alignments", first, other, "--output", tmp_path / "no")
    assert "two samples are named" in refused(
        "calls", "--alignments", first, first, "--output", tmp_path / "no"
    )


def test_read_groups_are_samples(calls):
    reads = [f"@RG\tID:run{number}\tSM:{sample}\n" for number, sample in enumerate("aab")]
    reads += [bismark("Z.", f"RG:Z:run{number}", start=2 * number) for number in range(4)]
    calls(reads)
    assert [row["sample"] for row in calls.rows] == ["a", "a", "b", "reads"]
    calls(reads, "--read-groups", "--names", "rest")
    assert [row["sample"] for row in calls.rows] == ["run0", "run1", "run2", "rest"]


def test_heterozygous_alleles_go_with_the_calls_unless_conversion_hides_them(calls, write):
    records = [(1, "C", "T", "0/1"), (4, "A", "T", "1|0"), (6, "A", "T", "1/1"), (21, "A", "G", "0/1")]
    lines = (f"chr1\t{place}\t.\t{old}\t{new}\t.\t.\t.\tGT\t{own}\n" for place, old, new, own in records)
    variants = write("variants", VCF_HEADER.replace("INFO", "INFO\tFORMAT\ts") + "".join(lines))
    reads = [
        read("TGATATCG", "XM:Z:z.....Z.", "XG:Z:CT", flag=99),
        bismark("..", flag=147, start=20),
        bismark(".Z", strand="GA", start=8, name="plain"),
        bismark("..", start=20, name="no_cpg"),
    ]
    assert calls(reads, "--variants", variants) == [("6", "1"), ("8", "1")]
    assert [(row["variants"], row["alleles"]) for row in calls.rows] == [("3,20", "10"), ("", "")]
