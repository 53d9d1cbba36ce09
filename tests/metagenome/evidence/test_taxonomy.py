import gzip
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mglex_core.errors import InputError
from mglex_core.io import text
from mglex_core.metagenome.evidence.hits import NEAR_BEST, weigh_hits
from mglex_core.metagenome.evidence.taxonomy import Taxonomy
from mglex_core.metagenome.formats.taxonomy import read_taxonomy, write_taxonomy

NODES = [
    (1, 1, "no rank", "root"),
    (131567, 1, "cellular root", "cellular organisms"),
    (2, 131567, "domain", "Bacteria"),
    (3379134, 2, "kingdom", "Pseudomonadati"),
    (1224, 3379134, "phylum", "Pseudomonadota"),
    (561, 1224, "genus", "Escherichia"),
    (562, 561, "species", "Escherichia coli"),
    (83333, 562, "strain", "Escherichia coli K-12"),
    (1239, 2, "phylum", "Bacillota"),
]
GENUS = "Bacteria;Pseudomonadota;Escherichia"
COLI, BACILLOTA = f"{GENUS};Escherichia coli", "Bacteria;Bacillota"
BOTH = {("007", COLI): 1, ("NA", BACILLOTA): 1}


def hit(query, start, end, score, *more, subject="s"):
    return (
        "\t".join(map(str, [query, subject, 99.5, 9, 0, 0, start, end, 1, 9, "1e-50", score, *more])) + "\n"
    )


