"""Random genomes, and reads of them whose places are known."""

import numpy as np

LETTERS = np.array(list("ACGT"))


def genome(length, seed):
    return "".join(np.random.default_rng(seed).choice(LETTERS, length))


def reverse(bases):
    return bases.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def mutated(bases, rate, rng, gaps=0.0):
    """`gaps` is the share of the errors that are insertions and deletions."""
    letters = list(bases)
    for place in np.flatnonzero(rng.random(len(bases)) < rate):
        other = rng.choice(LETTERS[letters[place] != LETTERS])
        letters[place] = rng.choice(["", letters[place] + other]) if rng.random() < gaps else other
    return "".join(letters)


def sequenced(bases, depth, length, rate=0.0, gaps=0.0, seed=0):
    """Reads of either strand, and their true depth at each base."""
    rng, reads, depths = np.random.default_rng(seed), [], np.zeros(len(bases))
    for start in rng.integers(len(bases) - length + 1, size=int(depth * len(bases) / length)):
        read = mutated(bases[start : start + length], rate, rng, gaps)
        reads.append(reverse(read) if rng.random() < 0.5 else read)
        depths[start : start + length] += 1
    return reads, depths


def fasta(sequences):
    named = sequences.items() if isinstance(sequences, dict) else enumerate(sequences)
    return "".join(f">{name}\n{bases}\n" for name, bases in named)


def fastq(reads, name="r{}", qualities="I"):
    return "".join(
        f"@{name.format(number)}\n{read}\n+\n{(qualities * len(read))[: len(read)]}\n"
        for number, read in enumerate(reads)
    )
