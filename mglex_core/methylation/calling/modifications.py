"""CpG calls from the MM and ML tags (SAM tags specification, "Base modifications").

MM is a list of entries such as `C+mh?,5,12;`: a base, a strand, modification codes, what unlisted bases mean,
and how many such bases to skip before each listed one, from the 5' end of the read as it was sequenced. ML
has a probability for each listed base and code, in the same order.
"""

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.io.bam.records import (
    ARRAY_TYPE,
    DIFFERENT,
    REVERSE,
    find_tag,
    integer_tag,
    layout,
    tag_code,
    uint32,
)
from mglex_core.io.sites import BASE_C, BASE_G
from mglex_core.jit import lean_kernel
from mglex_core.methylation.calling.calls import HYDROXYMETHYL_CHOICES
from mglex_core.methylation.calling.read_survey import Fate, base_at, text_tag

# ML's value N stands for N/256 to (N + 1)/256. We count its middle, 2N + 1 parts of this many.
CERTAIN = 512
# What is gathered for each base of a read.
_METHYL, _HYDROXYMETHYL, _OTHER, _IS_ASSESSED, _MISMATCH, STATE_WIDTH = range(6)
_NO_CALL = -1
_MOST_ENTRIES, _MOST_CODES = 100, 26  # each costs a pass over the read

_ML, _OLD_ML, _MN, _MD = map(tag_code, ("ML", "Ml", "MN", "MD"))
_C, _G, _PLUS, _MINUS, _UNKNOWN, _UNMODIFIED, _COMMA, _SEMICOLON, _DELETED, _ZERO, _M, _H = b"CG+-?.,;^0mh"
_FIRST_LETTER = ord("A")
_CHEBI_METHYL, _CHEBI_HYDROXYMETHYL = 27551, 76792
_AS_METHYLATED, _AS_UNMETHYLATED = map(HYDROXYMETHYL_CHOICES.index, ("methylated", "unmethylated"))


@lean_kernel
def call_modifications(
    data: Bytes,
    reads: np.ndarray,
    stretches: np.ndarray,
    rows: Integers,
    least: float,
    hydroxymethyl: int,
    unlisted_unknown: bool,
    states: Integers,
    offsets: Integers,
    sites: Integers,
    calls: Bytes,
) -> None:
    """Only a CpG of the read that is aligned without a gap or known mismatch gives a call.

    Reads whose tags cannot be placed get another fate. `states` is room for the longest read.
    """
    count = 0
    for number in range(len(rows)):
        read = reads[rows[number]]
        for index in range(read["length"]):
            for field in range(STATE_WIDTH):
                states[index, field] = 0
        read["fate"] = _gather(data, read, unlisted_unknown, states)
        if read["fate"] == Fate.BY_MM.value:
            _mark_mismatches(data, read, stretches, states)
            for step in range(read["first_stretch"], read["stretch_end"]):
                stretch = stretches[step]
                pairs = 0 if stretch["operation"] == DIFFERENT else stretch["length"] - 1
                for index in range(stretch["read"], stretch["read"] + pairs):
                    if base_at(data, read["bases"], index) == BASE_C:
                        call = _call_cpg(data, read, states, index, least, hydroxymethyl)
                        sites[count], calls[count] = stretch["genome"] + index - stretch["read"], call
                        count += call != _NO_CALL
        offsets[number + 1] = count


@lean_kernel
def _call_cpg(
    data: Bytes, read: np.void, states: Integers, first: int, least: float, hydroxymethyl: int
) -> int:
    """A duplex read has a call for each strand, and they must agree."""
    if (
        base_at(data, read["bases"], first + 1) != BASE_G
        or states[first, _MISMATCH] | states[first + 1, _MISMATCH]
    ):
        return _NO_CALL
    is_on = is_off = False
    for index in range(first, first + 2):
        if states[index, _IS_ASSESSED] and read["trimmed_start"] <= index < read["trimmed_end"]:
            methyl, hydroxy = states[index, _METHYL], states[index, _HYDROXYMETHYL]
            plain = CERTAIN - methyl - hydroxy - states[index, _OTHER]
            is_on |= methyl + hydroxy * (hydroxymethyl == _AS_METHYLATED) >= least
            is_off |= plain + hydroxy * (hydroxymethyl == _AS_UNMETHYLATED) >= least
    return _NO_CALL if is_on == is_off else int(is_on)


