"""Joining the depths of several files by contig name."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.errors import InputError, StrPath
from mglex_core.metagenome.evidence.coverage import Coverage, lengths_differ

_SAME_ASSEMBLY = "give files of one assembly"


@dataclass(frozen=True)
class ContigList:
    """The contigs that one file speaks of."""

    path: StrPath
    names: list[str]
    lengths: Integers | None
    omits_zeros: bool = False  # a contig that is not listed has no reads


class SampleJoiner:
    """Takes one file at a time, and refuses it as soon as its contigs are known not to fit.

    All files must list the same contigs. With an assembly, only its contigs count, in its order.
    """

    def __init__(self, assembly: ContigList | None) -> None:
        self._assembly = assembly
        self.names: list[str] = []  # of the rows so far
        self._lengths = np.empty(0, np.int64)  # -1 where unknown
        self._is_listed = np.empty(0, np.bool_)
        self._length_source: StrPath | None = None
        self._full_list: StrPath | None = None
        self._depths: list[Floats] = []
        self._variances: list[Floats | None] = []
        if assembly is not None:
            self._check_lengths(assembly, self._add_rows(assembly.names))

    def place(self, contigs: ContigList) -> Integers:
        """The row of each contig of the next file, or -1 if the assembly lacks it."""
        rows = (
            np.arange(len(self.names))
            if contigs.names == self.names
            else positions(contigs.names, self.names)
        )
        if self._assembly is None:
            rows[rows < 0] = self._add_rows([contigs.names[new] for new in np.flatnonzero(rows < 0)])
        elif contigs.names and self.names and (rows < 0).all():
            problem = f"none of its contigs, such as {contigs.names[0]!r}, is in {self._assembly.path}"
            raise InputError(problem, _SAME_ASSEMBLY, contigs.path)
        self._check_lengths(contigs, rows)
        self._check_listed(contigs, rows)
        return rows

    def add(self, rows: Integers, depth: Floats, variance: Floats | None) -> None:
        """Add samples as (contigs, samples) arrays in the order of the file that `rows` came from."""
        self._depths.append(self._in_rows(rows, depth))
        self._variances.append(None if variance is None else self._in_rows(rows, variance))

    def finish(self, samples: list[str]) -> Coverage:
        kept = np.flatnonzero(self._is_listed) if self._full_list else np.arange(len(self.names))
        shape = len(kept), len(samples)
        depth = np.zeros(shape, np.float32)
        has_variance = any(part is not None for part in self._variances)
        variance = np.zeros(shape, np.float32) if has_variance else None
        start = 0
        for depths, variances in zip(self._depths, self._variances, strict=True):
            columns, start = slice(start, start + depths.shape[1]), start + depths.shape[1]
            older = kept[kept < len(depths)]  # rows that came later are at the end, and stay 0
            depth[: len(older), columns] = depths[older]
            if variance is not None:
                variance[:, columns] = np.nan if variances is None else variances[kept]
        lengths = self._lengths[kept]
        names = [self.names[row] for row in kept.tolist()]
        return Coverage(names, lengths if (lengths >= 0).all() else None, samples, depth, variance)

    def _in_rows(self, rows: Integers, values: Floats) -> Floats:
        placed = np.zeros((len(self.names), values.shape[1]), np.float32)
        placed[rows[rows >= 0]] = values[rows >= 0]
        return placed

    def _add_rows(self, names: list[str]) -> Integers:
        self.names += names
        self._lengths = np.append(self._lengths, np.full(len(names), -1))
        self._is_listed = np.append(self._is_listed, np.zeros(len(names), np.bool_))
        return np.arange(len(self.names) - len(names), len(self.names))

    def _check_lengths(self, contigs: ContigList, rows: Integers) -> None:
        if contigs.lengths is None:
            return
        rows, lengths = rows[rows >= 0], contigs.lengths[rows >= 0]
        earlier = self._lengths[rows]
        for first in np.flatnonzero(lengths_differ(earlier, lengths))[:1]:
            problem = (
                f"contig {self.names[rows[first]]!r} has {lengths[first]} bases here, "
                f"but {earlier[first]} in {self._length_source}"
            )
            raise InputError(problem, _SAME_ASSEMBLY, contigs.path)
        self._lengths[rows] = np.where(earlier < 0, lengths, earlier)
        self._length_source = self._length_source or contigs.path

    def _check_listed(self, contigs: ContigList, rows: Integers) -> None:
        is_here = np.zeros_like(self._is_listed)
        is_here[rows[rows >= 0]] = True
        remedy = f"{_SAME_ASSEMBLY}, or --contigs with only the contigs that they share"
        if self._full_list and (extra := is_here & ~self._is_listed).any():
            problem = f"contig {self.names[extra.argmax()]!r} is here, but not in {self._full_list}"
            raise InputError(problem, remedy, contigs.path)
        if not contigs.omits_zeros:
            if (missing := self._is_listed & ~is_here).any():
                problem = f"contig {self.names[missing.argmax()]!r} is in an earlier file, but not here"
                raise InputError(problem, remedy, contigs.path)
            self._full_list = self._full_list or contigs.path
        self._is_listed |= is_here
