"""All that the search for bins knows about the contigs, in the forms that its steps use."""

from dataclasses import dataclass, replace

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.metagenome.binning.genes import Genes, index_genes
from mglex_core.metagenome.binning.links import links_learner
from mglex_core.metagenome.binning.space import Space, make_space
from mglex_core.metagenome.binning.votes import votes_learner
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.links import Links
from mglex_core.metagenome.evidence.signature import fit_projection
from mglex_core.metagenome.markers.genes import Markers
from mglex_core.metagenome.model.calibrated.composition import CompositionModel
from mglex_core.metagenome.model.calibrated.learners import Learner, make_learners
from mglex_core.metagenome.model.calibrated.outliers import WithOutliers
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.submodel import SUBMODELS, Features, Submodel

_OUTLIERS = 0.03


@dataclass(frozen=True)
class Clues:
    learners: list[Learner]
    space: Space
    genes: Genes
    given: Integers

    @property
    def tolerant_learners(self) -> list[Learner]:
        """Allowing a few contigs of each genome another depth, as repeats and parts of strains have."""
        return [_tolerant(part) if SUBMODELS.get(part.kind) == "coverage" else part for part in self.learners]


def gather_clues(evidence: Evidence, markers: Markers | None, links: Links | None, given: Integers) -> Clues:
    """Every contig of the evidence has k-mers. `given` is (contigs, binnings): its bin in each, or -1."""
    assert evidence.counts is not None
    order = np.arange(len(evidence.names))
    projection = fit_projection(evidence.counts, order)
    learners = make_learners(evidence, order, projection=projection)
    signatures = next(part.features for part in learners if part.kind == CompositionModel.kind)[:, 1:]
    space = make_space(signatures, projection.long_range_variance, evidence.lengths, evidence.depth)
    if links is not None:
        learners.append(links_learner(links, evidence.names))
    if given.size:
        learners.append(votes_learner(evidence, given))
    return Clues(learners, space, index_genes(markers, evidence.names), given)


def _tolerant(learner: Learner) -> Learner:
    def fit(features: Features, members: Membership) -> Submodel:
        return WithOutliers(learner.fit(features, members), np.full(members.bin_count, _OUTLIERS))

    return replace(learner, fit=fit)