HITS = (
    hit("007", 1, 900, 1, 562)
    + hit("NA", 900, 1, 1, 1239, subject="t")
    + hit("c", 1, 9, 5, "N/A", subject="u")
)
FIELDS = (
    "query acc.ver, subject acc.ver, % identity, alignment length, mismatches, gap opens, q. start, q. end, "
    "s. start, s. end, evalue, bit score, subject tax ids"
)
CAT = "# contig\tclassification\treason\tlineage\tlineage scores"
CAT_ROW = "007\ttaxid assigned\tbased on 2/2 ORFs\t1;131567;2;3379134;1224;561;562*\t1;1;1;1;1;0.75;0.5"
CAT_NONE = "c\tno taxid assigned\tno ORFs found\n"
CAT_RESULT = {("007", "Bacteria;Pseudomonadota"): 0.25, ("007", GENUS): 0.25, ("007", COLI): 0.5}
GFF = "{}\ttaxator-tk\tsequence_feature\t11\t60\t0\t.\t.\tseqlen=90;tax={};rtax=562\n"
NUMBERED = {
    "kraken2": (
        "U\tc\t0\t50\t0:16\nC\t007\t83333\t50\t562:13 A:3\nC\tNA\t1239\t98|94\t1239:1 |:| 0:1\n",
        BOTH,
    ),
    "kraken2 names": ("C\t007\tE. coli (O1) (taxid 562)\t50\t562:1\nC\tNA\tB (taxid 1239)\t50\t0:1\n", BOTH),
    "mmseqs2": ("c\t0\tno rank\tunclassified\n007\t562\tspecies\tE. coli\nNA\t1239\tphylum\tB\n", BOTH),
    "mmseqs2 numbers": ("007\t562\tspecies\tE\t4\t3\t2\t0.5\t131567;2;1224;561;562\n", {("007", COLI): 0.5}),
    "cat": (f"{CAT}\n{CAT_NONE * 3}{CAT_ROW}\n", CAT_RESULT),
    "cat 6": (f"{CAT} (f: 0.5)\n{CAT_NONE}{CAT_ROW}\n", CAT_RESULT),
    "kaiju": ("U\tc\t0\nC\t007\t562\nC\tNA\t1239\n", BOTH),
    "kaiju verbose": ("U\tc\t0\nC\t007\t562\t38\t562,\tWP_1,\tMKV,\nC\tNA\t1239\t9\t2,\tWP_2,\tMA,\n", BOTH),
    "centrifuge": ("readID\tseqID\ttaxID\tscore\n007\tNC_1\t562\t1\nNA\tNC_2\t1239\t1\n", BOTH),
    "cat with all names": (
        f"{CAT}\tfull lineage names\n" + CAT_ROW + "\ta (no rank): 1" * 9 + "\n",
        CAT_RESULT,
    ),
    "blast": (HITS, BOTH),
    "blast with comments": (
        f"# BLASTN 2.12.0+\n# Fields: {FIELDS}\n# 3 hits found\n{HITS}# BLAST processed\n",
        BOTH,
    ),
    "blast that starts with no hits": ("# BLASTN 2.12.0+\n# 0 hits found\n" * 150 + HITS, BOTH),
    "diamond verbose": (
        "# DIAMOND v2.1.3.\n# Fields: Query ID, Bit score, Subject Taxonomy IDs\n007\t1\t562\nNA\t1\t1239\n",
        BOTH,
    ),
    "diamond header": ("qseqid\tbitscore\tqlen\tstaxids\n007\t1\t2\t562\nNA\t1\t2\t1239\n", BOTH),
    "diamond 102": ("c\t0\t0\n007\t562\t1.5e-80\nNA\t1239\t0.0\n", BOTH),
    "blobtools": ("007\t562\t200\ts\n007\t562;1239\t100\ts\n", {("007", COLI): 250, ("007", BACILLOTA): 50}),
    "taxator-tk": (
        "##gff-version 3\n"
        + GFF.format("007", "562:30-561:40-2")
        + GFF.format("007", "562-561:5")
        + GFF.format("NA", "1239")
        + GFF.format("c", "1:50"),
        {("007", COLI): 35, ("007", GENUS): 10, ("NA", BACILLOTA): 50},
    ),
    "biobox": ("@Version:0.9.1\n@SampleID:s\n@@SEQUENCEID\tBINID\tTAXID\n007\t1\t562\nNA\t2\t1239\n", BOTH),
    "merged and unknown numbers": ("007\t662101\nNA\t1239\nc\t999\n", BOTH),
}
NAMED = {
    "ours": (f"contig\tlineage\tweight\n007\t{COLI}\t0.5\n007\t{COLI}\t0.5\nNA\t{BACILLOTA}\t1\n", BOTH),
    "no header": (f"007 text\t{COLI};\nNA\tBacteria; Bacillota\n", BOTH),
    "commas": (f"007,{COLI}\nNA,{BACILLOTA}\n", BOTH),
    "gtdb": ("contigs\tpredictions\nNA\td__Bacteria;p__Bacillota;c__;o__\n", {("NA", BACILLOTA): 1}),
    "ranks": ("Contig,Phylum,Domain,Class\nNA,Bacillota,Bacteria,NA\n", {("NA", BACILLOTA): 1}),
    "no evidence": ("contig\tlineage\tweight\na\t\t\nb\tUnclassified\t1\nc\troot\t1\nd\tBacteria\t0\n", {}),
    "one name under two parents": (
        "a\tX;Z\na\tY;Z\na\tZ\n",
        {("a", "X;Z"): 1, ("a", "Y;Z"): 1, ("a", "Z"): 1},
    ),
    "mmseqs2 lineage": (
        "c\t0\tno rank\tunclassified\t1\t0\t0\t0.000\t\n"
        "NA\t9\tphylum\tB\t4\t3\t2\t0.5\t-_cellular organisms;-_Bacteria;k_Bacillati;p_Bacillota\n",
        {("NA", BACILLOTA): 0.5},
    ),
    "mmseqs2 ranks": ("NA\t9\tphylum\tB\tBacteria;Bacillota;uc_Bacillota\n", {("NA", BACILLOTA): 1}),
    "empty": ("", {}),
    "only comments": ("# BLAST 2.12.0+ hits\n# 0 hits found\n" * 3, {}),
    "no hits": ("# BLASTN 2.12.0+\n# Query: c\n# 0 hits found\n# BLAST processed 1 queries\n", {}),
}


