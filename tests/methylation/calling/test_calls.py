"""The rules of the calls tool, on single reads."""

import gzip
import re
import subprocess
import sys

import pytest
from sam_lines import GENOME, HEADER, REFERENCE, bismark, read, vcf

CPGS = [match.start() for match in re.finditer("CG", GENOME)]


@pytest.fixture
def reference(write):
    return write("genome.dat", REFERENCE)


def test_a_row_has_every_column(calls):
    calls([bismark("..Z...z.", "HP:i:2", name="007", start=100)])
    assert calls.rows == [
        {
            "read": "007",
            "chrom": "chr1",
            "start": "102",
            "end": "107",
            "haplotype": "2",
            "sites": "102,106",
            "calls": "10",
        }
    ]


def test_overlapping_mates_give_each_site_once_and_none_where_they_disagree(calls):
    mates = [bismark("Z.z.Z.Z.", flag=99), bismark("Z.z.Z.", flag=147, start=4)]
    assert calls(mates) == [("0,2,4,8", "1011")]


def test_dovetailed_mates_are_one_fragment(calls):
    mates = [bismark("z.Z.Z.", flag=99, start=4, name="r/1"), bismark("Z.Z.z.", flag=147, name="r/2")]
    assert calls(mates) == [("0,2,4,6,8", "11011")]
    assert calls.rows[0]["read"] == "r"


def test_a_disagreement_at_the_first_site_moves_the_fragment(calls):
    reads = [bismark("Z.....Z.", flag=99), bismark("z.", flag=147), bismark("..z.", name="other")]
    assert calls(reads) == [("2", "0"), ("6", "1")]


def test_only_paired_reads_near_each_other_are_joined(calls):
    assert len(calls([bismark("Z."), bismark("Z.", start=10)])) == 2
    assert len(calls([bismark("Z.", flag=65), bismark("Z.", flag=129, start=20_000)])) == 2
    assert len(calls([bismark("Z.", flag=65), bismark("Z.", flag=129, chrom="chrX")])) == 2
    assert len(calls([bismark("Z.", flag=65, name="*"), bismark("Z.", flag=65, name="*")])) == 2


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("HP:i:1", "NM:i:0", "1"),
        ("HP:i:1", "HP:i:2", ""),
        ("HP:Z:2", "HP:A:2", "2"),
        ("HP:Z:H2", "HP:Z:hap2", "2"),
        ("HP:Z:Paternal", "HP:Z:none", "1"),
        ("HP:Z:mat", "HP:Z:", "2"),
        ("HP:Z:1-1", "HP:i:-1", ""),
    ],
)
def test_haplotypes(calls, first, second, expected):
    calls([bismark("Z.", first, flag=99), bismark("Z.", second, flag=147, start=4)])
    assert calls.rows[0]["haplotype"] == expected


@pytest.mark.parametrize("flag", [0, 16, 99, 147, 83, 163, 65, 177, 97])
def test_the_strand_comes_from_tags_and_never_from_flags(calls, reference, flag):
    reads = [bismark("..Z...z.", flag=flag), bismark("...Z...z", strand="GA", flag=flag, name="b")]
    for top, bottom in [
        ("XG:Z:CT", "XG:Z:GA"),
        ("YD:Z:f", "YD:Z:r"),
        ("YD:A:f", "YD:A:r"),
        ("ZS:Z:+-", "ZS:Z:-+"),
    ]:
        reads += [
            read("AACGTTTG", top, flag=flag, name=top),
            read("AACGTTCA", bottom, flag=flag, name=bottom),
        ]
    assert calls(reads, "--reference", reference) == [("2,6", "10")] * 10


def test_a_read_of_unknown_strand_is_left_out_and_counted(calls, reference):
    assert len(calls([read("AACG", "YD:A:u"), read("AACG", "YD:A:f")], "--reference", reference)) == 1
    assert "1 without methylation or strand tags" in calls.notes


def test_indels_clips_and_skips_shift_nothing(calls):
    assert calls([bismark("Z.Z.Z.z.Z.z.", cigar="3H2S2=2I2X5D2M100N2M", start=10)]) == [
        ("10,12,19,121", "1010")
    ]


