import gzip
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mglex_core.errors import InputError
from mglex_core.io import fasta, text
from mglex_core.io.fasta import read_fasta, read_lengths


def records(path, block_size=1 << 20):
    with patch.object(text, "BLOCK_SIZE", block_size):
        return [row for batch in read_fasta(path) for row in zip(*vars(batch).values(), strict=True)]


@given(
    sequences=st.lists(
        st.tuples(st.sampled_from(["", " a>b", "\té >"]), st.text("ACGTacgtNRy-")), max_size=6
    ),
    width=st.integers(1, 30),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16"]),
    pack=st.sampled_from([bytes, gzip.compress]),
    block_size=st.integers(4, 100),
)
def test_layout_and_block_size_change_nothing(
    tmp_path_factory, sequences, width, line_end, encoding, pack, block_size
):
    lines, expected = [""], []
    for number, (description, bases) in enumerate(sequences):
        lines += [
            f">{number:03}{description}",
            *(bases[at : at + width] for at in range(0, len(bases), width)),
        ]
        expected.append((f"{number:03}", f"{number:03}{description}", bases.encode()))
    path = tmp_path_factory.mktemp("fasta") / "dataset_1.dat"
    path.write_bytes(pack(line_end.join(lines).encode(encoding)))
    assert records(path, block_size) == expected


@pytest.mark.parametrize("block_size", [4, 12, 20, 1 << 20])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b">a\nAC\n>b\nAC\n>a again\nAC\n", "line 5: the name 'a' occurs twice"),
        (b"\n>a\nAC\n>\nAC\n", "line 4: the record has no name"),
        (b">a\nAC\n>b\nAC\nMKLE\n", "line 5: 'L' in 'b' is not a base"),
        (b">a\nACGT>b\nAC\n", "line 2: '>' in 'a' is not a base"),
        (b">a\nAC\n>b caf\xe9\nAC\n", "not UTF-8"),
        (b"@read\nACGT\n+\nIIII\n", "line 1: the file does not start with '>'"),
    ],
)
def test_a_fault_is_named_with_its_line(write, content, message, line_end, block_size):
    with pytest.raises(InputError, match=message):
        records(write("contigs", content.replace(b"\n", line_end)), block_size)


def test_a_gzip_file_cut_short(write):
    with pytest.raises(InputError, match="cut short"):
        records(write("contigs", gzip.compress(b">a\n" + b"ACGT\n" * 10_000)[:-10]))


@pytest.mark.parametrize(
    ("limit", "what"), [("MAX_CONTIGS", "sequences"), ("MAX_CONTIG_LENGTH", "characters")]
)
def test_limits(write, monkeypatch, limit, what):
    monkeypatch.setattr(fasta, limit, 2)
    with pytest.raises(InputError, match=f"more than 2 {what}"):
        records(write("contigs", ">a\nA\n>b\nA\n>c\nACGT\n"))


def test_a_real_assembly(public_data):
    path = public_data / "formats/bam/semibin/input.fasta.gz"
    entries = [entry.splitlines() for entry in gzip.decompress(path.read_bytes()).decode().split(">")[1:]]
    names, lengths = read_lengths(path)
    assert names == [lines[0].split()[0] for lines in entries]
    assert lengths.tolist() == [sum(map(len, lines[1:])) for lines in entries]