@pytest.fixture
def taxdump(write):
    write("dump/nodes.dmp", "".join(f"{n}\t|\t{up}\t|\t{rank}\t|\t\t|\n" for n, up, rank, _ in NODES))
    entries = [(n, name, "scientific name") for n, *_, name in NODES] + [(562, '"Bacterium', "synonym")]
    names = (f"{n}\t|\t{name}\t|\t\t|\t{kind}\t|\n" for n, name, kind in entries)
    write("dump/names.dmp.gz", gzip.compress("".join(names).encode()))
    return write("dump/merged.dmp", "662101\t|\t562\t|\n").parent


def weights(taxonomy):
    keys = zip(taxonomy.contigs, map(";".join, taxonomy.lineages), strict=True)
    return dict(zip(keys, taxonomy.weights.tolist(), strict=True))


@pytest.mark.parametrize("form", NUMBERED | NAMED)
def test_every_format_in_any_block_size(write, taxdump, monkeypatch, form):
    content, expected = (NUMBERED | NAMED)[form]
    path = write("dataset_1.dat", content)
    assert weights(read_taxonomy(path, taxdump)) == expected
    monkeypatch.setattr(text, "BLOCK_SIZE", 40)
    assert weights(read_taxonomy(path, taxdump if form in NUMBERED else None)) == expected


def test_numbers_without_a_taxdump_stay_numbers(mglex, write, tmp_path):
    notes = mglex(
        "taxonomy", "--annotations", write("in", NUMBERED["kraken2"][0]), "--output", tmp_path / "out"
    )
    assert "--taxdump" in notes
    assert (tmp_path / "out").read_text() == "contig\tlineage\tweight\n007\t83333\t1\nNA\t1239\t1\n"


@pytest.mark.parametrize(
    "subjects", [f"s1\t{COLI}\ns2\t{BACILLOTA}\n", "accession\ttaxid\ns1\t562\ns2\t1239\n"]
)
def test_hits_of_proteins_with_a_table_of_subjects(mglex, write, taxdump, tmp_path, subjects):
    hits = hit("c_1_1", 1, 90, 80, subject="s1") + hit("c_1_2", 1, 90, 20, subject="s1")
    hits += hit("c_1_2", 1, 90, 19, subject="s2") + hit("c_1_2", 1, 90, 99, subject="s3")
    inputs = [
        "--annotations",
        write("hits", hits),
        "--subjects",
        write("subjects", subjects),
        "--taxdump",
        taxdump,
    ]
    assert "'s3'" in mglex("taxonomy", *inputs, "--proteins", "--output", tmp_path / "out")
    assert weights(read_taxonomy(tmp_path / "out")) == {("c_1", COLI): 90, ("c_1", BACILLOTA): 10}


def test_many_references_of_a_taxon_count_once_in_any_row_order(write, taxdump):
    lines = [
        hit("c", 1, 900, 1000, 562),
        hit("c", 1, 800, 500, 2, subject="t"),
        hit("c", 2000, 2500, 300, 562),
    ]
    lines += [hit("c", 5, 890, 950, 1239, subject=number) for number in range(20)]
    for seed in range(3):
        random.Random(seed).shuffle(lines)
        found = weights(read_taxonomy(write("hits", "".join(lines)), taxdump))
        assert found == {("c", COLI): 800, ("c", BACILLOTA): 500}


SMALL = st.integers(0, 2)


