"""From the clusters of each segment to a hypomethylated and a hypermethylated group."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.methylation.bipolar.segments import Segments
from mglex_core.methylation.clustering.mixture import ALPHA, PRIOR, log_terms
from mglex_core.methylation.clustering.search import LogTerms, Patterns, best_partitions
from mglex_core.runs import offsets_of, run_bounds, run_hashes, run_indices

_ROOM = 16  # clusters in a segment
_PATTERNS_AT_ONCE = 500_000
_WIDTH, _PAPER_WIDTH = 4, 20


@dataclass(frozen=True)
class Groups:
    """Index 0 is the hypo group and 1 the hyper group. Both are empty where a segment lacks either."""

    sizes: Floats  # shape (segments, 2)
    profiles: Floats  # shape (segments, 2, window): the share of methylated reads
    haplotypes: Floats  # shape (segments, 2 groups, 2 haplotypes): reads

    @property
    def gaps(self) -> Floats:
        return np.asarray(np.abs((self.profiles[:, 1] - self.profiles[:, 0]).mean(1)))


def find_groups(segments: Segments, wanted: Flags, delta: float, paper: bool) -> Groups:
    """The groups of the wanted segments. Segments with the same counts are searched once."""
    rows = np.flatnonzero(wanted)
    hashes = run_hashes(
        segments.counts << segments.window | segments.codes, segments.bounds[rows], segments.bounds[rows + 1]
    )
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    distinct = rows[first]
    lengths = np.diff(segments.bounds)[distinct]
    work = np.cumsum(segments.reads[distinct] if paper else lengths) // _PATTERNS_AT_ONCE
    parts = [_group(segments, part, delta, paper) for part in np.split(distinct, run_bounds(work)[1:-1])]
    hyper_shares, sizes, profiles = map(np.concatenate, zip(*parts, strict=True))

    groups = Groups(*(np.zeros((len(segments), 2, *shape)) for shape in ((), (segments.window,), (2,))))
    groups.sizes[rows], groups.profiles[rows] = sizes[inverse], profiles[inverse]
    if segments.phased.any():
        hyper = np.zeros(len(segments.codes))
        hyper[wanted[segments.owners]] = hyper_shares[
            run_indices(offsets_of(lengths)[inverse], lengths[inverse])
        ]
        for haplotype, counts in enumerate(segments.phased):
            groups.haplotypes[:, 0, haplotype] = segments.totals(counts * (1 - hyper))
            groups.haplotypes[:, 1, haplotype] = segments.totals(counts * hyper)
    return groups


def _group(segments: Segments, rows: Integers, delta: float, paper: bool) -> tuple[Floats, Floats, Floats]:
    lengths = np.diff(segments.bounds)[rows]
    entries = run_indices(segments.bounds[rows], lengths)
    columns = segments.codes[entries], segments.counts[entries], segments.phased[:, entries]
    part = Segments(segments.window, offsets_of(lengths), *columns)
    return _reduce(part, *(_paper_clusters if paper else _clusters)(part), delta)


def _clusters(segments: Segments) -> tuple[Integers, Integers, Integers]:
    """Entries, with the number of reads of each and their cluster."""
    entries = np.argsort((segments.owners << 32) - segments.counts, kind="stable")
    counts = segments.counts[entries]
    return entries, counts, _search(segments, entries, counts, paper=False)


def _paper_clusters(segments: Segments) -> tuple[Integers, Integers, Integers]:
    """The authors' objective may part identical reads, so it sees them one by one."""
    entries = np.repeat(np.arange(len(segments.codes)), segments.counts)
    counts = np.ones(len(entries), np.int64)
    return entries, counts, _search(segments, entries, counts, paper=True)


def _search(segments: Segments, entries: Integers, counts: Integers, paper: bool) -> Integers:
    window, depth = segments.window, int(segments.reads.max(initial=1))
    cells = (segments.calls + 2 * np.arange(window))[entries].ravel()
    patterns = Patterns(np.arange(len(entries) + 1) * window, cells, counts)
    terms = log_terms(ALPHA, np.full((window, 2), PRIOR), np.full(window, depth), depth)
    if paper:
        terms.sizes[1:] = np.log(ALPHA / np.arange(1, depth + 1))
    terms = LogTerms(terms.offsets, terms.calls * [1, 1, 0], terms.sizes - window * terms.calls[:, 2], True)
    bounds = run_bounds(segments.owners[entries])
    return best_partitions(patterns, bounds, terms, _PAPER_WIDTH if paper else _WIDTH, _ROOM, paper)


def _reduce(
    segments: Segments, entries: Integers, counts: Integers, labels: Integers, delta: float
) -> tuple[Floats, Floats, Floats]:
    """The share of each entry's reads in the hyper group, and the groups' sizes and profiles."""
    owners, calls = segments.owners[entries], segments.calls[entries]
    clusters = owners * _ROOM + labels
    ones = np.bincount(clusters, counts * segments.methylated[entries])[clusters]
    total = np.bincount(clusters, counts)[clusters] * segments.window
    hypo, hyper = ones / total < delta, (total - ones) / total < delta

    def describe(weights: Integers) -> tuple[Floats, Floats]:
        groups, slots = 2 * owners + hyper, 2 * len(segments)
        sizes = np.asarray(np.bincount(groups, weights, slots), np.float64).reshape(-1, 2)
        sums = np.stack([np.bincount(groups, weights * site, slots) for site in calls.T], axis=1)
        return sizes, sums.reshape(-1, 2, segments.window) / np.maximum(sizes, 1)[:, :, None]

    sizes, centres = describe(counts * (hypo | hyper))
    between = np.flatnonzero(~(hypo | hyper))
    distances = ((calls[between, None] - centres[owners[between]]) ** 2).sum(2)
    hyper[between] = distances[:, 1] < distances[:, 0] - 1e-9  # ties go to hypo
    counts = counts * (sizes.min(1) > 0)[owners]
    return np.bincount(entries, counts * hyper, len(segments.codes)) / segments.counts, *describe(counts)
