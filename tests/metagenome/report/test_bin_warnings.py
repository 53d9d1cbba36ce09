from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mglex_core.arrays import weighted_median
from mglex_core.io.fasta import Sequences, read_fasta
from mglex_core.metagenome.bins import Bins
from mglex_core.metagenome.evidence.composition import count_kmers
from mglex_core.metagenome.evidence.genome_axes import tetranucleotide_roots
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.formats.composition import read_genome_axes
from mglex_core.metagenome.formats.marker_set import read_marker_set
from mglex_core.metagenome.report.bin_warnings import (
    EUKARYOTE,
    MIXTURE,
    NO_DEPTH,
    PARTS,
    BinMarkers,
    warn_of_bins,
)
from mglex_core.metagenome.report.summary import summarize_bins
from mglex_core.metagenome.simulation.genomes import related_traits, synthesize

SET = read_marker_set()
PIECES, LENGTH = 100, 8_000


def evidence_of(*genomes):
    pieces = [bases[at : at + LENGTH] for bases in genomes for at in range(0, PIECES * LENGTH, LENGTH)]
    names = [f"c{number}" for number in range(len(pieces))]
    counts = count_kmers(Sequences(names, names, pieces), 5).counts
    depth = np.random.default_rng(0).normal(20, 2, (len(names), 2))
    return Evidence(names, np.full(len(names), LENGTH), counts, depth, ["s", "t"], kmer=5)


@pytest.fixture(scope="module")
def two_genomes():
    random = np.random.default_rng(1)
    made = (synthesize(related_traits(1, random)[0], PIECES * LENGTH, random) for _ in range(2))
    return evidence_of(*(genome.bases.tobytes() for genome in made))


def warnings(evidence, bins, copies=None):
    """`bins` has a letter for each contig; `copies` is in the order of the bins' sizes."""
    summary, placements = summarize_bins(evidence, Bins(evidence.names[: len(bins)], list(bins)))
    markers = None if copies is None else BinMarkers(np.array(copies, np.int64), SET)
    found = warn_of_bins(evidence, placements.bins, summary, markers, read_genome_axes())
    return {name: "; ".join(own) for name, own in zip(summary.names, found, strict=True)}


def test_pure_bins_get_none(two_genomes):
    assert warnings(two_genomes, "a" * 100 + "b" * 100) == {"a": "", "b": ""}


def test_foreign_dna_without_markers(two_genomes):
    assert warnings(two_genomes, "a" * 130, [SET.bacterial]) == {"a": f"{MIXTURE} by its composition"}


@pytest.mark.parametrize(("contigs", "expected"), [(5, ""), (30, f"{MIXTURE} by its depth")])
def test_other_depths_but_not_a_few_repeats(two_genomes, contigs, expected):
    depth = two_genomes.depth.copy()
    depth[:contigs] *= 4
    assert warnings(replace(two_genomes, depth=depth), "a" * 100) == {"a": expected}


def test_parts_of_one_genome_unless_markers_or_depths_disagree(two_genomes):
    bins, half = "a" * 60 + "b" * 40, np.arange(len(SET.families)) % 2 == 0
    parts = {"a": f"{PARTS} b", "b": f"{PARTS} a"}
    assert warnings(two_genomes, bins) == parts
    assert warnings(two_genomes, bins, [SET.bacterial & half, SET.bacterial & ~half]) == parts
    assert not any(warnings(two_genomes, bins, [SET.bacterial & half] * 2).values())
    depth = two_genomes.depth.copy()
    depth[:60] *= 2
    assert not any(warnings(replace(two_genomes, depth=depth), bins).values())


def test_no_depth(two_genomes):
    assert warnings(replace(two_genomes, depth=0 * two_genomes.depth), "a" * 100) == {"a": NO_DEPTH}


@pytest.mark.parametrize(("size", "expected"), [(2_500_000, ""), (13_000_000, EUKARYOTE)])
def test_an_archaeons_genes_in_a_large_genome(size, expected):
    assert warnings(Evidence(["c"], np.array([size])), "a", [SET.archaeal]) == {"a": expected}


def test_real_genomes(public_data):
    def bases(name):
        return next(read_fasta(public_data / "genomes" / f"{name}.fna.gz")).bases[0]

    evidence = evidence_of(bases("Escherichia_coli_O157_H7_Sakai"), bases("Pseudomonas_aeruginosa_PAO1"))
    assert warnings(evidence, "a" * 100 + "b" * 100) == {"a": "", "b": ""}
    assert MIXTURE in warnings(evidence, "a" * 130)["a"]


def test_longer_words_fold_into_tetranucleotides():
    bases = np.random.default_rng(0).choice(np.frombuffer(b"AACGTT", np.uint8), 20_000).tobytes()
    four, *longer = (
        tetranucleotide_roots(count_kmers(Sequences(["c"], ["c"], [bases]), kmer).counts)
        for kmer in (4, 5, 6)
    )
    assert longer == [pytest.approx(four, rel=0.03)] * 2


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 5)), min_size=1))
def test_weighted_median_against_repeated_values(pairs):
    values, weights = np.array(pairs).T
    repeated = np.sort(np.repeat(values, weights))
    assert weighted_median(values, weights) == repeated[(len(repeated) - 1) // 2]
