"""The reads of each region, from a stream of fragments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.errors import InputError
from mglex_core.io.regions import Regions
from mglex_core.limits import MAX_CALLS_PER_REGION, MAX_SITES_PER_REGION
from mglex_core.methylation.calling.calls import Calls
from mglex_core.methylation.clustering.reads import RegionReads
from mglex_core.runs import offsets_of, run_bounds


class _Part(NamedTuple):
    """What one block of the stream holds of a region."""

    reads: list[str]
    haplotypes: Integers
    lengths: Integers
    sites: Integers
    calls: Bytes


def rows_by_chromosome(regions: Regions) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, chrom in enumerate(regions.chroms):
        rows[chrom].append(row)
    return dict(rows)


def region_names(regions: Regions) -> list[str]:
    """The file's names, with the place added to those that several regions share."""
    places = list(map("{}:{}-{}".format, regions.chroms, regions.starts, regions.ends))
    named = list(zip(regions.names, places, strict=True))
    uses = Counter(name for name, _ in set(named))
    return [place if not name else name if uses[name] == 1 else f"{name}@{place}" for name, place in named]


def reads_in_regions(stream: Iterable[Calls], regions: Regions) -> Iterator[RegionReads]:
    """Each region that has a call, in the order of their ends. Reads are cut to the region."""
    names, rows_of = region_names(regions), rows_by_chromosome(regions)
    for chrom, blocks in groupby(stream, attrgetter("chrom")):
        rows = np.array(list({names[row]: row for row in rows_of.get(chrom, [])}.values()), np.int64)
        rows = rows[np.lexsort((regions.starts[rows], regions.ends[rows]))]
        starts, ends = regions.starts[rows], regions.ends[rows]
        parts: dict[int, list[_Part]] = defaultdict(list)
        for block in blocks if len(rows) else ():
            order, reads = np.argsort(block.sites, kind="stable"), block.names()
            lows, highs = np.searchsorted(block.sites[order], [starts, ends])
            for index in np.flatnonzero(highs > lows).tolist():
                parts[index].append(_cut(block, reads, np.sort(order[lows[index] : highs[index]])))
                _check_calls(names[rows[index]], parts[index])
            for index in sorted(index for index in parts if ends[index] <= block.first_sites[-1]):
                yield _join(names[rows[index]], chrom, parts.pop(index))
        for index in sorted(parts):
            yield _join(names[rows[index]], chrom, parts.pop(index))


def reads_in_stretches(stream: Iterable[Calls]) -> Iterator[RegionReads]:
    """Each stretch that overlapping fragments cover is a region."""
    for chrom, blocks in groupby(stream, attrgetter("chrom")):
        parts: list[_Part] = []
        reach = -1
        for block in blocks:
            reaches, reads = np.maximum.accumulate(np.append(reach, block.last_sites)), block.names()
            opens, reach = block.first_sites > reaches[:-1], reaches[-1]
            for first, last in pairwise(run_bounds(np.cumsum(opens))):
                if opens[first] and parts:
                    yield _join("", chrom, parts)
                    parts = []
                parts.append(_cut(block, reads, np.arange(block.offsets[first], block.offsets[last])))
                _check_calls(f"{chrom}:{parts[0].sites[0]}", parts)
        yield _join("", chrom, parts)


def _cut(block: Calls, reads: list[str], calls: Integers) -> _Part:
    rows, lengths = np.unique(np.searchsorted(block.offsets, calls, side="right") - 1, return_counts=True)
    names = [reads[row] for row in rows.tolist()]
    return _Part(names, block.haplotypes[rows], lengths, block.sites[calls], block.calls[calls])


def _join(name: str, chrom: str, parts: list[_Part]) -> RegionReads:
    haplotypes, lengths, positions, calls = map(
        np.concatenate, zip(*(part[1:] for part in parts), strict=True)
    )
    sites, columns = np.unique(positions, return_inverse=True)
    name = name or f"{chrom}:{sites[0]}-{int(sites[-1]) + 1}"
    _check_size(name, len(sites), MAX_SITES_PER_REGION, "sites")
    reads = [read for part in parts for read in part.reads]
    labels = list(map(str, sites.tolist()))
    return RegionReads(name, chrom, labels, reads, haplotypes, offsets_of(lengths), 2 * columns + calls)


def _check_calls(name: str, parts: list[_Part]) -> None:
    _check_size(name, sum(len(part.sites) for part in parts), MAX_CALLS_PER_REGION, "calls")


def _check_size(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(
            f"region {name} has more than {limit:,} {what}", "give smaller regions with --regions"
        )
