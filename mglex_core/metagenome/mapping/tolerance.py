"""How much a placed read may differ from its contig, learned from the first reads of its sample."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.metagenome.evidence.read_errors import (
    LONG_READ_IDENTITY,
    LONGEST_SHORT_READ,
    SHORT_READ_IDENTITY,
    allowed_errors,
    error_rate,
)
from mglex_core.metagenome.mapping.blocks import PlacedBlock
from mglex_core.metagenome.mapping.index import MOTIF, MOTIF_OFFSET, SEED_LENGTH
from mglex_core.metagenome.mapping.placements import END, ERRORS, READ, START

_LONG_BASES_TO_LEARN, _FLAWLESS_BASES_TO_LEARN, _MOST_TO_LEARN = 20_000_000, 5_000_000, 1_000_000
# The better reads tell the error rate, since the worse ones may be of related species.
_TYPICAL_SHARE = 0.25
_TYPICAL_FACTOR, _STATED_FACTOR = 3.0, 2.0
_TRIAL_READS, _MOST_MISSED = 2000, 4


class Tolerance(NamedTuple):
    """A placement passes if its share of errors is at most

    `min(max(least, stated_factor * the rate by its read's qualities), most)`,
    or if it has no more errors than `errors` gives for its length.
    """

    least: float
    stated_factor: float
    most: float
    errors: Integers


class ReadErrors(NamedTuple):
    short: Tolerance
    long: Tolerance
    rate: float  # of the kind of read that has more bases
    found_share: float  # of the bases, those in reads that have a seed without an error


def blocks_to_learn_from(blocks: Iterator[PlacedBlock]) -> list[PlacedBlock]:
    first, progress, held = [], 0.0, 0
    for block in blocks:
        first.append(block)
        widths, errors = _widths_and_errors([block.short])
        progress += widths[errors == 0].sum() / _FLAWLESS_BASES_TO_LEARN
        progress += _widths_and_errors([block.long])[0].sum() / _LONG_BASES_TO_LEARN
        held += max(len(block.lengths), len(block.short))
        if progress >= 1 or held >= _MOST_TO_LEARN:
            break
    return first


def learn_errors(blocks: Sequence[PlacedBlock], min_identity: float | None) -> ReadErrors:
    short_widths, short_errors = _widths_and_errors([block.short for block in blocks])
    long_widths, long_errors = _widths_and_errors([block.long for block in blocks])
    lengths = np.concatenate([block.lengths for block in blocks])
    short_rate, found_share = _short_rate(short_widths, short_errors, lengths)
    long_rate = _typical(long_errors / long_widths, long_widths)
    stated = np.concatenate([block.stated_errors[block.long[:, READ]] for block in blocks])
    if stated_rate := _typical(stated, long_widths):  # for a sample of which only relatives were assembled
        long_rate = min(long_rate, _STATED_FACTOR * stated_rate)
    short_bases, long_bases = int(short_widths.sum()), int(long_widths.sum())
    none = np.zeros(LONGEST_SHORT_READ + 1, np.int64)
    if min_identity is None:
        by_width = np.bincount(np.minimum(short_widths, LONGEST_SHORT_READ), minlength=len(none))
        allowed = allowed_errors(short_rate, by_width, short_bases + long_bases)
        least, most = 1 - SHORT_READ_IDENTITY, 1 - LONG_READ_IDENTITY
        short = Tolerance(least, 0.0, most, none if allowed is None else allowed)
        long = Tolerance(max(least, _TYPICAL_FACTOR * long_rate), _STATED_FACTOR, most, none)
    else:
        short = long = Tolerance(1.0 - min_identity, 0.0, 1.0, none)
    if short_bases <= long_bases:
        return ReadErrors(short, long, long_rate, 1.0)
    return ReadErrors(short, long, short_rate, found_share)


def _short_rate(widths: Integers, errors: Integers, lengths: Integers) -> tuple[float, float]:
    """The error rate, and the share of the bases that seeds find at that rate."""
    lengths = np.minimum(lengths[lengths >= SEED_LENGTH], LONGEST_SHORT_READ)
    if not len(widths):
        return 0.0, 1.0
    random, shape = np.random.default_rng(1), (_TRIAL_READS, LONGEST_SHORT_READ)
    # A read with one error is found less often than one with none, which would make the rate look low.
    one_error = np.arange(LONGEST_SHORT_READ) == random.integers(random.choice(lengths, (_TRIAL_READS, 1)))
    flawless = _found_share(lengths, np.zeros(shape, bool))
    missed = flawless / max(_found_share(lengths, one_error), flawless / _MOST_MISSED)
    rate = error_rate(int(widths[errors == 0].sum()), round(np.sum(errors == 1) * missed))
    return rate, _found_share(lengths, random.random(shape, np.float32) < rate)


def _widths_and_errors(parts: list[Integers]) -> tuple[Integers, Integers]:
    widths = np.concatenate([rows[:, END] - rows[:, START] for rows in parts], dtype=np.int64)
    return widths, np.concatenate([rows[:, ERRORS] for rows in parts])


def _typical(rates: Floats, widths: Integers) -> float:
    if not len(widths):
        return 0.0
    return float(np.quantile(rates, _TYPICAL_SHARE, weights=widths, method="inverted_cdf"))


def _found_share(lengths: Integers, errors: Flags) -> float:
    """By trial: the share of the bases in random reads that have a seed between these errors."""
    starts = LONGEST_SHORT_READ - SEED_LENGTH + 1
    pyrimidines = np.random.default_rng(0).integers(2, size=errors.shape, dtype=np.int8)
    counts = np.cumsum(np.pad(errors, ((0, 0), (1, 0))), 1, np.int16)
    is_seed = counts[:, SEED_LENGTH:] == counts[:, :starts]
    for offset, letter in enumerate(MOTIF, MOTIF_OFFSET):
        is_seed &= pyrimidines[:, offset : offset + starts] == letter
    found = np.logical_or.accumulate(is_seed, axis=1).mean(axis=0)
    return float(np.average(found[lengths - SEED_LENGTH], weights=lengths))
