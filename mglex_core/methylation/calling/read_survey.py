"""The first pass over a block of alignments: which reads give calls, by what means, and where they lie."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.io.bam.records import (
    ALIGNED,
    DAMAGED_TAGS,
    DUPLICATE,
    FAILED_QC,
    HARD_CLIP,
    NO_TAG,
    ON_READ,
    ON_REFERENCE,
    PAIRED,
    REVERSE,
    SECOND_MATE,
    SECONDARY,
    SUPPLEMENTARY,
    TEXT_TYPE,
    UNMAPPED,
    RecordBlock,
    cigar_span,
    cigar_step,
    find_tag,
    integer_tag,
    layout,
    placement,
    tag_code,
    uint32,
)
from mglex_core.jit import lean_kernel
from mglex_core.methylation.calling.calls import NO_HAPLOTYPE, CallOptions


class Fate(IntEnum):
    """What becomes of a record. The first three give calls."""

    BY_XM = 0
    BY_MM = 1
    BY_BASES = 2
    UNMAPPED = 3
    NOT_PRIMARY = 4
    FAILED_QC = 5
    DUPLICATE = 6
    LOW_MAPQ = 7
    NO_BASES = 8
    OUTSIDE_REGIONS = 9
    DUPLEX_PARENT = 10
    NO_TAGS = 11
    UNFIT_TAGS = 12
    FOREIGN_XM = 13
    OTHER_MODIFICATION = 14
    DAMAGED = 15


# Which strand bisulfite converted: the top one reads C as T, the bottom one G as A.
TOP, BOTTOM, UNTREATED = 0, 1, 2

READ = np.dtype(
    [
        (field, np.int64)
        for field in (
            "fate",
            "at",
            "flag",
            "chrom",
            "start",
            "end",
            "strand",
            "haplotype",
            "modifications",  # a bit for each of MODIFICATIONS that MM lists
            "tag",  # where the text of XM or MM starts
            "bases",
            "qualities",
            "length",
            "hard_clipped",
            "trimmed_start",  # the bases that trimming leaves, as indices into the stored read
            "trimmed_end",
            "first_stretch",
            "stretch_end",
        )
    ]
)
# An aligned operation of a CIGAR.
STRETCH = np.dtype([(field, np.int64) for field in ("read", "genome", "length", "operation")])

_XM, _XR, _XG, _YD, _ZS = map(tag_code, ("XM", "XR", "XG", "YD", "ZS"))
_MM, _OLD_MM, _HP, _DUPLEX = map(tag_code, ("MM", "Mm", "HP", "dx"))
_CHARACTER_TYPE, _DIGIT_ZERO, _FIRST_LETTER, _NO_CYTOSINE, _CPG, _CHG, _CHH, _UNKNOWN_CONTEXT = b"A0A.zxhu"
_PATERNAL, _MATERNAL = (int.from_bytes(word, "little") for word in (b"pat", b"mat"))
LOWER_CASE = 0x20
_MAX_HAPLOTYPE = 2**16 - 1
_CUT, _OF_BISMARK, _FOREIGN = range(3)
# The first letter of XG (Bismark, DRAGEN), of YD (bwa-meth, biscuit) or of ZS (BSMAP).
_STRANDS = np.full(256, UNTREATED, np.int8)
_STRANDS[list(b"Cf+")], _STRANDS[list(b"Gr-")] = TOP, BOTTOM


@dataclass(frozen=True)
class Survey:
    data: Bytes
    reads: np.ndarray  # of READ, one for each record
    stretches: np.ndarray  # of STRETCH


def survey_block(block: RecordBlock, lengths: Integers, options: CallOptions, for_alleles: bool) -> Survey:
    reads = np.zeros(len(block.starts), READ)
    reads["at"] = block.starts
    operations = _filter(block.data, options.min_mapq, options.keep_duplicates, reads)
    stretches = np.empty(operations, STRETCH)
    _align(block.data, lengths, np.array(options.trims, np.int64), reads, stretches)
    _read_tags(block.data, for_alleles, options.keep_duplicates, reads)
    return Survey(block.data, reads, stretches)


@lean_kernel
def base_at(data: Bytes, bases: int, index: int) -> int:
    return int(np.int64(data[np.uint64(bases + (index >> 1))]) >> 4 * (~index & 1) & 15)


@lean_kernel
def text_tag(data: Bytes, tags: int, end: int, code: np.int64) -> int:
    """Where a tag's text starts, or a negative number as from `find_tag`. BWA has numbers in XM and XG."""
    letter = find_tag(data, tags, end, code)
    if letter < 0:
        return letter
    return letter + 1 if data[letter] == TEXT_TYPE else NO_TAG


