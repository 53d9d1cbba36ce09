import gzip
import io
from functools import reduce

import numpy as np
import pytest
from Bio.Seq import reverse_complement, translate
from hypothesis import given
from hypothesis import strategies as st
from make_marker_genes import gene_of, marker_fasta, sample_protein, spacer
from pyhmmer.easel import DigitalSequenceBlock, TextSequence
from pyhmmer.plan7 import Background, Builder, Pipeline

from mglex_core.io import text
from mglex_core.io.fasta import Sequences
from mglex_core.metagenome.formats.marker_set import read_marker_set
from mglex_core.metagenome.formats.profiles import read_default_profiles, read_profiles
from mglex_core.metagenome.markers import seeds as marker_seeds
from mglex_core.metagenome.markers.genes import MarkerProfile
from mglex_core.metagenome.markers.scores import ProfileScorer
from mglex_core.metagenome.markers.search import _DOUBT_BITS, _DOUBT_SHARE, MarkerSearch
from mglex_core.metagenome.markers.translation import AMINO_ACIDS, Translation, spellings

FAMILIES = read_marker_set().families
FIRST, SECOND, THIRD, FOURTH = FAMILIES[:4]


@pytest.fixture(scope="module")
def profiles():
    return {profile.name: profile for profile in read_default_profiles()}


@pytest.fixture(scope="module")
def search(profiles):
    return MarkerSearch(list(profiles.values()))


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def protein(profiles, random):
    return lambda marker, sharpness=2: sample_protein(profiles[marker].hmm, random, sharpness)


def find(search, *contigs):
    names = [f"c{number}" for number in range(len(contigs))]
    return search.find_genes(Sequences(names, names, [contig.encode() for contig in contigs]))


def places(genes):
    return [
        (gene.contig, gene.marker, gene.place.start, gene.place.end, gene.place.forward) for gene in genes
    ]


def hmmer_score(hmm, protein):
    block = DigitalSequenceBlock(hmm.alphabet, [TextSequence(sequence=protein).digitize(hmm.alphabet)])
    return Pipeline(hmm.alphabet).search_hmm(hmm, block)[0]


def hmm_text(hmm, name=None, gathering=None):
    buffer = io.BytesIO()
    hmm.write(buffer)
    lines = [line for line in buffer.getvalue().decode().splitlines(True) if not line.startswith("GA")]
    lines[1] = f"NAME  {name}\n" if name else lines[1]
    if gathering:
        lines.insert(4, f"GA    {gathering} {gathering};\n")
    return "".join(lines)


@given(st.lists(st.text("ACGTacgtN", max_size=40), max_size=4))
def test_all_six_frames_are_translated(contigs):
    residues = Translation([contig.encode() for contig in contigs]).residues
    for strand in [*contigs, *map(reverse_complement, contigs)]:
        for frame in range(3):
            codons = [strand[at : at + 3].upper() for at in range(frame, len(strand) - 2, 3)]
            for table in (4, 25):
                expected = "".join("X" if "N" in codon else translate(codon, table) for codon in codons)
                assert any(f"*{expected}*" in text for text in spellings(residues))


def test_words_are_those_that_reach_their_threshold(random):
    scores = random.integers(-12, 6, (8, 16)).astype(np.int8)
    expected = set()
    for column in range(3):
        sums = reduce(np.add.outer, scores[column : column + 6]).ravel()
        expected |= {(word, column) for word in np.flatnonzero(sums >= 20)}
    assert len(expected) > 100
    assert set(zip(*marker_seeds._likely_words(scores, 20), strict=True)) == expected


@pytest.mark.parametrize("marker", [FIRST, FOURTH, FAMILIES[-1]])
@pytest.mark.parametrize("change", ["none", "deletion", "insertion", "flanks", "twice"])
def test_quick_score_is_close_to_hmmers(profiles, protein, random, marker, change):
    whole, junk = protein(marker), "".join(random.choice(list(AMINO_ACIDS), 150))
    changed = {
        "none": whole,
        "deletion": whole[:60] + whole[75:],
        "insertion": whole[:70] + junk[:25] + whole[70:],
        "flanks": junk + whole + junk[::-1],
        "twice": whole + junk + whole,
    }[change]
    residues = np.array([AMINO_ACIDS.index(acid) for acid in changed], np.uint8)
    alignment = ProfileScorer(profiles[marker].hmm).align(residues, 0)
    expected = hmmer_score(profiles[marker].hmm, changed)
    assert alignment.score + alignment.bias == pytest.approx(expected.pre_score, abs=2, rel=0.02)
    assert abs(alignment.score - expected.score) < _DOUBT_BITS + _DOUBT_SHARE * expected.score


