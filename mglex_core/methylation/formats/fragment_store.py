"""A stream of fragments on disk, so that a second pass need not read the alignments again."""

import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path

from mglex_core.methylation.calling.calls import Calls


class FragmentStore:
    """The file must lie in a private folder of the run, since it is unpickled."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def keep(self, stream: Iterable[Calls]) -> Iterator[Calls]:
        with self._path.open("wb") as sink:
            for block in stream:
                pickle.dump(block, sink, pickle.HIGHEST_PROTOCOL)
                yield block

    def blocks(self) -> Iterator[Calls]:
        with self._path.open("rb") as source:
            while source.peek(1):
                yield pickle.load(source)
