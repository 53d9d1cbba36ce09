"""BAM, CRAM and SAM files, in any order and with no index, as blocks of raw BAM records.

    with open_alignments(path, threads, CramReference(fasta, outputs.scratch())) as alignments:
        for result in alignments.map(walk):  # `walk` gets each RecordBlock, on the threads
            ...

`records.alignments` reads the fields of a record.
"""

import os
import re
import struct
import zlib
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from mglex_core.arrays import Bytes
from mglex_core.errors import InputError, StrPath
from mglex_core.io.bam.bgzf import END_MARKER, PIECE_SIZE, Piece, cut_short, inflate, is_bgzf, read_pieces
from mglex_core.io.bam.htslib import CramReference, cram_as_bam, sam_as_bam
from mglex_core.io.bam.records import NAME_OFFSET, AlignmentHeader, RecordBlock, all_sound, find_starts
from mglex_core.limits import MAX_ALIGNMENT_BYTES, MAX_CONTIGS, check_limit
from mglex_core.parallel import ordered_map

_BAM_MAGIC = b"BAM\1"
_SAM_START = re.compile(rb"@(HD|SQ|RG|PG|CO)\t|[^\t\n]+\t\d+\t[^\t\n]+\t\d+\t\d+\t[\dMIDNSHP=X*]+")
_CRAM_END = b"\xe0EOF"  # the position field of the last, empty container
_HEADROOM = 1 << 16  # before each piece, for the start of a record that the previous piece cut
_UINT32 = struct.Struct("<I")


