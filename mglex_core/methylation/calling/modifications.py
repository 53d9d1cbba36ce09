"""Calls from the MM and ML tags (SAM tags specification, "Base modifications").

MM is a list of entries such as `C+mh?,5,12;`: a base, a strand, modification codes, what unlisted bases mean,
and how many such bases to skip before each listed one, from the 5' end of the read as it was sequenced. ML
has a probability for each listed base and code, in the same order.

pysam parses these tags too. On public HiFi and Nanopore files, its `modified_bases` and reference positions
alone take 1.4 to 3.5 times as long as all our way from file to fragments, and hold the interpreter lock.
"""

from typing import NamedTuple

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
from mglex_core.io.sites import BASE_A, BASE_C, BASE_G, BASE_T
from mglex_core.jit import lean_kernel
from mglex_core.methylation.calling.calls import HYDROXYMETHYL_CHOICES, MODIFICATIONS, CallOptions
from mglex_core.methylation.calling.motifs import MotifPattern
from mglex_core.methylation.calling.read_survey import Fate, base_at, decimal_number, text_tag

# ML's value N stands for N/256 to (N + 1)/256. We count its middle, 2N + 1 parts of this many.
CERTAIN = 512
# What is gathered for each base of a read.
_WANTED, _HYDROXYMETHYL, _OTHER, _IS_ASSESSED, _MISMATCH, STATE_WIDTH = range(6)
_NO_CALL = -1
_MOST_ENTRIES, _MOST_CODES = 100, 26  # each costs a pass over the read

_ML, _OLD_ML, _MN, _MD = map(tag_code, ("ML", "Ml", "MN", "MD"))
_A, _C, _G, _T, _PLUS, _MINUS, _UNKNOWN, _UNMODIFIED, _COMMA, _SEMICOLON, _DELETED = b"ACGT+-?.,;^"
_FIRST_LETTER = ord("A")
_AS_METHYLATED, _AS_UNMETHYLATED = map(HYDROXYMETHYL_CHOICES.index, ("methylated", "unmethylated"))
_5MC, _5HMC = map(list(MODIFICATIONS).index, ("5mC", "5hmC"))
_CODES = np.array([(ord(kind.letter or "\0"), kind.chebi) for kind in MODIFICATIONS.values()])


class TagRules(NamedTuple):
    modification: int  # its place in MODIFICATIONS
    is_of_adenine: bool
    least: float  # parts of CERTAIN
    hydroxymethyl: int
    unlisted_unknown: bool


def tag_rules(options: CallOptions) -> TagRules:
    return TagRules(
        list(MODIFICATIONS).index(options.modification),
        MODIFICATIONS[options.modification].base == "A",
        float(options.min_confidence * CERTAIN),
        HYDROXYMETHYL_CHOICES.index(options.hydroxymethyl),
        bool(options.unlisted_unknown),
    )


@lean_kernel
def call_modifications(
    data: Bytes,
    reads: np.ndarray,
    stretches: np.ndarray,
    rows: Integers,
    rules: TagRules,
    motif: MotifPattern,
    states: Integers,
    offsets: Integers,
    sites: Integers,
    calls: Bytes,
) -> None:
    """Only a motif of the read that is aligned without a gap or known mismatch gives a call.

    Reads whose tags cannot be placed get another fate. `states` is room for the longest read.
    """
    count = 0
    first_bases = motif.bases[0, motif.offsets[0]] | motif.bases[1, motif.offsets[1]] * (not motif.shifts[1])
    for number in range(len(rows)):
        read = reads[rows[number]]
        for index in range(read["length"]):
            for field in range(STATE_WIDTH):
                states[index, field] = 0
        read["fate"] = _gather(data, read, rules, states)
        if read["fate"] == Fate.BY_MM.value:
            _mark_mismatches(data, read, stretches, states)
            for step in range(read["first_stretch"], read["stretch_end"]):
                stretch = stretches[step]
                length = 0 if stretch["operation"] == DIFFERENT else stretch["length"]
                for index in range(stretch["read"], stretch["read"] + length):
                    if base_at(data, read["bases"], index) & first_bases:
                        call = _call_site(data, read, stretch, states, index, rules, motif)
                        sites[count], calls[count] = stretch["genome"] + index - stretch["read"], call
                        count += call != _NO_CALL
        offsets[number + 1] = count


