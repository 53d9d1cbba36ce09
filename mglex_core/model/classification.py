"""Contigs against a model's bins. A contig's rows do not depend on which others are scored with it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mglex_core.model.aggregate import Model, block_rows, softmax
from mglex_core.model.submodel import Features, Score
from mglex_core.parallel import ordered_map, slices
from mglex_core.progress import report_progress
from mglex_core.records.arrays import Flags, Floats, Integers
from mglex_core.records.bins import UNBINNED
from mglex_core.records.evidence import Evidence
from mglex_core.records.likelihoods import DECIMALS, LOWEST_BETA, LOWEST_P_VALUE, LOWEST_SHARE, Likelihoods

_BLOCKS_PER_PART = 8
_SMALLEST_P_VALUE = 0.5 * 10**-DECIMALS


def model_features(model: Model, evidence: Evidence) -> list[Features | None]:
    """None for a submodel whose evidence is not given. `evidence` has the model's samples, in its order."""
    return [part.features(evidence) if part.source in evidence.sources else None for part in model.submodels]


def score_rows(
    model: Model, features: list[Features | None], rows: slice | Integers, *, with_misfit: bool = True
) -> list[Score | None]:
    # Double precision: in single, the last digit written would depend on a contig's place in its block.
    return [
        None if values is None else part.score(values[rows].astype(np.float64), with_misfit=with_misfit)
        for part, values in zip(model.submodels, features, strict=True)
    ]


def classify_contigs(
    model: Model, evidence: Evidence, threads: int, *, all_bins: bool = False
) -> Iterator[Likelihoods]:
    """The table in parts, of which there is at least one. Each contig's rows run from best to worst."""
    count = len(evidence.names)
    work = partial(_classify_part, model, evidence, model_features(model, evidence), all_bins)
    parts = slices(count, _BLOCKS_PER_PART * block_rows(len(model.bins))) or [slice(0, 0)]
    for rows, part in zip(parts, ordered_map(work, parts, threads), strict=True):
        report_progress("Scoring contigs", rows.stop, count)
        yield part


def _classify_part(
    model: Model, evidence: Evidence, features: list[Features | None], all_bins: bool, part: slice
) -> Likelihoods:
    lengths = evidence.lengths[part]
    assumed = Evidence([], lengths).assumed_lengths
    found: list[tuple[Integers, Integers, Floats, Floats]] = []
    found.append((np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0), np.zeros(0)))
    for block in slices(len(lengths), block_rows(len(model.bins))):
        scores = score_rows(model, features, slice(part.start + block.start, part.start + block.stop))
        values, p_values = _named_columns(model, scores, assumed[block])
        contigs, bins = np.nonzero(_kept(values, p_values, all_bins))
        found.append(
            (contigs + block.start, bins, values[contigs, bins].round(DECIMALS), p_values[contigs, bins])
        )
    contigs, bins, values, p_values = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.lexsort((-values, contigs))
    return Likelihoods(
        evidence.names[part],
        lengths,
        [*model.named_bins, UNBINNED],
        contigs[order].astype(np.int32),
        bins[order].astype(np.int32),
        values[order] + 0.0,  # no minus zero
        p_values[order].round(DECIMALS),
        pruned=not all_bins,
    )


def _named_columns(model: Model, scores: list[Score | None], lengths: Integers) -> tuple[Floats, Floats]:
    """Log likelihoods and p-values of the named bins, and last of all else together."""
    values = model.log_likelihoods(scores, lengths)
    is_named = np.array([name != UNBINNED for name in (*model.bins, UNBINNED)])
    p_values = np.full((len(lengths), is_named.sum() + 1), np.nan)
    if is_named.any():
        found = model.significance.p_values(scores, model.weights, lengths, _SMALLEST_P_VALUE)
        p_values[:, :-1] = found[:, is_named[:-1]]
    return np.column_stack([values[:, is_named], np.logaddexp.reduce(values[:, ~is_named], axis=1)]), p_values


def _kept(values: Floats, p_values: Floats, all_bins: bool) -> Flags:
    if all_bins:
        return np.isfinite(values)
    shares = softmax(LOWEST_BETA * values)
    # Where very many bins are alike, none has the least share, and the best must stay all the same.
    least = LOWEST_SHARE * shares.max(axis=1, keepdims=True)
    kept: Flags = (shares >= least) | (p_values >= LOWEST_P_VALUE - _SMALLEST_P_VALUE)
    kept[:, -1] = np.isfinite(values[:, -1])
    return kept
