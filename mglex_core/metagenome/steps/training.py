"""From a binning and its evidence to what a model is trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mglex_core.arrays import Integers, positions
from mglex_core.errors import InputError, StrPath, UsageError
from mglex_core.limits import MAX_BINS, check_limit
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.formats.bins import BinSource, bin_paths, check_assembly
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.submodel import SUBMODELS

_NEEDS = {
    "absolute": "--coverage of a sample with reads",
    "relative": "--coverage of two or more samples with reads",
    "composition": "--contigs or --composition",
    "taxonomy": "--taxonomy",
}


def as_members(
    binning: Bins, source: BinSource, evidence: Evidence, order: Integers
) -> tuple[Membership, list[str]]:
    """A binning as numbers, with its contigs in the given order; and the names of its bins, sorted."""
    rows = check_assembly(binning, evidence.names, evidence.lengths, source)
    shares = (
        binning.probabilities if binning.is_soft and binning.probabilities is not None else np.ones(len(rows))
    )
    names = sorted({name for name, share in zip(binning.bins, shares > 0, strict=True) if share} - {UNBINNED})
    check_limit(len(names), MAX_BINS, "bins", bin_paths(source)[0])
    members = Membership(rows, positions(binning.bins, names), shares, len(names))
    members = members.select((members.bins >= 0) & (shares > 0))
    return members.select(np.lexsort((members.bins, np.argsort(order)[members.rows]))), names


def choose_submodels(
    wanted: Sequence[str] | None, evidence: Evidence, coverage: StrPath | None
) -> tuple[list[str], Evidence]:
    """The submodels to fit, and the evidence without what none of them uses."""
    possible = [kind for kind, source in SUBMODELS.items() if source in evidence.sources]
    if len(evidence.samples) == 1:
        possible.remove("relative")
    for kind in wanted or ():
        if kind not in possible:
            raise UsageError(f"--submodels {kind} needs {_NEEDS[kind]}")
    if not possible:
        raise InputError(
            "there is no evidence to learn from", "give contigs, or a sample with reads", coverage
        )
    kinds = [kind for kind in possible if not wanted or kind in wanted]
    sources = {SUBMODELS[kind] for kind in kinds}
    if "composition" not in sources:
        evidence = replace(evidence, counts=None, kmer=0)
    if "taxonomy" not in sources:
        evidence = replace(evidence, taxonomy=None)
    return kinds, evidence if "coverage" in sources else evidence.with_samples([])
