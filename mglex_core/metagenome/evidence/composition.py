"""Counts of strand-merged k-mers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from mglex_core.arrays import Bytes, Floats, Integers
from mglex_core.io.fasta import Sequences
from mglex_core.jit import kernel
from mglex_core.metagenome.bases import reverse_complement

MIN_KMER, MAX_KMER, DEFAULT_KMER = 2, 6, 5

AMBIGUOUS = 4
BASE_CODES = np.full(256, AMBIGUOUS, np.uint8)
BASE_CODES[list(b"ACGTUacgtu")] = [0, 1, 2, 3, 3] * 2


@dataclass(frozen=True)
class Composition:
    names: list[str]
    lengths: Integers
    kmer: int
    counts: Integers  # (contigs, strand-merged k-mers), in the smallest type that holds them


@cache
def kmer_names(kmer: int) -> list[str]:
    """The columns: of each k-mer and its reverse complement the one that sorts first, in order."""
    return sorted(set(_merged_words(kmer)))


def kmer_size(counts: Integers | Floats) -> int:
    return next(kmer for kmer in range(MIN_KMER, MAX_KMER + 1) if len(kmer_names(kmer)) == counts.shape[1])


@cache
def kmer_columns(kmer: int) -> Integers:
    """The column of each of the 4^k words, numbered in base 4."""
    return np.searchsorted(kmer_names(kmer), _merged_words(kmer))


def count_kmers(sequences: Sequences, kmer: int) -> Composition:
    """No k-mer spans an ambiguous base, and letter case is ignored."""
    lengths = sequences.lengths
    counts = np.zeros((len(lengths), len(kmer_names(kmer))), np.uint32)
    bases = np.frombuffer(b"".join(sequences.bases), np.uint8)
    _count(bases, np.cumsum(lengths), BASE_CODES, kmer, kmer_columns(kmer).astype(np.uint16), counts)
    return Composition(sequences.names, lengths, kmer, compact(counts))


def compact(counts: Integers) -> Integers:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


def join_compositions(parts: Iterable[Composition], kmer: int) -> Composition:
    names: list[str] = []
    lengths: list[Integers] = [np.zeros(0, np.int64)]
    counts = np.zeros((0, len(kmer_names(kmer))), np.uint8)
    for part in parts:
        # Grown in place, since joining the parts at the end would hold the largest array of a run twice.
        counts = counts.astype(np.promote_types(counts.dtype, part.counts.dtype), copy=False)
        filled = len(counts)
        counts.resize((filled + len(part.counts), counts.shape[1]), refcheck=False)
        counts[filled:] = part.counts
        names += part.names
        lengths.append(part.lengths)
    return Composition(names, np.concatenate(lengths), kmer, counts)


def gc_content(counts: Integers) -> Floats:
    """The share of G and C among the bases of each contig's k-mers; NaN where it has none."""
    kmer = kmer_size(counts)
    share = np.array([(name.count("G") + name.count("C")) / kmer for name in kmer_names(kmer)])
    total = counts.sum(axis=1, dtype=np.float64)
    content: Floats = np.einsum("ck,k->c", counts, share) / np.where(total > 0, total, np.nan)
    return content


def _merged_words(kmer: int) -> list[str]:
    words = map(bytes, product(b"ACGT", repeat=kmer))
    return [min(word, reverse_complement(word)).decode() for word in words]


@kernel
def _count(
    bases: Bytes, ends: Integers, codes: Bytes, kmer: int, columns: Integers, counts: Integers
) -> None:
    mask = np.uint64(4**kmer - 1)
    start = 0
    for contig in range(len(ends)):
        row = counts[contig]
        word = np.uint64(0)
        missing = kmer - 1
        for base in bases[start : ends[contig]]:
            code = codes[base]
            word = ((word << np.uint64(2)) | np.uint64(code)) & mask
            if code == AMBIGUOUS:
                missing = kmer - 1
            elif missing:
                missing -= 1
            else:
                row[columns[word]] += 1
        start = ends[contig]