@lean_kernel
def _filter(data: Bytes, min_mapq: int, keep_duplicates: bool, reads: np.ndarray) -> int:
    """Returns the number of CIGAR operations."""
    operations = 0
    for read in reads:
        flag, chrom, start, mapq = placement(data, read["at"])
        _, bases, qualities, tags, _ = layout(data, read["at"])
        read["flag"], read["chrom"], read["start"] = flag, chrom, start
        read["bases"], read["qualities"], read["length"] = bases, qualities, tags - qualities
        if flag & UNMAPPED or chrom < 0 or start < 0:
            fate = Fate.UNMAPPED
        elif flag & (SECONDARY | SUPPLEMENTARY):
            fate = Fate.NOT_PRIMARY
        elif flag & FAILED_QC:
            fate = Fate.FAILED_QC
        elif flag & DUPLICATE and not keep_duplicates:
            fate = Fate.DUPLICATE
        elif mapq < min_mapq:
            fate = Fate.LOW_MAPQ
        else:
            fate = Fate.BY_BASES if tags > qualities else Fate.NO_BASES
        read["fate"] = fate.value
        first, last = cigar_span(data, read["at"])
        operations += (last - first) >> 2
    return operations


@lean_kernel
def _align(data: Bytes, lengths: Integers, trims: Integers, reads: np.ndarray, stretches: np.ndarray) -> None:
    """Trimming counts from the ends of the read as it was sequenced, clipped bases included."""
    count, is_trimmed = 0, trims[0] + trims[1] + trims[2] + trims[3] > 0
    for read in reads:
        if read["fate"] != Fate.BY_BASES.value:
            continue
        read["first_stretch"] = count
        index, position, clipped_left, clipped_right = 0, read["start"], 0, 0
        chrom_end = lengths[read["chrom"]]
        first, last = cigar_span(data, read["at"])
        for place in range(first, last, 4):
            operation, length = cigar_step(data, place)
            if ALIGNED >> operation & 1 and position < chrom_end:
                stretch = stretches[count]
                stretch["read"], stretch["genome"], stretch["operation"] = index, position, operation
                stretch["length"] = min(length, chrom_end - position)
                count += 1
            elif operation == HARD_CLIP and index == 0:
                clipped_left += length
            elif operation == HARD_CLIP:
                clipped_right += length
            index += length * (ON_READ >> operation & 1)
            position += length * (ON_REFERENCE >> operation & 1)
        read["stretch_end"], read["end"] = count, min(position, chrom_end)
        read["hard_clipped"] = clipped_left + clipped_right
        mate = 2 if read["flag"] & PAIRED and read["flag"] & SECOND_MATE else 0
        is_reverse = 1 if is_trimmed and _is_reversed(data, read) else 0
        read["trimmed_start"] = trims[mate + is_reverse] - clipped_left
        read["trimmed_end"] = index - trims[mate + 1 - is_reverse] + clipped_right


@lean_kernel
def _is_reversed(data: Bytes, read: np.void) -> bool:
    """Bismark flags a single read by the strand that it reports on, even if it is that strand's complement.

    But the stored bases are reversed just when the read and the genome were converted differently.
    """
    _, _, _, tags, end = layout(data, read["at"])
    own, genome = text_tag(data, tags, end, _XR), text_tag(data, tags, end, _XG)
    if own >= 0 and genome >= 0 and _is_conversion(data, own) and _is_conversion(data, genome):
        return bool(data[own] != data[genome])
    return bool(read["flag"] & REVERSE)


@lean_kernel
def _is_conversion(data: Bytes, text: int) -> bool:
    """CT or GA. BS-Seeker2 has a stretch of the genome in XG."""
    return bool(_STRANDS[data[text]] != UNTREATED and data[text + 1] and not data[text + 2])