def test_a_cigar_too_long_for_its_field(calls):
    assert calls([bismark("Z." + "." * 70_000 + "z.", cigar="2M" + "1M1I" * 35_000 + "2M")]) == [
        ("0,35002", "10")
    ]


def test_a_bottom_strand_read_may_start_on_the_g(calls):
    assert calls([bismark("Z.z", strand="GA", start=5), bismark("Z.z", strand="GA")]) == [
        ("1", "0"),
        ("4,6", "10"),
    ]


def test_filters(calls):
    reads = [bismark("Z.", flag=flag, start=flag) for flag in (0, 256, 512, 1024, 2048)]
    reads += [bismark("Z.", start=5000, mapq=9), bismark("Z.z.", start=6000, qualities="*III")]
    assert calls(reads) == [("0", "1"), ("6002", "0")]
    assert "used 2 of 7 alignments" in calls.notes
    assert (
        "2 secondary or supplementary; 1 flagged as failed; 1 duplicates; 1 below --min-mapq" in calls.notes
    )
    lenient = calls(reads, "--keep-duplicates", "--min-mapq", 9, "--min-base-quality", 9)
    assert [sites for sites, _ in lenient] == ["0", "1024", "5000", "6000,6002"]


@pytest.mark.parametrize(
    ("flag", "cigar", "options", "expected"),
    [
        (0, "8M", ["--trim-start", 3], "4,6"),
        (16, "8M", ["--trim-start", 3], "0,2,4"),
        (0, "8M", ["--trim-end", 2], "0,2,4"),
        (0, "2S6M", ["--trim-start", 3], "2,4"),
        (0, "2H8M", ["--trim-start", 3], "2,4,6"),
        (163, "8M", ["--trim-start", 3], "4,6"),
        (163, "8M", ["--trim-start", 3, "--trim-start-r2", 0, "--trim-end-r2", 2], "0,2,4"),
        (99, "8M", ["--trim-start-r2", 3], "0,2,4,6"),
    ],
)
def test_trimming_counts_from_the_ends_as_sequenced(calls, flag, cigar, options, expected):
    assert calls([bismark("Z.Z.Z.Z.", flag=flag, cigar=cigar)], *options)[0][0] == expected


@pytest.mark.parametrize(
    ("flag", "own", "genome", "kept"),
    [(0, "CT", "CT", "6"), (0, "GA", "CT", "2"), (16, "CT", "GA", "1"), (16, "GA", "GA", "5")],
)
def test_bismarks_complementary_reads_are_trimmed_at_their_own_start(calls, flag, own, genome, kept):
    single = bismark("..Z...Z.", f"XR:Z:{own}", strand=genome, flag=flag)
    assert calls([single], "--trim-start", 4) == [(kept, "1")]


def test_bismark_swaps_the_flags_of_pbat_mates(calls, refused, write, tmp_path):
    run = '@PG\tID:Bismark\tCL:"bismark {} -1 a.fq -2 b.fq"\n'
    mates = [bismark("Z.Z.", "XR:Z:GA", flag=147, start=10), bismark("Z.Z.", "XR:Z:CT", flag=99)]
    options = "--trim-start", 2, "--trim-start-r2", 0
    assert calls([run.format("--pbat"), *mates], *options) == [("0,2,10", "111")]
    assert calls([run.format(""), *mates], *options) == [("2,10,12", "111")]
    mixed = write("mixed", HEADER + run.format("--non_directional") + "".join(mates))
    assert "which mate is read 1" in refused(
        "calls", "--alignments", mixed, *options, "--output", tmp_path / "no"
    )


def test_a_duplex_molecule_counts_once(calls):
    reads = [read("CG", "MM:Z:C+m,0;", f"dx:i:{kind}", name=f"r{kind}") for kind in (1, -1, -1, 0)]
    assert len(calls(reads)) == 2
    assert "2 single strands of duplex reads" in calls.notes
    assert len(calls(reads, "--keep-duplicates")) == 4


def test_an_xm_tag_of_another_aligner_is_never_read_as_bismarks(calls, refused, reference, write, tmp_path):
    tags = "XM:Z:--X---xz", "XG:Z:CC_AACGTTCG_AA"
    source = write("seeker", HEADER + read("AACGTTTG", *tags))
    assert "not Bismark's" in refused("calls", "--alignments", source, "--output", tmp_path / "no")
    assert calls([read("AACGTTTG", *tags, "YD:Z:f")], "--reference", reference) == [("2,6", "10")]


