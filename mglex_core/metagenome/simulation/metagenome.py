"""A whole simulated community. It holds no sequence: each genome is made again whenever it is needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.simulation.assembly import Layout, assemble, contig_sequences
from mglex_core.metagenome.simulation.community import MAX_GENOME_SIZE, Community
from mglex_core.metagenome.simulation.depth import (
    Tiles,
    contig_depths,
    count_pairs,
    genome_depths,
    make_tiles,
)
from mglex_core.metagenome.simulation.genomes import Genome, make_strain, related_traits, synthesize
from mglex_core.metagenome.simulation.marker_genes import with_marker_genes
from mglex_core.metagenome.simulation.pairs import ReadPairs, draw_pairs
from mglex_core.metagenome.simulation.streams import Step, stream

_SMALLEST_GENOME = 1_000


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    make: Callable[[], Genome]
    species: int | None = None  # the number of the synthetic genome that it is, or is a strain of


@dataclass(frozen=True)
class Contigs:
    """The contigs of one genome."""

    bases: list[bytes]
    depth: Floats  # (contigs, samples)
    variance: Floats


class Metagenome:
    def __init__(
        self, community: Community, given: Sequence[Member], seed: int, markers: Sequence[Floats] = ()
    ) -> None:
        """`markers` are the emissions of profiles, of which each synthetic genome gets a gene."""
        self._community, self._seed, self._markers = community, seed, markers
        self.members = [*given, *self._synthetic_members()]
        self.members += self._strains(self.members)
        self.sizes = np.array([member.size for member in self.members])
        random = stream(seed, Step.ABUNDANCE)
        self.depths = genome_depths(self.sizes, community, random)
        self._gc_slopes = random.normal(0, community.gc_bias, community.samples)

    def contigs(self, member: int) -> Contigs:
        genome, layout, tiles = self._assemble(member)
        depth, variance = np.zeros((2, len(layout.starts), self._community.samples), np.float32)
        if tiles is not None:
            for sample in range(self._community.samples):
                counts = self._count_pairs(member, sample, tiles)
                depth[:, sample], variance[:, sample] = contig_depths(
                    tiles, counts, self._community.read_length
                )
        return Contigs(contig_sequences(genome, layout), depth, variance)

    def pairs(self, member: int, sample: int, numbers: Integers) -> Iterator[ReadPairs]:
        """The pairs that `contigs` counted. `numbers` are those of the member's contigs in the assembly."""
        genome, layout, tiles = self._assemble(member)
        if tiles is not None:
            counts = self._count_pairs(member, sample, tiles)
            random = stream(self._seed, Step.READS, member, sample)
            for pairs in draw_pairs(genome, layout, tiles, counts, self._community, random):
                yield replace(pairs, contigs=np.where(pairs.contigs < 0, -1, numbers[pairs.contigs]))

    def shuffle(self, first_member: int, contigs: int) -> Integers:
        """An order for the contigs of some members, so that neither name nor place gives the truth away."""
        return stream(self._seed, Step.ORDER, first_member).permutation(contigs)

    def _assemble(self, member: int) -> tuple[Genome, Layout, Tiles | None]:
        genome, random = self.members[member].make(), stream(self._seed, Step.ASSEMBLY, member)
        layout = assemble(genome, self.depths[member].sum(), self._community, random)
        tiles = make_tiles(genome, layout, self._community, random) if len(layout.starts) else None
        # Last, so that the contigs and depths are those of the same community without markers.
        if self._markers and (species := self.members[member].species) is not None:
            genome = with_marker_genes(genome, self._markers, stream(self._seed, Step.MARKERS, species))
        return genome, layout, tiles

    def _count_pairs(self, member: int, sample: int, tiles: Tiles) -> Integers:
        random = stream(self._seed, Step.DEPTH, member, sample)
        depth, gc_slope = self.depths[member, sample], self._gc_slopes[sample]
        return count_pairs(tiles, depth, gc_slope, self._community, random)

    def _synthetic_members(self) -> Iterator[Member]:
        groups = self._community.synthetic
        plans = [(group, number) for group in groups for number in range(group.count)]
        traits = related_traits(len(plans), stream(self._seed, Step.TRAITS))
        random = stream(self._seed, Step.SIZES)
        for index, (group, number) in enumerate(plans):
            size = group.size * random.lognormal(-(group.size_spread**2) / 2, group.size_spread)
            size = min(max(round(size), _SMALLEST_GENOME), MAX_GENOME_SIZE)
            make = partial(self._synthesize, traits[index], size, index)
            yield Member(f"{group.name}_{number + 1}", size, make, index)

    def _synthesize(self, traits: Floats, size: int, index: int) -> Genome:
        return synthesize(traits, size, stream(self._seed, Step.SEQUENCE, index))

    def _strains(self, species: list[Member]) -> list[Member]:
        """Every species gets a second strain before any gets a third."""
        order = stream(self._seed, Step.STRAINS).permutation(len(species))
        strains = []
        for index in range(self._community.strains):
            lap, place = divmod(index, len(species))
            parent = species[order[place]]
            make = partial(self._make_strain, parent, index)
            strains.append(Member(f"{parent.name}_strain_{lap + 2}", parent.size, make, parent.species))
        return strains

    def _make_strain(self, parent: Member, index: int) -> Genome:
        random = stream(self._seed, Step.MUTATIONS, index)
        return make_strain(parent.make(), self._community.strain_identity, random)
