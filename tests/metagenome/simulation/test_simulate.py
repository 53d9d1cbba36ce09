import hashlib
from collections import Counter

import numpy as np
import pysam
import pytest
import yaml
from Bio.Seq import Seq

from mglex_core.api import _simulate
from mglex_core.io.fasta import Sequences, read_fasta
from mglex_core.metagenome.evidence.composition import count_kmers
from mglex_core.metagenome.formats.community import read_community
from mglex_core.metagenome.formats.marker_set import read_marker_set
from mglex_core.metagenome.simulation import genomes
from mglex_core.metagenome.simulation.assembly import Layout
from mglex_core.metagenome.simulation.community import Community, SyntheticGroup
from mglex_core.metagenome.simulation.depth import count_pairs, genome_depths, make_tiles
from mglex_core.metagenome.simulation.genomes import Genome, make_strain, related_traits, synthesize

SMALL = {"synthetic": {"count": 3, "size": 40_000}, "contig_length": 3_000, "samples": 2}


@pytest.fixture
def simulate(mglex, write, tmp_path):
    def run(settings, *options, seed=1, name="out"):
        community = write(f"{name}.yml", yaml.safe_dump(settings))
        mglex("simulate", "--community", community, "--seed", seed, "--output", tmp_path / name, *options)
        return tmp_path / name

    return run


def sequences(path):
    return {
        name: bases.decode() for b in read_fasta(path) for name, bases in zip(b.names, b.bases, strict=True)
    }


def digests(folder):
    return {path.name: hashlib.sha256(path.read_bytes()).digest() for path in folder.iterdir()}


def random_genome(size, seed=0):
    random = np.random.default_rng(seed)
    return synthesize(related_traits(1, random)[0], size, random)


def test_the_community_file_remakes_the_example(mglex, example, tmp_path):
    mglex("simulate", "--community", example / "community.yml", "--seed", 3, "--output", tmp_path)
    for name in ("contigs.fasta", "truth.tsv", "coverage.tsv"):
        assert (tmp_path / name).read_bytes() == (example / name).read_bytes()
    with (
        pysam.AlignmentFile(tmp_path / "sample2.bam") as made,
        pysam.AlignmentFile(example / "sample2.bam") as kept,
    ):
        assert [read.to_string() for read in made] == [read.to_string() for read in kept]


def test_markers_are_found_once_in_each_genome_and_change_no_depth(simulate, mglex, rows, tmp_path):
    groups = [{"count": 2, "size": 200_000, "size_spread": 0}]
    settings = {"synthetic": groups, "assembly": "pieces", "contig_length": 200_000}
    plain, marked = simulate(settings, name="a"), simulate(settings | {"markers": True}, name="b")
    assert digests(plain)["coverage.tsv"] == digests(marked)["coverage.tsv"]
    mglex("markers", "--contigs", marked / "contigs.fasta", "--output", tmp_path / "genes")
    found = [(row["contig"], row["marker"]) for row in rows(tmp_path / "genes")]
    assert len(found) == len(set(found)) == pytest.approx(2 * read_marker_set().bacterial.sum(), abs=2)


def test_only_the_seed_changes_the_bytes(simulate):
    settings = SMALL | {"alignments": True, "strains": 1}
    first = digests(simulate(settings, "--threads", 1, name="a"))
    assert first == digests(simulate(settings, "--threads", 3, name="b"))
    assert first["contigs.fasta"] != digests(simulate(settings, seed=2, name="c"))["contigs.fasta"]
    assert (
        first["coverage.tsv"] == digests(simulate(settings | {"alignments": False}, name="d"))["coverage.tsv"]
    )