def test_every_default_marker_is_found_on_both_strands(profiles, search, protein, random):
    markers = list(profiles)
    genes = [gene_of(protein(marker, 3), random) for marker in markers]
    contigs = [spacer(100 + number, random) + gene + spacer(50, random) for number, gene in enumerate(genes)]
    assert markers == FAMILIES
    assert places(find(search, *contigs)) == [
        (f"c{number}", marker, 101 + number, 100 + number + len(gene), True)
        for number, (marker, gene) in enumerate(zip(markers, genes, strict=True))
    ]
    assert places(find(search, *map(reverse_complement, contigs))) == [
        (f"c{number}", marker, 51, 50 + len(gene), False)
        for number, (marker, gene) in enumerate(zip(markers, genes, strict=True))
    ]


@pytest.mark.parametrize("offset", [-0.5, 0.5])
def test_hmmer_decides_near_the_cutoff(profiles, protein, random, offset):
    sequence = protein(SECOND)
    score = hmmer_score(profiles[SECOND].hmm, "M" + sequence).score
    search = MarkerSearch([MarkerProfile(SECOND, profiles[SECOND].hmm, score + offset)])
    scores = [gene.alignment.score for gene in find(search, gene_of(sequence, random))]
    assert scores == ([] if offset > 0 else [pytest.approx(score)])


def test_pieces_at_contig_ends_tell_their_part_of_the_profile(search, protein, random):
    gene = gene_of(protein(FOURTH, 5), random)
    front, back = find(search, gene[:212], gene[212:])
    assert places([front, back]) == [("c0", FOURTH, 1, 210, True), ("c1", FOURTH, 2, len(gene) - 212, True)]
    assert front.alignment.last_column == pytest.approx(69, abs=10)
    assert back.alignment.first_column == pytest.approx(71, abs=10)


def test_no_gene_spans_two_contigs(profiles, search, protein, random):
    gene = gene_of(protein(THIRD), random)
    cutoff = 0.8 * find(search, gene)[0].alignment.score
    search = MarkerSearch([MarkerProfile(THIRD, profiles[THIRD].hmm, cutoff)])
    assert len(find(search, gene)) == 1
    assert find(search, gene[:198], gene[198:]) == []


def test_fused_genes_are_both_found(search, protein, random):
    genes = find(search, gene_of(protein(FIRST) + protein(SECOND), random))
    assert [gene.marker for gene in genes] == [FIRST, SECOND]


def test_a_gene_goes_to_the_best_of_related_profiles(profiles, protein, random):
    sequence = protein(FIRST)
    own = TextSequence(name=b"own", sequence=sequence).digitize(profiles[FIRST].hmm.alphabet)
    closer = Builder(own.alphabet).build(own, Background(own.alphabet))[0]
    related = [profiles[FIRST], MarkerProfile("closer", closer, 60)]
    gene = gene_of(sequence, random)
    assert len(find(MarkerSearch(related[:1]), gene)) == 1
    assert [gene.marker for gene in find(MarkerSearch(related), gene)] == ["closer"]


@pytest.mark.parametrize("acid", ["W", "G"])
def test_genetic_codes_4_and_25(search, protein, random, acid):
    sequence = protein(FOURTH).replace("A", "K").replace("R", "K")
    sequence = acid.join([sequence[:35], sequence[36:70], sequence[71:105], sequence[106:]])
    gene = gene_of(sequence, random)[:-3]
    codons = [gene[at : at + 3] for at in range(0, len(gene), 3)]
    recoded = "".join("TGA" if translate(codon) == acid else codon for codon in codons) + "TAA"
    assert places(find(search, recoded)) == [("c0", FOURTH, 1, len(recoded), True)]


def test_unknown_bases_and_lower_case(search, protein, random):
    gene = gene_of(protein(FOURTH), random)
    gapped = "N" * 300_000 + (gene[:200] + "NNNRYNNNNN" + gene[210:]).lower()
    assert places(find(search, gapped)) == [("c0", FOURTH, 300_001, len(gapped), True)]


def test_chance_and_repeats_give_no_gene(search, random):
    repeats = [unit * 20_000 for unit in ("A", "AAG", "GC", "GGTAAA", "N")]
    assert find(search, "", "AC", spacer(300_000, random), *repeats) == []