@given(
    st.lists(
        st.tuples(SMALL, st.integers(1, 30), st.integers(0, 20), st.integers(85, 100), SMALL), min_size=1
    )
)
def test_hit_weights_equal_a_plain_version(drawn):
    hits = [(score, start, start + length, taxon, query) for query, start, length, score, taxon in drawn]
    regions = defaultdict(set)
    for score, start, end, taxon, query in hits:
        leader = max(
            other for other in hits if other[4] == query and other[1] <= (start + end) // 2 <= other[2]
        )
        if score >= NEAR_BEST * leader[0]:
            regions[leader].add(taxon)
    expected, found = Counter(), Counter()
    for leader, taxa in regions.items():
        for taxon in taxa:
            expected[leader[4], taxon] += leader[0] / len(taxa)
    scores, starts, ends, taxa, queries = np.array(hits).T
    for query, taxon, weight in zip(
        queries, taxa, weigh_hits(queries, starts, ends, scores, taxa), strict=True
    ):
        found[query, taxon] += weight
    assert dict(+found) == pytest.approx(dict(expected))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (hit("c", 1, 9, 5), "add `staxids`"),
        (hit("c", 1, 9, 5, 562) + hit("d", 1, 9, 5, 1239), "add `staxids`"),
        (hit("c", 1, 9, 5, 562, 1239), "add `staxids`"),
        ("C\ta\t562\t50\t0:1\nX\tb\t562\t50\t0:1\n", "line 2: column 1 is 'X'"),
        (" 10.5\t20\t20\tU\t0\tunclassified\n 89.5\t170\t0\tR\t1\troot\n", "Kraken's report"),
        ("a\t0\nb\t3.25\n", "not the output of a classifier"),
        ("Bacteria;Bacillota\ta\n", "first column seems to hold the lineages"),
        ("a\t2\tdomain\tB\t4\t3\t2\tNaN\n", "line 1: the support in column 8 is 'NaN'"),
        ("contig\tdepth\na\t5\n", "no column 'lineage'"),
        ("contig\tlineage\tweight\na\tBacteria\t-1\n", "line 2: the weight"),
        (f"{CAT}\na\ttaxid assigned\tx\t1;2\t1.00\n", "line 2: the scores do not fit"),
        (GFF.format("a", "562") + GFF.format("b", "x"), "line 2: column 9"),
        ("a\t562\t3\t60\t61\n", "not the output of a classifier"),
        ("a\t562\t0\t500\t+\tb\t900\t0\t500\t490\t500\t60\n", "not the output of a classifier"),
        ("a\t562\t+\tgene\n", "not the output of a classifier"),
        ("yes\tc1\t562\nyes\tc2\t1239\n", "second column seems to hold the contigs"),
        ("a Bacteria;Bacillota\nb Bacteria;Pseudomonadota\n", "semicolons"),
        ("Best hits\na 562 200\nb 562 50\n", "line 2: the row has a third cell"),
        ("a\t999\n", "none of the taxa, such as 999"),
        ("a\t" + "x;" * 300, "more than 200 taxa"),
        (">a\nACGT\n", "not the output of a classifier"),
    ],
)
def test_refusals(refused, write, taxdump, tmp_path, content, message):
    inputs = ["--annotations", write("in", content), "--taxdump", taxdump]
    assert message in refused("taxonomy", *inputs, "--output", tmp_path / "out")


@pytest.mark.parametrize(
    ("nodes", "message"),
    [("562\t|\t5\t|\tgenus\t|\n5\t|\t562\t|\tgenus\t|\n", "own ancestor"), ("text\n", "format")],
)
def test_a_damaged_taxdump(write, taxdump, nodes, message):
    write("dump/nodes.dmp", nodes)
    with pytest.raises(InputError, match=message):
        read_taxonomy(write("in", "a\t562\n"), taxdump)


@pytest.mark.parametrize(
    ("content", "warning"),
    [("contig\tlineage\ncontig_1\t\n", "no contig has a lineage"), ("x\tBacteria\n", "none of its contigs")],
)
def test_a_taxonomy_that_says_nothing_of_the_contigs(mglex, write, example, tmp_path, content, warning):
    evidence = "--coverage", example / "coverage.tsv", "--taxonomy", write("taxa", content)
    notes = mglex("train", *evidence, "--bins", example / "seeds.tsv", "--output", tmp_path / "m", "--quiet")
    assert warning in notes


