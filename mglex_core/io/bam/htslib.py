"""SAM and CRAM as a stream of BAM, converted by pysam's samtools.

It runs in a process of its own. That keeps htslib's messages, crashes and reference look-ups under control,
and lets it work while we do.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from mglex_core.errors import InputError, StrPath
from mglex_core.io.bam.bgzf import Piece, read_pieces
from mglex_core.io.fasta import read_fasta

_VIEW = (
    "import sys, pysam; pysam.view('--no-PG', '-o', '/dev/stdout', *sys.argv[1:], '-', catch_stdout=False)"
)
# htslib only warns of these, and then treats the read as unmapped.
_UNKNOWN_REFERENCE = re.compile(r'recognized reference name (".*?")')


class CramReference:
    """The sequences that CRAM files were aligned to. Nothing is read until a CRAM file needs them."""

    def __init__(self, fasta: StrPath, scratch: Path) -> None:
        self.fasta = fasta
        # htslib needs even lines, no plain gzip, and a folder where it may write an index.
        self.plain_copy = scratch / "reference.fasta"

    @cached_property
    def lengths(self) -> dict[str, int]:
        """Asking for these also makes the plain copy."""
        lengths = {}
        with self.plain_copy.open("wb") as copy:
            for batch in read_fasta(self.fasta):
                for name, bases in zip(batch.names, batch.bases, strict=True):
                    lengths[name] = len(bases)
                    copy.write(b">%b\n%b\n" % (name.encode(), bases) if bases else b"")
        return lengths


def sam_as_bam(source: IO[bytes], path: StrPath) -> Iterator[Piece]:
    with _view(source, path, ["-u"]) as stream:  # with threads, htslib does not say which line is bad
        yield from read_pieces(stream, path)


def cram_as_bam(source: IO[bytes], path: StrPath, reference: CramReference, threads: int) -> Iterator[Piece]:
    # For a sequence that it is not given, htslib would follow the path or address in the header.
    with _view(source, path, ["-H"]) as stream:
        lines = [line.decode(errors="replace") for line in stream if line.startswith(b"@SQ")]
    known = reference.lengths
    for line in lines:
        fields = {field[:2]: field[3:] for field in line.rstrip().split("\t")}
        name, length = fields.get("SN", ""), fields.get("LN")
        if name not in known or str(known[name]) != length:
            raise InputError(
                f"{reference.fasta} has no sequence {name!r} of {length} bases",
                "CRAM needs all the sequences that the reads were aligned to",
                path,
            )
    options = ["-T", str(reference.plain_copy)] if lines else []
    with _view(source, path, ["-u", "-@", str(threads - 1), *options]) as stream:
        yield from read_pieces(stream, path)


def no_references(path: StrPath) -> InputError:
    return InputError(
        "the header lists no contigs (it has no @SQ lines)",
        "give aligned reads with their header; minimap2 leaves it out when it splits a large index, "
        "so align again with -I above the assembly's size, or with --split-prefix",
        path,
    )


@contextmanager
def _view(source: IO[bytes], path: StrPath, options: list[str]) -> Iterator[IO[bytes]]:
    os.lseek(source.fileno(), 0, os.SEEK_SET)
    with tempfile.TemporaryDirectory(prefix="mglex-") as folder, Path(folder, "log").open("w+b") as log:
        # An empty folder takes the place of the public server of reference sequences.
        environment = os.environ | dict.fromkeys(("REF_PATH", "REF_CACHE", "TMPDIR"), folder)
        command = [sys.executable, "-P", "-c", _VIEW, *options]
        with subprocess.Popen(
            command, stdin=source, stdout=subprocess.PIPE, stderr=log, env=environment
        ) as child:
            assert child.stdout is not None
            try:
                yield child.stdout
            except InputError:  # the stream broke off, and the child's end tells why
                child.stdout.close()
                _check_end(child.wait(), log, path)
                raise
            else:
                _check_end(child.wait(), log, path)
            finally:
                child.kill()


def _check_end(status: int, log: IO[bytes], path: StrPath) -> None:
    if -status in (signal.SIGKILL, signal.SIGTERM):
        raise InputError("the process that read this file was killed", "check the job's memory limit", path)
    log.seek(0)
    messages = log.read(1 << 20).decode(errors="replace")
    if "no SQ lines" in messages:
        raise no_references(path)
    if unknown := _UNKNOWN_REFERENCE.search(messages):
        problem = f"a read is aligned to {unknown[1]}, which has no @SQ line"
        raise InputError(problem, "give the file with its whole header", path)
    if status == 0:
        return
    if "MD5 checksum" in messages:
        problem = "the given sequences are not those that this CRAM file was written with"
        raise InputError(problem, "give the ones that the reads were aligned to", path)
    cause = re.search(r"\[E::\w+\] (.{1,100})", messages)
    line = re.search(r"Parse error at line (\d+)", messages)
    problem = f"the alignments cannot be read ({cause[1] if cause else 'damaged or cut short'})"
    raise InputError(problem, "repeat the step that made the file", path, int(line[1]) if line else None)
