"""The directions of k-mer space that best tell an assembly's genomes apart: linear discriminants."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.tuning import Tuning
from mglex_core.metagenome.evidence.signature import usual_covariances
from mglex_core.metagenome.model.membership import Membership
from mglex_core.parallel import ordered_map, slices

SHORT, LONG = 2000, 30_000  # bases: noise is measured at these two lengths, and interpolated
_CONTIGS_FOR_CENTRES, _CONTIGS_FOR_COVARIANCE = 40_000, 8000
_BLOCK = 1024


@dataclass(frozen=True)
class Signatures:
    points: Floats  # (contigs, dimensions)
    precisions: Floats  # like `points`: one over the variance of each within its genome
    novelty: Floats  # of each dimension, the usual variance between genomes


def signature_noise(lengths: Floats | Integers | float, tuning: Tuning) -> Floats:
    """The variance within a genome, as a multiple of that from counting the k-mers of 1 kb."""
    kilobases = np.asarray(lengths, np.float32) / 1000
    return 1 / kilobases + tuning.long_range_noise * (kilobases**-0.5 + (LONG / 1000) ** -1)


def learn_signatures(
    counts: Integers, lengths: Integers, genomes: Membership, tuning: Tuning, threads: int
) -> Signatures:
    """With few or no `genomes`, what is usual in genomes stands in for them."""
    counting, long_range, novelty = usual_covariances(counts.shape[1])
    priors = [
        (counting * 1000 / length + long_range * (1000 / length) ** 0.5) / signature_noise(length, tuning)
        for length in (SHORT, LONG)
    ]
    members = genomes.sample(_CONTIGS_FOR_CENTRES)
    centres, errors, sampled = _centres_and_errors(counts, lengths, members, tuning)
    white = _whitening(_shrunk(errors, np.ones(len(errors), np.float32), (3 * priors[0] + priors[1]) / 4, 2))

    # Contigs show genomes that are not yet told apart, and genomes show the fainter directions.
    noise, longest = (
        signature_noise(lengths, tuning),
        np.argsort(-lengths, kind="stable")[:_CONTIGS_FOR_COVARIANCE],
    )
    between = white.T @ novelty @ white / 100
    between += _signal(_roots(counts[longest]), white, noise[longest], np.minimum(lengths[longest], LONG))
    if members.bin_count:
        sizes = np.minimum(members.totals(lengths[members.rows]), tuning.piece_size)
        spread = _centred(centres, sizes) @ white
        between += 3 * spread.T @ spread
    axes = white @ np.linalg.eigh(between)[1][:, -round(tuning.dimensions) :]

    errors, share = errors @ axes.astype(np.float32), _longness(lengths[sampled])
    short, long = (
        _shrunk(errors, weights, axes.T @ prior @ axes, 4)
        for weights, prior in zip((1 - share, share), priors, strict=True)
    )
    white = _whitening(short)
    ratios, turn = np.linalg.eigh(white.T @ long @ white)
    axes = (axes @ white @ turn).astype(np.float32)

    blocks = ordered_map(
        lambda rows: (_roots(counts[rows]) - 1.25) @ axes, slices(len(counts), _BLOCK), threads
    )
    precisions = np.exp(-np.outer(_longness(lengths), np.log(ratios, dtype=np.float32)))
    precisions /= noise[:, None]
    return Signatures(np.concatenate(list(blocks)), precisions, np.einsum("kd,kd->d", axes, novelty @ axes))


def _roots(counts: Integers) -> Floats:
    """Frequencies whose counting noise is nearly the same for rare and common k-mers."""
    values = counts.astype(np.float32)
    values *= 1.25 * counts.shape[1] / values.sum(axis=1, keepdims=True)
    values += 1.25 / 4
    return np.sqrt(values, out=values)


def _centres_and_errors(
    counts: Integers, lengths: Integers, members: Membership, tuning: Tuning
) -> tuple[Floats, Floats, Integers]:
    """Each genome's centre; then some contigs' distances from it in units of their noise, and their rows."""
    centres = np.zeros((members.bin_count, counts.shape[1]), np.float32)
    errors, sampled = [centres[:0]], [members.rows[:0]]
    step = 1 + len(members.rows) // _CONTIGS_FOR_COVARIANCE
    for genome, places in enumerate(members.groups()):
        if not len(rows := members.rows[places]):
            continue
        roots, precisions = _roots(counts[rows]), 1 / signature_noise(lengths[rows], tuning)
        parts = precisions / precisions.sum()
        centres[genome] = parts @ roots
        some = np.flatnonzero(parts < 0.95)[::step]
        errors.append(
            (roots[some] - centres[genome]) * np.sqrt(precisions[some] / (1 - parts[some]))[:, None]
        )
        sampled.append(rows[some])
    found = np.concatenate(errors)
    if len(found):  # so that a few islands do not decide the covariance
        squares = np.einsum("cd,cd->c", found, found)
        found /= np.sqrt(np.maximum(squares / (np.median(squares) + 1e-9), 1))[:, None]
    return centres, found, np.concatenate(sampled)


def _signal(points: Floats, white: Floats, noise: Floats, weights: Floats | Integers) -> Floats:
    """The covariance of the whitened points, less the most that their noise gives along any direction.

    That bound is Marchenko and Pastur's. Without it, a small assembly's directions would be its noise's.
    """
    parts, centred = weights / weights.sum(), _centred(points, weights)
    edge = (np.sqrt(parts @ noise) + np.sqrt(len(white) * parts**2 @ noise**2 / (parts @ noise))) ** 2
    if len(points) < len(white):
        _, roots, axes = np.linalg.svd(centred @ white, full_matrices=False)
        variances, axes = roots**2, axes.T
    else:
        variances, axes = np.linalg.eigh(white.T @ (centred.T @ centred) @ white)
    return np.asarray((axes * np.maximum(variances - edge, 0)) @ axes.T)


def _centred(points: Floats, weights: Floats | Integers) -> Floats:
    """Its square is the weighted covariance."""
    parts = (weights / weights.sum()).astype(np.float32)
    return np.asarray((points - parts @ points) * np.sqrt(parts)[:, None])


def _shrunk(errors: Floats, weights: Floats, prior: Floats, contigs_per_dimension: int) -> Floats:
    """A covariance between that of the errors and the prior."""
    weighted, prior_contigs = errors * np.sqrt(weights)[:, None], contigs_per_dimension * len(prior)
    return np.asarray((weighted.T @ weighted + prior_contigs * prior) / (weights.sum() + prior_contigs))


def _whitening(covariance: Floats) -> Floats:
    return np.linalg.inv(np.linalg.cholesky(covariance)).T


def _longness(lengths: Integers) -> Floats:
    return np.interp(np.log(lengths), np.log([SHORT, LONG]), [0, 1]).astype(np.float32)
