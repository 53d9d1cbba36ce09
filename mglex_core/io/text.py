"""Opening files, compressed or not."""

import io
import json
import lzma
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from isal.igzip_lib import IsalError
from xopen import xopen

from mglex_core.errors import InputError, StrPath
from mglex_core.limits import check_limit

BLOCK_SIZE = 1 << 23
_ISAL_ERROR = cast(type[Exception], IsalError)  # its stub declares an instance
DAMAGED_COMPRESSION = (EOFError, OSError, _ISAL_ERROR, lzma.LZMAError, zlib.error)


@contextmanager
def open_text(path: StrPath) -> Iterator[TextIO]:
    """A text file with any line ends, known by its content and not by its name."""
    if Path(path).is_dir():
        raise InputError("this is a folder", "name a file", path)
    # Opened by descriptor, the file has no name for xopen to guess a format from.
    with os.fdopen(os.open(path, os.O_RDONLY), "rb") as raw:
        try:
            with xopen(raw, "rb", threads=0) as inflated:
                stream = cast(io.BufferedReader, inflated)
                yield io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)))
        except UnicodeError as error:
            raise InputError("this is not UTF-8 text", "save it as plain UTF-8 text", path) from error
        except DAMAGED_COMPRESSION as error:
            if getattr(error, "errno", None):  # the system's fault, not the file's
                raise
            raise InputError(
                "the compressed data are damaged or cut short", "copy the file again", path
            ) from error


def read_blocks(path: StrPath, longest_line: int) -> Iterator[str]:
    """The text in blocks of whole lines, each ending in a line feed."""
    with open_text(path) as handle:
        while block := handle.read(BLOCK_SIZE):
            rest = handle.readline(longest_line + 1)
            check_limit(len(rest), longest_line, "characters in one line", path)
            block += rest
            yield block if block.endswith("\n") else block + "\n"


def read_byte_blocks(path: StrPath) -> Iterator[bytes]:
    """The text as UTF-8 in blocks that end anywhere, for large files. Every line ends in a line feed."""
    with open_text(path) as handle:
        # Where the file is in that form already, decoding it would cost more than parsing it.
        is_plain = handle.encoding == "utf-8"
        while (
            block := handle.buffer.read(BLOCK_SIZE // 4)
            if is_plain
            else handle.read(BLOCK_SIZE // 4).encode()
        ):
            if b"\r" in block:
                if block.endswith(b"\r") and cast(io.BufferedReader, handle.buffer).peek(1)[:1] == b"\n":
                    block += handle.buffer.read(1)
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield block


def first_character(path: StrPath) -> str:
    """The first that is not white space; empty text if there is none."""
    with open_text(path) as handle:
        while piece := handle.read(4096):
            if piece.strip():
                return piece.lstrip()[0]
    return ""


def open_output(path: StrPath) -> BinaryIO:
    """A new file, compressed if its name ends in `.gz`."""
    if Path(path).suffix == ".gz":
        return xopen(path, "wb", threads=0)
    return Path(path).open("wb")
