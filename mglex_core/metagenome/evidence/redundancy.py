"""Recognising a file that joins the assemblies of several samples.

One assembly holds each stretch of a genome about once. Joined assemblies hold it once for each sample that
has the genome, in contigs whose names begin differently.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Integers, positions
from mglex_core.io.fasta import Sequences
from mglex_core.limits import MAX_SAMPLES
from mglex_core.metagenome.bases import reverse_complement

# The words that follow this motif, one in about 2 kb, stand for the sequence. Its copies have the same.
_MOTIF, _WORD = b"ATCAGC", 26
_LEAST_SHARED = 0.05  # of the words; unrelated genomes share next to none
_LEAST_WORDS = 20
_MOST_WITHIN = 0.2  # of the repeated words may stay within one sample, as repeats and strains do


@dataclass(frozen=True)
class Joining:
    separator: str
    shared: float  # the share of the sequence that another sample has too


def split_names(names: list[str], separator: str) -> tuple[list[str], Integers]:
    """The samples' names, and the sample of each contig."""
    prefixes = [name.partition(separator)[0] for name in names]
    samples = sorted(set(prefixes))
    return samples, positions(prefixes, samples)


def find_joining(names: list[str], assembly: Iterable[Sequences]) -> Joining | None:
    """Of the separators that part the copies, the one with the fewest samples. Most names have none."""
    splits = sorted(_possible_splits(names), key=lambda split: split[1].max())
    if not splits:
        return None
    words, contigs = _sampled_words(assembly)
    repeated = len(words) - len(np.unique(words))
    for separator, samples in splits:
        within = len(words) - len(np.unique(words * MAX_SAMPLES + samples[contigs]))
        between = repeated - within
        if between >= max(_LEAST_SHARED * len(words), _LEAST_WORDS) and within <= _MOST_WITHIN * repeated:
            return Joining(separator, between / len(words))
    return None


def _possible_splits(names: list[str]) -> Iterator[tuple[str, Integers]]:
    """As in S1:c7, gut_1_k141_7 and Vamb's S1C7: a mark, a mark with its word, or a word after a number."""
    first = names[0][1:] if names else ""
    found = (re.findall(pattern, first) for pattern in (r"[\W_]", r"[\W_]+[A-Za-z]+", r"(?<=\d)[A-Za-z]+"))
    for separator in dict.fromkeys(text for texts in found for text in texts):
        if all(name.find(separator) > 0 for name in names):
            samples, numbers = split_names(names, separator)
            if 2 <= len(samples) <= min(len(names) // 2, MAX_SAMPLES):
                yield separator, numbers


def _sampled_words(assembly: Iterable[Sequences]) -> tuple[Integers, Integers]:
    """The number of each word, and its contig. A word counts once a contig."""
    pattern = re.compile(_MOTIF + b"([ACGT]{%d})" % _WORD)
    numbers: dict[bytes, int] = {}
    words: list[int] = []
    counts = []
    for batch in assembly:
        for bases in map(bytes.upper, batch.bases):
            found = {*pattern.findall(bases), *pattern.findall(reverse_complement(bases))}
            words += (numbers.setdefault(word, len(numbers)) for word in found)
            counts.append(len(found))
    return np.array(words, np.int64), np.repeat(np.arange(len(counts)), counts)