def test_contigs_come_from_the_genome_that_the_truth_names(simulate, write, rows, monkeypatch):
    monkeypatch.setattr(_simulate, "_BASES_SHUFFLED_TOGETHER", 70_000)
    given = {name: random_genome(30_000, seed).bases.tobytes().decode() for seed, name in enumerate("abcd")}
    files = [
        write(f"{name} 1.fna", f">x\n{text[:20_000].lower()}\n>y\n{text[20_000:]}\n")
        for name, text in given.items()
    ]
    folder = simulate({"contig_length": 2_000, "depth": 30}, "--genomes", *files)
    contigs, truth = sequences(folder / "contigs.fasta"), rows(folder / "truth.tsv")
    assert (
        [row["contig"] for row in truth]
        == list(contigs)
        == [r["contig"] for r in rows(folder / "coverage.tsv")]
    )
    strands = Counter()
    for row in truth:
        text, contig = given[row["bin"].removesuffix("_1")], contigs[row["contig"]]
        replicons = f"{text[:20_000]} {text[20_000:]}"
        strands[contig in replicons, str(Seq(contig).reverse_complement()) in replicons] += 1
        assert len(contig) == int(row["length"]) >= 1_000
    assert set(strands) == {(True, False), (False, True)}
    assert [row["bin"] for row in truth] != sorted(row["bin"] for row in truth)


@pytest.mark.parametrize(
    "settings", [{}, {"read_length": 75, "insert_size": 60}, {"min_contig_length": 3_000}]
)
def test_alignments_are_true_and_match_the_depth_table(simulate, rows, monkeypatch, settings):
    monkeypatch.setattr(_simulate, "_BASES_SHUFFLED_TOGETHER", 70_000)
    folder = simulate(SMALL | {"alignments": True, "error_rate": 0.01, "absent": 0} | settings)
    contigs, genome_of = (
        sequences(folder / "contigs.fasta"),
        {r["contig"]: r["bin"] for r in rows(folder / "truth.tsv")},
    )
    with pysam.AlignmentFile(folder / "sample2.bam") as bam:
        assert bam.header["HD"]["SO"] == "coordinate"
        reads = {(read.query_name, read.is_read1): read for read in bam}
    bases, mismatches = Counter(), 0
    for (name, is_first), read in reads.items():
        mate = reads[name, not is_first]
        assert (read.next_reference_id, read.next_reference_start) == (
            mate.reference_id,
            mate.reference_start,
        )
        assert (read.mate_is_reverse, read.mate_is_unmapped) == (mate.is_reverse, mate.is_unmapped)
        assert read.template_length == -mate.template_length
        if read.is_mapped:
            reference = contigs[read.reference_name][read.reference_start : read.reference_end]
            differences = sum(a != b for a, b in zip(reference, read.query_alignment_sequence, strict=True))
            assert differences == read.get_tag("NM")
            assert genome_of[read.reference_name] == genome_of[mate.reference_name]
            assert not read.is_proper_pair or read.is_reverse != mate.is_reverse
            mismatches += differences
            bases[read.reference_name] += len(reference)
    assert mismatches / bases.total() == pytest.approx(0.01, rel=0.1)
    for row in rows(folder / "coverage.tsv"):
        depth = bases[row["contig"]] / int(row["length"])
        assert depth == pytest.approx(float(row["sample2"]), rel=0.2, abs=0.5)


def test_the_papers_pieces(simulate, rows):
    folder = simulate(SMALL | {"assembly": "pieces", "contig_length": 1_000, "contigs_per_genome": 12})
    counts = Counter((row["bin"], row["length"]) for row in rows(folder / "truth.tsv"))
    assert counts == {(f"genome_{number}", "1000"): 12 for number in (1, 2, 3)}


def test_the_papers_growth():
    design = Community(samples=4, sample_spread=0, absent=0, growing=0.25, max_doublings=5)
    sizes = np.arange(1, 401) * 1_000
    depths = genome_depths(sizes, design, np.random.default_rng(0))
    assert np.log(depths[:, 0]).std() == pytest.approx(1, abs=0.1)
    assert sizes @ depths / sizes.sum() == pytest.approx([design.depth] * 4)
    doublings = np.log2(depths[:, 1:] / depths[:, :1])
    doublings -= doublings.min(axis=0)
    assert (doublings >= 1).sum(axis=0).tolist() == (doublings > 1e-9).sum(axis=0).tolist() == [100] * 3
    assert 4.5 < doublings.max() <= 5


