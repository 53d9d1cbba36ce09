"""Training by the calibrated method: fit the submodels, then set their weights on held-out contigs."""

from dataclasses import replace

import numpy as np

from mglex_core.model.aggregate import Model, block_rows, softmax
from mglex_core.model.calibrated.learners import Learner
from mglex_core.model.folds import deal_folds
from mglex_core.model.prior import fit_prior, log_prior
from mglex_core.model.significance import HeldOutMisfits
from mglex_core.parallel import slices
from mglex_core.records.arrays import Floats, Integers
from mglex_core.records.evidence import Evidence
from mglex_core.records.membership import Membership

USUAL_UNBINNED_PRIOR = 0.02
_FOLDS = 4
_HELD_OUT_CONTIGS = 3000
_RIVALS = 16  # bins that a held-out contig is weighed against
_WEIGHT_PRECISION = 25.0  # of the prior on a weight, as a multiple of its usual value
_WEIGHT_RANGE = (0.4, 1.5)
_WRONG_LABELS = 0.001


def train_calibrated(
    evidence: Evidence,
    learners: list[Learner],
    members: Membership,
    bins: list[str],
    *,
    labels_are_known: bool,
) -> Model:
    """Weights are fitted only if the labels are known: a model's own labels would flatter it."""
    lengths = evidence.assumed_lengths
    model = train_roughly(evidence, learners, members, bins)
    held_rows, rivals, misfits = _hold_out(learners, model.weights, members, lengths)
    by_length = np.argsort(lengths[held_rows], kind="stable")
    return replace(
        model,
        weights=_fit_weights(rivals, model.weights) if labels_are_known else model.weights,
        significance=HeldOutMisfits(lengths[held_rows][by_length].astype(float), misfits[by_length].round(3)),
    )


def train_roughly(evidence: Evidence, learners: list[Learner], members: Membership, bins: list[str]) -> Model:
    """Without holding contigs out: the usual weights, and p-values from theory alone."""
    return Model(
        "calibrated",
        bins,
        evidence.samples if any(learner.kind in ("absolute", "relative") for learner in learners) else [],
        evidence.kmer,
        [learner.fit(learner.features, members) for learner in learners],
        np.array([learner.usual_weight for learner in learners]),
        fit_prior(evidence.assumed_lengths, members),
        USUAL_UNBINNED_PRIOR,
        HeldOutMisfits(np.zeros(0), np.zeros((0, len(learners)))),
    )


def with_unbinned_prior(model: Model, learners: list[Learner], rows: Integers, lengths: Integers) -> Model:
    """Estimate, from a sample of `rows`, the share of the assembly that is in none of the bins."""
    rows = rows[:: 1 + len(rows) // _HELD_OUT_CONTIGS]
    odds = []
    for block in slices(len(rows), block_rows(len(model.bins))):
        features = (learner.features[rows[block]] for learner in learners)
        scores = [part.score(values) for part, values in zip(model.submodels, features, strict=True)]
        none = softmax(model.log_likelihoods(scores, lengths[rows[block]]))[:, -1].astype(float)
        odds.append(none / np.maximum(1 - none, 1e-9) * (1 - model.unbinned_prior) / model.unbinned_prior)
    ratios, share = np.concatenate(odds), 0.5
    for _ in range(20):
        share = float(np.mean(share * ratios / (share * ratios + 1 - share)).clip(USUAL_UNBINNED_PRIOR, 0.9))
    return replace(model, unbinned_prior=round(share, 4))


def _hold_out(
    learners: list[Learner], weights: Floats, members: Membership, lengths: Integers
) -> tuple[Integers, Floats, Floats]:
    """Score contigs with a model that was trained without them.

    Returns their rows; their scores as (contigs, own bin and its rivals, submodels and prior); and their
    misfits in their own bin as (contigs, submodels).
    """
    folds = deal_folds(members, _FOLDS)
    width = min(_RIVALS, members.bin_count)
    found: list[tuple[Integers, Floats, Floats]] = []
    found.append(
        (np.zeros(0, np.int64), np.zeros((0, width, len(learners) + 1)), np.zeros((0, len(learners))))
    )
    for fold in range(_FOLDS):
        wanted = _HELD_OUT_CONTIGS - sum(len(rows) for rows, _, _ in found)
        training = members.select(folds != fold)
        is_usable = (folds == fold) & (members.shares > 0.5) & (training.totals(1.0) > 0.5)[members.bins]
        if wanted < _HELD_OUT_CONTIGS / 2 or not is_usable.any():
            continue
        held = members.select(is_usable).sample(wanted)
        submodels = [learner.fit(learner.features, training) for learner in learners]
        prior = fit_prior(lengths, training)
        for block in slices(len(held.rows), block_rows(members.bin_count)):
            rows, own = held.rows[block], (np.arange(block.stop - block.start), held.bins[block])
            scores = [
                part.score(learner.features[rows], with_misfit=True)
                for part, learner in zip(submodels, learners, strict=True)
            ]
            terms = np.dstack([*(score.log_likelihood for score in scores), log_prior(prior, lengths[rows])])
            total = terms @ np.append(weights, 1)
            total[own] = np.inf
            rivals = terms[own[0][:, None], np.argsort(-total, axis=1)[:, :width]]
            misfits = [np.zeros(len(rows)) if score.misfit is None else score.misfit[own] for score in scores]
            found.append((rows, rivals, np.column_stack(misfits)))
    rows, rivals, own_misfits = (np.concatenate(column) for column in zip(*found, strict=True))
    return rows, rivals, own_misfits


def _fit_weights(rivals: Floats, usual: Floats) -> Floats:
    """Newton's method on the chance of the right bins, allowing for a few wrong labels."""
    terms, prior = rivals[:, :, :-1] * usual, rivals[:, :, -1]
    factors = np.ones(len(usual))
    for _ in range(12 if len(rivals) else 0):
        chances = softmax(terms @ factors + prior)
        trust = chances[:, 0] / (chances[:, 0] + _WRONG_LABELS / rivals.shape[1])
        centred = terms - np.einsum("cb,cbs->cs", chances, terms)[:, None]
        flat = centred.reshape(-1, len(usual))
        information = (flat.T * (trust[:, None] * chances).ravel()) @ flat + _WEIGHT_PRECISION * np.eye(
            len(usual)
        )
        slope = trust @ centred[:, 0] - _WEIGHT_PRECISION * (factors - 1)
        factors = (factors + np.linalg.solve(information, slope).clip(-0.2, 0.2)).clip(*_WEIGHT_RANGE)
    return (usual * factors).round(4)
