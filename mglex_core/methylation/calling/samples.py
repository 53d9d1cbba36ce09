"""Which sample each alignment belongs to: its file, or its read group."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.errors import InputError, StrPath, UsageError
from mglex_core.io.bam.read_groups import ReadGroups
from mglex_core.io.bam.records import RecordBlock

_FILE_ENDING = re.compile(r"(?<=.)(\.(bam|cram|sam|txt|dat))?(\.gz)?$", re.I)


@dataclass(frozen=True)
class FileSamples:
    groups: ReadGroups
    numbers: Integers  # int32: of the file's samples among all

    def of(self, block: RecordBlock) -> Integers:
        return self.numbers[self.groups.numbers(block)]


def assign_samples(
    paths: Sequence[StrPath], headers: Sequence[str], names: Sequence[str], by_read_group: bool
) -> tuple[tuple[str, ...], list[FileSamples]]:
    """The names of all samples, and those of each file. A single sample needs no name.

    A file is one sample, unless its read groups are of several (SM) or are each to be one.
    """
    samples: dict[str, int] = {}
    files = []
    for path, header, name in zip(paths, headers, file_names(paths, names), strict=True):
        groups = ReadGroups(header, "ID" if by_read_group else "SM")
        if by_read_group and len(paths) == len(groups.samples) == 1:
            raise InputError("the header lists fewer than two read groups", "leave out --read-groups", path)
        prefix = f"{name}:" if len(paths) > 1 else ""
        labels = [name if group is None else prefix + group for group in groups.samples]
        numbers = [samples.setdefault(label, len(samples)) for label in labels]
        files.append(FileSamples(groups, np.array(numbers, np.int32)))
    return tuple(samples) if names or len(samples) > 1 else (), files


def file_names(paths: Sequence[StrPath], names: Sequence[str]) -> list[str]:
    if names and len(names) != len(paths):
        raise UsageError(f"--names needs one name for each of the {len(paths)} files, not {len(names)}")
    chosen = [" ".join(name.split()) for name in names or (_FILE_ENDING.sub("", Path(p).name) for p in paths)]
    name, uses = Counter(chosen).most_common(1)[0]
    if uses > 1 or "" in chosen:
        problem = f"two samples are named {name!r}" if uses > 1 else "a sample has no name"
        raise UsageError(f"{problem}; give each its own with --names")
    return chosen
