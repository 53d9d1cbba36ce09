"""Reads as FASTQ or FASTA, in blocks that threads can work on."""

import codecs
import io
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile
from typing import cast

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.errors import InputError, StrPath
from mglex_core.io import fastq_records as fastq
from mglex_core.io.text import open_text
from mglex_core.limits import MAX_READ_BYTES, check_limit
from mglex_core.parallel import ordered_map, slices

_Turns = tuple[Future[None], Future[None]]  # each is done when a block has been read from one file

BLOCK_SIZE, _PIECE = 1 << 21, 1 << 18
_SAME_READS = "give the two files of one run, with the same reads in the same order"


@dataclass(frozen=True)
class Reads:
    """Consecutive reads of one file."""

    text: Bytes
    records: Integers  # a row a read; `fastq_records` names the columns

    def header(self, read: int) -> str:
        start, end = self.records[read, fastq.HEADER] + 1, self.records[read, fastq.BASES]
        return self.text[start:end].tobytes().decode(errors="replace").strip()


@dataclass(frozen=True)
class ReadBlock:
    files: tuple[Reads, ...]  # one, or two whose reads alternate
    has_mate: Bytes  # for each read, 1 if the next is its mate


def map_reads[Result](
    function: Callable[[ReadBlock], Result], path: StrPath, mates: StrPath | None, threads: int
) -> Generator[Result]:
    """The result for each block, in the file's order. Without `mates`, neighbours of one name are a pair."""
    with closing(_ReadFile(path)) as first, closing(_ReadFile(mates or path)) as second:

        def work(turns: tuple[_Turns, _Turns]) -> list[Result]:
            # Threads take turns at each file, so two can inflate the two files at once.
            before, after = turns
            try:
                before[0].result()
                block = first.read_block(with_pairs=mates is None)
                after[0].set_result(None)
                if mates is not None:
                    before[1].result()
                    block = second.add_mates(block.files[0], path)
                    after[1].set_result(None)
            finally:
                for turn in after:
                    turn.cancel()  # after an error, the next thread must not wait
            return [function(block)] if len(block.has_mate) else []

        with closing(cast(Generator[list[Result]], ordered_map(work, _turns(), threads))) as results:
            yield from (result for (result,) in takewhile(bool, results))


def _turns() -> Iterator[tuple[_Turns, _Turns]]:
    after: _Turns = Future(), Future()
    for turn in after:
        turn.set_result(None)
    while True:
        before, after = after, (Future(), Future())
        yield before, after


class _ReadFile:
    def __init__(self, path: StrPath) -> None:
        self._path = path
        self._source = _fill_buffers(path)
        self._rest = np.empty(0, np.uint8)  # text that is in no block yet
        self._first_byte = 0
        self._at_end = False
        self._reads = self._lines = 0

    def close(self) -> None:
        self._source.close()

    def read_block(self, *, with_pairs: bool) -> ReadBlock:
        reads, end = self._read(BLOCK_SIZE, 3, BLOCK_SIZE // 64 + 3)
        count = len(reads.records)
        has_mate = np.zeros(count, np.uint8)
        if with_pairs:
            fastq.find_pairs(reads.text, reads.records, has_mate)
            is_last = self._at_end and end == len(reads.text) - fastq.PADDING
            if not is_last and not has_mate[-2]:  # the last read's mate may still come
                count, end = count - 1, reads.records[-1, fastq.HEADER]
        return ReadBlock((self._take(reads, count, end),), has_mate[:count])

    def add_mates(self, first: Reads, first_path: StrPath) -> ReadBlock:
        count, done = len(first.records), self._reads
        wanted = max(count, 1)  # after the other file's last read, there must be none
        reads, end = self._read(BLOCK_SIZE + BLOCK_SIZE // 8, wanted, wanted)
        second = self._take(reads, len(reads.records), end)
        if (read := fastq.first_non_mate(first.text, first.records, second.text, second.records)) >= 0:
            problem = (
                f"read {done + read + 1:,} is {second.header(read)[:80]!r} here, "
                f"but {first.header(read)[:80]!r} in {first_path}"
            )
            raise InputError(problem, _SAME_READS, self._path)
        if (mates := len(second.records)) != count:
            short, long = (self._path, first_path) if mates < count else (first_path, self._path)
            problem = f"the file ends after {done + min(mates, count):,} reads, but {long} has more"
            raise InputError(problem, f"copy it again if it is cut short, or {_SAME_READS}", short)
        return ReadBlock((first, second), np.tile(np.array([1, 0], np.uint8), count))

    def _read(self, size: int, least: int, most: int) -> tuple[Reads, int]:
        """At least `least` reads unless the file ends, and where in the text the last one ends."""
        records = np.empty((most, 4), np.int64)
        text, count, end = self._rest, 0, 0
        while True:
            text = self._extend(text, size)
            is_fasta = self._first_byte == fastq.GREATER
            count, end, problem, place = fastq.find_records(text, is_fasta, self._at_end, records, count, end)
            if problem:
                line = self._lines + fastq.count_lines(text, place) + 1
                raise InputError(*fastq.PROBLEMS[problem], self._path, line)
            if count >= least or self._at_end:
                return Reads(text, records[:count]), end
            text = text[: -fastq.PADDING]
            check_limit(len(text) - end, MAX_READ_BYTES, "characters in one read", self._path)
            size = len(text) + len(text) // 2

    def _extend(self, start: Bytes, size: int) -> Bytes:
        """The text with more of the file, and padded. At the file's end it has a last line feed."""
        filled = len(start)
        text = np.empty(max(size, filled) + 1 + fastq.PADDING, np.uint8)
        text[:filled] = start
        if not self._first_byte:
            self._first_byte = next(self._source)
        if filled < size and not self._at_end:
            filled += self._source.send(text[filled:size])
            if filled < size:
                self._at_end, text[filled] = True, fastq.LINE_FEED
                filled += 1
        return text[: filled + fastq.PADDING]

    def _take(self, reads: Reads, count: int, end: int) -> Reads:
        self._rest = reads.text[end : -fastq.PADDING]
        self._reads += count
        self._lines += fastq.count_lines(reads.text, end)
        return Reads(reads.text, reads.records[:count])


def _fill_buffers(path: StrPath) -> Generator[int, Bytes]:
    """Yields the first character, and then how much it put in each buffer that it is sent.

    As a generator it keeps `open_text` around the reading of this file alone, so errors name the right one.
    """
    with open_text(path) as handle:
        stream = cast(io.BufferedReader, handle.buffer)
        if stream.peek(4).startswith(codecs.BOM_UTF8):
            stream.read(len(codecs.BOM_UTF8))
        head = stream.peek(4).lstrip()
        if not head:
            raise InputError("the file has no reads", "check the step that made it", path)
        if head.startswith((b"BAM\1", b"CRAM", b"@HD\t", b"@SQ\t")):
            remedy = "give it with --alignments, or convert unaligned reads with `samtools fastq`"
            raise InputError("this is BAM, CRAM or SAM, and not FASTQ", remedy, path)
        if head[0] not in b"@>" or handle.encoding not in ("utf-8", "utf-8-sig"):
            raise InputError("this is not FASTQ or FASTA", "give reads as the sequencer wrote them", path, 1)
        if b"\r" in head[:-1] and b"\n" not in head:
            raise InputError("the lines end in carriage returns alone", "save it with line feeds", path, 1)
        buffer = yield head[0]
        while True:
            # Inflated text passes through a copy, which a small piece makes within the cache.
            pieces = slices(len(buffer), _PIECE)
            buffer = yield sum(stream.readinto(buffer[piece].data) for piece in pieces)
