"""BGZF, the compression of BAM: small gzip members that state their sizes, so threads can share a file."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from isal.isal_zlib import ISAL_BEST_COMPRESSION, _GzipReader, compress, crc32

from mglex_core.arrays import Bytes
from mglex_core.errors import InputError, StrPath
from mglex_core.io.text import DAMAGED_COMPRESSION

PIECE_SIZE = 1 << 22  # inflated bytes
END_MARKER = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_READ_SIZE = 1 << 20
_LARGEST_MEMBER = 1 << 16
_WRITTEN_MEMBER = 0xFF00  # inflated bytes; they fit into the largest member even if they grow
_TRAILER = struct.Struct("<II")
_HEADER = struct.Struct("<4s6x6sH")
_GZIP_WITH_EXTRA, _SIZE_FIELD = END_MARKER[:4], END_MARKER[10:16]
_INFLATED_SIZE = struct.Struct("<I")


@dataclass(frozen=True)
class Piece:
    """Some whole members."""

    compressed: bytes
    size: int  # once inflated


def is_bgzf(head: bytes) -> bool:
    return head[:4] == _GZIP_WITH_EXTRA and head[10:16] == _SIZE_FIELD


def cut_short(path: StrPath) -> InputError:
    return InputError("the file is cut short", "copy it again, or repeat the step that made it", path)


def read_pieces(stream: IO[bytes], path: StrPath) -> Iterator[Piece]:
    buffer = b""
    while more := stream.read(_READ_SIZE):
        buffer += more
        while (piece := _first_piece(buffer, path)).compressed:
            buffer = buffer[len(piece.compressed) :]
            yield piece
    if buffer:
        raise cut_short(path)


def inflate(piece: Piece, target: Bytes, path: StrPath) -> None:
    """Fill `target`, in one call that checks the CRCs and releases the interpreter lock."""
    try:
        # The public IGzipFile wraps this reader, but copies all that it inflates while it holds the lock.
        members = _GzipReader(piece.compressed)  # type: ignore[arg-type]
        if members.readinto(target.data) != piece.size or members.read(1):
            raise _damaged(path)
    except DAMAGED_COMPRESSION as error:
        raise _damaged(path) from error


def deflate(data: bytes) -> bytes:
    """Whole members, and no end marker. ISA-L is eight times as fast as htslib, for a fifth more bytes."""
    members: list[bytes] = []
    for start in range(0, len(data), _WRITTEN_MEMBER):
        part = memoryview(data)[start : start + _WRITTEN_MEMBER]
        body = compress(part, ISAL_BEST_COMPRESSION, wbits=-15) + _TRAILER.pack(crc32(part), len(part))
        members += END_MARKER[: _HEADER.size - 2], (_HEADER.size + len(body) - 1).to_bytes(2, "little"), body
    return b"".join(members)


def _first_piece(buffer: bytes, path: StrPath) -> Piece:
    end = size = 0
    while size < PIECE_SIZE and end + _HEADER.size <= len(buffer):
        magic, size_field, last_byte = _HEADER.unpack_from(buffer, end)
        if magic != _GZIP_WITH_EXTRA or size_field != _SIZE_FIELD or last_byte < _HEADER.size:
            raise _damaged(path)
        if end + last_byte >= len(buffer):
            break
        end += last_byte + 1
        (member_size,) = _INFLATED_SIZE.unpack_from(buffer, end - _INFLATED_SIZE.size)
        if member_size > _LARGEST_MEMBER:
            raise _damaged(path)
        size += member_size
    return Piece(buffer[:end], size)


def _damaged(path: StrPath) -> InputError:
    return InputError("the compressed data are damaged", "copy the file again", path)
