"""Simulated read pairs with their alignments."""

from dataclasses import dataclass

from mglex_core.records.arrays import Bytes, Flags, Integers


@dataclass(frozen=True)
class ReadPairs:
    """Arrays of shape (pairs, 2), for the first read and the second."""

    contigs: Integers  # -1 where the read is on none
    starts: Integers  # 0-based
    clipped: Integers  # bases before the aligned ones
    aligned: Integers
    reverse: Flags
    mismatches: Integers
    bases: Bytes  # (pairs, 2, read length), on the contig's strand
