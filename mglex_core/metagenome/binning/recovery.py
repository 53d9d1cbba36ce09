"""From the evidence on an assembly to its bins, with every contig accounted for."""

from dataclasses import dataclass, replace

import numpy as np

from mglex_core.arrays import Integers, positions
from mglex_core.metagenome.binning.averaging import averaged, sharpened
from mglex_core.metagenome.binning.joining import join_components
from mglex_core.metagenome.binning.members import rows_by_label
from mglex_core.metagenome.binning.placement import place_contigs
from mglex_core.metagenome.binning.problem import Problem, pose_problem
from mglex_core.metagenome.binning.purity import main_genome_chances
from mglex_core.metagenome.binning.search import find_components
from mglex_core.metagenome.binning.tuning import Tuning
from mglex_core.metagenome.bins import UNBINNED, Bins, join_bins
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.links import Links
from mglex_core.metagenome.markers.genes import Markers
from mglex_core.metagenome.model.aggregate import Model, empty_model
from mglex_core.metagenome.model.calibrated.learners import make_learners, name_order
from mglex_core.metagenome.model.calibrated.outliers import WithOutliers
from mglex_core.metagenome.model.calibrated.training import train_calibrated
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.posterior import DEFAULT_MIN_PROBABILITY

TOO_SHORT, NO_KMERS = "too_short", "no_kmers"
_DEPTH_OUTLIERS = 0.03  # of a stored bin's contigs, for its repeats


@dataclass(frozen=True)
class Settings:
    min_length: int = 1000
    min_bin_size: int = 200_000
    min_probability: float = DEFAULT_MIN_PROBABILITY


@dataclass(frozen=True)
class Assembly:
    evidence: Evidence
    markers: Markers | None
    links: Links | None
    given: Integers  # (contigs, binnings): each contig's bin in the binnings to build on, or -1
    parts: Integers  # of each contig, from 0; no bin spans two parts


def recover_genomes(assembly: Assembly, settings: Settings, threads: int) -> tuple[Model, Bins]:
    """The bins list the contigs in the evidence's order, and are numbered by size."""
    evidence = assembly.evidence
    assert evidence.gc is not None
    reasons = np.select(
        [evidence.lengths < settings.min_length, np.isnan(evidence.gc)], [TOO_SHORT, NO_KMERS], ""
    )
    order = name_order(evidence.names)
    usable, left_out = order[reasons[order] == ""], np.flatnonzero(reasons != "")
    parts = [usable[places] for places in rows_by_label(assembly.parts[usable])]
    found = [_bin_part(assembly, rows, f"{number}_", settings, threads) for number, rows in enumerate(parts)]
    unusable = _unbinned(evidence.take(left_out), reasons[left_out].tolist())
    bins = join_bins([*found, unusable]).take(np.argsort(np.concatenate([*parts, left_out])))
    model = _model_of(evidence.take(usable), bins.take(usable))
    return _numbered_by_size(model, bins, evidence.lengths)


def _bin_part(assembly: Assembly, rows: Integers, prefix: str, settings: Settings, threads: int) -> Bins:
    evidence, given = assembly.evidence.take(rows), assembly.given[rows]
    found = find_components(
        pose_problem(evidence, assembly.markers, assembly.links, given, Tuning(), threads)
    )
    return place_components(*found, prefix, settings)


def place_components(problem: Problem, components: Membership, prefix: str, settings: Settings) -> Bins:
    genomes = averaged(problem, join_components(problem, components))
    chances, size = main_genome_chances(problem, genomes), settings.min_bin_size
    members = sharpened(genomes.members, len(problem.lengths))
    return place_contigs(problem.evidence, members, chances, prefix, size, settings.min_probability)


def _unbinned(evidence: Evidence, reasons: list[str]) -> Bins:
    count = len(evidence.names)
    zeros, blanks = np.zeros(count), [""] * count
    return Bins(evidence.names, [UNBINNED] * count, zeros, evidence.lengths, reasons, blanks, zeros, blanks)


def _model_of(evidence: Evidence, bins: Bins) -> Model:
    names = sorted(set(bins.bins) - {UNBINNED})
    if not names:
        return empty_model()
    members = Membership.from_labels(positions(bins.bins, names), len(names))
    learners = make_learners(evidence, np.arange(len(evidence.names)))
    model = train_calibrated(evidence, learners, members, names, labels_are_known=False)
    shares = np.full(len(names), _DEPTH_OUTLIERS)
    parts = [WithOutliers(part, shares) if part.source == "coverage" else part for part in model.submodels]
    return replace(model, submodels=parts)


def _numbered_by_size(model: Model, bins: Bins, lengths: Integers) -> tuple[Model, Bins]:
    def numbered(stem: str, column: list[str], old: list[str]) -> dict[str, str]:
        sizes = np.bincount(positions(column, old) + 1, lengths, len(old) + 1)[1:]
        return {
            old[place]: f"{stem}_{rank}" for rank, place in enumerate(np.argsort(-sizes, kind="stable"), 1)
        }

    assert bins.groups is not None
    new = numbered("bin", bins.bins, model.named_bins)
    new |= numbered("group", bins.groups, sorted(set(bins.groups) - {""}))
    return replace(model, bins=[new.get(name, name) for name in model.bins]), bins.renamed(new)
