"""Depth and links from alignments."""

import gzip
import random
import shutil
import struct
import subprocess
from collections import Counter

import numpy as np
import pysam
import pytest
from isal import igzip

from mglex_core.api._coverage import measure_alignments
from mglex_core.features import coverage as features
from mglex_core.formats import bgzf
from mglex_core.formats.coverage import read_coverage
from mglex_core.formats.links import read_links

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


def plain_depths(path, min_identity=0.0, min_mapq=0):
    """The depth at every base, read by read."""
    with pysam.AlignmentFile(path) as file:
        depths = {name: np.zeros(length) for name, length in zip(file.references, file.lengths, strict=True)}
        for record in file.fetch(until_eof=True):
            if record.flag & 0x704 or record.mapping_quality < min_mapq:
                continue
            match, inserted, deleted, *_, equal, different, _, edits = record.get_cigar_stats()[0]
            columns = match + equal + different + inserted + deleted
            if max(columns - max(edits, inserted + deleted + different), 0) / columns >= min_identity:
                for start, end in record.get_blocks():
                    depths[record.reference_name][start:end] += 1
    return depths


def as_bgzf(data, member_size=60_000):
    members = []
    for start in range(0, len(data), member_size):
        body = gzip.compress(data[start : start + member_size], 1)[10:]
        members.append(bgzf.END_MARKER[:16] + struct.pack("<H", len(body) + 17) + body)
    return b"".join(members) + bgzf.END_MARKER


@pytest.fixture
def bam(write, tmp_path):
    def run(reads, lengths=LENGTHS, name="s.bam"):
        sam = write("source.sam", sam_text(reads, lengths))
        pysam.view("-b", "-o", str(tmp_path / name), str(sam), catch_stdout=False)
        return tmp_path / name

    return run


@pytest.fixture
def measured(mglex, tmp_path):
    def run(*arguments):
        mglex("coverage", "--output", tmp_path / "out.tsv", "--alignments", *arguments)
        return read_coverage(tmp_path / "out.tsv")

    return run


@pytest.fixture
def refusal(refused, tmp_path):
    return lambda *arguments: refused("coverage", "--output", tmp_path / "no.tsv", "--alignments", *arguments)


@pytest.fixture
def cram(example, tmp_path):
    """The example's first sample, written with a reference that is then gone."""
    folder = tmp_path / "gone"
    folder.mkdir()
    reference = shutil.copy(example / "contigs.fasta", folder)
    pysam.view(
        "-C",
        "-T",
        reference,
        "-o",
        str(tmp_path / "s.cram"),
        str(example / "sample1.bam"),
        catch_stdout=False,
    )
    shutil.rmtree(folder)
    return tmp_path / "s.cram"


@pytest.mark.parametrize(
    ("options", "identity", "mapq", "trim"),
    [((), 0.97, 0, 75), (FILTERS_OFF, 0, 0, 0), (("--min-mapq", 30, "--trim-ends", 150), 0.97, 30, 150)],
)
def test_mean_and_variance_equal_a_plain_count(bam, measured, options, identity, mapq, trim):
    path = bam(random_reads(1))
    result = measured(path, *options)
    assert result.names == list(LENGTHS)
    for row, depths in enumerate(plain_depths(path, identity, mapq).values()):
        margin = min(trim, len(depths) // 4)
        inner = depths[margin : len(depths) - margin]
        assert result.depth[row, 0] == pytest.approx(inner.mean(), rel=1e-6)
        assert result.variance[row, 0] == pytest.approx(inner.var(ddof=1), rel=1e-6)


def test_a_large_assembly_keeps_exact_means_and_probes_the_variance(bam, measured, monkeypatch):
    path = bam(random_reads(2))
    exact = measured(path, *FILTERS_OFF)
    monkeypatch.setattr(features, "_PROBES", 500)
    probed = measured(path, *FILTERS_OFF)
    assert (probed.depth == exact.depth).all()
    expected = [depths[::8].var(ddof=1) for depths in plain_depths(path).values()]
    assert probed.variance[:, 0] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_order_threads_and_piece_sizes_change_no_byte(bam, mglex, write, tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    reads = random_reads(3) + [read(f"p{n // 2}", 1, "ab"[n % 2], mate="ba"[n % 2]) for n in range(20)]

    def outputs(path, threads):
        paths = tmp_path / "depth.tsv", tmp_path / "links.tsv"
        mglex(
            "coverage",
            "--alignments",
            path,
            "--names",
            "s",
            "--output",
            paths[0],
            "--links",
            paths[1],
            "--threads",
            threads,
        )
        return [path.read_bytes() for path in paths]

    expected = outputs(bam(reads), 1)
    rng.shuffle(reads)
    shuffled = as_bgzf(gzip.decompress(bam(reads).read_bytes()), rng.choice([7, 50, 333]))
    monkeypatch.setattr(bgzf, "PIECE_SIZE", rng.choice([20, 500]))
    assert outputs(write("dataset_1.dat", shuffled), seed + 1) == expected


@pytest.mark.parametrize(
    "save",
    [bytes, gzip.compress, as_bgzf, lambda text: text.replace(b"\n", b"\r\n")],
    ids=["plain", "gzip", "bgzip", "crlf"],
)
def test_sam_equals_bam(bam, write, measured, save):
    reads = random_reads(4)
    result = measured(bam(reads), write("dataset_2.dat", save(sam_text(reads).encode())))
    assert result.samples == ["s", "dataset_2"]
    assert (result.depth[:, 0] == result.depth[:, 1]).all()


def test_an_end_marker_inside_a_file_is_passed_over(bam, write, measured):
    path = bam(random_reads(6))
    raw = gzip.decompress(path.read_bytes())
    result = measured(path, write("appended.bam", as_bgzf(raw[:999]) + as_bgzf(raw[999:])))
    assert (result.depth[:, 0] == result.depth[:, 1]).all()


def test_cram_equals_bam_and_writes_nothing_beside_the_contigs(cram, example, write, measured):
    contigs = write(
        "assembly/contigs.gz",
        igzip.compress((example / "contigs.fasta").read_bytes().lower().replace(b"\n", b"\r\n")),
    )
    result = measured(cram, example / "sample1.bam", "--contigs", contigs)
    assert (result.depth[:, 0] == result.depth[:, 1]).all()
    assert result.depth.any()
    assert list(contigs.parent.iterdir()) == [contigs]


def test_cram_without_its_own_reference_is_refused(cram, example, write, refusal):
    text = (example / "contigs.fasta").read_text()
    assert "CRAM needs" in refusal(cram)
    assert "has no sequence" in refusal(cram, "--contigs", write("fewer.fa", text[: text.rindex(">")]))
    assert "not those" in refusal(cram, "--contigs", write("other.fa", text.replace("AC", "CA")))


def test_cram_that_is_cut_short_is_refused(cram, example, write, refusal):
    for lost in (38, 5000):  # the first is just the end marker
        path = write("cut.cram", cram.read_bytes()[:-lost])
        assert "cut short" in refusal(path, "--contigs", example / "contigs.fasta")


def test_files_that_are_cut_short_or_damaged_are_refused(bam, write, refusal):
    whole, text = bam(random_reads(5)).read_bytes(), sam_text(random_reads(5)).encode()
    raw = gzip.decompress(whole)
    for content in (
        whole[: -len(bgzf.END_MARKER)],
        whole[: len(whole) // 2],
        whole[: len(whole) // 2] + bgzf.END_MARKER,
        as_bgzf(raw[:-3]),
        as_bgzf(raw[:30]),
        text[:-4],
        as_bgzf(text)[: -len(bgzf.END_MARKER)],
    ):
        assert "cut short" in refusal(write("bad", content))
    assert "damaged" in refusal(write("bad", whole[:900] + bytes([whole[900] ^ 1]) + whole[901:]))
    assert "bad" in refusal(write("bad", gzip.compress(text)[:-100]))


@pytest.mark.parametrize(
    ("offset", "value"),
    [
        (0, b"\5\0\0\0"),
        (4, b"\3\0\0\0"),
        (12, b"\0"),
        (16, b"\xff\xff"),
        (20, b"\xff\xff\xff\xff"),
        (24, b"\x09\0\0\0"),
        (38, b"\x50"),
        (38, b"\x4f"),
        (50, b"?"),
    ],
    ids=["size", "contig", "name", "operations", "bases", "mate", "cigar length", "operation", "tag type"],
)
def test_damaged_records_are_refused(bam, write, refusal, offset, value):
    raw = bytearray(gzip.decompress(bam([read(cigar="4M", bases="ACGT")]).read_bytes()))
    record = len(raw) - 52
    assert struct.unpack_from("<I", raw, record) == (48,)
    raw[record + offset : record + offset + len(value)] = value
    assert "record is damaged" in refusal(write("bad.bam", as_bgzf(raw)), "--threads", 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (">a\nACGT\n", "not BAM, CRAM or SAM"),
        ("@r\nACGT\n+\nIIII\n", "not BAM, CRAM or SAM"),
        (as_bgzf(b">a\nACGT\n"), "not BAM, CRAM or SAM"),
        (read(), "SQ"),
        (sam_text([read(contig="unknown")]), '"unknown", which has no @SQ'),
        (sam_text([read(), read(cigar="5M", bases="AC")]), "line 6"),
        (sam_text([read(flag=4, contig="*", start=-1, cigar="*")], {}), "lists no contigs"),
        (sam_text([], {"a x": 5, "a y": 5}), "'a' occurs twice"),
    ],
)
def test_other_files_are_refused_with_the_cause(write, refusal, content, cause):
    assert cause in refusal(write("reads.bam", content))


@pytest.mark.parametrize(
    ("cigar", "tags", "kept_bases"),
    [
        ("100M", "NM:i:3", 100),
        ("100M", "NM:i:4", 0),
        ("100M", "XB:B:s,1,2 XH:H:1AE3 XA:A:x XF:f:1 NM:i:4", 0),
        ("100M", "", 100),
        ("100M", "MD:Z:10A10C10G67", 100),
        ("100M", "MD:Z:10A10C10G0T66", 0),
        ("50M2D50M", "MD:Z:50^AC0T49", 100),
        ("50M2D50M", "MD:Z:50^AC0T0T48", 0),
        ("97=3X", "", 100),
        ("96=4X", "", 0),
        ("50M5I50M", "", 0),
        ("40S100M", "NM:i:0", 100),
        ("50M200N50M", "NM:i:0", 100),
        ("800M", "NM:i:120", 800),
        ("800M", "NM:i:300", 0),
        ("900H100M", "NM:i:10", 100),
    ],
)
def test_identity_comes_from_what_is_there(bam, measured, cigar, tags, kept_bases):
    result = measured(bam([read(cigar=cigar, tags=tags)]), "--trim-ends", 0)
    assert result.depth[0, 0] == pytest.approx(kept_bases / 1000)


@pytest.mark.parametrize(("kind", "code"), list(zip("cCsSiI", "bBhHiI", strict=True)))
def test_nm_of_any_integer_type(bam, write, measured, kind, code):
    raw = gzip.decompress(bam([]).read_bytes())
    for edits in (3, 4):
        record = struct.pack("<iiBBHHHIiii", 0, 100, 2, 60, 0, 1, 0, 0, -1, -1, 0) + b"r\0"
        record += struct.pack(f"<I3s{code}", 100 << 4, f"NM{kind}".encode(), edits)
        raw += struct.pack("<I", len(record)) + record
    assert measured(write("s.bam", as_bgzf(raw)), "--trim-ends", 0).depth[0, 0] == pytest.approx(0.1)


def test_a_cigar_in_the_cg_tag(bam, measured, monkeypatch):
    path = bam([read(cigar="9M1D" * 40_000, tags="NM:i:40000", bases="A" * 360_000)], {"a": 500_000})
    assert b"CGBI" in gzip.decompress(path.read_bytes())
    monkeypatch.setattr(bgzf, "PIECE_SIZE", 1000)  # the record spans many pieces
    assert measured(path, "--trim-ends", 0).depth[0, 0] == pytest.approx(0.72)


def test_the_share_of_reads_kept_is_logged_for_each_sample(bam, mglex, tmp_path):
    good = bam([read(), read(flag=4), read(flag=2048)], name="good.bam")
    poor = bam([read(), *[read(tags="NM:i:9")] * 3], name="poor.bam")
    notes = mglex("coverage", "--alignments", good, poor, "--output", tmp_path / "out.tsv")
    assert "good: 1 of 2 reads are mapped; kept 1 of those (100.0%)" in notes
    assert "poor: 4 of 4 reads are mapped; kept 1 of those (25.0%)" in notes
    assert "poor: the filters left out most reads" in notes


def test_references_join_by_name_up_to_the_first_space(bam, write, measured):
    first = bam([read(contig="a x", start=200)], {"a x": 1000, "b y": 2000}, "1.bam")
    second = bam([read(start=200)], {"b": 2000, "a": 1000}, "2.bam")
    result = measured(first, second, "--trim-ends", 0)
    assert (result.names, result.depth.tolist()) == (["a", "b"], [[np.float32(0.1)] * 2, [0, 0]])
    contigs = write("c.fa", f">b z\n{'A' * 2000}\n>unmapped\nA\n>a\n{'C' * 1000}\n")
    assert measured(first, second, "--contigs", contigs).names == ["b", "a"]


def test_another_assembly_is_refused(bam, write, refusal):
    first = bam([], name="1.bam")
    assert "'b' has 5 bases here, but 2000" in refusal(first, bam([], LENGTHS | {"b": 5}))
    assert "'c' is here, but not in" in refusal(first, bam([], LENGTHS | {"c": 5}))
    assert "'b' is in an earlier file" in refusal(first, bam([], {"a": 1000}))
    assert "'a' has 1000 bases here, but 4" in refusal(first, "--contigs", write("c.fa", ">a\nACGT\n"))
    assert "none of its contigs" in refusal(first, "--contigs", write("c.fa", ">z\nACGT\n"))


def test_sample_names(bam, measured, refusal):
    path = bam([read()], name="reads.bam")
    assert measured(path).samples == ["reads"]
    names = ['"my" gut, 1', "it's $HOME", "007"]
    assert measured(path, path, path, "--names", *names).samples == names
    assert "two samples are named 'reads'" in refusal(path, path)
    assert "2 names for 1 samples" in refusal(path, "--names", "a", "b")
    for name in ("length", "x-var", "", "a\nb"):
        assert "--names" in refusal(path, "--names", name)


@pytest.mark.parametrize("lengths", [{}, {"a": 1}])
def test_no_reads_give_every_output(bam, measured, tmp_path, lengths):
    result = measured(bam([], lengths), "--links", tmp_path / "links.tsv")
    assert result.depth.tolist() == result.variance.tolist() == [[0]] * len(lengths)
    assert len(read_links([tmp_path / "links.tsv"]).counts) == 0


def test_links_count_each_pair_and_each_split_read_once(bam, measured, rows, tmp_path):
    split = "NM:i:0 SA:Z:b,1,+,1M,60,0;"
    reads = [
        *(read(f"pair{n // 2}", 1, "ab"[n % 2], mate="ba"[n % 2]) for n in range(6)),
        *(read("same", 1, "a", mate="="), read("same", 1, "a", mate="=")),
        *(read("unsure", 1, "a", mate="b"), read("unsure", 1, "b", mate="a", mapq=0)),
        *(read("unlike", 1, "a", mate="b"), read("unlike", 1, "b", mate="a", tags="NM:i:9")),
        *(read("*", 1, "a", mate="b"), read("*", 1, "b", mate="a")),
        # Along the read: a, 007, b.
        read("long", 0, "a", cigar="400M600S", tags=split),
        read("long", 2048 + 16, "b", cigar="400M600H", tags=split),
        read("long", 2048, "007", cigar="400H200M400H", tags=split),
        read("long", 256, "b", cigar="400M600S"),
        # There and back.
        read("back", 0, "a", cigar="400M600S", tags=split),
        read("back", 2048, "007", cigar="400H200M400H", tags=split),
        read("back", 2048, "a", cigar="600H400M", tags=split),
    ]
    one, other = bam(reads), bam(reads, dict(reversed(LENGTHS.items())), "t.bam")
    tables = [tmp_path / f"{name}.tsv" for name in ("one", "other", "both")]
    for table, paths in zip(tables, ([one], [other], [one, other]), strict=True):
        measured(*paths, "--links", table)
    assert [list(row.values()) for row in rows(tables[0])] == [
        ["a", "b", "3"],
        ["a", "007", "2"],
        ["b", "007", "1"],
    ]
    for links in (read_links(tables[:2]), read_links(tables[2:])):
        assert links.names == ["007", "a", "b"]
        assert np.column_stack([links.first, links.second, links.counts]).tolist() == [
            [0, 1, 4],
            [0, 2, 2],
            [1, 2, 6],
        ]


def test_the_table_holds_exactly_what_was_measured(example, measured, tmp_path):
    paths = sorted(example.glob("sample*.bam"))
    direct, _ = measure_alignments(paths, None, tmp_path, 2)
    for layout in ("mglex", "metabat"):
        table = measured(*paths, "--format", layout)
        assert (table.names, table.samples) == (direct.names, direct.samples)
        assert table.depth.tobytes() == direct.depth.tobytes()
        assert table.variance.tobytes() == direct.variance.tobytes()


@pytest.mark.skipif(not shutil.which("metabat2"), reason="needs metabat2")
def test_metabat2_accepts_its_format(example, measured, tmp_path):
    measured(*sorted(example.glob("sample*.bam")), "--format", "metabat")
    options = ["-a", tmp_path / "out.tsv", "-o", tmp_path / "bin", "-m", "1500", "-s", "10000", "-t", "1"]
    subprocess.run(["metabat2", "-i", example / "contigs.fasta", *options], check=True, capture_output=True)
    assert list(tmp_path.glob("bin.*.fa"))


def test_public_bams_equal_samtools_depth(public_data, measured, tmp_path):
    paths = sorted((public_data / "formats" / "bam").glob("*/*.bam"))
    assert len(paths) == 9
    for path in paths:
        pysam.sort("-o", str(tmp_path / "sorted.bam"), str(path))
        sums = Counter()
        for line in pysam.depth(str(tmp_path / "sorted.bam")).splitlines():
            contig, _, depth = line.split("\t")
            sums[contig] += int(depth)
        result = measured(path, *FILTERS_OFF)
        assert result.depth[:, 0] * result.lengths == pytest.approx(
            [sums[name] for name in result.names], rel=1e-6
        )


def test_public_cram_and_metabat_table(public_data, measured):
    folder = public_data / "formats" / "bam"
    semibin = [folder / "semibin" / f"input.{kind}" for kind in ("cram", "sorted.bam", "fasta.gz")]
    both = measured(*semibin[:2], "--contigs", semibin[2])
    assert both.depth.any()
    assert (both.depth[:, 0] == both.depth[:, 1]).all()
    ours = measured(folder / "metabat" / "contigs-1000.fastq.bam")
    theirs = read_coverage(folder / "metabat" / "contigs_depth.txt")
    assert (ours.depth, ours.variance) == (
        pytest.approx(theirs.depth, 1e-5),
        pytest.approx(theirs.variance, 1e-4),
    )
