from dataclasses import replace

import numpy as np
import pytest

from mglex_core.errors import InputError
from mglex_core.metagenome.formats.marker_set import read_marker_set
from mglex_core.metagenome.formats.markers import read_markers, write_markers
from mglex_core.metagenome.markers.genes import Markers, count_copies, custom_set
from mglex_core.metagenome.markers.quality import bin_quality

HEADER = "contig\tmarker\tstart\tend\tstrand\tscore"
FULL_HEADER = f"{HEADER}\tprofile_start\tprofile_end\tset_size"
DEFAULT = read_marker_set()
FOUR = custom_set(list("abcd"), np.full(4, 100))


def table(marker_set, *genes):
    """Genes as (contig, marker, start, profile start, profile end)."""
    contigs, markers, *numbers = zip(*genes, strict=True) if genes else [()] * 5
    starts, firsts, lasts = np.array(numbers, np.int64)
    forward, scores = starts % 2 == 1, np.full(len(genes), 99.5)
    return Markers(
        marker_set, list(contigs), list(markers), starts, starts + 299, forward, scores, firsts, lasts
    )


def test_the_markers_of_a_custom_set_count_equally():
    markers = table(FOUR, *[(f"c{row}", marker, 1, 1, 100) for row, marker in enumerate("abaaccc")])
    quality = bin_quality(count_copies(markers, np.array([0, 0, 0, 0, 2, -1, -1]), 3), FOUR)
    assert quality.completeness.tolist() == [0.5, 0, 0.25]
    assert quality.contamination.tolist() == [0.5, 0, 0]


def test_an_operon_counts_as_one_marker():
    marker_set = replace(FOUR, weights=np.array([1 / 3, 1 / 3, 1 / 3, 1]))
    quality = bin_quality(np.array([[1, 1, 1, 0], [0, 0, 0, 1]]), marker_set)
    assert quality.completeness == pytest.approx([0.5, 0.5])


def test_each_lineage_is_judged_by_its_own_families():
    genomes = np.array([prevalence > 0.5 for prevalence in DEFAULT.prevalences.values()], np.int64)
    quality = bin_quality(genomes, DEFAULT)
    assert quality.lineages.tolist() == list(range(len(genomes)))
    assert (quality.completeness > 0.97).all() and not quality.contamination.any()


def test_an_archaeon_contaminates_a_bacterium():
    archaeon = DEFAULT.archaeal & (np.arange(len(DEFAULT.families)) % 3 == 0)
    quality = bin_quality((DEFAULT.bacterial | archaeon).astype(np.int64)[None], DEFAULT)
    assert 0.15 < quality.contamination[0] < 0.4


def test_a_partial_bacterium_is_not_taken_for_a_reduced_one():
    kept = np.random.default_rng(0).random((100, len(DEFAULT.families))) < 0.7
    quality = bin_quality((kept & DEFAULT.bacterial).astype(np.int64), DEFAULT)
    assert quality.completeness.mean() == pytest.approx(0.7, abs=0.04)


@pytest.mark.parametrize(
    ("parts", "copies"),
    [
        ([(1, 50), (51, 100)], 1),
        ([(1, 60), (45, 100)], 1),
        ([(1, 100), (30, 100)], 2),
        ([(1, 100), (1, 50), (51, 100)], 2),
        ([(10, 90), (10, 90), (10, 90)], 3),
        ([(1, 30)], 1),
    ],
)
def test_pieces_of_one_gene_are_one_copy(parts, copies):
    markers = table(FOUR, *[(f"c{row}", "a", 1, *part) for row, part in enumerate(parts)])
    assert count_copies(markers, np.zeros(len(parts), np.int64), 1).tolist() == [[copies, 0, 0, 0]]


@pytest.mark.parametrize(("families", "copies"), [(3, 1), (30, 2)])
def test_copies_on_one_contig_count_only_in_a_chimera(families, copies):
    genes = [("c", name, start, 1, 140) for name in DEFAULT.families[:families] for start in (1, 9_001)]
    counted = count_copies(table(DEFAULT, *genes), np.zeros(len(genes), np.int64), 1)
    assert counted[0, :families].tolist() == [copies] * families


