"""Calls from the bases of reads: from Bismark's XM tag, or by comparison with known sites.

Like `modifications.call_modifications`, each kernel fills in `sites` and `calls`, and in `offsets` where
those of each chosen row end. A read has at most one call a base, and its sites rise.
"""

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.io.bam.records import uint32
from mglex_core.io.sites import BASE_A, BASE_C, BASE_G, BASE_T
from mglex_core.jit import lean_kernel
from mglex_core.methylation.calling.motifs import MotifPattern
from mglex_core.methylation.calling.read_survey import BOTTOM, LOWER_CASE, TOP, UNTREATED, base_at

_METHYLATED, _UNMETHYLATED, _NO_CYTOSINE = b"Zz."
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
def call_xm_motif(
    data: Bytes,
    reads: np.ndarray,
    stretches: np.ndarray,
    rows: Integers,
    min_quality: int,
    motif: MotifPattern,
    offsets: Integers,
    sites: Integers,
    calls: Bytes,
) -> None:
    """XM marks each cytosine of the converted strand, so the read's bases before conversion are known."""
    count, length = 0, motif.bases.shape[1]
    for number in range(len(rows)):
        read = reads[rows[number]]
        letters, last_site = read["tag"], -1
        for step in range(read["first_stretch"], read["stretch_end"]):
            stretch = stretches[step]
            first, last = stretch["read"], stretch["read"] + stretch["length"]
            for index in range(max(first, read["trimmed_start"]), min(last, read["trimmed_end"])):
                if data[letters + index] == _NO_CYTOSINE or data[read["qualities"] + index] < min_quality:
                    continue
                strand = BOTTOM if base_at(data, read["bases"], index) & (BASE_G | BASE_A) else TOP
                start = index - motif.offsets[strand]
                fits = first <= start <= last - length
                for place in range(length if fits else 0):
                    base = base_at(data, read["bases"], start + place)
                    if data[letters + start + place] != _NO_CYTOSINE:
                        base = BASE_G if strand == BOTTOM else BASE_C
                    fits &= base > 0 and not base & ~motif.bases[strand, place]
                site = stretch["genome"] + index - first - motif.shifts[strand]
                if fits and site > last_site:
                    sites[count], calls[count], last_site = site, not data[letters + index] & LOWER_CASE, site
                    count += 1
        offsets[number + 1] = count


@lean_kernel
def _next_cpg(data: Bytes, place: int, end: int) -> int:
    """Where the next Z or z stands, or at least `end`. Most letters are passed over eight at a time."""
    while place + 8 <= end:
        word = uint32(data, place) | uint32(data, place + 4) << 32
        word = (word | LOWER_CASE * _EACH_BYTE) ^ _UNMETHYLATED * _EACH_BYTE
        if (word - _EACH_BYTE) & ~word & _EACH_BYTE << 7:  # one of its bytes is 0
            break
        place += 8
    while place < end and data[np.uint64(place)] | LOWER_CASE != _UNMETHYLATED:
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
    kinds: Bytes,
    are_variants: bool,
    bottom_shift: int,
    first_known: Integers,
    offsets: Integers,
    sites: Integers,
    calls: Bytes,
) -> int:
    """At variants or at a motif's sites. Returns how many bases fit neither state.

    `kinds` has the alleles of variants, or the strands of sites.
    `first_known` is for each row the index of the first place that it could reach.
    """
    count = misfits = 0
    for number in range(len(rows)):
        read, known = reads[rows[number]], first_known[number]
        shift = bottom_shift if read["strand"] == BOTTOM else 0
        origin = (read["chrom"] << 32) - shift
        for step in range(read["first_stretch"], read["stretch_end"]):
            stretch = stretches[step]
            start = origin + stretch["genome"]
            while known < len(places) and places[known] < start + stretch["length"]:
                index = stretch["read"] + places[known] - start
                known += 1
                if not max(stretch["read"], read["trimmed_start"]) <= index < read["trimmed_end"]:
                    continue
                pair = int(np.int64(kinds[known - 1]))
                if are_variants:
                    zero = _after_bisulfite(pair >> 4, read["strand"])
                    one = _after_bisulfite(pair & 15, read["strand"])
                elif pair >> read["strand"] & 1:
                    zero, one = (BASE_A, BASE_G) if read["strand"] == BOTTOM else (BASE_T, BASE_C)
                else:
                    continue
                if zero & one or data[read["qualities"] + index] < min_quality:
                    continue
                base = base_at(data, read["bases"], index)
                if base == 0:  # "=": as in the reference
                    base = zero & -zero if are_variants else one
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
