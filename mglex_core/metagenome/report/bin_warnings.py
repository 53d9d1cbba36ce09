"""What a curator would look for in a bin, in words."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Flags, Floats, Integers, rows_of_groups
from mglex_core.metagenome.evidence.genome_axes import GenomeAxes, has_signatures
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.markers.genes import CUSTOM_SET, MarkerSet
from mglex_core.metagenome.markers.quality import GRADE_LIMITS, bin_quality
from mglex_core.metagenome.report.mixtures import depth_difference, mixed_by_composition, mixed_by_depth
from mglex_core.metagenome.report.summary import Summary
from mglex_core.parallel import slices

MIXTURE = "looks like a mixture of genomes"
PARTS = "looks like part of one genome with"
EUKARYOTE = "looks like a eukaryote"
NO_DEPTH = "has no depth in any sample"

_MOST_CONTIGS = 2_000  # of a bin are enough to judge it
_CANDIDATES, _PARTNERS_NAMED = 8, 3
_SAME_DEPTH = 0.15  # a factor of 1.35
# Squared distances between signatures, for two bins whose markers complete each other and for any others.
_COMPLEMENTARY_PARTS, _PARTS = 30, 10
# The largest archaea have 16 marker genes a megabase.
_EUKARYOTE_SIZE, _EUKARYOTE_GENES, _EUKARYOTE_GENES_A_MEGABASE = 2_000_000, 5, 10


@dataclass(frozen=True)
class BinMarkers:
    copies: Integers  # (bins, families)
    marker_set: MarkerSet


def warn_of_bins(
    evidence: Evidence, labels: Integers, summary: Summary, markers: BinMarkers | None, axes: GenomeAxes
) -> list[list[str]]:
    """`labels` has each contig's row of the summary, or -1. Only `PARTS` depends on other bins."""
    count = len(summary.names)
    eukaryotes = _eukaryotes(summary, markers)
    warnings: list[list[str]] = [[EUKARYOTE] if eukaryote else [] for eukaryote in eukaryotes]
    centres, errors = np.zeros((count, len(axes.lasting))), np.full(count, np.inf)
    lengths = evidence.assumed_lengths
    for row, contigs in enumerate(rows_of_groups(np.where(evidence.is_counted, labels, -1), count)):
        signs = []
        if summary.contamination is not None and summary.contamination[row] >= GRADE_LIMITS["medium"][1]:
            signs.append("markers")
        if len(contigs) and has_signatures(evidence.counts):
            chosen = _sample(evidence, contigs)
            counts = evidence.take(chosen).counts
            assert counts is not None
            signatures, variances = axes.signatures(counts), axes.variances(lengths[chosen])
            if mixed_by_composition(signatures, variances, lengths[chosen]):
                signs.append("composition")
            weights = lengths[chosen] / lengths[chosen].sum()
            centres[row] = weights @ signatures
            errors[row] = weights**2 @ (variances - axes.lasting).sum(axis=1)
        if evidence.depth is not None:
            known = contigs[~np.isnan(evidence.depth[contigs, 0])]
            if len(known) and mixed_by_depth(evidence.depth[known], lengths[known]):
                signs.append("depth")
        if signs and not eukaryotes[row]:
            warnings[row].append(f"{MIXTURE} by its {' and '.join(signs)}")
        if summary.depth is not None and not (summary.depth[row] > 0).any():
            warnings[row].append(NO_DEPTH)
    for row, partners in enumerate(_parts(summary, markers, centres, errors)):
        if partners:
            names = ", ".join(summary.names[other] for other in partners[:_PARTNERS_NAMED])
            rest = len(partners) - _PARTNERS_NAMED
            warnings[row].append(f"{PARTS} {names}" + (f" and {rest} more" if rest > 0 else ""))
    return warnings


def _sample(evidence: Evidence, contigs: Integers) -> Integers:
    """Evenly by name, so that the order of the input does not matter."""
    ordered = sorted(contigs.tolist(), key=lambda contig: evidence.names[contig])
    return np.array(ordered[:: -(-len(ordered) // _MOST_CONTIGS)])


def _eukaryotes(summary: Summary, markers: BinMarkers | None) -> Flags:
    """They have many of the archaea's genes, spread thinly over a large genome."""
    found = np.zeros(len(summary.names), np.bool_)
    if summary.lineages is not None:
        found |= np.array(["Eukaryota" in "".join(lineage[:2]) for lineage in summary.lineages], np.bool_)
    if markers is not None and markers.marker_set.name != CUSTOM_SET and summary.sizes is not None:
        archaeal = (markers.copies > 0)[:, markers.marker_set.archaeal].sum(axis=1)
        families = (markers.copies > 0).sum(axis=1)
        found |= (
            (summary.sizes >= _EUKARYOTE_SIZE)
            & (archaeal >= np.maximum(_EUKARYOTE_GENES, families / 3))
            & (markers.copies.sum(axis=1) < _EUKARYOTE_GENES_A_MEGABASE * summary.sizes / 1e6)
        )
    return found


def _parts(summary: Summary, markers: BinMarkers | None, centres: Floats, errors: Floats) -> list[list[int]]:
    """For each bin, the others that are alike in composition and depth, and repeat few of its markers."""
    first, second, distances = _close_pairs(centres, errors)
    kept = distances < _PARTS
    if markers is not None:
        one, other, joined = (
            bin_quality(copies, markers.marker_set)
            for copies in (
                markers.copies[first],
                markers.copies[second],
                markers.copies[first] + markers.copies[second],
            )
        )
        # Two genomes would have this share of the markers in common.
        expected = one.completeness * other.completeness
        repeated = joined.contamination - one.contamination - other.contamination
        kept = np.where(expected > 0.1, repeated < expected / 4, kept & (repeated < 0.05))
    if summary.depth is not None:
        kept &= ~(depth_difference(summary.depth[first], summary.depth[second]) > _SAME_DEPTH)
    partners: list[set[int]] = [set() for _ in summary.names]
    for row, partner in zip(first[kept].tolist(), second[kept].tolist(), strict=True):
        partners[row].add(partner)
        partners[partner].add(row)
    return [sorted(rows) for rows in partners]


def _close_pairs(centres: Floats, errors: Floats) -> tuple[Integers, Integers, Floats]:
    """Each bin with a few near ones, and their squared distance less what chance adds to it."""
    rows = np.flatnonzero(errors < _COMPLEMENTARY_PARTS)  # a few short contigs could be part of anything
    centres, own = centres[rows], (centres[rows] ** 2).sum(axis=1) - errors[rows]
    pairs = [(rows[:0], rows[:0], own[:0])]
    for part in slices(len(rows), 256):
        distances = own[part, None] + own - 2 * centres[part] @ centres.T
        np.fill_diagonal(distances[:, part], np.inf)
        nearest = np.argpartition(distances, min(_CANDIDATES, len(rows) - 1), axis=1)[:, :_CANDIDATES]
        least = np.take_along_axis(distances, nearest, axis=1)
        close = least < _COMPLEMENTARY_PARTS
        pairs.append((rows[part][np.nonzero(close)[0]], rows[nearest[close]], least[close]))
    first, second, found = map(np.concatenate, zip(*pairs, strict=True))
    return first, second, found
