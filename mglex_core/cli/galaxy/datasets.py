"""What the user calls the files on a job's command line."""

import json
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

_LONGEST_NAME = 50
_NAMING_OPTIONS = ("--names=", "--binning-names=")


@dataclass(frozen=True)
class _Dataset:
    path: str
    name: str
    number: int | None  # in the history

    def __str__(self) -> str:
        return _quoted(self.name) + (f" (dataset {self.number})" if self.number else "")


def _quoted(name: str) -> str:
    half = _LONGEST_NAME // 2
    return repr(name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}")


class JobInputs:
    """Wrappers give a dataset by its path, as a link in the job's folder, or in a folder of such links."""

    def __init__(self, description: Path) -> None:
        found = json.loads(description.read_text(encoding="utf-8"))
        # Galaxy repeats some inputs at the end, without their element identifiers.
        self._datasets = {entry["path"]: _Dataset(**entry) for entry in reversed(found["datasets"])}
        self._collections = {frozenset(entry["paths"]): entry["name"] for entry in found["collections"]}

    def prepared(self, arguments: list[str]) -> list[str]:
        """With full paths, which no word of a message can be taken for, and with equal names told apart.

        A name follows its file. Equal names get the dataset's number in the history: unlike its place in
        the form, that cannot come to mean another sample in a later job.
        """
        counts = Counter(word for word in arguments if word.startswith(_NAMING_OPTIONS))
        prepared, number = [], None
        for word in arguments:
            if os.path.lexists(word):
                path = Path(word).absolute()
                members = [self._dataset(file) for file in _files_in(path) or [path]]
                number = min((member.number for member in members if member and member.number), default=None)
                prepared.append(str(path))
            else:
                prepared.append(f"{word} ({number})" if counts[word] > 1 and number else word)
        return prepared

    def names_by_path(self, arguments: list[str]) -> dict[str, str]:
        names = {str(Path.cwd()): "the job's folder"}
        for path in map(Path, filter(os.path.lexists, arguments)):
            files = _files_in(path)
            for file in files or [path]:  # what is no dataset is the server's reference data
                names[str(file)] = str(self._dataset(file) or f"the server's {file.name}")
            if path.is_dir():
                collection = self._collections.get(frozenset(map(_target, files)))
                names[str(path)] = f"collection {_quoted(collection)}" if collection else "the chosen files"
        return names

    def _dataset(self, path: Path) -> _Dataset | None:
        return self._datasets.get(str(path)) or self._datasets.get(_target(path))


def _files_in(path: Path) -> list[Path]:
    return list(path.iterdir()) if path.is_dir() else []


def _target(path: Path) -> str:
    return str(path.readlink() if path.is_symlink() else path)