def test_every_chromosome_is_kept_in_the_order_of_the_header(calls):
    calls([bismark("Z.", chrom=chrom) for chrom in ("scaffold_1|a", "7", "chr1", "chrX")])
    assert [row["chrom"] for row in calls.rows] == ["chr1", "chrX", "7", "scaffold_1|a"]


def test_regions_keep_the_calls_inside_them(calls, write):
    regions = write("regions.dat", "chr1\t6\t7\nchr1\t0\t4\nchr1\t1\t2\nchr9\t0\t9\n")
    reads = [bismark("Z.Z.Z.z.Z."), bismark("Z.", chrom="chrX"), bismark("Z", strand="GA", start=7)]
    assert calls(reads, "--regions", regions) == [("0,2,6", "110"), ("6", "1")]
    assert calls(reads, "--regions", write("none.dat", "")) == []


def test_a_variant_of_either_base_masks_a_cpg(calls, write):
    mask = write(
        "mask.dat", vcf((0, "C", "T", "PASS"), (5, "G", "A", "."), (8, "C", "T", "q10"), (12, "C", ".", "."))
    )
    assert calls([bismark("z...z...z...Z.")], "--mask", mask) == [("8,12", "01")]


def test_a_vcf_that_is_not_utf8_is_refused_in_one_line(example, write, tmp_path):
    mask = write("mask.vcf", vcf((0, "C", "T", "caf\xe9")).encode("latin-1"))
    command = ["calls", "--alignments", example / "methylation.bam", "--mask", mask]
    run = subprocess.run(
        [sys.executable, "-m", "mglex_core", *command, "--output", tmp_path / "out"], capture_output=True
    )
    (line,) = run.stderr.splitlines()
    assert b"variant number 1 is damaged" in line


def test_alleles(calls, write):
    variants = [(1, "A", "C,G", "."), (3, "TAT", "CAG", "PASS"), (6, "A", "AT", "."), (7, "a", "t", ".")]
    sites = write("sites.dat", gzip.compress(vcf(*variants).encode()))
    reads = [
        read("AAATATAA", "XM:i:0", "XG:i:0"),
        read("AGACAGAT", start=0, name="b"),
        read("ATANAAT", cigar="5M1D2M", name="c"),
    ]
    assert sorted(calls(reads, "--sites", sites)) == [("1,3,5,7", "0000"), ("1,3,5,7", "1111"), ("7", "1")]
    assert "3 of 4 records" in calls.notes


def test_bisulfite_reads_give_only_alleles_that_conversion_cannot_fake(calls, write):
    sites = write("sites.dat", vcf((0, "C", "T", "."), (1, "G", "A", "."), (2, "A", "C", ".")))
    assert calls([read("TAT", "XG:Z:CT")], "--sites", sites) == [("1,2", "11")]
    assert calls([read("TAC", "YD:Z:r")], "--sites", sites) == [("0,2", "11")]


@pytest.mark.parametrize(
    ("tags", "options", "expected"),
    [
        ("MM:Z:C+m?,0,1; ML:B:C,255,0", [], ("0,5", "10")),
        ("Mm:Z:C+m?,0,1; Ml:B:C,255,0", [], ("0,5", "10")),
        ("MM:Z:C+m.,0,1; ML:B:C,255,0", ["--unlisted-unknown"], ("0,5,7", "100")),
        ("MM:Z:C+m,0,1; ML:B:C,255,0", [], ("0,5,7", "100")),
        ("MM:Z:C+m,0,1; ML:B:C,255,0", ["--unlisted-unknown"], ("0,5", "10")),
        ("MM:Z:C+m;", [], ("0,5,7", "000")),
        ("MM:Z:C+m,2", [], ("0,5,7", "010")),
        ("MM:Z:C+m?,0,0,0,0; ML:B:C,205,255,204,50", [], ("0,7", "10")),
        ("MM:Z:C+m?,0,1,0; ML:B:C,128,127,200", ["--min-confidence", 0.5], ("0,5,7", "101")),
        ("MM:Z:A+a?,0;C+27551?,2; ML:B:C,0,255", [], ("5", "1")),
        ("MM:Z:C+mh?,0,1,0; ML:B:C,250,2,2,250,2,2", [], ("0,7", "10")),
        ("MM:Z:C+h?,0,1,0;C+m?,0,1,0; ML:B:C,2,250,2,250,2,2", [], ("0,7", "10")),
        ("MM:Z:C+hm?,0,1; ML:B:C,120,120,250,2", ["--hydroxymethyl", "methylated"], ("0,5", "11")),
        ("MM:Z:C+mh?,0,1; ML:B:C,250,2,2,250", ["--hydroxymethyl", "unmethylated"], ("0,5", "10")),
        ("MM:Z:C+m?,0,1;C+21839?,0,1; ML:B:C,2,2,2,250", [], ("0", "0")),
        ("MM:Z:C+m?,0,1;G-m?,0,0,0; ML:B:C,255,255,255,0,0", [], ("0,7", "10")),
        ("MM:Z:C+m; MD:Z:6A2", [], ("0,7", "00")),
    ],
)
def test_modification_tags(calls, tags, options, expected):
    assert calls([read("CGACTCGCG", *tags.split(), qualities="#" * 9)], *options) == [expected]


def test_modifications_of_a_reversed_read_count_from_its_own_start(calls):
    tags = "MM:Z:C+m?,0,1;", "ML:B:C,255,0"
    assert calls([read("CGACTCGCG", *tags, flag=16, cigar="3M4D6M", start=10)]) == [("10,21", "01")]


def test_a_cpg_that_the_genome_lacks_gives_no_call(calls, reference):
    assert calls([read("CGCGTTCG", "MM:Z:C+m;")], "--reference", reference) == [("2,6", "00")]
    assert calls([read("CGCGTTCG", "MM:Z:C+m;", cigar="2X6=")]) == [("2,6", "00")]


@pytest.mark.parametrize(
    ("tags", "fields"),
    [
        ("MM:Z:C+m,0; ML:B:C,255", {"cigar": "5H4M"}),
        ("MM:Z:C+m,0; ML:B:C,255 MN:i:9", {}),
        ("MM:Z:C+m,2; ML:B:C,255", {}),
        ("MM:Z:C+m,99999999999999999999999; ML:B:C,255", {}),
        ("MM:Z:C+m,0,0; ML:B:C,255", {}),
        ("MM:Z:C+m,0; ML:B:C,255,255", {}),
        ("MM:Z:C+m,0; ML:B:f,0.9", {}),
        ("MM:Z:C+m,-1; ML:B:C,255", {}),
        ("MM:Z:C", {}),
        ("XM:Z:Z.", {}),
    ],
)
def test_tags_that_cannot_be_placed_are_left_out_and_counted(calls, tags, fields):
    sound = read("CGCG", "MM:Z:C+m,1;", "ML:B:C,255", "MN:i:4", cigar="5H4M", start=100)
    others = [read("CGCG", "MM:Z:C+m,0;", "ML:B:C,255", flag=flag, cigar="5H4M") for flag in (256, 2048)]
    assert calls([read("CGCG", *tags.split(), **fields), sound, *others]) == [("100,102", "01")]
    assert "2 secondary or supplementary; 1 with XM or MM tags that do not fit" in calls.notes


def test_extractor_text(mglex, write, rows, reference, tmp_path):
    lines = [
        "a/1 + chr1 3 Z",
        "b - chr1 8 z",
        "a/2 - chr1 7 z",
        "b + chr1 4 Z",
        "b - chr1 15 h",
        "a/2 + chr1 3 Z",
    ]
    title = "Bismark methylation extractor version v0.24.2\n"
    text = write("text.dat", title + "".join(line.replace(" ", "\t") + "\n" for line in lines) + title)
    for genome in (reference, write("list.dat", "".join(f"chr1\t{site + 1}\n" for site in CPGS))):
        mglex("calls", "--alignments", text, "--reference", genome, "--output", tmp_path / "calls.tsv")
        found = sorted((row["read"], row["sites"], row["calls"]) for row in rows(tmp_path / "calls.tsv"))
        assert found == [("a", "2,6", "10"), ("b", "2,6", "10")]


def test_no_reads_give_a_header(calls, tmp_path):
    assert calls([]) == []
    assert (tmp_path / "calls.tsv").read_text() == "read\tchrom\tstart\tend\thaplotype\tsites\tcalls\n"
