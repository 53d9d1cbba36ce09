"""Training by the paper's method: the estimates, then alpha on the training contigs and beta on others."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.aggregate import Model, block_rows, softmax
from mglex_core.metagenome.model.calibrated.learners import Learner
from mglex_core.metagenome.model.folds import deal_folds, sample_each_bin
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.paper.abundance import BinomialModel, PoissonModel
from mglex_core.metagenome.model.paper.naive_bayes import KmerModel, RankModel
from mglex_core.metagenome.model.paper.significance import TrainingScores
from mglex_core.metagenome.model.prior import flat_prior
from mglex_core.metagenome.model.submodel import Submodel
from mglex_core.metagenome.model.taxa import Taxa
from mglex_core.parallel import slices

_FOLDS = 4
_HELD_OUT_CONTIGS, _HELD_OUT_SCORES = 3000, 3_000_000
_NULL_CONTIGS, _NULL_CONTIGS_PER_BIN = 100_000, 200  # a bin keeps its part of the first, or else the second
_BETAS = 2.0 ** np.arange(-8, 13)
_FINER = 2.0 ** (np.arange(-7, 8) / 8)
_AS_GOOD = 1e-4  # of the error; where bins are far apart it falls for ever


def train_paper(evidence: Evidence, kinds: Sequence[str], members: Membership, bins: list[str]) -> Model:
    """`kinds` names the submodels, all of which have their evidence."""
    lengths = evidence.assumed_lengths
    learners = [_learner(kind, kinds, evidence) for kind in kinds]
    submodels = [learner.fit(learner.features, members) for learner in learners]
    own = sample_each_bin(members, max(_NULL_CONTIGS // len(bins), _NULL_CONTIGS_PER_BIN))
    in_own_bin, spans = [], []
    for block, scores in _scores(learners, submodels, own):
        in_own_bin.append(scores[np.arange(len(scores)), own.bins[block]])
        spans.append(np.ptp(scores, axis=1))
    own_scores = np.concatenate(in_own_bin)
    alphas = 1 / _deviations(own_scores, np.concatenate(spans).mean(axis=0), own, members, lengths)
    return Model(
        "paper",
        bins,
        evidence.samples,
        evidence.kmer,
        submodels,
        alphas * _fit_beta(learners, alphas, members, lengths),
        flat_prior(len(bins)),
        0.0,
        TrainingScores(own.bins.astype(float), own.shares * lengths[own.rows], own_scores),
    )


def _learner(kind: str, kinds: Sequence[str], evidence: Evidence) -> Learner:
    lengths = evidence.assumed_lengths
    if kind == "absolute":
        summed = "relative" in kinds
        return Learner(
            kind, PoissonModel.depths(evidence, summed), partial(PoissonModel.fit, summed, lengths), 1
        )
    if kind == "relative":
        return Learner(kind, BinomialModel.features(evidence), partial(BinomialModel.fit, lengths), 1)
    if kind == "composition":
        return Learner(kind, KmerModel.features(evidence), partial(KmerModel.fit, lengths), 1)
    taxa = Taxa.of(evidence)
    return Learner(kind, RankModel.weights(taxa, evidence), partial(RankModel.fit, taxa), 1)


def _scores(
    learners: list[Learner], submodels: list[Submodel], members: Membership
) -> Iterator[tuple[slice, Floats]]:
    """Blocks of members, with their log likelihoods as (members, bins, submodels)."""
    for block in slices(len(members.rows), block_rows(members.bin_count)):
        features = (learner.features[members.rows[block]].astype(np.float64) for learner in learners)
        scores = [part.score(values).log_likelihood for part, values in zip(submodels, features, strict=True)]
        yield block, np.dstack(scores)


def _deviations(
    scores: Floats, spans: Floats, own: Membership, members: Membership, lengths: Integers
) -> Floats:
    """Each submodel's standard deviation within bins, averaged by bases over the bins that have one.

    Where there is none, a tenth of the mean span between a contig's best and worst bin stands in.
    """
    weights = lengths[own.rows].astype(np.float64)
    totals = own.totals(weights)
    means = own.sums(scores, weights) / totals[:, None]
    divisors = totals - own.totals(own.shares * weights**2) / totals
    has_two = divisors > 1e-9 * totals
    variances = own.sums((scores - means[own.bins]) ** 2, weights)[has_two] / divisors[has_two, None]
    bases = members.totals(lengths[members.rows])[has_two]
    deviations = bases @ np.sqrt(variances) / (bases.sum() or 1)
    stand_ins = np.where(spans > 0, spans / 10, 1)
    return np.where(deviations > 1e-6 * stand_ins, deviations, stand_ins)


def _fit_beta(learners: list[Learner], alphas: Floats, members: Membership, lengths: Integers) -> float:
    """The beta with the least MSE (equation 36) on contigs that the estimates have not seen; else 1."""
    folds = deal_folds(members, _FOLDS)
    wanted = min(_HELD_OUT_CONTIGS, _HELD_OUT_SCORES // members.bin_count)
    found, weights = [], []
    bins: list[Integers] = []
    for fold in range(_FOLDS):
        training = members.select(folds != fold)
        held = members.select((folds == fold) & (training.totals(1.0) > 0)[members.bins])
        if not len(held.rows) or sum(map(len, bins)) > wanted / 2:
            continue
        held = held.sample(wanted)
        submodels = [learner.fit(learner.features, training) for learner in learners]
        found += [scores @ alphas for _, scores in _scores(learners, submodels, held)]
        bins.append(held.bins)
        weights.append(held.shares * lengths[held.rows])
    if not found:
        return 1.0
    totals, own, bases = np.concatenate(found), np.concatenate(bins), np.concatenate(weights)

    def best(betas: Floats) -> float:
        errors = np.array([_error(softmax(beta * totals), own, bases) for beta in betas])
        return float(betas[np.argmax(errors <= errors.min() + _AS_GOOD)]) if np.ptp(errors) > 1e-9 else 1.0

    return best(best(_BETAS) * _FINER)


def _error(posterior: Floats, own: Integers, bases: Floats) -> float:
    posterior[np.arange(len(own)), own] -= 1
    return float(np.sqrt(bases @ np.einsum("cb,cb->c", posterior, posterior) / (4 * bases.sum())))
