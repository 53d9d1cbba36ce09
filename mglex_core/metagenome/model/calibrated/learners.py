"""The calibrated submodels that some evidence allows, ready to be fitted again and again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.signature import fit_projection
from mglex_core.metagenome.model.calibrated.absolute import AbsoluteModel
from mglex_core.metagenome.model.calibrated.composition import CompositionModel
from mglex_core.metagenome.model.calibrated.relative import RelativeModel
from mglex_core.metagenome.model.calibrated.taxonomy import TaxonomyModel
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.submodel import Features, Submodel
from mglex_core.metagenome.model.taxa import Taxa


@dataclass(frozen=True)
class Learner:
    kind: str
    features: Features  # of every contig of the evidence
    fit: Callable[[Features, Membership], Submodel]
    usual_weight: float


def make_learners(evidence: Evidence, order: Integers, kinds: Sequence[str] = ()) -> list[Learner]:
    """`order` lists the contigs to learn from, by name. `kinds` chooses among the submodels."""
    learners = []
    if evidence.counts is not None:
        projection = fit_projection(evidence.counts, order)
        features = CompositionModel.project(projection, evidence)
        # The 40 directions share their outliers, such as islands, and so tell less than they seem to.
        learners.append(
            Learner(CompositionModel.kind, features, partial(CompositionModel.fit, projection), 0.5)
        )
    if evidence.depth is not None:
        learners.append(Learner(AbsoluteModel.kind, AbsoluteModel.features(evidence), AbsoluteModel.fit, 1.0))
    if len(evidence.samples) > 1:
        learners.append(Learner(RelativeModel.kind, RelativeModel.features(evidence), RelativeModel.fit, 1.0))
    if evidence.taxonomy is not None:
        taxa = Taxa.of(evidence)
        shares = TaxonomyModel.shares(taxa, evidence)
        fit = partial(TaxonomyModel.fit, taxa, TaxonomyModel.background(taxa, shares, order))
        learners.append(Learner(TaxonomyModel.kind, shares, fit, 1.0))
    return [learner for learner in learners if not kinds or learner.kind in kinds]


def name_order(names: list[str]) -> Integers:
    """Sums depend on their order in the last digit, so whatever is learned takes contigs in this one."""
    return np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)
