"""Where a genome's CpGs are."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from mglex_core.arrays import Integers
from mglex_core.errors import StrPath
from mglex_core.io.fasta import read_fasta
from mglex_core.io.regions import MAX_POSITION, places_of
from mglex_core.io.sites import Cpgs
from mglex_core.io.tables import Table, is_number
from mglex_core.io.text import open_text

_LOWER_CASE = 0x20


def read_cpgs(fasta: StrPath, chroms: Sequence[str] | None = None) -> Cpgs:
    """Those of the given chromosomes, or of all."""
    wanted = None if chroms is None else set(chroms)
    lengths: dict[str, int] = {}
    sites: dict[str, Integers] = {}
    for batch in read_fasta(fasta):
        for name, bases in zip(batch.names, batch.bases, strict=True):
            if wanted is None or name in wanted:
                letters = np.frombuffer(bases, np.uint8)
                cytosines = np.flatnonzero(letters[:-1] | _LOWER_CASE == ord("c"))
                sites[name] = cytosines[letters[1:][cytosines] | _LOWER_CASE == ord("g")]
                lengths[name] = len(bases)
    names = list(lengths if chroms is None else chroms)
    places = [sites.pop(name) + (number << 32) for number, name in enumerate(names) if name in sites]
    sizes = np.array([lengths.get(name, 0) for name in names], np.int64)
    return Cpgs(names, sizes, np.concatenate([np.empty(0, np.int64), *places]))


def read_cpgs_or_list(path: StrPath) -> Cpgs:
    """From FASTA, or from csmFinder's list: a chromosome and the 1-based position of a forward-strand C."""
    with open_text(path) as handle:
        if handle.read(4096).lstrip().startswith(">"):
            return read_cpgs(path)
    table = Table(path)
    if table.width != 2:
        raise table.error(
            "this is neither FASTA nor a list of CpGs in two columns", "give the genome as FASTA"
        )
    rows = table.read(header=not is_number(table.first_row[1]))
    names = rows.names(0).unique(maintain_order=True).to_list()
    numbers = rows.names(0).cast(pl.Enum(names)).to_physical().to_numpy()
    places = places_of(numbers, rows.integers([1], "position", 1, MAX_POSITION)[:, 0] - 1)
    return Cpgs(names, np.full(len(names), MAX_POSITION), np.unique(places))
