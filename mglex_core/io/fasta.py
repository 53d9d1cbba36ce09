"""FASTA files of nucleotide sequences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.errors import InputError, StrPath
from mglex_core.io.text import first_character, open_output, read_byte_blocks
from mglex_core.limits import MAX_CONTIG_LENGTH, MAX_CONTIGS, check_limit

_WHITE_SPACE = b" \t\n\r\v\f"
_BASES = b"ACGTURYSWKMBDHVNX-"
_KEEP_BASES = bytes(byte if byte in _BASES + _BASES.lower() else 0 for byte in range(256))


@dataclass(frozen=True)
class Sequences:
    """Some consecutive records of a FASTA file."""

    names: list[str]
    headers: list[str]  # the name with its description
    bases: list[bytes]  # as written, without white space

    @property
    def lengths(self) -> Integers:
        return np.fromiter(map(len, self.bases), np.int64, len(self.bases))


def read_fasta(path: StrPath) -> Iterator[Sequences]:
    """The records in batches of about two megabases. An empty file has none."""
    seen: set[str] = set()
    for records in _whole_records(path):
        batch = Sequences([], [], [])
        for record in records:
            header_bytes, _, body = record.partition(b"\n")
            try:
                header = header_bytes.decode().strip()
            except UnicodeError:
                raise _error(
                    path, len(seen), 0, "this is not UTF-8 text", "save it as plain UTF-8 text"
                ) from None
            if not header:
                raise _error(path, len(seen), 0, "the record has no name", "give it one after the '>'")
            name = header.split(maxsplit=1)[0]
            if name in seen:
                raise _error(
                    path, len(seen), 0, f"the name {name!r} occurs twice", "give each record its own"
                )
            bases = body.translate(_KEEP_BASES, _WHITE_SPACE)
            if b"\0" in bases:
                raise _not_a_base(path, len(seen), name, body)
            seen.add(name)
            batch.names.append(name)
            batch.headers.append(header)
            batch.bases.append(bases)
        check_limit(len(seen), MAX_CONTIGS, "sequences", path)
        yield batch


def read_lengths(path: StrPath) -> tuple[list[str], Integers]:
    """The name and length of each record."""
    names, lengths = [], [np.zeros(0, np.int64)]
    for batch in read_fasta(path):
        names += batch.names
        lengths.append(batch.lengths.astype(np.int64))
    return names, np.concatenate(lengths)


def write_fasta(path: StrPath, records: Iterable[tuple[str, bytes]]) -> None:
    """Headers and bases, each on one line."""
    with open_output(path) as handle:
        for header, bases in records:
            handle.write(b">%b\n%b\n" % (header.encode(), bases))


def _whole_records(path: StrPath) -> Iterator[list[bytes]]:
    """Lists of records, each without its leading '>'."""
    if first_character(path) not in ("", ">"):
        raise InputError("the file does not start with '>'", "give the sequences as FASTA", path, 1)
    unfinished: list[bytes] = []
    starts_line = True
    for block in read_byte_blocks(path):
        if not unfinished:
            block, starts_line = block[block.find(b">") :] if b">" in block else b"", True
        first, *records = _split_records(block, starts_line)
        starts_line = block.endswith(b"\n")
        if unfinished:
            unfinished.append(first)
        if records:
            finished = [b"".join(unfinished)] if unfinished else []
            unfinished = [records.pop()]
            if finished or records:
                yield finished + records
        check_limit(sum(map(len, unfinished)), MAX_CONTIG_LENGTH, "characters in one sequence", path)
    if unfinished:
        yield [b"".join(unfinished)]


def _split_records(block: bytes, starts_line: bool) -> list[bytes]:
    # Searching for one rare byte is several times faster than splitting at b"\n>".
    parts, start, mark = [], 0, block.find(b">")
    while mark >= 0:
        if block[mark - 1] == ord("\n") if mark else starts_line:
            parts.append(block[start:mark])
            start = mark + 1
        mark = block.find(b">", mark + 1)
    return [*parts, block[start:]]


def _not_a_base(path: StrPath, record: int, name: str, body: bytes) -> InputError:
    place = body.translate(
        bytes(byte if byte in _WHITE_SPACE else _KEEP_BASES[byte] for byte in range(256))
    ).index(0)
    letter = body[place:].decode(errors="replace")[0]
    problem = f"{letter!r} in {name!r} is not a base"
    return _error(path, record, 1 + body.count(b"\n", 0, place), problem, "give nucleotide sequences")


def _error(path: StrPath, record: int, lines_below: int, problem: str, remedy: str) -> InputError:
    """Lines are counted only now, by reading the file again."""
    line, previous = 1, b"\n"
    for block in read_byte_blocks(path):
        before, *records = _split_records(block, previous.endswith(b"\n"))
        for part in [before, *records][: record + 1]:
            line += part.count(b"\n")
        record -= len(records)
        if record < 0:
            break
        previous = block
    return InputError(problem, remedy, path, line + lines_below)
