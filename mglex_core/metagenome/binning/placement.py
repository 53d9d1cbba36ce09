"""The last step of binning: `train`, `classify` and `posterior` on the groups that the search found."""

from dataclasses import replace

import numpy as np

from mglex_core.arrays import positions
from mglex_core.metagenome.bins import UNBINNED, Bins, join_bins
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.aggregate import Model
from mglex_core.metagenome.model.classification import classify_contigs
from mglex_core.metagenome.model.likelihoods import Likelihoods
from mglex_core.metagenome.model.posterior import (
    AMBIGUOUS,
    assign_contigs,
    posterior_probabilities,
    with_next_bins,
)

BIN_TOO_SMALL, BIN_IN_CRUMBS = "bin_too_small", "bin_in_crumbs"
# Bases. Where most contigs are longer, a group of such short ones is a mixture of the rarest genomes.
_CRUMB = 1450
_MARGIN = 0.02  # of probability; far more than single precision is off


def place_contigs(
    model: Model, evidence: Evidence, min_size: int, min_probability: float, threads: int
) -> tuple[list[str], Bins]:
    """The groups' names, and the bins. A group that makes no bin loses its name, not its contigs."""
    count, groups = len(evidence.names), model.bins
    bins, reasons, chances = np.full(count, UNBINNED, object), np.full(count, "", object), np.zeros(count)
    rows, causes = np.arange(count), reasons.copy()
    next_bins, small_groups, next_chances = reasons.copy(), reasons.copy(), np.zeros(count)
    squares = evidence.lengths.astype(float) ** 2
    crumb = min(_CRUMB, 0.5 * squares.sum() / evidence.lengths.sum())

    is_rough = True
    while len(rows):
        tables = classify_contigs(
            model,
            evidence if len(rows) == count else evidence.take(rows),
            threads,
            with_p_values=False,
            rough=is_rough,
        )
        found = join_bins([_assign(table, min_probability) for table in tables])
        next_bins[rows], next_chances[rows] = found.next_bins, found.next_probabilities
        bins[rows], reasons[rows], chances[rows] = found.bins, found.reasons, found.probabilities
        labels = np.where(bins == UNBINNED, -1, positions(bins.tolist(), groups))
        sizes = np.bincount(labels + 1, evidence.lengths, len(groups) + 1)[1:]
        usual_lengths = np.bincount(labels + 1, squares, len(groups) + 1)[1:] / np.maximum(sizes, 1)
        faults = np.select(
            [sizes < max(min_size, 1), usual_lengths < crumb], [BIN_TOO_SMALL, BIN_IN_CRUMBS], ""
        )
        names = np.where(faults != "", UNBINNED, model.bins).tolist()
        if names == model.bins and not is_rough:
            break
        model, is_rough = replace(model, bins=names), False
        unnamed = np.append(faults, "")[labels]
        small_groups = np.where((causes == "") & (unnamed != ""), bins, small_groups)
        lost_next = (next_bins != "") & (positions(next_bins.tolist(), names) < 0)
        causes = np.select([causes != "", reasons == AMBIGUOUS], [causes, reasons], unnamed)
        # Neither precision nor taking names away can change the lot of a contig that is clearly in its bin.
        rows = np.flatnonzero(
            (unnamed != "") | lost_next | (labels < 0) | (chances < max(0.5, min_probability) + _MARGIN)
        )
    reasons = np.where((causes != "") & (bins == UNBINNED), causes, reasons)
    return model.bins, Bins(
        evidence.names,
        bins.tolist(),
        chances,
        evidence.lengths,
        reasons.tolist(),
        next_bins.tolist(),
        next_chances,
        np.where(bins == UNBINNED, small_groups, "").tolist(),
    )


def _assign(table: Likelihoods, min_probability: float) -> Bins:
    probabilities = posterior_probabilities(table)
    return with_next_bins(assign_contigs(table, probabilities, min_probability), table, probabilities)
