"""Contigs against a model's bins. A contig's rows do not depend on which others are scored with it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.bins import UNBINNED
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.aggregate import Model, block_rows
from mglex_core.metagenome.model.likelihoods import (
    DECIMALS,
    LOWEST_BETA,
    LOWEST_P_VALUE,
    LOWEST_SHARE,
    Likelihoods,
)
from mglex_core.metagenome.model.submodel import Features, Score
from mglex_core.parallel import ordered_map, slices
from mglex_core.progress import report_progress

_BLOCKS_PER_PART = 8
_LEAST_P_VALUE = LOWEST_P_VALUE - 0.5 * 10**-DECIMALS  # before rounding
# The share is of the best bin's: where very many bins are alike, none has so much of the whole.
_WIDEST_GAP = -np.log(LOWEST_SHARE) / LOWEST_BETA


def model_features(model: Model, evidence: Evidence) -> list[Features | None]:
    """None for a submodel whose evidence is not given. `evidence` has the model's samples, in its order."""
    return [part.features(evidence) if part.source in evidence.sources else None for part in model.submodels]


def score_rows(
    model: Model, features: list[Features | None], rows: slice | Integers, *, with_misfit: bool = True
) -> list[Score | None]:
    # In single precision, the last digit would depend on a contig's place in its block.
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
        rows = slice(part.start + block.start, part.start + block.stop)
        scores = score_rows(model, features, rows)
        contigs, bins, values, p_values = _table_rows(model, scores, assumed[block], all_bins)
        found.append((contigs + block.start, bins, values, p_values))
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


def _table_rows(
    model: Model, scores: list[Score | None], lengths: Integers, all_bins: bool
) -> tuple[Integers, Integers, Floats, Floats]:
    """The contig, bin, log likelihood and p-value of each row. The last bin is all that has no name."""
    values = model.log_likelihoods(scores, lengths)
    is_named = np.array([name != UNBINNED for name in (*model.bins, UNBINNED)])
    if not is_named[:-1].all():
        unnamed = np.ascontiguousarray(values[:, ~is_named])
        best = unnamed.max(axis=1)
        values[:, -1] = best + np.log(np.exp(np.maximum(unnamed - best[:, None], -60)).sum(axis=1))
    gaps = values.max(axis=1, keepdims=True) - values
    p_values = np.full(values.shape, np.nan)
    if is_named.any():
        p_values[:, :-1] = model.significance.p_values(scores, model.weights, lengths, gaps[:, :-1])
    is_kept = (gaps <= (np.inf if all_bins else _WIDEST_GAP)) | (p_values >= _LEAST_P_VALUE)
    is_kept[:, ~is_named] = False
    is_kept[:, -1] = np.isfinite(values[:, -1])
    cells = np.nonzero(is_kept)
    return (
        cells[0],
        (np.cumsum(is_named) - is_named)[cells[1]],
        values[cells].round(DECIMALS),
        p_values[cells],
    )
