"""Where a genome has CpGs or other motifs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from mglex_core.arrays import Bytes, Integers
from mglex_core.errors import StrPath
from mglex_core.io.fasta import read_fasta
from mglex_core.io.regions import MAX_POSITION, places_of
from mglex_core.io.tables import Table, is_number
from mglex_core.io.text import open_text
from mglex_core.methylation.calling.motifs import CPG, Motif


@dataclass(frozen=True)
class Reference:
    chroms: list[str]
    lengths: Integers  # 0 for a chromosome that the file lacks
    places: list[Integers]  # for each motif, those of its sites
    strands: list[Bytes]  # for each site, as `Motif.find` gives them


def read_reference(fasta: StrPath, motifs: Sequence[Motif], chroms: Sequence[str] | None = None) -> Reference:
    """The sites of the given chromosomes, or of all."""
    wanted = None if chroms is None else set(chroms)
    lengths: dict[str, int] = {}
    found: dict[str, list[tuple[Integers, Bytes]]] = {}
    for batch in read_fasta(fasta):
        for name, bases in zip(batch.names, batch.bases, strict=True):
            if wanted is None or name in wanted:
                found[name], lengths[name] = [motif.find(bases) for motif in motifs], len(bases)
    names = list(lengths if chroms is None else chroms)
    places: list[list[Integers]] = [[np.empty(0, np.int64)] for _ in motifs]
    strands: list[list[Bytes]] = [[np.empty(0, np.uint8)] for _ in motifs]
    for number, name in enumerate(names):
        for motif, (sites, bits) in enumerate(found.pop(name, [])):
            places[motif].append(sites + (number << 32))
            strands[motif].append(bits)
    sizes = np.array([lengths.get(name, 0) for name in names], np.int64)
    return Reference(names, sizes, list(map(np.concatenate, places)), list(map(np.concatenate, strands)))


def read_cpgs_or_list(path: StrPath) -> Reference:
    """From FASTA, or from csmFinder's list: a chromosome and the 1-based position of a forward-strand C."""
    with open_text(path) as handle:
        if handle.read(4096).lstrip().startswith(">"):
            return read_reference(path, [CPG])
    table = Table(path)
    if table.width != 2:
        raise table.error(
            "this is neither FASTA nor a list of CpGs in two columns", "give the genome as FASTA"
        )
    rows = table.read(header=not is_number(table.first_row[1]))
    names = rows.names(0).unique(maintain_order=True).to_list()
    numbers = rows.names(0).cast(pl.Enum(names)).to_physical().to_numpy()
    places = places_of(numbers, rows.integers([1], "position", 1, MAX_POSITION)[:, 0] - 1)
    places = np.unique(places)
    return Reference(names, np.full(len(names), MAX_POSITION), [places], [np.full(len(places), 3, np.uint8)])
