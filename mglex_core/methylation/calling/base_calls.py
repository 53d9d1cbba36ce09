"""Calls from the bases of reads: from Bismark's XM tag, or by comparison with known sites.

Like `modifications.call_modifications`, each kernel fills in `sites` and `calls`, and in `offsets` where
those of each chosen row end. A read has at most one call a base, and its sites rise.
"""

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.io.bam.records import uint32
from mglex_core.io.sites import BASE_A, BASE_C, BASE_G, BASE_T
from mglex_core.jit import lean_kernel
from mglex_core.methylation.calling.read_survey import BOTTOM, TOP, UNTREATED, base_at

_METHYLATED, _UNMETHYLATED = b"Zz"
_LOWER_CASE = 0x20
_EACH_BYTE = 0x0101010101010101


@lean_kernel
def call_xm(
    data: Bytes,
    reads: np.ndarray,
    stretches: np.ndarray,
    rows: Integers,
    min_quality: int,
    offsets: Integers,
    sites: Integers,
    calls: Bytes,
) -> None:
    """XM has a letter for each stored base: Z or z for a CpG's C, or on the bottom strand for its G."""
    count = 0
    for number in range(len(rows)):
        read = reads[rows[number]]
        letters, last_site = read["tag"], -1
        for step in range(read["first_stretch"], read["stretch_end"]):
            stretch = stretches[step]
            first = max(stretch["read"], read["trimmed_start"])
            last = min(stretch["read"] + stretch["length"], read["trimmed_end"])
            place = _next_cpg(data, letters + first, letters + last)
            while place < letters + last:
                index, place = place - letters, _next_cpg(data, place + 1, letters + last)
                if data[read["qualities"] + index] < min_quality:
                    continue
                strand = read["strand"]
                if strand == UNTREATED:  # no XG tag, but the base tells
                    strand = BOTTOM if base_at(data, read["bases"], index) & (BASE_G | BASE_A) else TOP
                site = stretch["genome"] + index - stretch["read"] - strand
                if site > last_site:
                    sites[count], calls[count], last_site = site, data[letters + index] == _METHYLATED, site
                    count += 1
        offsets[number + 1] = count


@lean_kernel
def _next_cpg(data: Bytes, place: int, end: int) -> int:
    """Where the next Z or z stands, or at least `end`. Most letters are passed over eight at a time."""
    while place + 8 <= end:
        word = uint32(data, place) | uint32(data, place + 4) << 32
        word = (word | _LOWER_CASE * _EACH_BYTE) ^ _UNMETHYLATED * _EACH_BYTE
        if (word - _EACH_BYTE) & ~word & _EACH_BYTE << 7:  # one of its bytes is 0
            break
        place += 8
    while place < end and data[np.uint64(place)] | _LOWER_CASE != _UNMETHYLATED:
        place += 1
    return place


@lean_kernel
def call_known_sites(
    data: Bytes,
    reads: np.ndarray,
    stretches: np.ndarray,
    rows: Integers,
    min_quality: int,
    places: Integers,
    alleles: Bytes,
    first_known: Integers,
    offsets: Integers,
    sites: Integers,
    calls: Bytes,
) -> int:
    """At variants, or at CpGs if there are no `alleles`. Returns how many bases fit neither state.

    `first_known` is for each row the index of the first place that it could reach.
    """
    count = misfits = 0
    for number in range(len(rows)):
        read, known = reads[rows[number]], first_known[number]
        # The bottom strand's C stands opposite the G, one base on.
        shift = 1 if read["strand"] == BOTTOM and not len(alleles) else 0
        origin = (read["chrom"] << 32) - shift
        for step in range(read["first_stretch"], read["stretch_end"]):
            stretch = stretches[step]
            start = origin + stretch["genome"]
            while known < len(places) and places[known] < start + stretch["length"]:
                index = stretch["read"] + places[known] - start
                known += 1
                if not max(stretch["read"], read["trimmed_start"]) <= index < read["trimmed_end"]:
                    continue
                if len(alleles):
                    pair = int(np.int64(alleles[known - 1]))
                    zero = _after_bisulfite(pair >> 4, read["strand"])
                    one = _after_bisulfite(pair & 15, read["strand"])
                else:
                    zero, one = (BASE_A, BASE_G) if shift else (BASE_T, BASE_C)
                if zero & one or data[read["qualities"] + index] < min_quality:
                    continue
                base = base_at(data, read["bases"], index)
                if base == 0:  # "=": as in the reference
                    base = zero & -zero if len(alleles) else one
                if base & (base - 1):  # N or another ambiguity code
                    continue
                if base & (zero | one):
                    sites[count], calls[count] = places[known - 1] & 0xFFFFFFFF, (base & one) > 0
                    count += 1
                else:
                    misfits += 1
        offsets[number + 1] = count
    return misfits


@lean_kernel
def _after_bisulfite(bases: int, strand: int) -> int:
    """What these bases may be read as."""
    if strand == TOP and bases & BASE_C:
        return bases | BASE_T
    if strand == BOTTOM and bases & BASE_G:
        return bases | BASE_A
    return bases
