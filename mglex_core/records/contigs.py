"""Contigs as sequences and as k-mer counts."""

from dataclasses import dataclass

import numpy as np

from mglex_core.records.arrays import Integers


@dataclass(frozen=True)
class Sequences:
    """Some consecutive records of a FASTA file."""

    names: list[str]
    headers: list[str]  # the name with its description
    bases: list[bytes]  # as written, without white space

    @property
    def lengths(self) -> Integers:
        return np.fromiter(map(len, self.bases), np.int64, len(self.bases))


@dataclass(frozen=True)
class Composition:
    names: list[str]
    lengths: Integers
    kmer: int
    counts: Integers  # (contigs, strand-merged k-mers), in the smallest type that holds them