def test_absence_leaves_no_genome_and_no_sample_empty():
    random = np.random.default_rng(0)
    depths = genome_depths(np.ones(100), Community(samples=50, absent=0.3), random)
    assert (depths == 0).mean() == pytest.approx(0.3, abs=0.03)
    for genome_count, samples in ((5, 1), (1, 5), (4, 4)):
        depths = genome_depths(np.ones(genome_count), Community(samples=samples, absent=1), random)
        assert depths.any(axis=0).all() and depths.any(axis=1).all()


def test_contig_length_follows_depth_and_read_length(simulate, rows):
    def mean_length(name, **settings):
        design = {"synthetic": {"count": 1, "size": 2_000_000}, "samples": 1} | settings
        return np.mean([int(row["length"]) for row in rows(simulate(design, name=name) / "truth.tsv")])

    shallow, deep = mean_length("a", depth=6), mean_length("b", depth=40)
    assert 4 * shallow < deep < mean_length("c", depth=40, assembly="long-read") / 4


def test_depth_has_counting_noise_and_each_bias():
    genome, starts = random_genome(2_000_000), np.arange(0, 2_000_000, 1_000)
    layout = Layout(starts, starts + 1_000, np.zeros(len(starts), bool))

    def pairs(gc_slope=0, **settings):
        design = Community(**{"peak_to_trough": 1, "repeats": 0, "depth_noise": 0} | settings)
        random = np.random.default_rng(1)
        return count_pairs(make_tiles(genome, layout, design, random), 30, gc_slope, design, random)

    assert pairs().mean() == pytest.approx(100, rel=0.01)
    assert pairs().var() == pytest.approx(100, rel=0.1)
    assert pairs(depth_noise=0.1).var() == pytest.approx(200, rel=0.15)
    assert (pairs(repeats=0.1) > 150).mean() == pytest.approx(0.1, abs=0.02)
    gc = np.isin(genome.bases, list(b"GC")).reshape(-1, 1_000).mean(axis=1)
    assert np.polyfit(gc, np.log(pairs(gc_slope=2)), 1)[0] == pytest.approx(2, abs=0.2)
    origin, terminus, end = (
        pairs(peak_to_trough=10)[place : place + 100].mean() for place in (0, 950, 1_900)
    )
    assert origin == pytest.approx(end, rel=0.05) and origin > 1.1 * terminus


def test_genes_against_a_plain_chain():
    random = np.random.default_rng(0)
    tables = genomes._codon_tables(related_traits(1, random)[0], random)
    kinds, strands, ends = np.array([0, genomes._SPACER, 1]), np.array([0, 0, 1]), np.array([50, 60, 130])
    draws, codons = random.integers(1024, size=130, dtype=np.uint16), np.empty((130, 3), np.uint8)
    genomes._write_codons(tables, kinds, strands, ends, draws, genomes.SPELLING, codons)
    text = codons.tobytes().decode()
    for gene, kind, first in ((Seq(text[:150]), 0, 0), (Seq(text[180:]).reverse_complement(), 1, 60)):
        gene.translate(cds=True)  # raises unless it has a start, a stop, and no stop between
        numbers = ["ACGT".index(base) for base in gene]
        for place in range(3, len(gene) - 3, 3):
            codon = tables[kind, 4 * numbers[place - 2] + numbers[place - 1], draws[first + place // 3]]
            assert numbers[place : place + 3] == [codon // 16, codon // 4 % 4, codon % 4]


def test_strains_have_the_identity_asked_for():
    parent = random_genome(900_000)
    strain = make_strain(parent, 0.97, np.random.default_rng(1))
    identity = (parent.bases == strain.bases).reshape(-1, 5_000).mean(axis=1)
    assert identity[identity > 0.95].mean() == pytest.approx(0.97, abs=0.001)
    assert 0.02 < (identity < 0.5).mean() < 0.07
    assert (
        len(
            make_strain(
                Genome(np.full(50, 78, np.uint8), np.array([50])), 0.8, np.random.default_rng(1)
            ).bases
        )
        == 50
    )


def composition_spreads(texts):
    """Distances in root 4-mer shares: of 5 kb pieces to their genome, between genomes, and to the nearest."""
    pieces = [text[start : start + 5_000] for text in texts for start in range(0, 500_000, 5_000)]
    counts = count_kmers(Sequences([], [], pieces), 4).counts.reshape(len(texts), 100, -1).astype(float)
    centres = np.sqrt(counts.sum(axis=1) / counts.sum(axis=(1, 2))[:, None])
    within = np.linalg.norm(np.sqrt(counts / counts.sum(axis=2, keepdims=True)) - centres[:, None], axis=2)
    between = np.sort(np.linalg.norm(centres[:, None] - centres, axis=2))[:, 1:]
    return np.median(within), np.median(between), np.median(between[:, 0])


def test_synthetic_genomes_vary_as_real_ones_do(public_data):
    files = sorted((public_data / "genomes").glob("*.fna.gz"))[1::4]
    real = [b"".join(bases for batch in read_fasta(file) for bases in batch.bases) for file in files]
    random = np.random.default_rng(5)
    made = [
        synthesize(traits, 500_000, random).bases.tobytes() for traits in related_traits(len(real), random)
    ]
    assert composition_spreads(made) == pytest.approx(composition_spreads(real), rel=0.25)


def test_community_files_as_people_write_them(write):
    text = (
        "\ufeff# mine\r\nSamples: '4'\r\nsynthetic: {size: 2e6}\r\nread-length: 1_00\r\nalignments: Yes\r\n"
    )
    expected = Community((SyntheticGroup(size=2_000_000),), samples=4, read_length=100, alignments=True)
    assert read_community(write("a.dat", text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("depth: 3\nsample: 2", "line 2: there is no setting 'sample'; write 'samples'"),
        ("samples: 2.5", "samples is '2.5'; it must be a whole number"),
        ("depth: 1,5", "no commas"),
        ("depth: nan", "depth is 'nan'"),
        ("absent: 10", "from 0.0 to 1.0"),
        ("samples: [1, 2]", "not a single value"),
        ("samples: 2\nsamples: 3", "line 2: samples is set twice"),
        ("assembly: hybrid", "one of short-read, long-read, pieces"),
        ("alignments: maybe", "true or false"),
        ("synthetic: 5", "needs keys with values"),
        ("synthetic: [{count: 1}, {count: 2}]", "two groups are named 'genome'"),
        ("synthetic: {name: a/b}", "letters, digits and underscores"),
        ("synthetic: {count: 50000}\nstrains: 1", "more than 50,000 genomes"),
        (">contig\nACGT", "this is not YAML"),
        ("# nothing", "the file has no settings"),
        ("just words", "expected keys with values"),
        ("synthetic: {count: 1, size: 5000}\nmin_contig_length: 100000", "no contig of this community"),
    ],
)
def test_bad_communities_are_refused(refused, write, tmp_path, text, message):
    assert message in refused(
        "simulate", "--community", write("c.yml", text), "--seed", 1, "--output", tmp_path / "o"
    )


def test_bad_genomes_are_refused(refused, write, tmp_path):
    options = ["simulate", "--seed", 1, "--output", tmp_path / "out", "--genomes"]
    assert "holds no sequence" in refused(*options, write("empty.fa", ""))
    assert "'x' is taken twice" in refused(
        *options, write("a/x.fa", ">a\nACGT"), write("b/x.fna", ">a\nACGT")
    )
