"""The interface that every submodel has."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

from mglex_core.arrays import Floats
from mglex_core.metagenome.evidence.joined import Evidence

Source = Literal["composition", "coverage", "taxonomy"]
# What users choose from, with the evidence that each needs.
SUBMODELS: dict[str, Source] = {
    "absolute": "coverage",
    "relative": "coverage",
    "composition": "composition",
    "taxonomy": "taxonomy",
}
# A matrix, dense or sparse, with a row for each contig.
Features = Any


@dataclass(frozen=True)
class Score:
    """Both arrays are (contigs, bins), and 0 for a contig of which the submodel knows nothing."""

    log_likelihood: Floats  # for the calibrated method, relative to "none of these bins"
    misfit: Floats | None = None  # how untypical of the bin: mean 0 and variance 1 among its members


class Submodel(Protocol):
    """A frozen dataclass of numbers, arrays, lists of text and such dataclasses: that is what is saved."""

    kind: ClassVar[str]  # its name in model files
    source: ClassVar[Source]

    def features(self, evidence: Evidence) -> Features:
        """Each row must depend on its own contig alone."""

    def score(self, features: Features, *, with_misfit: bool = False) -> Score: ...