@pytest.mark.parametrize(
    "ends",
    [
        pytest.param([(300, 100, share) for share in (100, 98, 71, 35, 12, 64)], id="qcovs"),
        pytest.param([(560, 100, 562), (1239, 100, 1239), (300, 100, 2157)], id="qlen"),
        pytest.param([(3000, 562, 562), (4000, 1239, 1239), (300, 100, 2157)], id="slen"),
    ],
)
def test_other_numbers_after_the_standard_columns_are_no_taxa(write, ends):
    line = "c{0}\ts{0}\t90\t100\t0\t0\t1\t{1}\t1\t{2}\t1e-9\t200\t{3}\n"
    hits = write("in", "".join(line.format(number, *row) for number, row in enumerate(ends)))
    with pytest.raises(InputError, match="name no taxa"):
        read_taxonomy(hits)


@pytest.mark.parametrize("name", ["names.dmp", "merged.dmp"])
def test_one_file_of_a_taxdump_in_the_place_of_another(write, taxdump, name):
    write(f"dump/{name}", (taxdump / "nodes.dmp").read_text())
    with pytest.raises(InputError, match=f"this is not (the )?{name}"):
        read_taxonomy(write("in", "a\t562\n"), taxdump)


TAXA = st.lists(st.from_regex(r'[A-C"é]([a-c ,".1]{0,4}[a-c])?', fullmatch=True), min_size=1, max_size=4)


@given(
    st.dictionaries(st.tuples(st.sampled_from(["007", "NA", "1e5"]), TAXA.map(tuple)), st.floats(1e-9, 1e9))
)
def test_lineages_survive_a_round_trip(tmp_path_factory, table):
    path = tmp_path_factory.mktemp("taxonomy") / "taxonomy.tsv"
    taxonomy = Taxonomy([key[0] for key in table], [key[1] for key in table], np.array([*table.values()]))
    write_taxonomy(path, taxonomy)
    assert weights(read_taxonomy(path)) == pytest.approx(weights(taxonomy), rel=1e-7)


def test_real_mmseqs2(public_data):
    path = public_data / "formats/tables/mmseqs_taxonomy_oral.tsv"
    lines = [line.split("\t") for line in path.read_text().splitlines()]
    expected = {(row[0], ";".join(name[2:] for name in row[8].split(";"))): float(row[7]) for row in lines}
    assert weights(read_taxonomy(path)) == expected


def test_real_cat(public_data):
    found = weights(read_taxonomy(public_data / "formats/tables/cat_contig2classification.txt"))
    assert found["k141_129263", "Bacteria"] == pytest.approx(0.49)
    assert found["k141_129265", "Bacteria;Firmicutes;Clostridia;Clostridiales"] == 1
    assert len({contig for contig, _ in found}) == 77  # one more is only a cellular organism
    assert not any("*" in lineage or "classified" in lineage for _, lineage in found)


def test_real_kraken2_that_places_nothing_below_the_root(public_data):
    assert read_taxonomy(public_data / "formats/tables/kraken2.output.txt").contigs == []


def test_real_biobox(public_data):
    path = public_data / "formats/tables/cami_taxonomic.binning"
    lines = [tuple(line.split("\t")) for line in path.read_text().splitlines()[2:]]
    assert weights(read_taxonomy(path)) == {row: 1 for row in lines if row[1] not in ("1", "131567")}


@pytest.mark.parametrize("name", ["blast.out", "diamond.out"])
def test_real_blobtools_hits(public_data, name):
    path, expected = public_data / "formats/bam/blobtools" / name, Counter()
    for contig, taxon, score in map(str.split, path.read_text().splitlines()):
        expected[contig, taxon] += int(score)
    assert weights(read_taxonomy(path)) == expected
