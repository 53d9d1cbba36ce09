"""Cutting a genome into the contigs that an assembler might give."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Bytes, Flags, Integers
from mglex_core.metagenome.bases import COMPLEMENT, reverse_complement
from mglex_core.metagenome.simulation.community import Community
from mglex_core.metagenome.simulation.genomes import Genome

# For each kind of assembly: the length of its reads, and the share of a read that need not overlap the next.
_READS = {"short-read": (150, 0.6), "long-read": (8_000, 0.7)}


@dataclass(frozen=True)
class Layout:
    """A genome's contigs, in their order along it."""

    starts: Integers
    ends: Integers
    reverse: Flags

    @property
    def lengths(self) -> Integers:
        return self.ends - self.starts


def assemble(genome: Genome, total_depth: float, community: Community, random: np.random.Generator) -> Layout:
    """Contigs of a genome that has this depth in all samples together."""
    usual = community.usual_contig_length
    replicon_starts = np.r_[0, genome.ends[:-1]]
    if community.assembly == "pieces":
        replicons = zip(replicon_starts, genome.ends, strict=True)
        starts = np.concatenate([np.arange(start, end - usual + 1, usual) for start, end in replicons])
        ends = starts + usual
    else:
        mean = 1 / (1 / (usual * random.lognormal(-0.08, 0.4)) + _gaps_per_base(total_depth, community))
        edges = np.unique(np.r_[0, genome.ends, _breaks(len(genome.bases), mean, random)])
        keep = np.diff(edges) >= community.min_contig_length
        starts, ends = edges[:-1][keep], edges[1:][keep]
    if 0 < community.contigs_per_genome < len(starts):
        chosen = np.sort(random.choice(len(starts), community.contigs_per_genome, replace=False))
        starts, ends = starts[chosen], ends[chosen]
    return Layout(starts, ends, random.random(len(starts)) < 0.5)


def contig_sequences(genome: Genome, layout: Layout) -> list[bytes]:
    text = genome.bases.tobytes()
    pieces = zip(layout.starts.tolist(), layout.ends.tolist(), layout.reverse.tolist(), strict=True)
    return [
        reverse_complement(text[start:end]) if reverse else text[start:end] for start, end, reverse in pieces
    ]


def complement(bases: Bytes) -> Bytes:
    return np.frombuffer(COMPLEMENT, np.uint8)[bases]


def _gaps_per_base(depth: float, community: Community) -> float:
    """Lander and Waterman's rate of places where no read overlaps the next."""
    read_length, free_share = _READS[community.assembly]
    return float(1 / (read_length * np.expm1(min(free_share * depth, 100) + 1e-9) / (depth + 1e-9)))


def _breaks(size: int, mean_length: float, random: np.random.Generator) -> Integers:
    """Breaks cluster, so there are more short contigs and more long ones than chance alone would give."""
    count = int(2 * size / mean_length) + 20
    lengths = random.exponential(mean_length, count) * random.lognormal(-0.125, 0.5, count)
    places = np.cumsum(lengths).astype(np.int64)
    return places[places < size]
