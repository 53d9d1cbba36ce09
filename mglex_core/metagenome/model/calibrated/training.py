"""Training by the calibrated method: fit the submodels, then set their weights on held-out contigs."""

from dataclasses import dataclass, replace

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.aggregate import Model, block_rows, softmax
from mglex_core.metagenome.model.calibrated.learners import Learner, name_order
from mglex_core.metagenome.model.calibrated.outliers import WithOutliers, fit_outlier_shares, with_outliers
from mglex_core.metagenome.model.folds import deal_folds
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.prior import fit_prior, log_prior
from mglex_core.metagenome.model.significance import HeldOutMisfits
from mglex_core.parallel import slices

USUAL_UNBINNED_PRIOR = 0.02
_UNBINNED_RANGE = (0.005, 0.9)
_FOLDS = 4
_HELD_OUT_CONTIGS = 3000
_CANDIDATES = 16  # bins that a held-out contig is weighed against
_WEIGHT_PRECISION = 25.0  # of the prior on a weight, as a multiple of its usual value
_WEIGHT_RANGE = (0.4, 1.5)
_WRONG_LABELS, _FEWEST_WRONG_LABELS = 0.01, 0.001


@dataclass(frozen=True)
class _HeldOut:
    """Contigs scored by a model that was trained without them."""

    rows: Integers
    bins: Integers  # (contigs, candidates): the contig's own bin, then the likeliest others
    terms: Floats  # (contigs, candidates, submodels and then the prior)
    misfits: Floats  # (contigs, submodels), in the own bin


def train_calibrated(
    evidence: Evidence,
    learners: list[Learner],
    members: Membership,
    bins: list[str],
    *,
    labels_are_known: bool,
) -> Model:
    """Weights, outliers and the share of no bin are fitted only to known labels: a model's own flatter it."""
    lengths = evidence.assumed_lengths
    model = train_roughly(evidence, learners, members, bins)
    held = _hold_out(learners, model.weights, members, lengths)
    by_length = np.argsort(lengths[held.rows], kind="stable")
    misfits = HeldOutMisfits(lengths[held.rows][by_length].astype(float), held.misfits[by_length].round(3))
    model = replace(model, significance=misfits)
    if not labels_are_known:
        return model
    submodels, terms = list(model.submodels), held.terms.copy()
    for place, part in enumerate(submodels):
        if part.source == "coverage":
            shares = fit_outlier_shares(terms[:, 0, place], held.bins[:, 0], len(bins))
            submodels[place] = WithOutliers(part, shares)
            terms[:, :, place] = with_outliers(terms[:, :, place], shares[held.bins])
    model = replace(model, submodels=submodels, weights=_fit_weights(terms, model.weights))
    # Members that look like no bin are no sign of genomes without one.
    seeming = _share_of_no_bin(terms @ np.append(model.weights, 1))
    share = _share_of_no_bin(_score_sample(model, learners, evidence)) - seeming
    return replace(model, unbinned_prior=round(float(np.clip(share, *_UNBINNED_RANGE)), 4))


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


def _score_sample(model: Model, learners: list[Learner], evidence: Evidence) -> Floats:
    """The log likelihoods in the bins of evenly spaced contigs of the assembly, summed over the bins."""
    rows, lengths = name_order(evidence.names), evidence.assumed_lengths
    rows = rows[:: 1 + len(rows) // _HELD_OUT_CONTIGS]
    model, found = replace(model, unbinned_prior=0), []
    for block in slices(len(rows), block_rows(len(model.bins))):
        features = (learner.features[rows[block]] for learner in learners)
        scores = [part.score(values) for part, values in zip(model.submodels, features, strict=True)]
        values = model.log_likelihoods(scores, lengths[rows[block]])
        found.append(np.log(np.exp(values.clip(-60, 60)).sum(axis=1, keepdims=True)))
    return np.concatenate(found)


def _share_of_no_bin(log_likelihoods: Floats) -> float:
    """By EM, from (contigs, bins) with the prior of each bin included."""
    if not len(log_likelihoods):
        return 0.0
    ratios, share = np.exp(log_likelihoods.astype(np.float64).clip(-60, 60)).sum(axis=1), 0.5
    for _ in range(20):
        share = min(float(np.mean(share / (share + (1 - share) * ratios))), _UNBINNED_RANGE[1])
    return share


def _hold_out(learners: list[Learner], weights: Floats, members: Membership, lengths: Integers) -> _HeldOut:
    folds = deal_folds(members, _FOLDS)
    width, count = min(_CANDIDATES, members.bin_count), len(learners)
    none = (
        np.zeros(0, np.int64),
        np.zeros((0, width), np.int64),
        np.zeros((0, width, count + 1)),
        np.zeros((0, count)),
    )
    found: list[tuple[Integers, Integers, Floats, Floats]] = [none]
    for fold in range(_FOLDS):
        wanted = _HELD_OUT_CONTIGS - sum(len(part[0]) for part in found)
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
            candidates = np.argsort(-total, axis=1)[:, :width]
            misfits = [np.zeros(len(rows)) if score.misfit is None else score.misfit[own] for score in scores]
            found.append((rows, candidates, terms[own[0][:, None], candidates], np.column_stack(misfits)))
    return _HeldOut(*(np.concatenate(column) for column in zip(*found, strict=True)))


def _fit_weights(candidates: Floats, usual: Floats) -> Floats:
    """Newton's method on the chance of the right bins, while estimating the share of wrong labels."""
    terms, prior = candidates[:, :, :-1] * usual, candidates[:, :, -1]
    factors, wrong = np.ones(len(usual)), _WRONG_LABELS
    for _ in range(12 if len(candidates) else 0):
        chances = softmax(terms @ factors + prior)
        trust = chances[:, 0] / (chances[:, 0] + wrong / (1 - wrong) / candidates.shape[1])
        wrong = float(np.clip(1 - trust.mean(), _FEWEST_WRONG_LABELS, 0.5))
        centred = terms - np.einsum("cb,cbs->cs", chances, terms)[:, None]
        flat = centred.reshape(-1, len(usual))
        information = (flat.T * (trust[:, None] * chances).ravel()) @ flat
        information += _WEIGHT_PRECISION * np.eye(len(usual))
        slope = trust @ centred[:, 0] - _WEIGHT_PRECISION * (factors - 1)
        factors = (factors + np.linalg.solve(information, slope).clip(-0.2, 0.2)).clip(*_WEIGHT_RANGE)
    return (usual * factors).round(4)
