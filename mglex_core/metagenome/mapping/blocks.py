"""Placing the reads of one block, each by the method for its kind."""

from dataclasses import dataclass
from types import ModuleType

import numpy as np

from mglex_core.arrays import Bytes, Floats, Integers
from mglex_core.io import fastq_records as fastq
from mglex_core.io.fastq import ReadBlock
from mglex_core.jit import lean_kernel
from mglex_core.metagenome.evidence.read_errors import LONGEST_SHORT_READ
from mglex_core.metagenome.mapping import long_reads, short_reads
from mglex_core.metagenome.mapping.index import Index
from mglex_core.metagenome.mapping.packing import PackedReads, pack_reads
from mglex_core.metagenome.mapping.placements import COLUMNS

_ERROR_CHANCES = np.minimum(10 ** ((ord("!") - np.arange(256)) / 10), 1)
_QUALITY_STEP = 16


@dataclass(frozen=True)
class PlacedBlock:
    short: Integers  # rows, as `placements` describes them
    long: Integers
    lengths: Integers  # of the reads
    stated_errors: Floats  # of each long read, the error rate by its qualities; 0 if it has none


def place_block(index: Index, block: ReadBlock) -> PlacedBlock:
    reads = pack_reads(block)
    is_long = (reads.lengths > LONGEST_SHORT_READ) & (block.has_mate == 0)
    is_long[1:] &= block.has_mate[:-1] == 0
    short = _place(short_reads, index, reads, np.flatnonzero(~is_long), block.has_mate)
    long = _place(long_reads, index, reads, np.flatnonzero(is_long), block.has_mate)
    stated_errors = np.zeros(len(is_long))
    if is_long.any():
        _state_errors(block.files[0].text, block.files[0].records, _ERROR_CHANCES, stated_errors)
    return PlacedBlock(short, long, reads.lengths, stated_errors)


def _place(
    method: ModuleType, index: Index, reads: PackedReads, chosen: Integers, has_mate: Bytes
) -> Integers:
    parts = [np.empty((0, COLUMNS), np.int32)]
    work = method.make_workspace(index, reads) if len(chosen) else None
    while len(chosen):
        rows = np.empty((2 * len(chosen) + 2 * method.most_rows(index), COLUMNS), np.int32)
        done, used = method.place_reads(index, reads, chosen, has_mate, work, rows)
        parts.append(rows[:used])
        chosen = chosen[done:]
    return np.concatenate(parts)


@lean_kernel
def _state_errors(text: Bytes, records: Integers, chances: Floats, rates: Floats) -> None:
    """Qualities that are all alike are a filler, as archives and some sequencers write it."""
    for read in range(len(records)):
        start, length = records[read, fastq.QUALITIES], records[read, fastq.LENGTH]
        if start != fastq.NO_QUALITIES and length:
            total, varies = 0.0, False
            for at in range(start, start + length, _QUALITY_STEP):
                total += chances[text[at]]
                varies |= text[at] != text[start]
            rates[read] = varies * total / -(-length // _QUALITY_STEP)
