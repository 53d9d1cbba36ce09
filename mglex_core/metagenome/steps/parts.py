"""The assemblies that were joined into one file, told apart by their contigs' names."""

import numpy as np

from mglex_core.arrays import Integers, positions
from mglex_core.errors import InputError, StrPath
from mglex_core.limits import MAX_SAMPLES, check_limit


def parts_of(names: list[str], split_by: str | None, path: StrPath) -> Integers:
    """The number of each contig's assembly."""
    if split_by is None:
        return np.zeros(len(names), np.int64)
    for name in names:
        if not split_by or split_by not in name:
            remedy = "give --split-by the text that ends the sample's name in every contig's"
            raise InputError(f"contig {name!r} has no {split_by!r} in its name", remedy, path)
    prefixes = [name.partition(split_by)[0] for name in names]
    samples = sorted(set(prefixes))
    check_limit(len(samples), MAX_SAMPLES, "samples in the contigs' names", path)
    return positions(prefixes, samples)
