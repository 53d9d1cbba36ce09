import random
from collections import Counter

import pytest

from mglex_core.errors import InputError
from mglex_core.io import text
from mglex_core.metagenome.evidence.composition import gc_content, kmer_names
from mglex_core.metagenome.formats.composition import read_composition


def reverse_complement(bases):
    return bases.translate(str.maketrans("ACGTRY", "TGCAYR"))[::-1]


def plain_counts(bases, kmer):
    words = (bases[start : start + kmer] for start in range(len(bases) - kmer + 1))
    return Counter(min(word, reverse_complement(word)) for word in words if set(word) <= set("ACGT"))


@pytest.fixture(scope="module")
def contigs():
    draw = random.Random(1)
    lengths = [0, 1, 4, 5, 6, *draw.sample(range(2000), 20)]
    drawn = {f"c{n}": "".join(draw.choices("ACGTNRY", [30] * 4 + [1] * 3, k=n)) for n in lengths}
    return drawn | {"007": "N" * 50, "NA": "A" * 100_004, "1e5": "C" * 14 + "N" + "AT" * 502}


@pytest.fixture
def count(mglex, write, tmp_path):
    def run(contigs, *options, width=60):
        wrapped = {
            name: "\n".join(bases[start : start + width] for start in range(0, len(bases), width))
            for name, bases in contigs.items()
        }
        path = write("contigs", "".join(f">{name} text\n{lines}\n" for name, lines in wrapped.items()))
        mglex("composition", "--contigs", path, "--output", tmp_path / "counts", *options)
        return tmp_path / "counts"

    return run


@pytest.mark.parametrize(("kmer", "columns"), [(2, 10), (3, 32), (4, 136), (5, 512), (6, 2080)])
def test_counts_equal_a_plain_counter(count, rows, contigs, kmer, columns):
    table = rows(count(contigs, "--kmer", kmer))
    assert [row["contig"] for row in table] == list(contigs)
    for row in table:
        bases = contigs[row.pop("contig")]
        assert int(row.pop("length")) == len(bases)
        assert len(row) == columns
        assert {word: int(cell) for word, cell in row.items() if cell != "0"} == plain_counts(bases, kmer)


def test_what_must_not_change_the_table(count, contigs, monkeypatch):
    expected = count(contigs, "--threads", 1).read_bytes()
    assert count(contigs, width=7).read_bytes() == expected
    assert count({name: bases.lower() for name, bases in contigs.items()}).read_bytes() == expected
    assert (
        count({name: reverse_complement(bases) for name, bases in contigs.items()}).read_bytes() == expected
    )
    monkeypatch.setattr(text, "BLOCK_SIZE", 1000)
    assert count(contigs, "--threads", 3).read_bytes() == expected


def test_the_table_reads_back_in_any_column_order(count, write, rows, contigs):
    path = count(contigs | {'"quoted"': "ACGT", "#1": "GGC"}, "--kmer", 3)
    turned = "".join("\t".join(line.split("\t")[::-1]) + "\n" for line in path.read_text().splitlines())
    for composition in map(read_composition, [path, write("turned", turned)]):
        assert composition.names == [*contigs, '"quoted"', "#1"]
        assert composition.counts.tolist() == [list(map(int, [*row.values()][2:])) for row in rows(path)]
        assert gc_content(composition.counts)[-1] == 1


def test_no_contigs_give_a_header(count):
    assert read_composition(count({})).counts.shape == (0, 512)


def test_a_contig_twice_in_the_table(count, write):
    lines = count({"a": "ACGTAC"}).read_text().splitlines(keepends=True)
    with pytest.raises(InputError, match="line 3: contig 'a' occurs twice"):
        read_composition(write("twice", "".join([*lines, lines[1]])))


@pytest.mark.parametrize("kmer", [1, 7])
def test_kmer_out_of_range(refused, write, tmp_path, kmer):
    contigs = write("contigs", ">a\nACGT\n")
    message = refused("composition", "--contigs", contigs, "--output", tmp_path / "out", "--kmer", kmer)
    assert "--kmer must be from 2 to 6" in message


@pytest.mark.parametrize(
    "cell", ["0", "007", "987654321", "1000000000", " 12", "1e2", "3.0", "", "-1", "x", "1\t2"]
)
@pytest.mark.parametrize("column", [1, 5, 11])
def test_the_quick_reader_agrees_with_the_careful_one(write, cell, column):
    lines = [["contig", "length", *kmer_names(2)], *([name, *map(str, range(95, 106))] for name in "abc")]
    lines[1][column] = cell
    text = "".join("\t".join(line) + "\n" for line in lines)

    def outcome(text):
        try:
            found = read_composition(write("table", text))
        except InputError as error:
            return str(error)
        return found.names, found.lengths.tolist(), found.counts.tolist()

    assert outcome(text) == outcome(text.replace("contig", "Contig"))
