"""The most probable clusters of a region's reads under a Beta-Bernoulli Dirichlet process mixture."""

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.methylation.clustering.patterns import distinct_patterns, take_patterns, tally
from mglex_core.methylation.clustering.reads import Clustering, RegionReads, numbered_by_size
from mglex_core.methylation.clustering.search import (
    LEAST_GAIN,
    UNPLACED,
    LogTerms,
    Patterns,
    best_partitions,
    improved,
    label_probabilities,
)
from mglex_core.runs import offsets_of, run_hashes, run_numbers

ALPHA, PRIOR = 1.0, 0.1  # the authors' values
MAX_CLUSTERS = 100  # reads that share nothing would each open one, at quadratic cost
_MAX_WIDTH = 256
_BEAM_WORK = 5_000_000  # tallies copied, which sets the beam's width
_SAMPLE_DEPTH = 3000
_SPLIT_ROUNDS = 10
_POWER_STEPS = 8


def cluster_reads(region: RegionReads, alpha: float, priors: Floats) -> Clustering:
    """The paper's model. `priors` has shape (sites, 2): a and b. The region needs a read."""
    terms = log_terms(alpha, priors, np.bincount(region.cells >> 1, minlength=len(priors)), len(region.reads))
    hashes = run_hashes(region.cells, region.offsets[:-1], region.offsets[1:])
    if len(loners := _better_apart(region, terms, hashes)):
        names = np.array(region.reads)[loners]
        hashes[loners[np.lexsort((names, hashes[loners]))]] += np.arange(len(loners))
    patterns, pattern_of_read = distinct_patterns(region, hashes)
    score, labels = best_partition(patterns, terms)
    labels = numbered_by_size(labels, patterns.counts)[0]
    return Clustering(
        region,
        labels[pattern_of_read],
        label_probabilities(patterns, terms, labels)[pattern_of_read],
        tally(patterns, labels, len(priors)),
        np.bincount(labels, patterns.counts) / len(region.reads),
        score,
    )


def log_terms(alpha: float, priors: Floats, depths: Integers, reads: int) -> LogTerms:
    """Sites with the same prior share a table, which reaches to the greatest of their depths."""
    distinct, shared = np.unique(priors, axis=0, return_inverse=True)
    reach = np.zeros(len(distinct), np.int64)
    np.maximum.at(reach, shared.ravel(), depths)
    tables = [_log_rising([b, a, a + b], int(depth)) for (a, b), depth in zip(distinct, reach, strict=True)]
    sizes = np.append(0, np.log(alpha) + _log_rising([1], reads - 1))
    return LogTerms(offsets_of(reach + 1)[shared.ravel()], np.concatenate(tables), sizes)


def _log_rising(starts: list[float], terms: int) -> Floats:
    table = np.zeros((terms + 1, len(starts)))
    np.cumsum(np.log(np.arange(terms)[:, None] + starts), axis=0, out=table[1:])
    return table


def _better_apart(region: RegionReads, terms: LogTerms, hashes: Integers) -> Integers:
    """Identical reads share a cluster, but for these, which a large alpha makes likelier each alone."""
    if terms.sizes[1] <= 0:
        return np.empty(0, np.int64)
    _, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    copies, owners = counts[inverse], region.cell_reads

    def score(sizes: Integers) -> Floats:
        rows = terms.offsets[region.cells >> 1] + sizes[owners]
        sites = terms.calls[rows, region.cells & 1] - terms.calls[rows, 2]
        return np.asarray(terms.sizes[sizes] + np.bincount(owners, sites, len(sizes)))

    return np.flatnonzero(copies * score(np.ones_like(copies)) > score(copies) + LEAST_GAIN)


def best_partition(patterns: Patterns, terms: LogTerms, *starts: Integers) -> tuple[float, Integers]:
    """The score is a sum over clusters, so each cluster can be searched again on its own."""
    score, labels = _best_start(patterns, terms, MAX_CLUSTERS, *starts)
    settled = {np.arange(len(labels)).tobytes()}
    for _ in range(_SPLIT_ROUNDS):
        labels = np.unique(labels, return_inverse=True)[1]
        clusters = used = int(labels.max()) + 1
        for cluster in range(clusters):
            members = np.flatnonzero(labels == cluster)
            if len(members) == 1 or used == MAX_CLUSTERS or members.tobytes() in settled:
                continue
            settled.add(members.tobytes())
            part = take_patterns(patterns.starts, patterns.cells, members, patterns.counts[members])
            split_score, pieces = _best_start(part, terms, MAX_CLUSTERS - used + 1)
            if split_score > improved(part, terms, np.zeros_like(members), 1)[0] + LEAST_GAIN:
                pieces = np.unique(pieces, return_inverse=True)[1]
                labels[members] = np.where(pieces == 0, cluster, used + pieces - 1)
                used += int(pieces.max())
        if used == clusters:
            break
        score, labels = improved(patterns, terms, labels, MAX_CLUSTERS)
    return score, labels


def _best_start(patterns: Patterns, terms: LogTerms, room: int, *given: Integers) -> tuple[float, Integers]:
    count = len(patterns.counts)
    room = min(room, count + 1)
    width = min(_MAX_WIDTH, _BEAM_WORK // (count * room * len(terms.offsets)))
    depths = np.bincount(patterns.cells >> 1, np.repeat(patterns.counts, np.diff(patterns.starts)), 1)
    if (step := int(depths.max()) // _SAMPLE_DEPTH) > 1:
        starts = [_from_sample(patterns, terms, room, step)]
    elif width:
        starts = [best_partitions(patterns, np.array([0, count]), terms, width, room)]
    else:  # a first sweep over unplaced patterns is the beam of width one, with no states to copy
        starts = [np.full(count, UNPLACED), np.zeros(count, np.int64)]
    starts += [_principal_split(patterns), *given]
    return max((improved(patterns, terms, start, room) for start in starts), key=lambda result: result[0])


def _from_sample(patterns: Patterns, terms: LogTerms, room: int, step: int) -> Integers:
    """The clusters of one read in `step`; patterns with no read among them stay unplaced.

    At great depth a common error has so many copies that it holds a cluster of its own against any single
    move or merge. In the sample it has few.
    """
    counts = np.diff(np.cumsum(patterns.counts) // step, prepend=0)
    rows = np.flatnonzero(counts)
    labels = np.full(len(counts), UNPLACED)
    labels[rows] = _best_start(
        take_patterns(patterns.starts, patterns.cells, rows, counts[rows]), terms, room
    )[1]
    return labels


def _principal_split(patterns: Patterns) -> Integers:
    """The sides of the first principal component. It finds groups too noisy for two reads to pair up."""
    owners = run_numbers(patterns.starts)
    sites, calls, weights = patterns.cells >> 1, patterns.cells & 1, patterns.counts[owners]
    centred = calls - np.bincount(sites, weights * calls)[sites] / np.bincount(sites, weights)[sites]
    scores = np.random.default_rng(0).normal(size=len(patterns.counts))
    for _ in range(_POWER_STEPS):
        loadings = np.bincount(sites, weights * centred * scores[owners])
        sums = np.bincount(owners, centred * loadings[sites], len(scores))
        scores = sums / (np.abs(sums).max() or 1.0)
    return (scores > 0).astype(np.int64)