@lean_kernel
def _gather(data: Bytes, read: np.void, unlisted_unknown: bool, states: Integers) -> int:
    """Add each cytosine's probabilities to `states`, and return the read's fate."""
    _, _, _, tags, end = layout(data, read["at"])
    length_then = integer_tag(data, find_tag(data, tags, end, _MN))
    if length_then != read["length"] and (length_then >= 0 or read["hard_clipped"]):
        return Fate.UNFIT_TAGS.value
    letter = max(find_tag(data, tags, end, _ML), find_tag(data, tags, end, _OLD_ML))
    value = values_end = -1  # with no ML, what is listed is certain
    if letter >= 0:
        if data[letter] != ARRAY_TYPE or data[letter + 1] != _C:
            return Fate.UNFIT_TAGS.value
        value, values_end = letter + 6, letter + 6 + uint32(data, letter + 2)

    place, has_methyl = read["tag"], False
    for _ in range(_MOST_ENTRIES):
        if place < 0 or not data[place]:
            break
        place, value, is_methyl = _gather_entry(
            data, read, place, value, values_end, unlisted_unknown, states
        )
        has_methyl |= is_methyl
    if place < 0 or data[place] or value != values_end:
        return Fate.UNFIT_TAGS.value
    return Fate.BY_MM.value if has_methyl else Fate.NO_5MC.value


@lean_kernel
def _gather_entry(
    data: Bytes,
    read: np.void,
    start: int,
    value: int,
    values_end: int,
    unlisted_unknown: bool,
    states: Integers,
) -> tuple[int, int, bool]:
    """Where the next entry (-1 after a faulty one) and its values start, and whether this one is of 5mC."""
    base, sign, codes = data[start], data[start + 1], start + 2
    if sign != _PLUS and sign != _MINUS:
        return -1, value, False
    chebi, place = _number(data, codes)
    code_count = int(place > codes)
    while data[place] >= _FIRST_LETTER and not chebi and code_count < _MOST_CODES:
        place, code_count = place + 1, code_count + 1
    is_implicit = data[place] == _UNMODIFIED or (data[place] != _UNKNOWN and not unlisted_unknown)
    place += data[place] == _UNMODIFIED or data[place] == _UNKNOWN
    step = code_count if value >= 0 else 0

    # A C of this strand, or one of the other strand opposite a G; the stored read may be reversed.
    cytosine_codes = code_count if base == (_C if sign == _PLUS else _G) else 0
    direction = -1 if read["flag"] & REVERSE else 1
    stored = BASE_C if (sign == _PLUS) == (direction > 0) else BASE_G
    index = -1 if direction > 0 else read["length"]
    while data[place] == _COMMA:
        digits = place + 1
        skip, place = _number(data, digits)
        if cytosine_codes:
            index = _next_base(data, read, stored, index, direction, skip)
        if place == digits or (cytosine_codes and index < 0) or value + step > values_end:
            return -1, value, False
        for code in range(cytosine_codes):
            kind = _kind(data[codes + code], chebi)
            parts = 2 * data[value + code] + 1 if step else CERTAIN
            states[index, kind] = min(states[index, kind] + parts, CERTAIN)
            states[index, _IS_ASSESSED] |= kind == _METHYL
        value += step

    is_methyl = False
    for code in range(cytosine_codes):
        is_methyl |= _kind(data[codes + code], chebi) == _METHYL
    for index in range(read["length"] if is_methyl and is_implicit else 0):
        states[index, _IS_ASSESSED] |= base_at(data, read["bases"], index) == stored
    if not code_count or (data[place] and data[place] != _SEMICOLON):
        return -1, value, False
    return place + (data[place] == _SEMICOLON), value, is_methyl


@lean_kernel
def _kind(code: int, chebi: int) -> int:
    if code == _M or chebi == _CHEBI_METHYL:
        return _METHYL
    return _HYDROXYMETHYL if code == _H or chebi == _CHEBI_HYDROXYMETHYL else _OTHER


@lean_kernel
def _next_base(data: Bytes, read: np.void, wanted: int, index: int, direction: int, skip: int) -> int:
    """The index of the wanted base after skipping some of its kind, or -1 if the read ends first."""
    while skip >= 0:
        index += direction
        # A base stored as "=" cannot be counted without the reference.
        if not 0 <= index < read["length"] or not base_at(data, read["bases"], index):
            return -1
        skip -= base_at(data, read["bases"], index) == wanted
    return index


@lean_kernel
def _number(data: Bytes, place: int) -> tuple[int, int]:
    """The digits here as a number that cannot overflow, and where they end."""
    number = 0
    while _ZERO <= data[place] <= _ZERO + 9:
        number = min(10 * number + data[place] - _ZERO, 1 << 40)
        place += 1
    return number, place


@lean_kernel
def _mark_mismatches(data: Bytes, read: np.void, stretches: np.ndarray, states: Integers) -> None:
    """From the MD tag, if any. A CpG that a sequencing error made would be a site of its own."""
    _, _, _, tags, end = layout(data, read["at"])
    place, step, offset = text_tag(data, tags, end, _MD), read["first_stretch"], 0
    while place >= 0 and data[place]:
        matches, place = _number(data, place)
        offset += matches
        while step < read["stretch_end"] and offset >= stretches[step]["length"]:
            offset, step = offset - stretches[step]["length"], step + 1
        if data[place] == _DELETED:
            place += 1
            while data[place] >= _FIRST_LETTER:
                place += 1
        elif data[place]:
            if step < read["stretch_end"]:
                states[stretches[step]["read"] + offset, _MISMATCH] = 1
            offset, place = offset + 1, place + 1