def test_genes_are_found_across_the_chunks_of_the_scan(search, protein, random):
    gene = gene_of(protein(THIRD), random)
    before = 3 * (marker_seeds._CHUNK - 100)
    assert places(find(search, "TAA" * (before // 3) + gene)) == [
        ("c0", THIRD, before + 1, before + len(gene), True)
    ]


def test_the_example(mglex, example, rows, tmp_path):
    assert (example / "marker-genes.fasta").read_text() == marker_fasta()
    mglex("markers", "--contigs", example / "marker-genes.fasta", "--output", tmp_path / "out.tsv")
    table = rows(tmp_path / "out.tsv")
    assert list(table[0])[:6] == ["contig", "marker", "start", "end", "strand", "score"]
    assert [(row["marker"], row["strand"]) for row in table] == list(zip(FAMILIES, "++---+", strict=False))
    assert (table[0]["start"], table[0]["marker_set"]) == ("1001", "mglex-1")


def test_threads_and_batches_change_nothing(mglex, example, tmp_path, monkeypatch):
    arguments = "markers", "--contigs", example / "marker-genes.fasta", "--output"
    mglex(*arguments, tmp_path / "one.tsv", "--threads", 1)
    monkeypatch.setattr(text, "BLOCK_SIZE", 500)
    mglex(*arguments, tmp_path / "two.tsv", "--threads", 2)
    assert (tmp_path / "one.tsv").read_bytes() == (tmp_path / "two.tsv").read_bytes()


def test_no_contigs_give_a_header(mglex, write, tmp_path):
    mglex("markers", "--contigs", write("empty.fasta", ""), "--output", tmp_path / "out.tsv")
    assert len((tmp_path / "out.tsv").read_text().splitlines()) == 1


def test_own_profiles_with_and_without_cutoffs(mglex, profiles, example, write, rows, tmp_path):
    hmms = hmm_text(profiles[FIRST].hmm, "lenient", 50) + hmm_text(profiles[SECOND].hmm, "strict", 500)
    hmms += hmm_text(profiles[THIRD].hmm, "plain")
    path = write("dataset_1.dat", gzip.compress(("\ufeff" + hmms.replace("\n", "\r\n")).encode()))
    mglex(
        "markers",
        "--contigs",
        example / "marker-genes.fasta",
        "--hmm",
        path,
        "--output",
        tmp_path / "out.tsv",
    )
    assert [(row["marker"], row["set_size"]) for row in rows(tmp_path / "out.tsv")] == [
        ("lenient", "3"),
        ("plain", "3"),
    ]
    assert [profile.cutoff for profile in read_profiles(path)] == [50, 500, pytest.approx(75, abs=25)]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda hmm: "", "is empty"),
        (lambda hmm: ">protein\nMKV\n", "line 1: this is not the start of a HMMER3 profile"),
        (lambda hmm: hmm[:5000], "line 1: this profile is cut short"),
        (lambda hmm: hmm[:5000] + "\n//\n", "line 1: this profile is damaged"),
        (lambda hmm: hmm.replace("LENG  ", "LENG  2000000"), "columns"),
        (lambda hmm: hmm.replace("ALPH  amino\n", ""), "line 1: this profile has no ALPH line"),
        (lambda hmm: hmm.replace("LENG", "\0"), "line 3: the file holds binary data"),
        (lambda hmm: hmm + hmm, f"'{FIRST}' occurs twice"),
        (lambda hmm: "\n".join(line for line in hmm.split("\n") if "STATS" not in line), "no STATS lines"),
    ],
)
def test_bad_profiles_are_refused(refused, profiles, example, write, tmp_path, damage, message):
    path = write("bad.hmm", damage(hmm_text(profiles[FIRST].hmm)))
    contigs = example / "marker-genes.fasta"
    assert message in refused(
        "markers", "--contigs", contigs, "--hmm", path, "--output", tmp_path / "out.tsv"
    )


def test_an_archaeon_has_nearly_all_markers(mglex, public_data, rows, tmp_path):
    genome = public_data / "genomes" / "Methanococcus_maripaludis.fna.gz"
    mglex("markers", "--contigs", genome, "--output", tmp_path / "out.tsv")
    found = {row["marker"] for row in rows(tmp_path / "out.tsv")}
    assert found >= {name for name in FAMILIES if name.startswith("arc")}