class Alignments:
    """An open file. Each `map` goes through all of its records."""

    def __init__(self, path: StrPath, from_start: Callable[[], Iterator[Piece]], threads: int) -> None:
        self.path = path
        self._from_start, self._threads = from_start, threads
        self.header = self._read_header()
        self._is_read = False

    def map[Result](self, function: Callable[[RecordBlock], Result], ahead: int = 0) -> Iterator[Result]:
        """The function's result for each block, in the order of the file.

        It runs on the thread that inflated the block, while the block is in that core's cache. A thread waits
        for its predecessor only to learn where its own first record starts.
        """
        if self._is_read:
            self._read_header()
        self._is_read = True
        last_cut: Future[Bytes] = Future()
        last_cut.set_result(np.frombuffer(self._buffer, np.uint8)[self._place :])

        def work(job: tuple[Piece, Future[Bytes], Future[Bytes]]) -> Result:
            piece, cut_before, cut_after = job
            try:
                block, cut = self._whole_records(piece, cut_before)
                cut_after.set_result(cut)
            finally:
                cut_after.cancel()  # after an error, the next thread must not wait
            if not all_sound(block.data, block.starts, len(self.header.names)):
                raise damaged_record(self.path)
            return function(block)

        def jobs() -> Iterator[tuple[Piece, Future[Bytes], Future[Bytes]]]:
            nonlocal last_cut
            for piece in chain([Piece(b"", 0)], self._pieces):
                cut_before, last_cut = last_cut, Future()
                yield piece, cut_before, last_cut

        yield from ordered_map(work, jobs(), self._threads, ahead)
        if len(last_cut.result()):
            raise cut_short(self.path)

    def _whole_records(self, piece: Piece, cut_before: Future[Bytes]) -> tuple[RecordBlock, Bytes]:
        """The records that end in this piece, and the start of the one that does not."""
        data = np.empty(_HEADROOM + piece.size, np.uint8)
        inflate(piece, data[_HEADROOM:], self.path)
        cut = cut_before.result()
        if len(cut) <= _HEADROOM:
            data = data[_HEADROOM - len(cut) :]
            data[: len(cut)] = cut
        else:
            data = np.concatenate([cut, data[_HEADROOM:]])
        starts = np.empty(len(data) // NAME_OFFSET, np.int64)
        count, end = find_starts(data, starts)
        if end + 4 <= len(data):
            size = 4 + _UINT32.unpack_from(data.data, end)[0]
            if size <= NAME_OFFSET:
                raise damaged_record(self.path)
            check_limit(size, MAX_ALIGNMENT_BYTES, "bytes in one alignment", self.path)
        return RecordBlock(data[:end], starts[:count]), data[end:].copy()

    def _read_header(self) -> AlignmentHeader:
        self._pieces, self._buffer, self._place = self._from_start(), bytearray(), 0
        if self._take(len(_BAM_MAGIC)) != _BAM_MAGIC:
            raise _unknown_format(self.path)
        text = self._take(self._take_number()).rstrip(b"\0").decode(errors="replace")
        count = self._take_number()
        check_limit(count, MAX_CONTIGS, "reference sequences", self.path)
        lengths: dict[str, int] = {}
        for _ in range(count):
            entry = self._take(self._take_number() + 4)
            words = entry[:-5].decode(errors="replace").split(maxsplit=1)
            if not words or entry[-5] or entry[-1] > 127:
                raise InputError("the header is damaged", "repeat the step that made the file", self.path)
            if words[0] in lengths:
                problem = f"the reference name {words[0]!r} occurs twice"
                raise InputError(problem, "give each sequence its own name, and align again", self.path)
            lengths[words[0]] = int.from_bytes(entry[-4:], "little")
        return AlignmentHeader(text, list(lengths), np.fromiter(lengths.values(), np.int64, count))

    def _take_number(self) -> int:
        return int.from_bytes(self._take(4), "little")

    def _take(self, size: int) -> bytearray:
        while self._place + size > len(self._buffer):
            piece = next(self._pieces, None)
            if piece is None:
                raise cut_short(self.path)
            data = np.empty(piece.size, np.uint8)
            inflate(piece, data, self.path)
            del self._buffer[: self._place]
            self._buffer += data.data
            self._place = 0
        self._place += size
        return self._buffer[self._place - size : self._place]


@contextmanager
def open_alignments(
    path: StrPath, threads: int, reference: CramReference | None = None
) -> Iterator[Alignments]:
    # Once glibc has seen a block this large freed, it reuses our buffers and stops asking for fresh pages.
    np.empty(6 * PIECE_SIZE, np.uint8)
    with ExitStack() as stack:

        def from_start() -> Iterator[Piece]:
            source = stack.enter_context(Path(path).open("rb"))
            return stack.enter_context(closing(_as_bam(source, path, threads, reference)))

        yield Alignments(path, from_start, threads)


def damaged_record(path: StrPath) -> InputError:
    return InputError("an alignment record is damaged", "repeat the step that made the file", path)


def _as_bam(
    source: IO[bytes], path: StrPath, threads: int, reference: CramReference | None
) -> Generator[Piece]:
    head = content = source.read(1 << 16)
    if not head:
        raise InputError("the file is empty", "check the step that made it", path)
    source.seek(max(source.seek(0, os.SEEK_END) - 64, 0))
    tail = source.read()
    source.seek(0)
    with suppress(zlib.error):
        content = zlib.decompressobj(wbits=31).decompress(head, 1 << 16)
    if is_bgzf(head) and not tail.endswith(END_MARKER):
        raise cut_short(path)
    if is_bgzf(head) and not _SAM_START.match(content):
        yield from read_pieces(source, path)
    elif head.startswith(b"CRAM"):
        if _CRAM_END not in tail:
            raise cut_short(path)
        if reference is None:
            raise InputError(
                "CRAM needs the sequences that the reads were aligned to",
                "give them with --contigs or --reference",
                path,
            )
        yield from cram_as_bam(source, path, reference, threads)
    elif content.startswith(_BAM_MAGIC) or _SAM_START.match(content):
        if _SAM_START.match(head) and not tail.endswith(b"\n"):
            raise InputError("the last line has no end, so the file seems cut short", "copy it again", path)
        yield from sam_as_bam(source, path)
    else:
        raise _unknown_format(path)


def _unknown_format(path: StrPath) -> InputError:
    return InputError("this is not BAM, CRAM or SAM", "give reads that are aligned to the sequences", path)
