"""The hidden list of the files that a tool wrote in a folder. Only those, unchanged, are ever replaced."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from isal.isal_zlib import crc32

MANIFEST = ".mglex-files.json"


@dataclass(frozen=True)
class Entry:
    tool: str
    checksum: str | None = None  # version 0.1.0 kept none


def read_manifest(folder: Path) -> dict[str, Entry]:
    """The entries of the files that are still there, by their names inside the folder."""
    with suppress(OSError, ValueError, AttributeError, TypeError):  # without one, no file counts as ours
        return {
            name: Entry(entry) if isinstance(entry, str) else Entry(**entry)
            for name, entry in json.loads((folder / MANIFEST).read_bytes()).items()
            if folder in (folder / name).resolve().parents and (folder / name).is_file()
        }
    return {}


def write_manifest(folder: Path, tool: str) -> None:
    entries = {name: asdict(Entry(tool, _checksum(folder / name))) for name in files_in(folder)}
    (folder / MANIFEST).write_text(json.dumps(entries, indent=1) + "\n")


def is_edited(folder: Path, name: str, entry: Entry) -> bool:
    if entry.checksum is None:
        return (folder / name).stat().st_mtime_ns > (folder / MANIFEST).stat().st_mtime_ns
    return _checksum(folder / name) != entry.checksum


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _checksum(path: Path) -> str:
    """The size and the CRC, which notice an edit and cost next to nothing."""
    crc = 0
    with path.open("rb") as handle:
        while block := handle.read(1 << 20):
            crc = crc32(block, crc)
        return f"{handle.tell()}:{crc:08x}"
