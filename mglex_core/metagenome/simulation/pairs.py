"""Read pairs, and their true alignments to the contigs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mglex_core.arrays import Bytes, Flags, Integers
from mglex_core.metagenome.simulation.assembly import Layout, complement
from mglex_core.metagenome.simulation.community import Community
from mglex_core.metagenome.simulation.depth import Tiles
from mglex_core.metagenome.simulation.genomes import LETTERS, Genome
from mglex_core.parallel import slices

_BASES_AT_ONCE = 1 << 23
_INSERT_SPREAD = 0.1
_SHORTEST_ALIGNMENT = 30


@dataclass(frozen=True)
class ReadPairs:
    """Arrays of shape (pairs, 2), for the first read and the second."""

    contigs: Integers  # -1 where the read is on none
    starts: Integers  # 0-based
    clipped: Integers  # bases before the aligned ones
    aligned: Integers
    reverse: Flags
    mismatches: Integers
    bases: Bytes  # (pairs, 2, read length), on the contig's strand


def draw_pairs(
    genome: Genome,
    layout: Layout,
    tiles: Tiles,
    counts: Integers,
    community: Community,
    random: np.random.Generator,
) -> Iterator[ReadPairs]:
    """Fragments lie on the genome, so mates can fall on neighbouring contigs and reads over their ends."""
    length = community.read_length
    if len(genome.bases) < length:
        return
    last_pairs = np.cumsum(counts)
    for part in slices(int(last_pairs[-1]), _BASES_AT_ONCE // (2 * length)):
        tile = np.searchsorted(last_pairs, np.arange(part.start, part.stop), side="right")
        middles = tiles.starts[tile] + random.integers(tiles.lengths[tile])
        inserts = community.insert_size * random.normal(1, _INSERT_SPREAD, len(tile))
        halves = np.maximum(inserts, length).astype(np.int64) // 2
        starts = np.c_[middles - halves, middles + halves + length % 2 - length]
        yield _align(genome, layout, starts.clip(0, len(genome.bases) - length), community, random)


def _align(
    genome: Genome, layout: Layout, starts: Integers, community: Community, random: np.random.Generator
) -> ReadPairs:
    """`starts` has shape (pairs, 2): on the genome, the forward read and then the reverse one."""
    length = community.read_length
    before = np.maximum(np.searchsorted(layout.starts, starts + length // 2, side="right") - 1, 0)
    after = np.minimum(before + 1, len(layout.starts) - 1)
    overlap_before, overlap_after = (
        np.minimum(starts + length, layout.ends[contig]) - np.maximum(starts, layout.starts[contig])
        for contig in (before, after)
    )
    contigs = np.where(overlap_after > overlap_before, after, before)
    aligned = np.maximum(overlap_before, overlap_after)
    flipped = layout.reverse[contigs]
    offsets = np.where(flipped, layout.ends[contigs] - starts - length, starts - layout.starts[contigs])
    clipped = np.maximum(-offsets, 0)

    bases = sliding_window_view(genome.bases, length)[starts]
    mapped = aligned >= _SHORTEST_ALIGNMENT
    reverse = flipped ^ np.array([False, True])
    turned = np.where(mapped, flipped, np.array([False, True]))  # an unmapped read is stored as sequenced
    bases[turned] = complement(bases[turned][:, ::-1])

    errors = random.choice(bases.size, random.binomial(bases.size, community.error_rate), replace=False)
    flat = bases.reshape(-1)
    flat[errors] = LETTERS[(np.searchsorted(LETTERS, flat[errors]) + random.integers(1, 4, len(errors))) % 4]
    read, place = np.divmod(errors, length)
    place -= clipped.ravel()[read]
    counted = (place >= 0) & (place < aligned.ravel()[read])
    mismatches = np.bincount(read[counted], minlength=starts.size).reshape(-1, 2)

    first_read = random.integers(2, size=(len(starts), 1))
    rows, order = np.arange(len(starts))[:, None], first_read ^ np.array([0, 1])
    return ReadPairs(
        contigs=np.where(mapped, contigs, -1)[rows, order],
        starts=np.maximum(offsets, 0)[rows, order],
        clipped=clipped[rows, order],
        aligned=aligned[rows, order],
        reverse=(reverse & mapped)[rows, order],
        mismatches=mismatches[rows, order],
        bases=bases[rows, order],
    )
