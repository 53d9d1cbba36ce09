"""Alignments with the clusters of their reads in tags."""

import struct
from dataclasses import dataclass

import numpy as np
import polars as pl

from mglex_core.arrays import Bytes, Integers, positions
from mglex_core.errors import InputError, StrPath
from mglex_core.io.bam.bgzf import deflate
from mglex_core.io.bam.reader import damaged_record
from mglex_core.io.bam.records import AlignmentHeader, RecordBlock, find_tag, layout, tag_code
from mglex_core.io.sites import among
from mglex_core.jit import lean_kernel
from mglex_core.methylation.calling.alignment_calls import read_names
from mglex_core.methylation.calling.calls import CallOptions
from mglex_core.methylation.calling.read_survey import Fate, survey_block
from mglex_core.methylation.formats.calls import named_pieces

CLUSTER_TAG, REGION_TAG = "cl", "cr"  # the SAM specification leaves lower-case tags to users
_CODES = tuple(map(tag_code, (CLUSTER_TAG, REGION_TAG)))
_SIZE = struct.Struct("<I")


@dataclass(frozen=True)
class Tagger:
    """A function of one block, for any thread. It returns the records as BGZF, and the rows that it found."""

    path: StrPath
    header: AlignmentHeader
    keys: Integers  # sorted: one for each read and chromosome
    tags: pl.Series

    @classmethod
    def of(cls, path: StrPath, header: AlignmentHeader, assignments: pl.DataFrame) -> Tagger:
        """A read in several regions gets all their clusters, with commas."""
        names = named_pieces(assignments["read"], False, False)[0]
        keys = _keys(names, positions(assignments["chrom"].to_list(), header.names))
        regions = pl.col("region").str.replace_all("[^ -~]", "_")  # tags are printable ASCII
        lists = pl.col("cluster").cast(pl.String).str.join(","), regions.str.join(",")
        reads = assignments.with_columns(key=keys).group_by("key").agg(lists).sort("key")
        tags = reads.select(pl.format(f"{CLUSTER_TAG}Z{{}}\0{REGION_TAG}Z{{}}\0", "cluster", "region"))
        return cls(path, header, reads["key"].to_numpy(), tags.to_series())

    def __call__(self, block: RecordBlock) -> tuple[bytes, Integers]:
        data, options = block.data, CallOptions(min_mapq=0, keep_duplicates=True)
        reads = survey_block(block, self.header.lengths, options, True).reads
        if (reads["fate"] == Fate.DAMAGED).any():
            raise damaged_record(self.path)
        if _has_tags(data, block.starts):
            problem = f"reads already have the tag {CLUSTER_TAG} or {REGION_TAG}"
            raise InputError(problem, "give the file as it was before tagging", self.path)
        rows = np.flatnonzero(~np.isin(reads["fate"], (Fate.UNMAPPED, Fate.NOT_PRIMARY)))
        names = np.empty_like(rows)
        read_names(data, reads, rows, names, rows[:0].copy(), data[:0].copy())
        keys = _keys(names, reads["chrom"][rows])
        is_known = among(keys, self.keys)
        found = np.searchsorted(self.keys, keys[is_known])
        parts, done = list[bytes | memoryview](), 0
        for start, tags in zip(block.starts[rows[is_known]].tolist(), self.tags.gather(found), strict=True):
            size = _SIZE.unpack_from(data.data, start)[0]
            record = data.data[start + _SIZE.size : start + _SIZE.size + size]
            parts += data.data[done:start], _SIZE.pack(size + len(tags)), record, tags.encode()
            done = start + _SIZE.size + size
        return deflate(b"".join([*parts, data.data[done:]])), found


def _keys(names: Integers, chroms: Integers) -> Integers:
    return names >> 1 ^ chroms


@lean_kernel
def _has_tags(data: Bytes, starts: Integers) -> bool:
    for start in starts:
        _, _, _, tags, end = layout(data, start)
        for code in _CODES:
            if find_tag(data, tags, end, code) >= 0:
                return True
    return False
