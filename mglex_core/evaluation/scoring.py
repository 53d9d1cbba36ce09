"""A prediction beside the truth: joined by name, with its bins matched to genomes."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from mglex_core.evaluation.partitions import largest_in_rows, partition_metrics, score_bins
from mglex_core.evaluation.probabilities import (
    INTERVALS,
    Calibration,
    calibrate,
    match_bins,
    mean_pairwise_coclustering,
    mean_squared_error,
    shared_bases,
)
from mglex_core.records.arrays import Floats, Integers, positions
from mglex_core.records.bins import UNBINNED, Bins

MATCH_CHOICES = ("auto", "names", "overlap")
SHORT = 2500
# Two binnings that both have a `bin_7` do not mean the same by it.
_SERIAL_NAME = re.compile(r"(.*(bin|bins|cluster))?[ ._-]?\d+", re.IGNORECASE)

Row = dict[str, str | float]


@dataclass(frozen=True)
class Shares:
    """A binning of the scored contigs. Bins are numbered in the order of their names."""

    names: list[str]
    matrix: csr_array  # (contigs, bins); what `UNBINNED` has is in no column
    best: Integers  # each contig's most probable bin, or -1
    confidence: Floats  # the probability of that outcome; NaN where none is stated


def to_shares(bins: Bins, contigs: list[str]) -> Shares:
    rows = positions(bins.contigs, contigs)
    names = sorted(set(bins.bins))
    columns = positions(bins.bins, names)
    stated = np.ones(len(rows)) if bins.probabilities is None else bins.probabilities.astype(np.float64)
    listed = rows >= 0
    entries = (rows[listed], columns[listed])
    values = stated[listed] if bins.is_soft else np.ones(listed.sum())
    matrix = csr_array((values, entries), (len(contigs), len(names)))
    top, _ = largest_in_rows(matrix)
    real = np.flatnonzero([name != UNBINNED for name in names])
    number = np.full(len(names) + 1, -1)
    number[real] = np.arange(len(real))
    confidence = np.full(len(contigs), np.nan)
    if bins.probabilities is not None:
        # A hard table leaves contigs out for many reasons; only a soft one claims "none of these bins".
        chosen = listed & (columns == top[rows]) & (bins.is_soft | (number[columns] >= 0))
        confidence[rows[chosen]] = stated[chosen]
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

    def soft_metrics(self) -> Row:
        truth, prediction = self._truth.matrix, self._prediction.matrix
        return {
            "mse": mean_squared_error(truth, prediction, self._lengths, self._matched),
            "mpc": mean_pairwise_coclustering(truth, prediction),
        }

    def metrics(self) -> Row:
        errors = {
            "ece" if group == "all" else f"ece_{group}": calibration.expected_error
            for group, calibration in self.calibrations().items()
        }
        return {
            **self.soft_metrics(),
            **partition_metrics(self._prediction.best, self._truth.best, self._lengths),
            "misplaced": float(np.mean(~self._placed)),
            **errors,
        }

    def calibrations(self) -> dict[str, Calibration]:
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
            for group, table in self.calibrations().items()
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
