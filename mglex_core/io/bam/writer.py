"""The header of a new BAM file, and its sorting and indexing by htslib."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pysam
from pysam.utils import SamtoolsError

from mglex_core.errors import InputError, StrPath
from mglex_core.io.bam.records import AlignmentHeader

_LONGEST_FOR_BAI = 2**29 - 1
_SORT_MEGABYTES = 256
_SIZE = struct.Struct("<I")


def packed_header(header: AlignmentHeader) -> bytes:
    def counted(text: str) -> bytes:
        return _SIZE.pack(len(text.encode())) + text.encode()

    pairs = zip(header.names, header.lengths.tolist(), strict=True)
    references = (counted(f"{name}\0") + _SIZE.pack(length) for name, length in pairs)
    return b"".join([b"BAM\1", counted(header.text), _SIZE.pack(len(header.names)), *references])


def index_ending(header: AlignmentHeader) -> str:
    return ".csi" if header.lengths.max(initial=0) > _LONGEST_FOR_BAI else ".bai"


def sort_alignments(source: Path, target: Path, threads: int, given: StrPath | None, *, quick: bool) -> None:
    """A `quick` sort compresses less, and takes a fraction of the time. Errors name the `given` file."""
    memory = f"{max(_SORT_MEGABYTES // threads, 32)}M"  # of each thread
    options = [
        "--no-PG",
        "-m",
        memory,
        "-@",
        str(threads if threads > 1 else 0),
        "-T",
        str(source),
        "-O",
        "bam",
    ]
    try:
        with _silence():
            pysam.sort(*options, *["-l", "1"] * quick, "-o", str(target.resolve()), str(source))
    except SamtoolsError as error:
        raise InputError(
            "the alignments could not be sorted", "free some disk space or memory", given
        ) from error


def index_if_sorted(path: Path, index: Path) -> bool:
    try:
        with _silence():
            pysam.index("-c" if index.suffix == ".csi" else "-b", "-o", str(index), str(path))
    except SamtoolsError:
        return False
    return True


@contextmanager
def _silence() -> Iterator[None]:
    verbosity = pysam.set_verbosity(0)
    try:
        yield
    finally:
        pysam.set_verbosity(verbosity)
