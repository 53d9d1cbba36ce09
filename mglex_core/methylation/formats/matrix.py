"""A matrix of reads by sites, and a table of priors for sites."""

import re
from collections import Counter

import numpy as np
import polars as pl

from mglex_core.arrays import Integers
from mglex_core.errors import StrPath
from mglex_core.io.tables import Rows, Table
from mglex_core.limits import MAX_CALLS_PER_REGION, MAX_SITES_PER_REGION, check_limit
from mglex_core.methylation.clustering.reads import PRIOR_RANGE, RegionReads, SitePriors

_MISSING, _INVALID = -1, -2
_WORDS = {"false": 0, "true": 1} | dict.fromkeys(
    ("", ".", "-", "?", "na", "n/a", "#n/a", "nan", "null"), _MISSING
)


def read_matrix(path: StrPath) -> list[RegionReads]:
    """One region, or none if the table has no rows."""
    table = Table(path)
    read = table.find("read") or 0
    columns = [column for column in range(table.width) if column != read]
    sites = [table.first_row[column] for column in columns]
    if not sites:
        raise table.error("there is only one column", "give a column of read names, then one for each site")
    if table.labels[read] not in ("read", "") and all(map(is_call, sites)):
        raise table.error("the table has no header", "add a first row with `read` and a name for each site")
    check_limit(len(sites), MAX_SITES_PER_REGION, "sites", path, table.first_line)
    site, uses = Counter(sites).most_common(1)[0]
    if uses > 1:
        raise table.error(f"two columns are named {site!r}", "give each site its own name")

    reads: dict[str, None] = {}
    states, calls = [], 0
    for rows in table.blocks():
        for row, name in enumerate(rows.names(read)):
            if name in reads:
                raise rows.error(row, f"read {name!r} is listed a second time", "give each read one row")
            reads[name] = None
        states.append(_states(rows, columns))
        calls += int((states[-1] != _MISSING).sum())
        check_limit(calls, MAX_CALLS_PER_REGION, "calls", path)
    return [RegionReads.of_matrix(np.concatenate(states), sites, list(reads))] if reads else []


def is_call(text: str) -> bool:
    """Or the lack of one."""
    return _state(text) != _INVALID


def _state(text: str) -> int:
    text = text.strip().casefold()
    number = re.fullmatch(r"([01])([.,]0{1,2}|\.0+)?(e[-+]?0+)?", text)
    return int(number[1]) if number else _WORDS.get(text, _INVALID)


def _states(rows: Rows, columns: list[int]) -> Integers:
    texts = pl.concat(rows.cells[:, columns].get_columns(), rechunk=True)
    spellings = {text: _state(text) for text in texts.unique()}
    states = texts.replace_strict(spellings, return_dtype=pl.Int8).to_numpy().reshape(len(columns), -1).T
    if (states == _INVALID).any():
        row, site = np.argwhere(states == _INVALID)[0].tolist()
        problem = f"the call in column {columns[site] + 1} is {rows.cells.item(row, columns[site])[:40]!r}"
        raise rows.error(row, problem, "it must be 0, 1 or empty")
    return states


def read_priors(path: StrPath) -> SitePriors:
    table = Table(path)
    site, a, b = (table.require(name, "name the columns site, a and b") for name in ("site", "a", "b"))
    chrom, rows = table.find("chrom"), table.read()
    chroms = [""] * len(rows) if chrom is None else rows.text(chrom).to_list()
    values = rows.numbers([a, b], "prior", *PRIOR_RANGE).tolist()
    priors: SitePriors = {}
    for row, key in enumerate(zip(chroms, rows.text(site), strict=True)):
        prior = values[row][0], values[row][1]
        if priors.setdefault(key, prior) != prior:
            raise rows.error(row, f"site {key[1]!r} has two priors", "keep one")
    return priors
