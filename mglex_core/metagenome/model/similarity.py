"""How alike two bins are: what contigs lose when the bins swap parameters. Equations 39 to 42."""

from dataclasses import replace
from functools import partial
from math import log

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.jit import kernel
from mglex_core.metagenome.bins import UNBINNED
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.aggregate import Model, block_rows
from mglex_core.metagenome.model.calibrated.learners import name_order
from mglex_core.metagenome.model.classification import model_features, score_rows
from mglex_core.metagenome.model.prior import flat_prior
from mglex_core.metagenome.model.submodel import Features, Score
from mglex_core.metagenome.model.tree import Tree
from mglex_core.parallel import ordered_map, slices
from mglex_core.progress import report_progress

COMMON_LENGTH = 1000
_MOST_CONTIGS = 100_000
_FAR = 20.0
_SERIES_GAP = 4.0  # beyond it, log(1 + x) is x to seven decimals
_MOST_FROM_COVERAGE = 1.0  # in log likelihood, between any two bins
_LEAST_SHARE = 1e-4  # a contig with less in both bins of a pair is left out of its sums
_MOST_BINS = 32  # so is one with both outside its likeliest bins, or time would be cubic in the bins


def bin_distances(model: Model, evidence: Evidence, threads: int = 1) -> Floats:
    """Minus the log similarity of each pair of `model.named_bins`; NaN where no contig fits either bin."""
    evidence = evidence.take(_chosen_contigs(evidence))
    if model.method == "calibrated":  # the paper's likelihoods are those of one event already
        evidence = _of_common_length(evidence)
    model = replace(model, prior=flat_prior(len(model.bins)))
    count = len(model.named_bins)
    sums = np.zeros((2, count, count))
    blocks = slices(len(evidence.names), block_rows(count)) if count else []
    work = partial(_block_shares, model, model_features(model, evidence))
    for block, shares in zip(blocks, ordered_map(work, blocks, threads), strict=True):
        report_progress("Comparing bins", block.stop, len(evidence.names))
        _add_losses(*shares, sums)
    weights, distances = sums
    weights += weights.T
    distances += distances.T
    weights[weights == 0] = np.nan
    distances /= weights
    np.fill_diagonal(distances, 0)
    return np.asarray(distances)


def _chosen_contigs(evidence: Evidence) -> Integers:
    """All, by name; or the longest, since a bin may have no others, and a sample of the rest."""
    order = name_order(evidence.names)
    if len(order) <= _MOST_CONTIGS:
        return order
    longest, rest = np.split(order[np.argsort(-evidence.lengths[order], kind="stable")], [_MOST_CONTIGS // 2])
    return np.append(longest, rest[:: -(-2 * len(rest) // _MOST_CONTIGS)])


def _of_common_length(evidence: Evidence) -> Evidence:
    """The same frequencies and depths in contigs of one length."""
    counts = None
    if evidence.counts is not None:
        counts = np.empty(evidence.counts.shape, np.uint16)
        for rows in slices(len(counts), 256):
            # Rounding the running sum keeps the total, which rounding each count would not.
            running = np.cumsum(evidence.counts[rows], axis=1, dtype=np.int64)
            scaled = np.rint(running * (COMMON_LENGTH / np.maximum(running[:, -1:], 1)))
            counts[rows] = np.diff(scaled, axis=1, prepend=0)
    return replace(evidence, counts=counts, lengths=np.full(len(evidence.names), COMMON_LENGTH))


def _log_likelihoods(model: Model, scores: list[Score | None], count: int) -> Floats:
    """Strains differ in abundance as much as unrelated genomes do, so coverage gets a bounded say."""
    lengths = np.full(count, COMMON_LENGTH)
    values = model.log_likelihoods(scores, lengths)
    pairs = zip(model.submodels, scores, strict=True)
    of_kinship = [None if part.source == "coverage" else score for part, score in pairs]
    if model.method == "paper" or all(score is None for score in of_kinship):
        return values
    kinship = model.log_likelihoods(of_kinship, lengths)
    coverage = values - kinship
    kinship += np.maximum(coverage - coverage.max(axis=1, keepdims=True), -_MOST_FROM_COVERAGE)
    return kinship


def _block_shares(
    model: Model, features: list[Features | None], block: slice
) -> tuple[Floats, Floats, Integers, Integers]:
    """The contigs' shares in all bins, as logarithms and as they are; and the rows and bins of the large."""
    scores = score_rows(model, features, block, with_misfit=False)
    values = _log_likelihoods(model, scores, block.stop - block.start)
    has_evidence = np.any([score.log_likelihood.any(axis=1) for score in scores if score is not None], axis=0)
    values = values[has_evidence] - values[has_evidence].max(axis=1, keepdims=True)
    values -= np.log(np.exp(values.clip(min=-60)).sum(axis=1, keepdims=True))
    values = values[:, [name != UNBINNED for name in (*model.bins, UNBINNED)]]

    least = np.log(_LEAST_SHARE)
    if values.shape[1] > _MOST_BINS:
        least = np.maximum(least, np.partition(values, -_MOST_BINS, axis=1)[:, -_MOST_BINS])
    bins, rows = map(np.ascontiguousarray, np.nonzero(least <= values.T))
    values = np.ascontiguousarray(values, np.float64)
    return values, np.exp(values.clip(min=-60)), rows, bins


@kernel
def _add_losses(logs: Floats, shares: Floats, rows: Integers, bins: Integers, sums: Floats) -> None:
    """For each contig with a bin that it may be in, its weight and loss against every less likely bin."""
    for pair in range(len(rows)):
        row, weights, losses = logs[rows[pair]], sums[0, bins[pair]], sums[1, bins[pair]]
        others = shares[rows[pair]]
        own, share = row[bins[pair]], others[bins[pair]]
        inverse = 1 / share
        for other in range(len(row)):  # the many far bins, with no branch or logarithm
            gap, ratio = own - row[other], others[other] * inverse
            weight = share * (1 + ratio * ratio) / (1 + ratio) * (gap > _SERIES_GAP)
            weights[other] += weight
            losses[other] += weight * (gap + ratio * ratio - log(2))
        for other in range(len(row)):
            gap = own - row[other]
            if gap >= 0 and gap <= _SERIES_GAP:
                ratio = others[other] * inverse
                weight = share * (1 + ratio * ratio) / (1 + ratio) * (1 if gap else 0.5)
                weights[other] += weight
                losses[other] += weight * max(gap + log((1 + ratio * ratio) / 2), 0)


def average_linkage(names: list[str], distances: Floats) -> Tree:
    """An unknown distance counts as the largest, and never as a small one."""
    from scipy.cluster.hierarchy import linkage

    if len(names) < 2:
        return Tree(names, [], np.zeros(len(names)))
    pairs = distances[np.triu(np.ones(distances.shape, bool), 1)]
    steps = linkage(np.nan_to_num(pairs, nan=max(float(np.nanmax(distances)), _FAR)), "average")
    joins = [(int(left), int(right)) for left, right in steps[:, :2]]
    return Tree(names, joins, np.append(np.zeros(len(names)), steps[:, 2]))