@lean_kernel
def _read_tags(data: Bytes, for_alleles: bool, keep_duplicates: bool, reads: np.ndarray) -> None:
    """Going through XM byte by byte would take most of the time, so it is first sought where it last was."""
    tail = 1  # bytes from the end of XM's letters to the end of the record
    for read in reads:
        if read["fate"] != Fate.BY_BASES.value:
            continue
        _, _, _, tags, end = layout(data, read["at"])
        fate, text = Fate.BY_XM, end - tail - read["length"]
        if text - 3 < tags or uint32(data, text - 3) & 0xFFFFFF != _XM | TEXT_TYPE << 16:
            text = text_tag(data, tags, end, _XM)
        spans = tags, tags, tags, end
        letters = _kind_of_letters(data, text, end, read["length"]) if text >= 0 else _CUT
        if letters == _OF_BISMARK:
            tail = end - text - read["length"]
            spans = tags, text - 3, end - tail + 1, end
        elif text >= 0:
            fate = Fate.UNFIT_TAGS if letters == _CUT else Fate.FOREIGN_XM
        else:
            fate, text = Fate.BY_MM, max(text_tag(data, tags, end, _MM), text_tag(data, tags, end, _OLD_MM))
        haplotype_tag = _find_in_spans(data, spans, _HP)
        read["tag"], read["haplotype"], read["strand"] = (
            text,
            _haplotype(data, haplotype_tag),
            _strand(data, spans),
        )
        if haplotype_tag == DAMAGED_TAGS or text == DAMAGED_TAGS:
            fate = Fate.DAMAGED
        elif fate == Fate.BY_MM and not keep_duplicates and _is_duplex_parent(data, tags, end):
            fate = Fate.DUPLEX_PARENT
        elif for_alleles or (fate == Fate.FOREIGN_XM and read["strand"] != UNTREATED):
            fate = Fate.BY_BASES
        elif text == NO_TAG:
            fate = Fate.NO_TAGS if read["strand"] == UNTREATED else Fate.BY_BASES
        read["fate"] = fate.value


@lean_kernel
def _kind_of_letters(data: Bytes, text: int, end: int, length: int) -> int:
    """Whether XM has a letter for each base, and whether those are Bismark's."""
    if text + length >= end or data[text + length]:
        return _CUT
    has_ended = is_foreign = False
    for place in range(np.uint64(text), np.uint64(text + length)):  # with no early exit, this is vectorised
        letter = np.uint8(data[place] | LOWER_CASE)
        has_ended |= data[place] == 0
        is_context = (letter == _CPG) | (letter == _CHG) | (letter == _CHH) | (letter == _UNKNOWN_CONTEXT)
        is_foreign |= not (is_context | (letter == _NO_CYTOSINE))
    return _CUT if has_ended else _FOREIGN if is_foreign else _OF_BISMARK


@lean_kernel
def _is_duplex_parent(data: Bytes, tags: int, end: int) -> bool:
    """Dorado writes a molecule as one duplex read and as its two strands, which have dx:i:-1."""
    letter = find_tag(data, tags, end, _DUPLEX)
    return letter >= 0 and data[letter] != TEXT_TYPE and integer_tag(data, letter) < 0


@lean_kernel
def _find_in_spans(data: Bytes, spans: tuple[int, int, int, int], code: np.int64) -> int:
    letter = find_tag(data, spans[2], spans[3], code)
    return find_tag(data, spans[0], spans[1], code) if letter == NO_TAG else letter


@lean_kernel
def _strand(data: Bytes, spans: tuple[int, int, int, int]) -> int:
    for code in (_XG, _YD, _ZS):
        letter = _find_in_spans(data, spans, code)
        if letter < 0 or (data[letter] != TEXT_TYPE and (code == _XG or data[letter] != _CHARACTER_TYPE)):
            continue
        if code != _XG or _is_conversion(data, letter + 1):
            return int(_STRANDS[data[letter + 1]])
    return UNTREATED


@lean_kernel
def _haplotype(data: Bytes, letter: int) -> int:
    """HP is a number, or text such as 2, H2, hap2, paternal (1) or maternal (2)."""
    number = integer_tag(data, letter)
    if letter >= 0 and data[letter] == _CHARACTER_TYPE:
        number = data[letter + 1] - _DIGIT_ZERO if data[letter + 1] <= _DIGIT_ZERO + 9 else NO_HAPLOTYPE
    elif letter >= 0 and data[letter] == TEXT_TYPE:
        place = letter + 1
        while data[place] >= _FIRST_LETTER:
            place += 1
        word = uint32(data, letter) >> 8 | LOWER_CASE * 0x010101 if place > letter + 3 else 0
        number, place = decimal_number(data, place)
        if data[place]:
            number = NO_HAPLOTYPE
        elif not number:
            number = (word == _PATERNAL) + 2 * (word == _MATERNAL)
    return number if 0 < number <= _MAX_HAPLOTYPE else NO_HAPLOTYPE


@lean_kernel
def decimal_number(data: Bytes, place: int) -> tuple[int, int]:
    """The digits here as a number that cannot overflow, and where they end."""
    number = 0
    while _DIGIT_ZERO <= data[place] <= _DIGIT_ZERO + 9:
        number = min(10 * number + data[place] - _DIGIT_ZERO, 1 << 40)
        place += 1
    return number, place
