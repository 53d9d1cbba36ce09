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
from mglex_core.methylation.calling.calls import ALLELE, Calls
from mglex_core.methylation.calling.pieces import take_ragged
from mglex_core.methylation.clustering.reads import RegionReads
from mglex_core.runs import offsets_of, run_bounds


class _Part(NamedTuple):
    """What one block of the stream holds of a region."""

    reads: list[str]
    sample_names: tuple[str, ...]
    haplotypes: Integers
    samples: Integers
    lengths: Integers
    sites: Integers
    calls: Bytes
    allele_counts: Integers  # of each read, also outside the region
    variants: Integers
    alleles: Bytes


def rows_by_chromosome(regions: Regions) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, chrom in enumerate(regions.chroms):
        rows[chrom].append(row)
    return dict(rows)


def region_names(regions: Regions) -> list[str]:
    """The file's names, with the place added to those that several regions share."""
    places = list(map("{}:{}-{}".format, regions.chroms, regions.starts, regions.ends, strict=True))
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
            order, cutter = np.flatnonzero(block.calls < ALLELE), _Cutter(block)
            order = order[np.argsort(block.sites[order], kind="stable")]
            lows, highs = np.searchsorted(block.sites[order], [starts, ends])
            for index in np.flatnonzero(highs > lows).tolist():
                parts[index].append(cutter.cut(np.sort(order[lows[index] : highs[index]])))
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
            reaches, cutter = np.maximum.accumulate(np.append(reach, block.last_sites)), _Cutter(block)
            opens, reach = block.first_sites > reaches[:-1], reaches[-1]
            for first, last in pairwise(run_bounds(np.cumsum(opens))):
                if opens[first] and parts:
                    yield _join("", chrom, parts)
                    parts = []
                calls = np.arange(block.offsets[first], block.offsets[last])
                if len(calls := calls[block.calls[calls] < ALLELE]):
                    parts.append(cutter.cut(calls))
                    _check_calls(f"{chrom}:{parts[0].sites[0]}", parts)
        if parts:
            yield _join("", chrom, parts)


class _Cutter:
    def __init__(self, block: Calls) -> None:
        self._block, self._names, self._alleles = block, block.names(), block.only(block.calls >= ALLELE)

    def cut(self, calls: Integers) -> _Part:
        block = self._block
        rows, lengths = np.unique(np.searchsorted(block.offsets, calls, side="right") - 1, return_counts=True)
        offsets, variants, alleles = take_ragged(rows, *self._alleles)
        return _Part(
            [self._names[row] for row in rows.tolist()],
            block.sample_names,
            block.haplotypes[rows],
            block.samples[rows],
            lengths,
            block.sites[calls],
            block.calls[calls],
            np.diff(offsets),
            variants,
            alleles,
        )


def _join(name: str, chrom: str, parts: list[_Part]) -> RegionReads:
    haplotypes, samples, lengths, positions, calls, allele_counts, variants, alleles = map(
        np.concatenate, zip(*(part[2:] for part in parts), strict=True)
    )
    sites, columns = np.unique(positions, return_inverse=True)
    name = name or f"{chrom}:{sites[0]}-{int(sites[-1]) + 1}"
    _check_size(name, len(sites), MAX_SITES_PER_REGION, "sites")
    return RegionReads(
        name,
        chrom,
        list(map(str, sites.tolist())),
        [read for part in parts for read in part.reads],
        haplotypes,
        offsets_of(lengths),
        2 * columns + calls,
        parts[0].sample_names,
        samples,
        np.stack([np.repeat(np.arange(len(lengths)), allele_counts), variants, alleles]),
    )


def _check_calls(name: str, parts: list[_Part]) -> None:
    _check_size(name, sum(len(part.sites) for part in parts), MAX_CALLS_PER_REGION, "calls")


def _check_size(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(
            f"region {name} has more than {limit:,} {what}", "give smaller regions with --regions"
        )
