"""A contig's composition as a few numbers, on axes along which genomes differ and their parts do not."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.evidence.composition import kmer_columns, kmer_names, kmer_size

SIGNATURE_KMER = 4


@dataclass(frozen=True)
class GenomeAxes:
    """In a genome, contigs of L kb vary along an axis by `lasting + fading / L`."""

    loadings: Floats  # (tetranucleotides, axes)
    lasting: Floats
    fading: Floats

    def signatures(self, counts: Integers) -> Floats:
        return tetranucleotide_roots(counts) @ self.loadings.astype(np.float32)

    def variances(self, lengths: Integers | Floats) -> Floats:
        variances: Floats = self.lasting + self.fading * 1000 / np.maximum(lengths, 1)[:, None]
        return variances


def has_signatures(counts: Integers | None) -> bool:
    return counts is not None and kmer_size(counts) >= SIGNATURE_KMER


def tetranucleotide_roots(counts: Integers) -> Floats:
    """The roots of the shares, whose noise is alike for rare and common words."""
    roots = np.sqrt(counts.astype(np.float32) @ _folding(kmer_size(counts)) + np.float32(3 / 8))
    roots /= np.sqrt(np.einsum("ck,ck->c", roots, roots))[:, None]
    return roots


@cache
def _folding(kmer: int) -> Floats:
    """A k-mer counts half for the tetranucleotide that starts it on each strand."""
    folding = np.zeros((len(kmer_names(kmer)), len(kmer_names(SIGNATURE_KMER))), np.float32)
    starts = kmer_columns(SIGNATURE_KMER)[np.arange(4**kmer) // 4 ** (kmer - SIGNATURE_KMER)]
    np.add.at(folding, (kmer_columns(kmer), starts), 1)
    shares: Floats = folding / folding.sum(axis=1, keepdims=True)
    return shares
