"""Weighted lineages: from any classifier's output, and as the table `contig lineage weight`."""

import re

import numpy as np
import polars as pl

from mglex_core.errors import InputError, StrPath
from mglex_core.io.tables import write_table
from mglex_core.io.text import first_character
from mglex_core.limits import MAX_CONTIGS, MAX_LINEAGE_DEPTH, check_limit
from mglex_core.metagenome.evidence.hits import weigh_hits
from mglex_core.metagenome.evidence.taxonomy import Lineage, Taxonomy
from mglex_core.metagenome.formats.annotations import read_annotations
from mglex_core.metagenome.formats.taxdump import resolve_taxa
from mglex_core.progress import log

_NO_NAME = {"", "-", "na", "n/a", "nan", "none", "unknown", "unassigned", "unclassified", "not classified"}
_NO_NAME |= {"no support", "root", "cellular organisms"}
_RANK_PREFIX = re.compile(r"^([a-z]__)+")
_NUMBERS = re.compile(r"([0-9]+;)*([0-9]{1,15})")


def read_taxonomy(
    path: StrPath, taxdump: StrPath | None = None, subjects: StrPath | None = None, *, proteins: bool = False
) -> Taxonomy:
    """One row for each contig and lineage, sorted by both. With `proteins`, `name_7` is part of `name`."""
    if not first_character(path):
        return Taxonomy([], [], np.zeros(0))
    frame = read_annotations(path, subjects, prefer_numbers=taxdump is not None)
    labels = frame["label"].unique().to_list()
    lineages = _lineages(labels, taxdump, path)
    check_limit(max(map(len, lineages), default=0), MAX_LINEAGE_DEPTH, "taxa in one lineage", path)
    distinct = sorted(set(lineages) | {()})
    number = {lineage: place for place, lineage in enumerate(distinct)}
    numbers = pl.Series([number[lineage] for lineage in lineages], dtype=pl.Int64)
    taxa = pl.DataFrame({"label": pl.Series(labels, dtype=pl.String), "taxon": numbers})
    frame = frame.join(taxa, "label").filter(pl.col("taxon") > 0)
    if "start" in frame:
        hits = frame.select(pl.col("contig").rank("dense"), "start", "end", "weight", "taxon")
        frame = frame.with_columns(weight=weigh_hits(*(column.to_numpy() for column in hits)))
    if proteins:
        frame = frame.with_columns(pl.col("contig").str.replace(r"(.)_[0-9]+$", "${1}"))
    # Sorted by weight as well, so that no sum depends on the order of the rows.
    frame = frame.filter(pl.col("weight") > 0).sort("contig", "taxon", "weight")
    check_limit(frame["contig"].n_unique(), MAX_CONTIGS, "contigs", path)
    starts = frame.select(pl.struct("contig", "taxon").is_first_distinct()).to_series().arg_true()
    weights = np.add.reduceat(frame["weight"].to_numpy(), starts.to_numpy())
    frame = frame[starts]
    return Taxonomy(frame["contig"].to_list(), [distinct[taxon] for taxon in frame["taxon"]], weights)


def write_taxonomy(path: StrPath, taxonomy: Taxonomy) -> None:
    columns = {
        "contig": taxonomy.contigs,
        "lineage": [";".join(lineage) for lineage in taxonomy.lineages],
        "weight": [f"{weight:.8g}" for weight in taxonomy.weights.tolist()],
    }
    write_table(path, pl.DataFrame(columns, dict.fromkeys(columns, pl.String)))


def _lineages(labels: list[str], taxdump: StrPath | None, path: StrPath) -> list[Lineage]:
    numbers = {label: int(match[2]) for label in labels if (match := _NUMBERS.fullmatch(label))}
    if taxdump is None:
        if numbers and not any(";" in label for label in labels):
            log.info(f"{path}: the taxa are bare numbers; `mglex taxonomy --taxdump` adds their ancestors")
        return [_parse(label) for label in labels]
    known = resolve_taxa(taxdump, numbers.values()) if numbers else {}
    if unknown := set(numbers.values()) - set(known):
        if not known:
            problem = f"none of the taxa, such as {min(unknown)}, is in {taxdump}"
            raise InputError(problem, "give the taxonomy that the classifier used", path)
        log.info(f"left out {len(unknown):,} taxa that are not in {taxdump}, such as {min(unknown)}")
    return [known.get(numbers[label], ()) if label in numbers else _parse(label) for label in labels]


def _parse(label: str) -> Lineage:
    names = (_RANK_PREFIX.sub("", name.strip()).strip() for name in label.split(";"))
    return tuple(name for name in names if name.casefold() not in _NO_NAME)
