"""BAM, CRAM and SAM in every form, whole and damaged."""

import gzip
import shutil
import struct

import pysam
import pytest
from isal import igzip
from made_alignments import as_bgzf, random_reads, read, sam_text

from mglex_core.io.bam import bgzf, htslib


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


def test_other_extra_fields_in_bgzf_and_no_compression_at_all(bam, write, measured):
    path = bam(random_reads(7))
    raw = gzip.decompress(path.read_bytes())
    body = gzip.compress(raw)[10:]
    member = bgzf.END_MARKER[:10] + b"\x0a\0XY\0\0BC\2\0" + struct.pack("<H", len(body) + 21) + body
    result = measured(path, write("extra", member + bgzf.END_MARKER), write("raw", raw))
    assert (result.depth == result.depth[:, :1]).all()


def test_a_killed_reader_is_named(write, not_measured, monkeypatch):
    monkeypatch.setattr(htslib, "_VIEW", "import os; os.kill(os.getpid(), 9)")
    assert "was killed" in not_measured(write("s.sam", sam_text([read()])))


def test_cram_equals_bam_and_writes_nothing_beside_the_contigs(cram, example, write, measured):
    contigs = write(
        "assembly/contigs.gz",
        igzip.compress((example / "contigs.fasta").read_bytes().lower().replace(b"\n", b"\r\n")),
    )
    result = measured(cram, example / "sample1.bam", "--contigs", contigs)
    assert (result.depth[:, 0] == result.depth[:, 1]).all()
    assert result.depth.any()
    assert list(contigs.parent.iterdir()) == [contigs]


def test_cram_without_its_own_reference_is_refused(cram, example, write, not_measured):
    text = (example / "contigs.fasta").read_text()
    assert "CRAM needs" in not_measured(cram)
    assert "has no sequence" in not_measured(cram, "--contigs", write("fewer.fa", text[: text.rindex(">")]))
    assert "not those" in not_measured(cram, "--contigs", write("other.fa", text.replace("AC", "CA")))


def test_cram_that_is_cut_short_is_refused(cram, example, write, not_measured):
    for lost in (38, 5000):  # the first is just the end marker
        path = write("cut.cram", cram.read_bytes()[:-lost])
        assert "cut short" in not_measured(path, "--contigs", example / "contigs.fasta")


def test_files_that_are_cut_short_or_damaged_are_refused(bam, write, not_measured):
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
        assert "cut short" in not_measured(write("bad", content))
    assert "damaged" in not_measured(write("bad", whole[:900] + bytes([whole[900] ^ 1]) + whole[901:]))
    assert "bad" in not_measured(write("bad", gzip.compress(text)[:-100]))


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
def test_damaged_records_are_refused(bam, write, not_measured, offset, value):
    raw = bytearray(gzip.decompress(bam([read(cigar="4M", bases="ACGT")]).read_bytes()))
    record = len(raw) - 52
    assert struct.unpack_from("<I", raw, record) == (48,)
    raw[record + offset : record + offset + len(value)] = value
    assert "record is damaged" in not_measured(write("bad.bam", as_bgzf(raw)), "--threads", 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (">a\nACGT\n", "not BAM, CRAM or SAM"),
        ("@r\nACGT\n+\nIIII\n", "not BAM, CRAM or SAM"),
        (as_bgzf(b">a\nACGT\n"), "not BAM, CRAM or SAM"),
        (read(), "minimap2"),
        ("@HD\tVN:1.6\n@PG\tID:aligner\n" + read(), "--split-prefix"),
        (sam_text([read(contig="unknown")]), '"unknown", which has no @SQ'),
        (sam_text([read(), read(cigar="5M", bases="AC")]), "line 6"),
        (sam_text([read(flag=4, contig="*", start=-1, cigar="*")], {}), "lists no contigs"),
        (sam_text([], {"a x": 5, "a y": 5}), "'a' occurs twice"),
    ],
)
def test_other_files_are_refused_with_the_cause(write, not_measured, content, cause):
    assert cause in not_measured(write("reads.bam", content))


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
