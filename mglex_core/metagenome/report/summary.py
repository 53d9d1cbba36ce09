"""The figures that describe each bin, with no truth to compare it to."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers, positions, rows_of_groups
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.taxonomy import Lineage, Taxonomy

_LEAST_SHARE_OF_LINEAGE = 0.2
_TRIMMED = 0.2  # of a bin's bases at each end of its depths: repeats, plasmids and what a strain lacks


@dataclass(frozen=True)
class Summary:
    """One value a bin, largest first. Means are weighted by length. A field without evidence is None."""

    names: list[str]
    contigs: Integers
    sizes: Integers | None
    n50: Integers | None
    gc: Floats | None
    depth: Floats | None  # (bins, samples)
    abundance: Floats | None  # (bins, samples)
    probability: Floats | None
    lineages: list[Lineage] | None
    completeness: Floats | None = None
    contamination: Floats | None = None
    grades: list[str] | None = None
    warnings: list[list[str]] | None = None
    circular: list[bool | None] | None = None
    nearest: list[str] | None = None  # the most similar other bin; empty text if there is none
    similarity: Floats | None = None  # to that bin


@dataclass(frozen=True)
class Placements:
    """One value for each contig of the evidence."""

    bins: Integers  # the row of the summary, or -1
    weights: Floats  # the length, or 1 if no input gives lengths
    gc: Floats | None
    probabilities: Floats | None
    reasons: list[str]  # why a contig is unbinned, where the binning says so


def summarize_bins(evidence: Evidence, bins: Bins) -> tuple[Summary, Placements]:
    """`bins` has at most one row for each contig of the evidence, and no others."""
    names, placements = _place(evidence, bins)
    count, labels = len(names), placements.bins
    has_lengths, taxonomy = evidence.lengths.any(), evidence.taxonomy

    def mean(values: Floats) -> Floats:
        known = (labels >= 0) & ~np.isnan(values)
        weights = placements.weights[known]
        totals = np.bincount(labels[known], weights, count)
        return np.bincount(labels[known], weights * values[known], count) / np.where(totals, totals, np.nan)

    sizes = np.bincount(labels + 1, evidence.lengths, count + 1)[1:].astype(np.int64)
    summary = Summary(
        names,
        contigs=np.bincount(labels + 1, minlength=count + 1)[1:],
        sizes=sizes if has_lengths else None,
        n50=_n50(evidence.lengths, labels, sizes) if has_lengths else None,
        gc=None if placements.gc is None else mean(placements.gc),
        depth=None if evidence.depth is None else np.stack([mean(depth) for depth in evidence.depth.T], 1),
        abundance=None if evidence.depth is None else _abundances(evidence.depth, placements, count),
        probability=None if placements.probabilities is None else mean(placements.probabilities),
        lineages=None if taxonomy is None else _lineages(taxonomy, evidence.names, placements, count),
    )
    return summary, placements


def _place(evidence: Evidence, bins: Bins) -> tuple[list[str], Placements]:
    count = len(evidence.names)
    places = np.arange(count) if bins.contigs == evidence.names else positions(bins.contigs, evidence.names)
    weights = evidence.lengths.astype(np.float64) if evidence.lengths.any() else np.ones(count)
    names = sorted(set(bins.bins) - {UNBINNED})
    rows = positions(bins.bins, names)
    order = np.argsort(-np.bincount(rows + 1, weights[places], len(names) + 1)[1:], kind="stable")
    labels = np.full(count, -1)
    labels[places] = np.append(np.argsort(order), -1)[rows]

    probabilities = None
    if bins.probabilities is not None:
        probabilities = np.full(count, np.nan)
        probabilities[places] = bins.probabilities
    reasons = np.full(count, "", object)
    reasons[places] = np.array(bins.reasons or "", object)
    return [names[row] for row in order], Placements(
        labels, weights, evidence.gc, probabilities, reasons.tolist()
    )


def _abundances(depth: Floats, placements: Placements, count: int) -> Floats:
    """As CoverM's relative abundance: the bins divide the binned share of a sample by their depths."""
    labels = np.where(np.isnan(depth[:, 0]), -1, placements.bins)
    trimmed = np.full((count, depth.shape[1]), np.nan)
    for row, contigs in enumerate(rows_of_groups(labels, count)):
        if placements.weights[contigs].any():
            order = np.argsort(own := depth[contigs], axis=0)
            ends = np.cumsum(placements.weights[contigs][order], axis=0) / placements.weights[contigs].sum()
            kept = np.diff(np.clip(ends, _TRIMMED, 1 - _TRIMMED), axis=0, prepend=_TRIMMED)
            trimmed[row] = (kept * np.take_along_axis(own, order, axis=0)).sum(axis=0)
    bases = np.array(
        [np.bincount(labels >= 0, np.nan_to_num(sample) * placements.weights, 2) for sample in depth.T]
    )
    totals = np.nansum(trimmed, axis=0) * bases.sum(axis=1)
    shares: Floats = trimmed * bases[:, 1] / np.where(totals > 0, totals, np.inf)
    return shares


def _n50(lengths: Integers, labels: Integers, sizes: Integers) -> Integers:
    """Contigs of this length or more hold half of a bin."""
    lengths, labels = lengths[labels >= 0], labels[labels >= 0]
    ordered = lengths[np.lexsort((-lengths, labels))]
    halfway = np.cumsum(sizes) - sizes // 2
    return np.where(sizes > 0, ordered[np.searchsorted(np.cumsum(ordered), halfway)], 0)


def _lineages(taxonomy: Taxonomy, contigs: list[str], placements: Placements, count: int) -> list[Lineage]:
    """Each contig has its length in votes, and shares them among its lineages by their weights."""
    places = positions(taxonomy.contigs, contigs)
    totals = np.bincount(places + 1, taxonomy.weights)[places + 1]
    labels = np.append(placements.bins, -1)[places]
    shares = taxonomy.weights / np.where(totals, totals, 1) * np.append(placements.weights, 0)[places]
    votes: list[dict[Lineage, float]] = [defaultdict(float) for _ in range(count)]
    for label, lineage, share in zip(labels.tolist(), taxonomy.lineages, shares.tolist(), strict=True):
        if label >= 0:
            votes[label][lineage] += share
    return [_consensus(bin_votes) for bin_votes in votes]


def _consensus(votes: dict[Lineage, float]) -> Lineage:
    """Go down while one taxon has most of the votes that reach its rank, and a fair share of all votes."""
    needed = _LEAST_SHARE_OF_LINEAGE * sum(votes.values())
    consensus: Lineage = ()
    while True:
        rank = len(consensus) + 1
        taxa: dict[Lineage, float] = defaultdict(float)
        for lineage, share in votes.items():
            if len(lineage) >= rank:
                taxa[lineage[:rank]] += share
        best, share = max(taxa.items(), key=lambda item: item[1], default=((), 0))
        if 2 * share <= sum(taxa.values()) or share < needed or best[:-1] != consensus:
            return consensus
        consensus = best
