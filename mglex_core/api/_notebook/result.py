"""What a tool returns: its outputs, each read when it is first asked for."""

import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from xopen import xopen

from mglex_core.api._notebook.workspace import Workspace
from mglex_core.errors import InputError, StrPath, UsageError
from mglex_core.io.frames import read_frame, read_sequences
from mglex_core.io.outputs import staged_outputs
from mglex_core.io.text import open_output, open_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_READABLE = (".tsv", ".fasta", ".json", ".yml", ".nwk")
# The files that serve a keyword whose name they do not bear, best first.
_BINNING = ["assignments.tsv", "contig2bin.tsv"]
_SERVING = {"bins": _BINNING, "prediction": _BINNING, "quality": ["summary.tsv"]}
_TELLING_START = 20  # bytes that tell one kind of output from another


class Stored(ABC):
    """What can be given to a tool in place of a path."""

    @abstractmethod
    def lay_file(self, keyword: str, path: Path) -> None:
        """Put the file that serves this keyword at `path`."""


class Result(Stored):
    """A tool's outputs as attributes, named as their files are. Tables are polars data frames.

    `files` has the path of every output, and `figures` the pages of the report. What was given no path is
    temporary, and lasts as long as this object.
    """

    def __init__(
        self, tool: str, output: Path, files: Mapping[str, Path], figures: list[Figure], space: Workspace
    ) -> None:
        self.files, self.figures = dict(files), figures
        self._tool, self._output, self._space = tool, output, space
        self._versions = {name: _version(path) for name, path in files.items()}
        self._parts = {
            Path(name).stem: name for name in sorted(files) if name.endswith(_READABLE) and "/" not in name
        }
        for name, path in files.items():
            if path == output and name.endswith(".tsv"):
                self._parts["table"] = name

    def __getattr__(self, part: str) -> Any:
        if part.startswith("_"):
            raise AttributeError(part)
        if part not in self._parts:
            raise AttributeError(f"this result has no {part!r}; it has {', '.join(self._offered)}")
        vars(self)[part] = _read(self._parts[part], self._unchanged(self._parts[part]))
        return vars(self)[part]

    def __dir__(self) -> list[str]:
        return [*self._offered, "save"]

    def __repr__(self) -> str:
        return f"<result of {self._tool}: {', '.join(self._offered)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """For another process. Temporary files go along, and the figures stay behind."""
        files = {name: self._unchanged(name) for name in self.files}
        temporary = {path: path.read_bytes() for path in files.values() if self._space.holds(path)}
        return _restored, (self._tool, self._output, files, temporary)

    def save(self, output: StrPath) -> None:
        """Write what the tool would have written to `output`."""
        is_folder = self._output.is_dir()
        sources = {
            name: self._unchanged(name)
            for name, path in self.files.items()
            if is_folder or path == self._output
        }
        if not sources:
            raise UsageError("the output went to a stream, and is gone")
        tool = "bin" if self._tool == "refine" else self._tool  # either replaces the other's folder
        with (
            Workspace().python_wording(),
            staged_outputs(tool, sources.values()) as outputs,
        ):
            if is_folder:
                folder = outputs.folder(output)
                for name, source in sources.items():
                    (folder / name).parent.mkdir(exist_ok=True)
                    shutil.copyfile(source, folder / name)
            else:
                with xopen(self._output, "rb", threads=0) as content:
                    start = content.read(_TELLING_START).decode(errors="replace")
                _copy(self._output, outputs.file(output, re.escape(start)))

    def lay_file(self, keyword: str, path: Path) -> None:
        own = [self._parts[part] for part in (keyword, "table") if part in self._parts]
        for name in [*_SERVING.get(keyword, ()), *own]:
            if name in self.files:
                path.symlink_to(self._unchanged(name))
                return
        raise UsageError(f"a result of `api.{self._tool}` has nothing that could serve as `{keyword}`")

    @property
    def _offered(self) -> list[str]:
        return [*self._parts, "files", *["figures"] * bool(self.figures)]

    def _unchanged(self, name: str) -> Path:
        path = self.files[name]
        if not path.exists() or _version(path) != self._versions[name]:
            problem = "the file has been changed or removed since this result was made"
            raise InputError(problem, "give each run its own `output`, or none", path)
        return path


def _restored(tool: str, output: Path, files: dict[str, Path], temporary: dict[Path, bytes]) -> Result:
    space = Workspace()
    places = {path: space.place(name, name) for name, path in files.items() if path in temporary}
    for path, place in places.items():
        place.parent.mkdir(exist_ok=True)
        place.write_bytes(temporary[path])
    if any(output in path.parents for path in places):
        places[output] = space.place("", "output")
    files = {name: places.get(path, path) for name, path in files.items()}
    return Result(tool, places.get(output, output), files, [], space)


def _version(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _copy(source: Path, target: Path) -> None:
    """Compressed or not, as the new name says."""
    if (source.suffix == ".gz") == (target.suffix == ".gz"):
        shutil.copyfile(source, target)
        return
    with xopen(source, "rb", threads=0) as content, open_output(target) as sink:
        shutil.copyfileobj(content, sink)


def _read(name: str, path: Path) -> Any:
    if name.endswith(".tsv"):
        return read_frame(path, ["contig", "bin"] if name == "contig2bin.tsv" else None)
    if name.endswith(".fasta"):
        return read_sequences(path)
    if name.endswith(".json"):
        from mglex_core.api._notebook.model import Model

        return Model.load(path)
    with open_text(path) as text:
        return yaml.safe_load(text) if name.endswith(".yml") else text.read()
