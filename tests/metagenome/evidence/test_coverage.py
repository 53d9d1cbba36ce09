"""Depth and links from alignments."""

import gzip
import random
import shutil
import subprocess

import numpy as np
import pysam
import pytest
from made_alignments import FILTERS_OFF, LENGTHS, as_bgzf, random_reads, read, sam_text

from mglex_core import api
from mglex_core.errors import InputError
from mglex_core.io.bam import bgzf
from mglex_core.metagenome.formats.links import read_links
from mglex_core.metagenome.steps import alignments
from mglex_core.metagenome.steps.depth import measure_alignments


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
    monkeypatch.setattr("mglex_core.metagenome.evidence.pileup._PROBES", 500)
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


def test_another_assembly_is_refused(bam, write, not_measured):
    first = bam([], name="1.bam")
    assert "'b' has 5 bases here, but 2000" in not_measured(first, bam([], LENGTHS | {"b": 5}))
    assert "'c' is here, but not in" in not_measured(first, bam([], LENGTHS | {"c": 5}))
    assert "'b' is in an earlier file" in not_measured(first, bam([], {"a": 1000}))
    assert "'a' has 1000 bases here, but 4" in not_measured(first, "--contigs", write("c.fa", ">a\nACGT\n"))
    assert "none of its contigs" in not_measured(first, "--contigs", write("c.fa", ">z\nACGT\n"))


def test_sample_names(bam, measured, not_measured):
    path = bam([read()], name="reads.bam")
    assert measured(path).samples == ["reads"]
    names = ['"my" gut, 1', "it's $HOME", "007"]
    assert measured(path, path, path, "--names", *names).samples == names
    assert "two samples are named 'reads'" in not_measured(path, path)
    assert "2 names for 1 samples" in not_measured(path, "--names", "a", "b")
    for name in ("length", "x-var", "", "a\nb"):
        assert "--names" in not_measured(path, "--names", name)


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


def reads_with_errors(seed, count, length, rate, contig="a"):
    errors = np.random.default_rng(seed).binomial(length, rate, count)
    return [read(contig=contig, cigar=f"{length}M", tags=f"NM:i:{number}") for number in errors]


def test_the_default_identity_follows_each_samples_own_reads(bam, measured):
    relatives = reads_with_errors(1, 1000, 150, 0.08, "b")
    ancient = reads_with_errors(2, 1000, 35, 0.02) + reads_with_errors(3, 1000, 65, 0.02) + relatives
    modern = reads_with_errors(4, 1000, 100, 0.003) + relatives
    paths = bam(ancient, name="ancient.bam"), bam(modern, name="modern.bam")
    own, fixed = (measured(*paths, "--trim-ends", 0, *more).depth for more in ((), ("--min-identity", 0.97)))
    assert fixed[0, 0] < 80
    assert own[0, 0] == pytest.approx(100, rel=0.01)
    assert own[1, 0] < 75 / 2  # most reads of the related species stay out
    assert (own[:, 1] == fixed[:, 1]).all()


def test_a_sample_that_loses_nearly_all_reads_is_an_error_that_bin_can_mend(bam, write, mglex, tmp_path):
    contigs = write("c.fa", "".join(f">{name}\n{'ACGT' * (size // 4)}\n" for name, size in LENGTHS.items()))
    unlike = [read(tags="NM:i:9")] * 200
    options = {"contigs": contigs, "alignments": [bam(unlike)], "no_markers": True, "output": tmp_path / "o"}
    with pytest.raises(InputError, match=r"nearly all reads of s .* `min_identity`"):
        api.bin(**options)
    notes = mglex(
        "bin",
        "--contigs",
        contigs,
        "--alignments",
        *options["alignments"],
        "--no-markers",
        "--min-identity",
        0.8,
        "--output",
        tmp_path / "o",
    )
    assert "kept 200 of those" in notes
    blank = bam(unlike + [read(flag=4)] * 5000, name="blank.bam")
    assert "left out most reads" in mglex("coverage", "--alignments", blank, "--output", tmp_path / "d.tsv")


@pytest.mark.parametrize("memory", [1, 1 << 31])
def test_read_groups_give_the_depths_of_separate_files(bam, write, measured, monkeypatch, memory):
    monkeypatch.setattr(alignments, "_BYTES_OF_TALLIES", memory)
    samples = {
        "gut": random_reads(1),
        "old bone": reads_with_errors(2, 900, 40, 0.02),
        "all": random_reads(3),
    }
    apart = measured(*(bam(reads, name=f"{name}.bam") for name, reads in samples.items()))
    groups = {"lane1": "gut", "lane2": "gut", "x": "old bone", "unused": "skin"}
    header = [f"@RG\tID:{group}\tSM:{sample}\n" for group, sample in groups.items()]
    gut = [f"{line[:-1]}\tRG:Z:lane{1 + number % 2}\n" for number, line in enumerate(samples["gut"])]
    bone = [f"{line[:-1]}\tRG:Z:x\n" for line in samples["old bone"]]
    reads = header + samples["all"] + bone + gut
    for merged in (bam(reads, name="all.bam"), write("all.sam", sam_text(reads))):
        together = measured(merged, "--threads", 2)
        assert together.samples == apart.samples
        assert (together.depth == apart.depth).all()
        assert (together.variance == apart.variance).all()
    assert measured(merged, "--names", "rest").samples == ["gut", "old bone", "rest"]
    assert measured(merged, "--names", *"xyz").samples == list("xyz")
    assert measured(bam(header + gut, name="one.bam")).samples == ["one"]
