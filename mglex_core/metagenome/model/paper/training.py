"""Training by the paper's method: the estimates, alpha on the training contigs, and the rest held out."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.aggregate import Model, block_rows, softmax
from mglex_core.metagenome.model.calibrated.learners import Learner
from mglex_core.metagenome.model.folds import deal_folds, sample_each_bin
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.paper.abundance import BinomialModel, PoissonModel
from mglex_core.metagenome.model.paper.naive_bayes import KmerModel, RankModel
from mglex_core.metagenome.model.paper.significance import HeldOutScores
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
    folds = _Folds(learners, members)
    null = _main_members(own, lengths)
    return Model(
        "paper",
        bins,
        evidence.samples,
        evidence.kmer,
        submodels,
        alphas * _fit_beta(folds, alphas, lengths),
        flat_prior(len(bins)),
        0.0,
        HeldOutScores(
            null.bins.astype(float),
            lengths[null.rows].astype(float),
            folds.own_scores(null, submodels),
            1 / alphas,
        ),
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


class _Folds:
    """The estimates without each fold of the contigs."""

    def __init__(self, learners: list[Learner], members: Membership) -> None:
        self.learners, self.members = learners, members
        folds = deal_folds(members, _FOLDS)
        self._fold_of_row = np.zeros(members.rows.max() + 1, np.int64)
        self._fold_of_row[members.rows] = folds
        trainings = [members.select(folds != fold) for fold in range(_FOLDS)]
        self._has_bin = [training.totals(1.0) > 0 for training in trainings]
        self.submodels = [
            [learner.fit(learner.features, training) for learner in learners if len(training.rows)]
            for training in trainings
        ]

    def held_out(self, members: Membership, fold: int) -> Flags:
        """The members of this fold whose bin has others."""
        is_held: Flags = (self._fold_of_row[members.rows] == fold) & self._has_bin[fold][members.bins]
        return is_held

    def own_scores(self, members: Membership, fitted: list[Submodel]) -> Floats:
        """Each member's scores in its bin: held out, or else by the `fitted` submodels."""
        groups = [self.held_out(members, fold) for fold in range(_FOLDS)]
        groups.append(~np.any(groups, axis=0))
        found = np.zeros((len(members.rows), len(fitted)))
        for group, submodels in zip(groups, [*self.submodels, fitted], strict=True):
            places, part = np.flatnonzero(group), members.select(group)
            for block, scores in _scores(self.learners, submodels, part):
                found[places[block]] = scores[np.arange(len(scores)), part.bins[block]]
        return found


def _main_members(members: Membership, lengths: Integers) -> Membership:
    """Those with over half of the highest share in their bin, in order of length."""
    highest = np.zeros(members.bin_count)
    np.maximum.at(highest, members.bins, members.shares)
    main = members.select(members.shares > highest[members.bins] / 2)
    return main.select(np.argsort(lengths[main.rows], kind="stable"))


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


def _fit_beta(folds: _Folds, alphas: Floats, lengths: Integers) -> float:
    """The beta with the least MSE (equation 36) on contigs that the estimates have not seen; else 1."""
    members = folds.members
    wanted = min(_HELD_OUT_CONTIGS, _HELD_OUT_SCORES // members.bin_count)
    found, weights = [], []
    bins: list[Integers] = []
    for fold in range(_FOLDS):
        held = members.select(folds.held_out(members, fold))
        if not len(held.rows) or sum(map(len, bins)) > wanted / 2:
            continue
        held = held.sample(wanted)
        found += [scores @ alphas for _, scores in _scores(folds.learners, folds.submodels[fold], held)]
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
