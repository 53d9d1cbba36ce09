"""From alignments and the assignments of `dpm` to a BAM file for a genome browser."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.errors import InputError, StrPath
from mglex_core.io.bam.bgzf import END_MARKER, deflate
from mglex_core.io.bam.htslib import CramReference
from mglex_core.io.bam.reader import open_alignments
from mglex_core.io.bam.writer import index_ending, index_if_sorted, packed_header, sort_alignments
from mglex_core.io.outputs import Outputs
from mglex_core.methylation.calling.samples import file_names
from mglex_core.methylation.formats.clusters import read_assignments
from mglex_core.methylation.formats.tagged import CLUSTER_TAG, Tagger
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log, report_progress

_COMMENT = "mglex tag: cl has the cluster of each read, and cr its region"


@dataclass(frozen=True, kw_only=True)
class TagOptions:
    alignments: StrPath
    assignments: StrPath
    output: StrPath
    name: str | None = None
    region: Sequence[str] = ()
    reference: StrPath | None = None
    threads: int = DEFAULT_THREADS


def tag_reads(options: TagOptions, outputs: Outputs) -> None:
    output, scratch = Path(options.output), outputs.scratch()
    # Only the comment in its header tells an earlier result from the user's own BAM file.
    target = outputs.file(output, r"(?s)BAM\x01.*?@CO\t" + _COMMENT)
    assignments = _chosen(read_assignments(options.assignments), options)
    reference = None if options.reference is None else CramReference(options.reference, scratch)
    with (
        open_alignments(options.alignments, options.threads, reference) as source,
        (scratch / "tagged.bam").open("wb") as sink,
    ):
        ending = index_ending(source.header)
        index = scratch / f"index{ending}"
        if output.is_file() or not output.exists():
            index = outputs.file(f"{output}{ending}", r"(BAI|CSI)\x01")
        tagger = Tagger.of(options.alignments, source.header, assignments)
        found, text = np.zeros(len(tagger.keys), bool), source.header.text
        header = replace(source.header, text=f"{text.rstrip()}\n@CO\t{_COMMENT}\n".lstrip())
        sink.write(deflate(packed_header(header)))
        for records, rows in source.map(tagger):
            sink.write(records)
            found[rows] = True
            report_progress("Tagging reads", int(found.sum()), len(found))
        sink.write(END_MARKER)
    if len(found) and not found.any():
        problem = f"none of the reads of {options.assignments} is here, such as {assignments['read'][0]!r}"
        raise InputError(problem, "give the alignments that the calls were made from", options.alignments)
    _sort_and_index(scratch / "tagged.bam", text, target, index, options)
    counts = f"{found.sum():,} of {len(found):,}"
    log.info("tagged %s assigned reads; in IGV, group the alignments by the tag %s", counts, CLUSTER_TAG)
    if several := tagger.tags.str.contains(f"^{CLUSTER_TAG}Z\\d+,").sum():
        log.info("reads with the clusters of several regions: %d; --region chooses one", several)


def _sort_and_index(tagged: Path, header: str, target: Path, index: Path, options: TagOptions) -> None:
    """Sorting takes most of a run, so a file that says it is sorted, and can be indexed, stays as it is."""
    if re.match(r"@HD.*\tSO:coordinate", header) and index_if_sorted(tagged, index):
        shutil.move(tagged, target)
        return
    sort_alignments(tagged, target, options.threads, options.alignments, quick=True)
    if not index_if_sorted(target, index):
        remedy = "check that the disks have room, and that `samtools view` reads the file"
        raise InputError("the alignments could not be indexed", remedy, options.alignments)


def _chosen(assignments: pl.DataFrame, options: TagOptions) -> pl.DataFrame:
    """The assigned reads of this file's sample, in the chosen regions."""
    for region in sorted(set(options.region) - set(assignments["region"].unique())):
        raise InputError(
            f"there is no region {region!r}", "give a name from its first column", options.assignments
        )
    if options.region:
        assignments = assignments.filter(pl.col("region").is_in(list(options.region)))
    name = file_names([options.alignments], [options.name] if options.name else [])[0]
    own = assignments.filter((pl.col("sample") == name) | pl.col("sample").str.starts_with(f"{name}:"))
    if len(own):
        return own.drop_nulls("cluster")
    # The samples may be the read groups of this one file.
    if assignments.select("read", "sample").n_unique() > assignments["read"].n_unique():
        problem = f"several samples have reads of one name, and none is called {name!r}"
        raise InputError(problem, f"give --name, such as {assignments['sample'][0]!r}", options.assignments)
    return assignments.drop_nulls("cluster")
