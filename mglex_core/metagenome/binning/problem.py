"""All that the search knows about the contigs, in the forms that its steps use."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.genes import Genes, index_genes
from mglex_core.metagenome.binning.labels import Labelling, binning_labellings, taxonomy_labellings
from mglex_core.metagenome.binning.likelihood import Fits, background_densities, fit_groups
from mglex_core.metagenome.binning.links import Neighbours, find_neighbours
from mglex_core.metagenome.binning.members import blocks, from_labels
from mglex_core.metagenome.binning.space import Space, learn_space
from mglex_core.metagenome.binning.tuning import Tuning
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.links import Links
from mglex_core.metagenome.markers.genes import Markers
from mglex_core.metagenome.model.membership import Membership
from mglex_core.parallel import ordered_map


@dataclass(frozen=True)
class Problem:
    evidence: Evidence
    space: Space
    background: Floats  # each contig's log density in no group
    genes: Genes
    taxa: list[Labelling]
    binnings: list[Labelling]
    neighbours: Neighbours | None
    tuning: Tuning
    threads: int

    @property
    def lengths(self) -> Integers:
        return self.evidence.lengths

    @property
    def has_labels(self) -> bool:
        return bool(self.taxa or self.binnings or self.neighbours)

    def relearned(self, genomes: Membership) -> Problem:
        return self.with_space(learn_space(self.evidence, genomes, self.tuning, self.threads))

    def with_space(self, space: Space) -> Problem:
        return replace(self, space=space, background=background_densities(space, self.lengths))

    def log_likelihoods(self, members: Membership, rounds: int = 2) -> tuple[Fits, Floats]:
        """The groups, and each member's log likelihood in the rest of its own, by all evidence but genes."""
        fits, values = fit_groups(self.space, members, rounds)
        for evidence in (*self.taxa, *self.binnings, self.neighbours):
            if evidence is not None:
                values += evidence.log_ratios(members)
        return fits, values

    def by_block[Result](self, work: Callable[[Membership], Result], members: Membership) -> list[Result]:
        return list(ordered_map(work, blocks(members), self.threads))

    def fit(self, members: Membership, rounds: int = 2) -> Fits:
        parts = self.by_block(lambda block: fit_groups(self.space, block, rounds)[0], members)
        return Fits(*map(np.concatenate, zip(*parts, strict=True)))


def pose_problem(
    evidence: Evidence,
    markers: Markers | None,
    links: Links | None,
    given: Integers,
    tuning: Tuning,
    threads: int,
) -> Problem:
    """Every contig has k-mers. `given` is (contigs, binnings): its bin in each, or -1."""
    space = learn_space(evidence, from_labels(np.zeros(0, np.int64)), tuning, threads)
    genes = index_genes(markers, evidence.names, tuning.extra_copy)
    return Problem(
        evidence,
        space,
        background_densities(space, evidence.lengths),
        genes,
        taxonomy_labellings(evidence, tuning.label_error),
        binning_labellings(given, tuning.label_error, genes, evidence.lengths),
        None if links is None else find_neighbours(links, evidence.names, 1 / tuning.label_error),
        tuning,
        threads,
    )
