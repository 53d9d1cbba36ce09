"""A taxonomy in NCBI's dump format: a folder with `nodes.dmp`, `names.dmp` and perhaps `merged.dmp`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from mglex_core.errors import InputError, StrPath
from mglex_core.io.tables import split_cells
from mglex_core.io.text import read_blocks
from mglex_core.limits import MAX_LINE_LENGTH
from mglex_core.metagenome.evidence.taxonomy import Lineage

# NCBI replaced "superkingdom" in 2025: by "domain", and for viruses by "acellular root".
TOP_RANKS = ("domain", "superkingdom", "acellular root")
LOWER_RANKS = ("phylum", "class", "order", "family", "genus", "species")
_DEEPEST = 500
_REMEDY = "give the unpacked folder of NCBI's taxdump.tar.gz"


def resolve_taxa(folder: StrPath, taxa: Iterable[int]) -> dict[int, Lineage]:
    """The names at the seven main ranks, for each taxon that the dump knows."""
    nodes_path, names_path, merged_path = (_member(folder, name) for name in ("nodes", "names", "merged"))
    if nodes_path is None or names_path is None:
        raise InputError("nodes.dmp and names.dmp are not both here", _REMEDY, folder)
    is_main = pl.col("4").is_in([*TOP_RANKS, *LOWER_RANKS])
    nodes = pl.concat(
        block.select(taxon="0", parent="2", main=is_main) for block in _blocks(nodes_path, 3, numbers=2)
    )
    if not nodes["main"].any():  # a home-made taxonomy without ranks
        nodes = nodes.with_columns(main=pl.col("taxon") != pl.col("parent"))
    current = {taxon: taxon for taxon in taxa}
    if merged_path is not None:
        for block in _blocks(merged_path, 3, numbers=2):
            if (block["4"] != "").any():
                raise InputError("this is not merged.dmp, which has two fields", _REMEDY, merged_path)
            current.update(block.filter(pl.col("0").is_in(list(current))).select("0", "2").iter_rows())
    ancestors = _ancestors(nodes, set(current.values()))
    wanted = (pl.col("6") == "scientific name") & pl.col("0").is_in(list(ancestors))
    names: dict[int, str] = {}
    for block in _blocks(names_path, 4, numbers=1):
        names.update(block.filter(wanted).select("0", pl.col("2").str.replace_all(";", ",")).iter_rows())
    if ancestors and not names:
        problem = "this is not the names.dmp of these nodes: it gives none of the taxa a scientific name"
        raise InputError(problem, _REMEDY, names_path)

    def lineage(taxon: int) -> Lineage:
        path = []
        for _ in range(_DEEPEST):
            parent, main = ancestors[taxon]
            if main:
                path.append(names.get(taxon, str(taxon)))
            if parent == taxon or parent not in ancestors:
                return tuple(reversed(path))
            taxon = parent
        raise InputError(f"taxon {taxon} is its own ancestor", _REMEDY, nodes_path)

    return {taxon: lineage(new) for taxon, new in current.items() if new in ancestors}


def _member(folder: StrPath, stem: str) -> Path | None:
    paths = (Path(folder, f"{stem}.dmp{suffix}") for suffix in ("", ".gz"))
    return next((path for path in paths if path.is_file()), None)


def _blocks(path: Path, fields: int, numbers: int) -> Iterator[pl.DataFrame]:
    """The first fields, of which the first few are numbers. Bars stand between them, so they are 0, 2, 4."""
    columns = [str(2 * field) for field in range(fields)]
    yield pl.DataFrame(
        schema={name: pl.Int64 if name in columns[:numbers] else pl.String for name in columns}
    )
    for text in read_blocks(path, MAX_LINE_LENGTH):
        block = split_cells(text, "\t", 2 * fields - 1).select(columns).filter(pl.col("0") != "")
        block = block.with_columns(pl.col(columns[:numbers]).cast(pl.Int64, strict=False))
        if any(block.null_count().row(0)):
            raise InputError("this is not in the format of NCBI's taxonomy dump", _REMEDY, path)
        yield block


def _ancestors(nodes: pl.DataFrame, taxa: set[int]) -> dict[int, tuple[int, bool]]:
    """The parent of each of these taxa and of all above them, and whether its own rank is a main one."""
    nodes = nodes.sort("taxon")
    found: dict[int, tuple[int, bool]] = {}
    while taxa and len(nodes):
        places = nodes["taxon"].search_sorted(pl.Series(list(taxa))).clip(upper_bound=len(nodes) - 1)
        level = {taxon: (parent, main) for taxon, parent, main in nodes[places].iter_rows() if taxon in taxa}
        found |= level
        taxa = {parent for parent, _ in level.values() if parent not in found}
    return found
