"""Joining depths to the rest of the evidence by contig name."""

from dataclasses import replace

import numpy as np

from mglex_core.arrays import Integers, positions
from mglex_core.errors import InputError, StrPath
from mglex_core.metagenome.evidence.coverage import Coverage, lengths_differ
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.progress import log

_SAME_ASSEMBLY = "give files of the same assembly"
_USUAL_FILTERS = [*range(100, 1000, 50), *range(1000, 5001, 500), 10_000]


def with_coverage(evidence: Evidence, coverage: Coverage, path: StrPath) -> Evidence:
    """The table may lack only contigs that are shorter than all it has, as after a length filter."""
    rows = positions(evidence.names, coverage.names)
    is_listed = rows >= 0
    if coverage.lengths is not None:
        for row in np.flatnonzero(is_listed)[
            lengths_differ(coverage.lengths[rows[is_listed]], evidence.lengths[is_listed])
        ][:1]:
            lengths = (
                f"length {coverage.lengths[rows[row]]} here, but {evidence.lengths[row]} in the assembly"
            )
            raise InputError(f"contig {evidence.names[row]!r} has {lengths}", _SAME_ASSEMBLY, path)
    if not is_listed.all():
        known = evidence.lengths[is_listed] if coverage.lengths is None else coverage.lengths
        shortest = known.min() if len(known) else 0
        for row in np.flatnonzero(~is_listed & (evidence.lengths >= shortest))[:1]:
            raise InputError(f"contig {evidence.names[row]!r} has no row", _SAME_ASSEMBLY, path)
        listed = evidence.lengths[is_listed][np.argsort(rows[is_listed])]
        longest = int(np.argmax(np.where(is_listed, -1, evidence.lengths)))
        if _may_be_cut_short(listed, evidence.lengths[longest], int(shortest)):
            problem = (
                f"the table seems cut short: it lacks {evidence.names[longest]!r} and all shorter contigs"
            )
            raise InputError(problem, "give the whole table, or an assembly of only its contigs", path)
        log.info(f"{path} has no rows for the {np.sum(~is_listed):,} contigs under {shortest:,} bases")
    depth = coverage.depth[rows]
    depth[~is_listed] = np.nan
    return replace(evidence, depth=depth, samples=coverage.samples)


def _may_be_cut_short(listed: Integers, longest_missing: int, shortest: int) -> bool:
    """A table in order of length, as SPAdes' contigs are, looks filtered wherever it is cut."""
    is_in_order = bool((np.diff(listed) <= 0).all())
    return is_in_order and not any(longest_missing <= cut <= shortest for cut in _USUAL_FILTERS)


def for_training(evidence: Evidence) -> Evidence:
    """Put the samples in order of name, and drop those that say nothing."""
    if evidence.depth is None:
        return evidence
    has_reads = dict(zip(evidence.samples, np.count_nonzero(evidence.depth > 0, axis=0), strict=True))
    for sample in evidence.samples:
        if not has_reads[sample]:
            log.warning(f"sample {sample!r} is zero throughout, and is left out")
    return evidence.with_samples(sorted(sample for sample in evidence.samples if has_reads[sample]))
