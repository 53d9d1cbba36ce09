"""Outputs that appear whole or not at all, and harm nothing that was there."""

import errno
import os
import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from xopen import xopen

from mglex_core.errors import InputError, StrPath
from mglex_core.io.manifest import MANIFEST, files_in, is_edited, read_manifest, write_manifest
from mglex_core.io.text import DAMAGED_COMPRESSION

_HEAD_BYTES = 1 << 23
_MOVE_IT = "move it, or choose another folder"


class Outputs:
    """Hands out temporary places to write to. Ask for them before the work, so that a bad one fails early."""

    def __init__(self, tool: str, inputs: Iterable[StrPath | None], cleanup: ExitStack) -> None:
        self._tool, self._cleanup = tool, cleanup
        self._inputs = {
            identity for path in inputs if path is not None for identity in _input_identities(path)
        }
        self._files: dict[Path, Path] = {}
        self._folders: dict[Path, Path] = {}
        self._streams: dict[Path, Path] = {}

    def file(self, path: StrPath, start: str = r"[^\0\n]*\t") -> Path:
        """`start` is a regular expression for how this output begins. No other kind of file is replaced."""
        given, target = Path(path), Path(path).resolve()
        if given.is_dir():
            raise InputError("the output is a folder", "name a file", path)
        if given.parent == Path("/dev") or (given.exists() and not given.is_file()):
            self._streams[given] = self.scratch() / given.name
            return self._streams[given]
        if target in self._files:
            raise InputError("two outputs have this name", "give each its own", path)
        self._check_file(target, start, path)
        self._files[target] = self._temporary_folder(target.parent, path) / given.name
        return self._files[target]

    def folder(self, path: StrPath, *names: str) -> Path:
        """`names` are glob patterns of the files to come. A clash with any other is found only at the end."""
        target = Path(path).resolve()
        if target.exists() and not target.is_dir():
            raise InputError("the output is a file", "name a folder", path)
        # The pattern itself stands for files that a subfolder has yet to get.
        self._check_folder(target, [found for name in names for found in (target / name, *target.glob(name))])
        self._folders[target] = self._temporary_folder(target, path) / "new"
        self._folders[target].mkdir()
        return self._folders[target]

    def scratch(self) -> Path:
        """A folder for files that are no output."""
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="mglex-")))

    def commit(self) -> None:
        moves: dict[Path, Path] = {}
        stale: list[Path] = []
        for target, staged in self._folders.items():
            write_manifest(staged, self._tool)
            if target.exists():
                self._plan_used_folder(staged, target, moves, stale)
            else:
                moves[target] = staged
        for stream, staged in self._streams.items():
            with staged.open("rb") as source, stream.open("ab") as sink:
                shutil.copyfileobj(source, sink)
        moves |= self._files
        for folder in {path.parent for path in [*stale, *moves]}:
            if folder.exists() and not os.access(folder, os.W_OK | os.X_OK):
                raise InputError("cannot write here", "choose another output", folder)
        # In this order, a folder never holds a file of ours that its manifest lacks, even after a kill.
        with _uninterrupted():
            for path in stale:
                path.unlink(missing_ok=True)
            for target in sorted(moves, key=lambda path: path.name != MANIFEST):
                target.parent.mkdir(parents=True, exist_ok=True)
                moves[target].replace(target)

    def _plan_used_folder(
        self, staged: Path, target: Path, moves: dict[Path, Path], stale: list[Path]
    ) -> None:
        new = files_in(staged)
        self._check_folder(target, [target / name for name in new if name != MANIFEST])
        for subfolder in filter(Path.is_dir, staged.iterdir()):
            if not (target / subfolder.name).exists():
                moves[target / subfolder.name] = subfolder
        moves |= {target / name: staged / name for name in new if (target / name).parent not in moves}
        stale += (target / name for name in read_manifest(target).keys() - new)

    def _check_file(self, target: Path, start: str, given: StrPath) -> None:
        self._refuse_input(target)
        if not target.exists():
            return
        for folder in target.parents[:2]:
            if entry := read_manifest(folder).get(target.relative_to(folder).as_posix()):
                problem = f"this file is part of a result of `mglex {entry.tool}`"
                raise InputError(problem, "choose another output", given)
        if not _is_empty_or_starts(target, start):
            problem = "the output would replace a file of another kind"
            raise InputError(problem, "choose another output, or delete that file", given)

    def _check_folder(self, target: Path, coming: list[Path]) -> None:
        """A folder holds one result, which a rerun replaces as a whole, and any files of the user's."""
        earlier = read_manifest(target)
        for name, entry in earlier.items():
            self._refuse_input(target / name)
            if entry.tool != self._tool:
                problem = f"the folder holds a result of `mglex {entry.tool}`"
                raise InputError(problem, "choose another folder", target)
            if is_edited(target, name, entry):
                raise InputError("this file has been edited since mglex wrote it", _MOVE_IT, target / name)
        for path in coming:
            self._refuse_input(path)
            if path.parent.is_file():
                raise InputError("a file is in the way", _MOVE_IT, path.parent)
            if os.path.lexists(path) and path.relative_to(target).as_posix() not in earlier:
                raise InputError("mglex did not write this file", _MOVE_IT, path)

    def _refuse_input(self, target: Path) -> None:
        if target.exists() and _identity(target) in self._inputs:
            raise InputError("this output is also an input", "choose another output", target)

    def _temporary_folder(self, near: Path, output: StrPath) -> Path:
        """On the output's own file system, where a rename is atomic."""
        parent = next(folder for folder in (near, *near.parents) if folder.exists())
        try:
            return Path(
                self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix=".mglex-", dir=parent))
            )
        except OSError as error:
            raise InputError(
                f"cannot write here ({error.strerror})", "choose another output", output
            ) from error


@contextmanager
def staged_outputs(tool: str, inputs: Iterable[StrPath | None]) -> Iterator[Outputs]:
    """Check that the inputs exist, and put all outputs in place if the block ends without an error."""
    with ExitStack() as cleanup:
        outputs = Outputs(tool, inputs, cleanup)
        try:
            yield outputs
            outputs.commit()
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                problem = f"the output could not be written ({error.strerror})"
                raise InputError(problem, "free some space, or write to another disk") from error
            raise


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _input_identities(given: StrPath) -> list[tuple[int, int]]:
    path = Path(given)
    if not path.exists():
        raise InputError("no such file", "check the path", given)
    if path.is_dir():
        return [_identity(member) for member in path.iterdir() if member.is_file()]
    if not path.is_file():
        raise InputError("this is a pipe or a device, which cannot be read twice", "save it as a file", given)
    return [_identity(path)]


def _is_empty_or_starts(path: Path, start: str) -> bool:
    try:
        with os.fdopen(os.open(path, os.O_RDONLY), "rb") as raw, xopen(raw, "rb", threads=0) as inflated:
            head = inflated.read(_HEAD_BYTES)
    except DAMAGED_COMPRESSION:
        return False
    return not head or re.match(start.encode(), head) is not None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Once the renames begin, the work is done: an interrupt would only mix two results."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield
