"""The mean and the variance of the depth along each contig, from stretches of reads in any order."""

from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.instructions import prefetch
from mglex_core.jit import lean_kernel

# The variance comes from the depth at evenly spaced probes: at every base, unless that takes too many.
_PROBES, _WIDEST_SPACING_BITS = 1 << 23, 5
_MARGIN, _WIDTH, _FIRST_PROBE, _BASES = range(4)


class Totals(NamedTuple):
    contigs: Integers  # one row a contig, so that a read finds all it needs in one cache line
    steps: Integers  # how the depth changes at each probe
    spacing_bits: int


def pileup_bytes(lengths: Integers) -> int:
    """The most memory that one sample's totals take."""
    return 4 * max(int(lengths.sum()) >> _WIDEST_SPACING_BITS, _PROBES) + 52 * len(lengths)


class Pileup:
    def __init__(self, lengths: Integers, trim_ends: int, most_probes: int | None = None) -> None:
        margins = np.minimum(lengths // 4, trim_ends)
        widths = lengths - 2 * margins
        spacing_bits = min((int(widths.sum()) // (most_probes or _PROBES)).bit_length(), _WIDEST_SPACING_BITS)
        self._probes = -(-widths >> spacing_bits)
        first_probes = np.cumsum(self._probes) - self._probes
        contigs = np.column_stack([margins, widths, first_probes, np.zeros_like(margins)])
        self.totals = Totals(contigs, np.zeros(self._probes.sum() + 1, np.int32), spacing_bits)

    def depth(self) -> Floats:
        means: Floats = self.totals.contigs[:, _BASES] / np.maximum(self.totals.contigs[:, _WIDTH], 1)
        return means

    def variance(self) -> Floats:
        variances = np.zeros(len(self._probes))
        _probe_variances(self.totals.steps, self._probes, variances)
        return variances


@lean_kernel
def add_stretch(totals: Totals, contig: int, start: int, end: int, weight: int) -> None:
    margin, first_probe = totals.contigs[contig, _MARGIN], totals.contigs[contig, _FIRST_PROBE]
    start, end = max(start - margin, 0), min(end - margin, totals.contigs[contig, _WIDTH])
    if start < end:
        totals.contigs[contig, _BASES] += (end - start) * weight
        totals.steps[first_probe - (-start >> totals.spacing_bits)] += weight
        totals.steps[first_probe - (-end >> totals.spacing_bits)] -= weight


@lean_kernel
def prefetch_step(totals: Totals, contig: int, position: int) -> None:
    offset = position - totals.contigs[contig, _MARGIN] >> totals.spacing_bits
    prefetch(totals.steps, totals.contigs[contig, _FIRST_PROBE] + offset)


@lean_kernel
def _probe_variances(steps: Integers, probes: Integers, variances: Floats) -> None:
    depth = first = 0
    for contig in range(len(probes)):
        count, total, squares = probes[contig], 0, 0.0
        for probe in range(first, first + count):
            depth += steps[probe]
            total += depth
            squares += float(depth) * depth
        first += count
        if count > 1:
            variances[contig] = max(squares - total / count * total, 0.0) / (count - 1)
