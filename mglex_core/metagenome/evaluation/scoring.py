"""A prediction beside the truth: joined by name, with its bins matched to genomes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.evaluation.partitions import largest_in_rows, partition_metrics, score_bins
from mglex_core.metagenome.evaluation.probabilities import (
    INTERVALS,
    Calibration,
    calibrate,
    match_bins,
    mean_pairwise_coclustering,
    mean_squared_error,
    shared_bases,
)
from mglex_core.metagenome.model.likelihoods import LOWEST_BETA, Likelihoods
from mglex_core.metagenome.model.posterior import posterior_probabilities

MATCH_CHOICES = ("auto", "names", "overlap")
SHORT = 2500
BETAS = [2 ** (step / 4) for step in range(-16, 17)]
# Two binnings that both have a `bin_7` do not mean the same by it.
_SERIAL_NAME = re.compile(r"(.*(bin|bins|cluster))?[ ._-]?\d+", re.IGNORECASE)

Row = Mapping[str, str | float]


@dataclass(frozen=True)
class Shares:
    """A binning of the scored contigs. Bins are numbered in the order of their names."""

    names: list[str]
    matrix: csr_array  # (contigs, bins); what `UNBINNED` has is in no column
    best: Integers  # each contig's most probable bin, or -1
    confidence: Floats  # the probability of that outcome; NaN where none is stated


def to_shares(bins: Bins, contigs: list[str]) -> Shares:
    names = sorted(set(bins.bins))
    rows, columns = positions(bins.contigs, contigs), positions(bins.bins, names)
    return _shares(len(contigs), names, rows, columns, bins.probabilities, bins.is_soft)


def shares_by_beta(table: Likelihoods, contigs: list[str]) -> Iterator[tuple[float, Shares]]:
    """The posterior at each beta of the scan that the table has the rows for."""
    names = sorted(table.bin_names)
    rows, columns = (
        positions(table.names, contigs)[table.contigs],
        positions(table.bin_names, names)[table.bins],
    )
    for beta in BETAS:
        if beta >= LOWEST_BETA or not table.pruned:
            yield (
                beta,
                _shares(len(contigs), names, rows, columns, posterior_probabilities(table, beta), True),
            )


def _shares(
    count: int, names: list[str], rows: Integers, columns: Integers, stated: Floats | None, is_soft: bool
) -> Shares:
    """Rows of -1 are contigs that are not scored."""
    listed = rows >= 0
    rows, columns = rows[listed], columns[listed]
    values = np.full(len(rows), np.nan) if stated is None else stated[listed].astype(np.float64)
    matrix = csr_array((values if is_soft else np.ones(len(rows)), (rows, columns)), (count, len(names)))
    top, _ = largest_in_rows(matrix)
    real = np.flatnonzero([name != UNBINNED for name in names])
    number = np.full(len(names) + 1, -1)
    number[real] = np.arange(len(real))
    # A hard table leaves contigs out for many reasons; only a soft one claims "none of these bins".
    chosen = (columns == top[rows]) & (is_soft | (number[columns] >= 0))
    confidence = np.full(count, np.nan)
    confidence[rows[chosen]] = values[chosen]
    return Shares([names[column] for column in real], matrix[:, real], number[top], confidence)


class Comparison:
    def __init__(self, truth: Shares, prediction: Shares, lengths: Integers, match: str) -> None:
        self._truth, self._prediction, self._lengths = truth, prediction, lengths
        named = positions(prediction.names, truth.names)
        if match == "overlap":
            named[:] = -1
        elif match == "auto":
            named[
                np.flatnonzero([_SERIAL_NAME.fullmatch(name) is not None for name in prediction.names])
            ] = -1
        if match != "names" and (named < 0).any():
            named = match_bins(shared_bases(truth.matrix, prediction.matrix, lengths), named)
        self._matched = named
        self._placed = np.append(named, -1)[prediction.best] == truth.best

    def soft_metrics(self) -> dict[str, float]:
        truth, prediction = self._truth.matrix, self._prediction.matrix
        errors = {group: calibration.expected_error for group, calibration in self._calibrations().items()}
        return {
            "mse": mean_squared_error(truth, prediction, self._lengths, self._matched),
            "mpc": mean_pairwise_coclustering(truth, prediction),
            "ece": errors["all"],
            "ece_short": errors["short"],
            "ece_long": errors["long"],
        }

    def hard_metrics(self) -> dict[str, float]:
        metrics = partition_metrics(self._prediction.best, self._truth.best, self._lengths)
        return metrics | {"misplaced": float(np.mean(~self._placed))}

    def _calibrations(self) -> dict[str, Calibration]:
        """Of all, short and long contigs. `UNBINNED` is right for a contig whose genome has no bin."""
        confidence = self._prediction.confidence
        right = np.where(self._prediction.best < 0, ~np.isin(self._truth.best, self._matched), self._placed)
        stated, short = ~np.isnan(confidence), self._lengths < SHORT
        groups = {"all": stated, "short": stated & short, "long": stated & ~short}
        return {group: calibrate(confidence[chosen], right[chosen]) for group, chosen in groups.items()}

    def calibration_rows(self) -> list[Row]:
        return [
            {
                "lengths": group,
                "low": interval / INTERVALS,
                "high": (interval + 1) / INTERVALS,
                "contigs": table.contigs[row],
                "probability": table.stated[row],
                "right": table.observed[row],
                "ece": table.expected_error,
            }
            for group, table in self._calibrations().items()
            for row, interval in enumerate(table.intervals.tolist())
        ]

    def bin_rows(self) -> list[Row]:
        scores = score_bins(self._prediction.best, self._truth.best, self._lengths)
        genomes = [*self._truth.names, ""]
        return [
            {
                "bin": self._prediction.names[number],
                "genome": genomes[scores.genomes[row]],
                "bases": scores.bases[row],
                "purity": scores.purity[row],
                "completeness": scores.completeness[row],
                "matched_genome": genomes[self._matched[number]],
            }
            for row, number in enumerate(scores.bins.tolist())
        ]
