"""The quick way into our own large tables. One that has been edited is left to `tables.Table`."""

from collections.abc import Iterator

from mglex_core.errors import StrPath
from mglex_core.io.text import read_byte_blocks


class EditedError(Exception):
    """The table is not as we write it, and must be read cell by cell."""


def plain_lines(path: StrPath) -> Iterator[bytes]:
    """The header, then blocks of whole lines, which hold nothing that needs stripping or unquoting."""
    rest, has_header = b"", False
    for block in read_byte_blocks(path):
        end = block.rfind(b"\n") + 1
        if not end or not block.isascii() or any(mark in block for mark in b" \"'#\0"):
            raise EditedError
        start = 0 if has_header else block.index(b"\n") + 1
        if not has_header:
            yield block[: start - 1]
        if start < end:
            yield rest + memoryview(block)[start:end]
        rest, has_header = block[end:], True
    if rest or not has_header:
        raise EditedError
