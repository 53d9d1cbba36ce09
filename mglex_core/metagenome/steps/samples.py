"""Which sample each contig was assembled from."""

from dataclasses import dataclass

import numpy as np

from mglex_core.arrays import Integers
from mglex_core.errors import InputError, StrPath, UsageError
from mglex_core.io.fasta import read_fasta
from mglex_core.limits import MAX_SAMPLES, check_limit
from mglex_core.metagenome.evidence.redundancy import find_joining, split_names
from mglex_core.progress import log


@dataclass(frozen=True)
class Splitting:
    """With neither option, joined assemblies are recognised by their repeated sequence."""

    split_by: str | None = None
    no_split: bool = False

    def __post_init__(self) -> None:
        if self.split_by == "":
            raise UsageError("--split-by needs the text that ends a sample's name")
        if self.split_by is not None and self.no_split:
            raise UsageError("give --split-by or --no-split, not both")


def assembly_samples(names: list[str], contigs: StrPath, options: Splitting) -> tuple[list[str], Integers]:
    """The samples of joined assemblies, and that of each contig. A single assembly has one, with no name."""
    if options.split_by is not None:
        for name in names:
            if options.split_by not in name:
                problem = f"contig {name!r} has no {options.split_by!r} in its name"
                remedy = "set --split-by to the text that ends the sample's name in every contig's"
                raise InputError(problem, remedy, contigs)
        samples, numbers = split_names(names, options.split_by)
        check_limit(len(samples), MAX_SAMPLES, "samples in the contigs' names", contigs)
        log.info(f"samples in the contigs' names: {len(samples):,}, such as {next(iter(samples), '')!r}")
        return samples, numbers
    if options.no_split or not (joining := find_joining(names, read_fasta(contigs))):
        return [""], np.zeros(len(names), np.int64)
    samples, numbers = split_names(names, joining.separator)
    log.warning(
        f"the contigs are {len(samples):,} joined assemblies, such as {samples[0]!r}, that repeat "
        f"{joining.shared:.0%} of the sequence; each is taken alone, "
        f"as with --split-by {joining.separator!r}"
    )
    return samples, numbers
