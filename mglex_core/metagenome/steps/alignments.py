"""Depths and links of the samples in one alignment file."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.errors import InputError
from mglex_core.io.bam.htslib import no_references
from mglex_core.io.bam.read_groups import ReadGroups
from mglex_core.io.bam.reader import Alignments, damaged_record
from mglex_core.io.bam.records import RecordBlock
from mglex_core.limits import MAX_SAMPLES, check_limit
from mglex_core.metagenome.evidence.alignment_depth import DepthTally, ReadCounts, ReadFilters
from mglex_core.metagenome.evidence.links import Links
from mglex_core.metagenome.evidence.pileup import pileup_bytes
from mglex_core.progress import log, report_progress

_BYTES_OF_TALLIES = 1 << 31  # a file with more samples than fit is read several times
_FEWEST_TO_JUDGE = 100


@dataclass(frozen=True)
class MeasuredSample:
    name: str | None  # from its read groups, if the file has reads of several samples
    depth: Floats
    variance: Floats
    links: Links


def measure_samples(
    file: Alignments, name: str, filters: ReadFilters, *, with_links: bool
) -> list[MeasuredSample]:
    """At least one. `name` is the file's own, for messages."""
    groups = ReadGroups(file.header.text)
    check_limit(len(groups.samples) - 1, MAX_SAMPLES, "samples", file.path)
    at_once = max(_BYTES_OF_TALLIES // pileup_bytes(file.header.lengths), 1)
    # A sample whose reads call for a looser identity waits again, with the errors to allow.
    waiting: dict[int, Integers | None] = dict.fromkeys(range(len(groups.samples)))
    results: dict[int, tuple[ReadCounts, Floats, Floats, Links]] = {}
    while waiting:
        tallies = {
            number: DepthTally(file.header, filters, waiting.pop(number), with_links=with_links)
            for number in list(waiting)[:at_once]
        }
        _count_reads(file, groups, tallies, name)
        while tallies:
            number, tally = tallies.popitem()
            if (errors := tally.errors_to_allow()) is not None:
                waiting[number] = errors
                cause = (
                    f"{tally.error_rate:.1%} of bases differ from the contigs, as in damaged or noisy reads"
                )
                log.info(f"{groups.samples[number] or name}: {cause}; reading again to allow for that")
            else:
                depth = tally.pileup.depth().astype(np.float32)
                variance = tally.pileup.variance().astype(np.float32)
                results[number] = tally.counts, depth, variance, tally.links()
            del tally  # before the next ones take its memory
    present = [number for number in sorted(results) if results[number][0].reads] or [0]
    samples = []
    for number in present:
        sample = groups.samples[number] if len(present) > 1 else None
        _report_reads(results[number][0], sample or name, filters, file)
        samples.append(MeasuredSample(sample, *results[number][1:]))
    return samples


def _count_reads(file: Alignments, groups: ReadGroups, tallies: dict[int, DepthTally], name: str) -> None:
    def add(block: RecordBlock) -> int:
        for number, records in groups.split(block).items():
            if number in tallies:
                tallies[number].add(records)
        return len(block.starts)

    done = 0
    for count in file.map(add):
        done += count
        report_progress(f"Reading the alignments of {name}", done)
    if any(tally.saw_damaged_tags for tally in tallies.values()):
        raise damaged_record(file.path)
    if done and not file.header.names:
        raise no_references(file.path)


def _report_reads(counts: ReadCounts, sample: str, filters: ReadFilters, file: Alignments) -> None:
    reads, mapped, kept = counts.reads, counts.mapped, counts.kept
    share = kept / max(mapped, 1)
    log.info(f"{sample}: {mapped:,} of {reads:,} reads are mapped; kept {kept:,} of those ({share:.1%})")
    if mapped and share < 0.5:
        cause = "are below --min-identity" if 2 * counts.unlike > mapped - kept else "fail the other filters"
        log.warning(f"{sample}: the filters left out most reads ({1 - share:.0%}); most of those {cause}")
    # A blank control has few reads that map at all, and must not stop a study.
    is_judged = filters.min_identity is None and counts.unlike >= max(_FEWEST_TO_JUDGE, reads / 10)
    if is_judged and kept < counts.unlike / 10:
        raise InputError(
            f"nearly all reads of {sample} differ too much from the contigs to give depths",
            "leave the sample out if it is of another community, or else give --min-identity 0.8 or less",
            file.path,
        )
