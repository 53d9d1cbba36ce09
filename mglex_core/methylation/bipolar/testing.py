"""Which segments are bipolar: the two methods, and the false discovery rate over all segments."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers
from mglex_core.errors import check_choice, check_range
from mglex_core.methylation.association import association
from mglex_core.methylation.bipolar.gap_test import gap_p_values, normal_tail, site_unevenness
from mglex_core.methylation.bipolar.groups import Groups, find_groups
from mglex_core.methylation.bipolar.scores import heterogeneity
from mglex_core.methylation.bipolar.segments import METHODS, Segments
from mglex_core.methylation.levels import cell_count, level_cells

PAPER_MAX_P, PAPER_MIN_GAP = 0.05, 0.3


@dataclass(frozen=True, kw_only=True)
class Rules:
    method: str = "calibrated"
    tau: float = 0.5
    delta: float = 0.5
    min_reads: int = 10
    min_group: int = 2
    fdr: float = 0.05

    def __post_init__(self) -> None:
        check_choice("--method", self.method, METHODS)
        check_range("--tau", self.tau, 0.1, 0.9)
        check_range("--delta", self.delta, 0.05, 0.5)
        check_range("--min-reads", self.min_reads, 2)
        check_range("--min-group", self.min_group, 2)
        check_range("--fdr", self.fdr, 0, 0.5)

    def are_bipolar(self, gaps: Floats, p_values: Floats, q_values: Floats) -> Flags:
        if self.method == "paper":
            return (p_values <= PAPER_MAX_P) & (gaps >= PAPER_MIN_GAP)
        return q_values < self.fdr

    def describe(self) -> str:
        if self.method == "paper":
            return f"by the authors' uncorrected rule: p ≤ {PAPER_MAX_P} and gap ≥ {PAPER_MIN_GAP}"
        return (
            f"with a gap above {self.tau:g} between its two groups, at a false discovery rate of {self.fdr:g}"
        )


def examine(segments: Segments, rules: Rules) -> dict[str, Floats | Integers]:
    """All that can be said of each segment without the others, by the name of its column."""
    groups, p_values = (_paper if rules.method == "paper" else _calibrated)(segments, rules)
    hypo, hyper = groups.sizes.T.astype(np.int64)
    phased = segments.totals(segments.phased.sum(0)).astype(np.int64)
    follows = np.full(len(segments), np.nan)
    known = (phased > 0) & (hypo > 0)
    follows[known] = association(groups.haplotypes[known])
    return {
        "reads": segments.reads,
        "gap": groups.gaps,
        "p_value": p_values,
        "hypo_reads": hypo,
        "hyper_reads": hyper,
        **heterogeneity(segments),
        "phased_reads": phased,
        "haplotype_association": follows,
    }


def _calibrated(segments: Segments, rules: Rules) -> tuple[Groups, Floats]:
    # Without a read on each side of one half, no cluster can be there.
    sides = 2 * segments.methylated - segments.called
    two_sided = (segments.totals(sides < 0) > 0) & (segments.totals(sides > 0) > 0)
    groups = find_groups(segments, two_sided, rules.delta, paper=False)
    apart = (
        (segments.reads >= rules.min_reads)
        & (groups.sizes.min(1) >= rules.min_group)
        & (groups.gaps > rules.tau)
    )
    p_values = np.ones(len(segments))
    larger = np.flatnonzero(apart), groups.sizes[apart].argmax(1)
    unevenness = site_unevenness(groups.profiles[larger], groups.sizes[larger])
    own, width = segments.take(larger[0]), cell_count(segments.window)
    cells = own.owners * width + level_cells(own.methylated, own.called, own.window)
    histograms = np.bincount(cells, own.counts, len(own) * width).astype(np.int64).reshape(-1, width)
    p_values[apart] = gap_p_values(histograms, own.window, unevenness, rules.tau, rules.min_group)
    # Three digits are all that the test can vouch for, and they bound the tally of p-values.
    unit = 10 ** (np.floor(np.log10(p_values)) - 2)
    return groups, np.ceil(p_values / unit) * unit


def _paper(segments: Segments, rules: Rules) -> tuple[Groups, Floats]:
    has_poles = (segments.methylated[segments.bounds[:-1]] == 0) & (
        segments.methylated[segments.bounds[1:] - 1] == segments.window
    )
    groups = find_groups(segments, has_poles & (segments.reads >= rules.min_reads), rules.delta, paper=True)
    differences = groups.profiles[:, 1] - groups.profiles[:, 0]
    variances = (groups.profiles * (1 - groups.profiles) / np.maximum(groups.sizes, 1)[:, :, None]).sum(1)
    constant_site = ((differences == 0) & (variances == 0)).any(1)
    both_signs = (differences > 0).any(1) & (differences < 0).any(1)
    with np.errstate(divide="ignore"):
        z = (np.abs(np.abs(differences) - rules.tau) / np.sqrt(variances)).min(1)
    return groups, np.where(constant_site | both_signs, 1, 2 * normal_tail(z))
