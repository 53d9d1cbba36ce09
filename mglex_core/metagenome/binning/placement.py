"""The last step of binning: which groups are bins, and each contig's bin, probability and reason."""

from dataclasses import replace

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.members import best_groups, free_shares
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.likelihoods import Likelihoods
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.posterior import assign_contigs, with_next_bins

BIN_TOO_SMALL, BIN_MIXED = "bin_too_small", "bin_mixed"


def place_contigs(
    evidence: Evidence,
    members: Membership,
    chances: Floats,
    prefix: str,
    min_size: int,
    min_probability: float,
) -> Bins:
    """A member's share says how well it fits its group; with its chance, that it is of the group's genome."""
    lengths, count = evidence.lengths, len(evidence.names)
    probabilities, names = (
        members.shares * chances,
        [f"{prefix}{group}" for group in range(members.bin_count)],
    )

    def groups_and_sizes(values: Floats) -> tuple[Integers, Floats]:
        labels, highest = best_groups(members, values, count)
        labels[highest < np.maximum(free_shares(members.rows, values, count), min_probability)] = -1
        return labels, np.bincount(labels + 1, lengths, len(names) + 1)[1:].astype(float)

    is_bin = groups_and_sizes(probabilities)[1] >= max(min_size, 1)
    kept = is_bin[members.bins]
    rows, groups, shares = members.rows[kept], members.bins[kept], probabilities[kept]
    shares = np.append(shares, free_shares(rows, shares, count))
    rows, groups = np.append(rows, np.arange(count)), np.append(groups, np.full(count, len(names)))
    order = np.argsort(rows, kind="stable")
    rows, groups, shares = rows[order], groups[order], shares[order]
    table = Likelihoods(
        evidence.names, lengths, [*names, UNBINNED], rows, groups, shares, shares * np.nan, True
    )
    bins = with_next_bins(assign_contigs(table, shares, min_probability), table, shares)

    labels, sizes = groups_and_sizes(members.shares)
    is_refused = np.append(~is_bin, False)[labels] & (np.array(bins.bins, object) == UNBINNED)
    faults = np.append(np.where(sizes < min_size, BIN_TOO_SMALL, BIN_MIXED), "")[labels]
    return replace(
        bins,
        reasons=np.where(is_refused, faults, np.array(bins.reasons)).tolist(),
        groups=np.where(is_refused, np.array([*names, ""])[labels], "").tolist(),
    )
