"""How abundant each genome is, and how many read pairs fall where on its contigs."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.simulation.assembly import Layout
from mglex_core.metagenome.simulation.community import Community
from mglex_core.metagenome.simulation.genomes import Genome

_TILE = 1_000
_LONGEST_REPEAT, _MOST_COPIES = 5_000, 7


@dataclass(frozen=True)
class Tiles:
    """Contigs cut into stretches of about a kilobase, each with one rate of reads."""

    starts: Integers  # on the genome
    lengths: Integers
    contigs: Integers
    first: Integers  # the first tile of each contig
    gc: Floats  # less the genome's mean
    near_origin: Floats  # 1 at the origin of replication, 0 at the terminus
    copies: Floats


def genome_depths(sizes: Integers, community: Community, random: np.random.Generator) -> Floats:
    """Mean depths, shape (genomes, samples). Every sample has the same number of reads."""
    shape = len(sizes), community.samples
    depths = random.lognormal(0, community.abundance_spread, (len(sizes), 1))
    depths = depths * random.lognormal(0, community.sample_spread, shape)
    for sample in range(1, community.samples):
        growing = random.choice(len(sizes), round(community.growing * len(sizes)), replace=False)
        depths[growing, sample] *= 2 ** random.uniform(1, community.max_doublings, len(growing))
    present = random.random(shape) >= community.absent
    # A genome that is in no sample could not have been assembled, and no sample is empty.
    present[np.arange(len(sizes)), depths.argmax(axis=1)] |= ~present.any(axis=1)
    present[depths.argmax(axis=0), np.arange(community.samples)] |= ~present.any(axis=0)
    depths *= present
    scaled: Floats = depths * community.depth / np.average(depths, axis=0, weights=sizes)
    return scaled


def make_tiles(genome: Genome, layout: Layout, community: Community, random: np.random.Generator) -> Tiles:
    """The layout must have a contig."""
    counts = np.maximum(layout.lengths // _TILE, 1)
    contigs = np.repeat(np.arange(len(counts)), counts)
    first = np.cumsum(counts) - counts
    steps = np.arange(len(contigs)) - first[contigs] + np.array([[0], [1]])
    starts, ends = layout.starts[contigs] + steps * layout.lengths[contigs] // counts[contigs]

    is_gc = np.append((genome.bases & 3) == 3, False)  # of the letters ACGNT, only C and G end in these bits
    gc = np.add.reduceat(is_gc, np.c_[starts, ends].ravel(), dtype=np.uint16)[::2] / (ends - starts)
    near_origin = np.abs((starts + ends) / len(genome.bases) - 1)
    is_repeat = (layout.lengths < _LONGEST_REPEAT) & (random.random(len(counts)) < community.repeats)
    copies = np.where(is_repeat, np.minimum(1.0 + random.geometric(0.5, len(counts)), _MOST_COPIES), 1)
    return Tiles(starts, ends - starts, contigs, first, gc - gc.mean(), near_origin, copies[contigs])


def count_pairs(
    tiles: Tiles, depth: float, gc_slope: float, community: Community, random: np.random.Generator
) -> Integers:
    """The read pairs of one sample on each tile."""
    replication = random.uniform(0, np.log(community.peak_to_trough))
    lengths = np.add.reduceat(tiles.lengths, tiles.first)
    noise = random.normal(0, community.depth_noise, len(lengths)) * (_TILE / lengths) ** 0.25
    bias = np.exp(replication * tiles.near_origin + gc_slope * tiles.gc)
    rates = (
        depth * bias / np.average(bias, weights=tiles.lengths) * tiles.copies * np.exp(noise)[tiles.contigs]
    )
    return np.asarray(random.poisson(rates * tiles.lengths / (2 * community.read_length)))


def contig_depths(tiles: Tiles, pairs: Integers, read_length: int) -> tuple[Floats, Floats]:
    """The mean and the variance of depth along each contig."""
    bases = pairs * (2.0 * read_length)
    lengths = np.add.reduceat(tiles.lengths, tiles.first)
    mean = np.add.reduceat(bases, tiles.first) / lengths
    between_tiles = (bases / tiles.lengths - mean[tiles.contigs]) ** 2 * tiles.lengths
    within_tiles = bases * np.maximum(1 - 2 * read_length / tiles.lengths, 0)
    return mean, np.add.reduceat(between_tiles + within_tiles, tiles.first) / lengths
