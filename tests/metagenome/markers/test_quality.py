import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mglex_core.errors import InputError
from mglex_core.metagenome.formats.markers import read_markers, write_markers
from mglex_core.metagenome.markers.genes import Markers
from mglex_core.metagenome.markers.quality import bin_quality, count_copies

HEADER = "contig\tmarker\tstart\tend\tstrand\tscore"
FULL_HEADER = f"{HEADER}\tprofile_start\tprofile_end\tset_size"


def table(set_size, *genes):
    """Genes as (contig, marker, start, profile start, profile end)."""
    contigs, markers, *numbers = zip(*genes, strict=True) if genes else [()] * 5
    starts, firsts, lasts = np.array(numbers, np.int64)
    forward, scores = starts % 2 == 1, np.full(len(genes), 99.5)
    return Markers(
        set_size, list(contigs), list(markers), starts, starts + 299, forward, scores, firsts, lasts
    )


def test_lone_markers_count_equally():
    markers = table(4, *[(f"c{row}", marker, 1, 1, 100) for row, marker in enumerate("abaaccc")])
    quality = bin_quality(markers, np.array([0, 0, 0, 0, 2, -1, -1]), 3)
    assert quality.completeness.tolist() == [0.5, 0, 0.25]
    assert quality.contamination.tolist() == [0.5, 0, 0]


def test_an_operon_counts_as_one_marker():
    operon = [("c0", marker, start, 1, 100) for marker, start in zip("abc", (1, 401, 801), strict=True)]
    markers = table(5, *operon, ("c0", "d", 50_000, 1, 100), ("c1", "e", 1, 1, 100))
    assert bin_quality(markers, np.array([0, 0, 0, 1, 2]), 3).completeness == pytest.approx([1 / 3] * 3)
    assert bin_quality(markers, np.zeros(5, np.int64), 1).completeness.tolist() == [1]


@pytest.mark.parametrize(
    ("parts", "copies"),
    [
        ([(1, 200), (201, 400)], 1),
        ([(1, 220), (190, 400)], 1),
        ([(1, 400), (150, 400)], 2),
        ([(1, 400), (1, 200), (201, 400)], 2),
        ([(1, 1), (1, 1)], 2),
    ],
)
def test_pieces_of_one_gene_are_one_copy(parts, copies):
    markers = table(1, *[(f"c{row}", "a", 1, *part) for row, part in enumerate(parts)])
    assert count_copies(markers, np.zeros(len(parts), np.int64), 1).tolist() == [[copies]]


@given(st.lists(st.tuples(st.integers(-1, 2), st.sampled_from("ab"), st.integers(1, 30), st.integers(0, 5))))
def test_copies_match_a_plain_count(genes):
    markers = table(2, *[("c", name, 1, first, first + 5 * size) for _, name, first, size in genes])
    expected = np.zeros((3, 2), np.int64)
    for column, marker in enumerate(sorted(set(markers.markers))):
        for number in range(3):
            spans = [(f + size, f + 4 * size) for b, name, f, size in genes if (b, name) == (number, marker)]
            expected[number, column] = max(sum(a <= at <= b for a, b in spans) for at in range(60))
    assert (count_copies(markers, np.array([gene[0] for gene in genes], np.int64), 3) == expected).all()


def test_a_table_reads_back_with_the_size_of_its_set(tmp_path):
    markers = table(40, ("007", "NA", 1, 3, 90), ("c1", "b", 1002, 1, 100))
    write_markers(tmp_path / "markers.tsv", markers)
    for name, value in vars(read_markers(tmp_path / "markers.tsv")).items():
        assert np.array_equal(value, getattr(markers, name)), name


def test_a_table_with_no_rows_gives_empty_bins(tmp_path):
    write_markers(tmp_path / "markers.tsv", table(40))
    quality = bin_quality(read_markers(tmp_path / "markers.tsv"), np.zeros(0, np.int64), 2)
    assert quality.completeness.tolist() == quality.contamination.tolist() == [0, 0]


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