@pytest.mark.parametrize(("score", "copies"), [(120, 1), (220, 2)])
def test_a_much_weaker_gene_is_no_second_copy(score, copies):
    markers = table(DEFAULT, *[(contig, DEFAULT.families[0], 1, 1, 140) for contig in "ab"])
    markers = replace(markers, scores=np.array([250, score]))
    assert count_copies(markers, np.array([0, 0]), 1)[0, 0] == copies
    assert count_copies(markers, np.array([0, 1]), 2)[:, 0].tolist() == [1, 1]


@pytest.mark.parametrize("marker_set", [DEFAULT, FOUR])
def test_a_table_reads_back_with_its_set(tmp_path, marker_set):
    first, second = marker_set.families[:2]
    markers = table(marker_set, ("007", first, 1, 3, 60), ("c1", second, 1002, 1, 50))
    write_markers(tmp_path / "markers.tsv", markers)
    read = read_markers(tmp_path / "markers.tsv")
    assert read.marker_set.name == marker_set.name
    for name in ("set_size", "contigs", "markers", "starts", "ends", "forward", "scores", "shares"):
        assert np.array_equal(getattr(read, name), getattr(markers, name)), name


def test_a_table_with_no_rows_gives_empty_bins(tmp_path):
    write_markers(tmp_path / "markers.tsv", table(FOUR))
    markers = read_markers(tmp_path / "markers.tsv")
    quality = bin_quality(count_copies(markers, np.zeros(0, np.int64), 2), markers.marker_set)
    assert quality.completeness.tolist() == quality.contamination.tolist() == [0, 0]


def test_a_table_of_version_0_1_is_read(write):
    body = "c1 COG0012 1 900 + 500 1 360 40\nc2 COG0048 1 400 - 200 1 140 40\n".replace(" ", "\t")
    markers = read_markers(write("markers.tsv", f"{FULL_HEADER}\n{body}"))
    quality = bin_quality(count_copies(markers, np.zeros(2, np.int64), 1), markers.marker_set)
    assert quality.completeness == pytest.approx([2 / 40])


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        (("mglex-1", "custom"), "line 3: the rows come from different marker sets"),
        (("mglex-1", "mglex-1"), "line 2: 'a' is no marker of the set"),
        (("mglex-9", "mglex-9"), "line 2: this version does not know the marker set 'mglex-9'"),
    ],
)
def test_a_wrong_set_is_refused(write, sets, message):
    body = "".join(f"c1\ta\t1\t{90 + row}\t+\t50\t{name}\n" for row, name in enumerate(sets))
    with pytest.raises(InputError, match=message):
        read_markers(write("markers.tsv", f"{HEADER}\tmarker_set\n{body}"))


def test_six_columns_are_enough_and_a_repeated_row_counts_once(write):
    body = "c1\ta\t1\t90\t+\t50\nc1\ta\t1\t90\t+\t50\nc2\ta\t1\t90\t-\t50\nc2\tb\t101\t190\t-\t50\n"
    markers = read_markers(write("markers.tsv", f"{HEADER}\n{body}"))
    assert count_copies(markers, np.zeros(3, np.int64), 1).tolist() == [[2, 1]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c2 b 1 90 ? 50 1 30 40", "line 3: the strand is '\\?'"),
        ("c2 b 90 1 + 50 1 30 40", "line 3: the start is past the end"),
        ("c2 b 1 90 + high 1 30 40", "line 3: the score"),
        ("c2 b 1 90 + 50 1 30 120", "line 3: the rows come from different marker sets"),
    ],
)
def test_bad_rows_are_refused(write, row, message):
    path = write("markers.tsv", f"{FULL_HEADER}\nc1 a 1 90 + 50 1 30 40\n{row}\n".replace(" ", "\t"))
    with pytest.raises(InputError, match=message):
        read_markers(path)