@lean_kernel
def _call_site(
    data: Bytes,
    read: np.void,
    stretch: np.void,
    states: Integers,
    site: int,
    rules: TagRules,
    motif: MotifPattern,
) -> int:
    """A duplex read has a call for each strand, and they must agree."""
    is_on = is_off = False
    length = motif.bases.shape[1]
    for strand in range(2):
        index = site + motif.shifts[strand]
        start = index - motif.offsets[strand]
        fits = stretch["read"] <= start <= stretch["read"] + stretch["length"] - length
        if not (
            fits and states[index, _IS_ASSESSED] and read["trimmed_start"] <= index < read["trimmed_end"]
        ):
            continue
        for place in range(length):
            base = base_at(data, read["bases"], start + place)
            fits &= base > 0 and not (base & ~motif.bases[strand, place] or states[start + place, _MISMATCH])
        if fits:
            wanted, hydroxy = states[index, _WANTED], states[index, _HYDROXYMETHYL]
            # The lack of 5mC means a plain cytosine; for the rarer kinds, any other state will do.
            plain = CERTAIN - wanted - hydroxy - states[index, _OTHER] * (rules.modification == _5MC)
            is_on |= wanted + hydroxy * (rules.hydroxymethyl == _AS_METHYLATED) >= rules.least
            is_off |= plain + hydroxy * (rules.hydroxymethyl == _AS_UNMETHYLATED) >= rules.least
    return _NO_CALL if is_on == is_off else int(is_on)


@lean_kernel
def _gather(data: Bytes, read: np.void, rules: TagRules, states: Integers) -> int:
    """Add each base's probabilities to `states`, and return the read's fate."""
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

    place = read["tag"]
    for _ in range(_MOST_ENTRIES):
        if place < 0 or not data[place]:
            break
        place, value = _gather_entry(data, read, place, value, values_end, rules, states)
    if place < 0 or data[place] or value != values_end:
        return Fate.UNFIT_TAGS.value
    return (
        Fate.BY_MM.value if read["modifications"] >> rules.modification & 1 else Fate.OTHER_MODIFICATION.value
    )


@lean_kernel
def _gather_entry(
    data: Bytes, read: np.void, start: int, value: int, values_end: int, rules: TagRules, states: Integers
) -> tuple[int, int]:
    """Where the next entry (-1 after a faulty one) and its values start."""
    base, sign, codes = data[start], data[start + 1], start + 2
    if sign != _PLUS and sign != _MINUS:
        return -1, value
    chebi, place = decimal_number(data, codes)
    code_count = int(place > codes)
    while data[place] >= _FIRST_LETTER and not chebi and code_count < _MOST_CODES:
        place, code_count = place + 1, code_count + 1
    is_implicit = data[place] == _UNMODIFIED or (data[place] != _UNKNOWN and not rules.unlisted_unknown)
    place += data[place] == _UNMODIFIED or data[place] == _UNKNOWN
    step = code_count if value >= 0 else 0

    # The base of this strand, or of the other one opposite its complement; the stored read may be reversed.
    own, opposite = (_A, _T) if rules.is_of_adenine else (_C, _G)
    own_codes = code_count if base == (own if sign == _PLUS else opposite) else 0
    direction = -1 if read["flag"] & REVERSE else 1
    top, bottom = (BASE_A, BASE_T) if rules.is_of_adenine else (BASE_C, BASE_G)
    stored = top if (sign == _PLUS) == (direction > 0) else bottom
    is_wanted = False
    for code in range(code_count):
        modification = _modification(data[codes + code], chebi)
        is_wanted |= own_codes > 0 and modification == rules.modification
        if modification >= 0 and (own_codes or modification != rules.modification):
            read["modifications"] |= 1 << modification

    index = -1 if direction > 0 else read["length"]
    while data[place] == _COMMA:
        digits = place + 1
        skip, place = decimal_number(data, digits)
        if own_codes:
            index = _next_base(data, read, stored, index, direction, skip)
        if place == digits or (own_codes and index < 0) or value + step > values_end:
            return -1, value
        for code in range(own_codes):
            field = _field(_modification(data[codes + code], chebi), rules)
            parts = 2 * data[value + code] + 1 if step else CERTAIN
            states[index, field] = min(states[index, field] + parts, CERTAIN)
            states[index, _IS_ASSESSED] |= field == _WANTED
        value += step

    for index in range(read["length"] if is_wanted and is_implicit else 0):
        states[index, _IS_ASSESSED] |= base_at(data, read["bases"], index) == stored
    if not code_count or (data[place] and data[place] != _SEMICOLON):
        return -1, value
    return place + (data[place] == _SEMICOLON), value


@lean_kernel
def _modification(letter: int, chebi: int) -> int:
    """Its place in MODIFICATIONS, or -1."""
    for number in range(len(_CODES)):
        if letter == _CODES[number, 0] or chebi == _CODES[number, 1]:
            return number
    return -1


@lean_kernel
def _field(modification: int, rules: TagRules) -> int:
    if modification == rules.modification:
        return _WANTED
    return _HYDROXYMETHYL if modification == _5HMC and rules.modification == _5MC else _OTHER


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
def _mark_mismatches(data: Bytes, read: np.void, stretches: np.ndarray, states: Integers) -> None:
    """From the MD tag, if any. A CpG that a sequencing error made would be a site of its own."""
    _, _, _, tags, end = layout(data, read["at"])
    place, step, offset = text_tag(data, tags, end, _MD), read["first_stretch"], 0
    while place >= 0 and data[place]:
        matches, place = decimal_number(data, place)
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
