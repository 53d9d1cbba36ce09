"""Outputs that appear whole or not at all, and harm nothing that was there."""

import errno
import json
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mglex_core.errors import InputError, StrPath

# Which tool wrote which file of a folder: only these are ever replaced or deleted.
MANIFEST = ".mglex-files.json"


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

    def file(self, path: StrPath) -> Path:
        given, target = Path(path), Path(path).resolve()
        if given.is_dir():
            raise InputError("the output is a folder", "name a file", path)
        if given.parent == Path("/dev") or (given.exists() and not given.is_file()):
            self._streams[given] = self.scratch() / given.name
            return self._streams[given]
        if target in self._files:
            raise InputError("two outputs have this name", "give each its own", path)
        self._refuse_input(target)
        self._files[target] = self._temporary_folder(target.parent, path) / given.name
        return self._files[target]

    def folder(self, path: StrPath) -> Path:
        target = Path(path).resolve()
        if target.exists() and not target.is_dir():
            raise InputError("the output is a file", "name a folder", path)
        for name, tool in _read_manifest(target).items():
            if tool == self._tool:
                self._refuse_input(target / name)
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
            if target.exists():
                self._plan_used_folder(staged, target, moves, stale)
            else:
                _write_manifest(staged, dict.fromkeys(_files_in(staged), self._tool))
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
        earlier, new = _read_manifest(target), _files_in(staged)
        subfolders = {path.name for path in staged.iterdir() if path.is_dir()}
        for name in subfolders:
            if (target / name).is_file():
                raise InputError("a file is in the way", "move it, or choose another folder", target / name)
            if not (target / name).exists():
                moves[target / name] = staged / name
        for name in new:
            self._refuse_input(target / name)
            if os.path.lexists(target / name) and (name not in earlier or (target / name).is_dir()):
                raise InputError(
                    "mglex did not write this file", "move it, or choose another folder", target / name
                )
            if (target / name).parent not in moves:
                moves[target / name] = staged / name
        manifest = dict.fromkeys(new, self._tool)
        for name, tool in earlier.items():
            if name not in manifest and (tool == self._tool or Path(name).parts[0] in subfolders):
                self._refuse_input(target / name)
                stale.append(target / name)
            else:
                manifest.setdefault(name, tool)
        moves[target / MANIFEST] = _write_manifest(staged, manifest)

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


def _files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _read_manifest(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, AttributeError):  # without one, no file counts as ours
        listed = json.loads((folder / MANIFEST).read_bytes()).items()
        return {name: tool for name, tool in listed if folder in (folder / name).resolve().parents}
    return {}


def _write_manifest(folder: Path, manifest: dict[str, str]) -> Path:
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=0, sort_keys=True) + "\n")
    return folder / MANIFEST


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Once the renames begin, the work is done: an interrupt would only mix two results."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield
