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
    gaps: Floats  # the mean difference of the profiles, at sites where both groups have calls
    haplotypes: Floats  # shape (segments, 2 groups, 2 haplotypes): reads


def find_groups(segments: Segments, wanted: Flags, delta: float, paper: bool) -> Groups:
    """The groups of the wanted segments. Segments with the same counts are searched once."""
    rows = np.flatnonzero(wanted)
    # The odd factor mixes the holes into all bits.
    values = (segments.counts << segments.window | segments.codes) + segments.holes * 0x1E3779B97F4A7C15
    hashes = run_hashes(values, segments.bounds[rows], segments.bounds[rows + 1])
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    distinct = rows[first]
    lengths = np.diff(segments.bounds)[distinct]
    work = np.cumsum(segments.reads[distinct] if paper else lengths) // _PATTERNS_AT_ONCE
    parts = [
        _reduce(part, *(_paper_clusters if paper else _clusters)(part), delta)
        for part in map(segments.take, np.split(distinct, run_bounds(work)[1:-1]))
    ]
    hyper_shares, *figures = map(np.concatenate, zip(*parts, strict=True))

    shapes = (2,), (2, segments.window), (), (2, 2)
    groups = Groups(*(np.zeros((len(segments), *shape)) for shape in shapes))
    groups.sizes[rows], groups.profiles[rows], groups.gaps[rows] = (figure[inverse] for figure in figures)
    if segments.phased.any():
        hyper = np.zeros(len(segments.codes))
        hyper[wanted[segments.owners]] = hyper_shares[
            run_indices(offsets_of(lengths)[inverse], lengths[inverse])
        ]
        for haplotype, counts in enumerate(segments.phased):
            groups.haplotypes[:, 0, haplotype] = segments.totals(counts * (1 - hyper))
            groups.haplotypes[:, 1, haplotype] = segments.totals(counts * hyper)
    return groups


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
    """Segments in which every read has every call take a shorter way."""
    window, depth = segments.window, int(segments.reads.max(initial=1))
    terms = log_terms(ALPHA, np.full((window, 2), PRIOR), np.full(window, depth), depth)
    if paper:
        terms.sizes[1:] = np.log(ALPHA / np.arange(1, depth + 1))
    complete = LogTerms(
        terms.offsets, terms.calls * [1, 1, 0], terms.sizes - window * terms.calls[:, 2], True
    )
    has_holes, labels = (
        (segments.totals(segments.holes) > 0)[segments.owners[entries]],
        np.empty_like(entries),
    )
    for rows, own_terms in ((~has_holes, complete), (has_holes, terms)):
        own = entries[rows]
        cells = segments.by_site(segments.codes[own]) + 2 * np.arange(window)
        called = cells.ravel() if own_terms.complete else cells[segments.by_site(segments.holes[own]) == 0]
        patterns = Patterns(offsets_of(segments.called[own]), called, counts[rows])
        width = _PAPER_WIDTH if paper else _WIDTH
        labels[rows] = best_partitions(
            patterns, run_bounds(segments.owners[own]), own_terms, width, _ROOM, paper
        )
    return labels


def _reduce(
    segments: Segments, entries: Integers, counts: Integers, labels: Integers, delta: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """The share of each entry's reads in the hyper group, and the groups' sizes, profiles and gap."""
    owners, calls = segments.owners[entries], segments.by_site(segments.codes[entries])
    clusters, holed = owners * _ROOM + labels, np.flatnonzero(segments.holes[entries])
    holes = segments.by_site(segments.holes[entries[holed]])
    ones = np.bincount(clusters, counts * segments.methylated[entries])[clusters]
    total = np.bincount(clusters, counts * segments.called[entries])[clusters]
    hypo, hyper = ones / total < delta, (total - ones) / total < delta

    def describe(weights: Integers) -> tuple[Floats, Floats, Floats]:
        """Sizes, profiles and depths. Where a group has no call, its profile has its mean."""
        groups, slots = 2 * owners + hyper, 2 * len(segments)
        sizes = np.asarray(np.bincount(groups, weights, slots), np.float64)
        sums = np.stack([np.bincount(groups, weights * site, slots) for site in calls.T], axis=1)
        missing = [np.bincount(groups[holed], weights[holed] * site, slots) for site in holes.T]
        depths = sizes[:, None] - np.stack(missing, axis=1)
        profiles = sums / np.maximum(depths, 1)
        rows, sites = np.nonzero(depths == 0)
        profiles[rows, sites] = sums[rows].sum(1) / np.maximum(depths[rows].sum(1), 1)
        shape = len(segments), 2, segments.window
        return sizes.reshape(-1, 2), profiles.reshape(shape), depths.reshape(shape)

    sizes, centres, _ = describe(counts * (hypo | hyper))
    between = np.flatnonzero(~(hypo | hyper))
    is_called = 1 - segments.by_site(segments.holes[entries[between]])
    distances = (is_called[:, None] * (calls[between, None] - centres[owners[between]]) ** 2).sum(2)
    hyper[between] = distances[:, 1] < distances[:, 0] - 1e-9  # ties go to hypo
    counts = counts * (sizes.min(1) > 0)[owners]
    sizes, profiles, depths = describe(counts)
    weights = np.minimum(depths[:, 0], depths[:, 1])
    weights /= np.maximum(weights.max(1, keepdims=True), 1)
    gaps = np.abs((weights * (profiles[:, 1] - profiles[:, 0])).sum(1)) / np.maximum(weights.sum(1), 1)
    return np.bincount(entries, counts * hyper, len(segments.codes)) / segments.counts, sizes, profiles, gaps
