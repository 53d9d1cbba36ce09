"""HMMER3 profiles of marker genes, with their cut-offs."""

import gzip
import io
import re
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from pyhmmer.plan7 import HMM, Background, HMMFile

from mglex_core.arrays import Floats
from mglex_core.errors import InputError, StrPath
from mglex_core.io.text import read_blocks
from mglex_core.limits import MAX_LINE_LENGTH, MAX_MARKERS, MAX_PROFILE_COLUMNS, check_limit
from mglex_core.metagenome.formats.marker_set import DEFAULT_FOLDER, PROFILES, read_marker_set
from mglex_core.metagenome.markers.genes import MarkerProfile

_CHANCE_BITS = 10.0  # HMMER's filters drop lower scores, whatever the cut-off
# For a profile with no cut-off: this share of the score that its own sequences have, and at least these bits.
_SHARE_OF_EXPECTED, _LOWEST_CUTOFF = 0.5, 25.0
_REMEDY = "give protein profiles as text, as `hmmbuild` or `hmmconvert` writes them"


def read_default_profiles(folder: Path = DEFAULT_FOLDER) -> list[MarkerProfile]:
    with HMMFile(io.BytesIO(gzip.decompress((folder / PROFILES).read_bytes()))) as file:
        hmms = list(file)
    return [MarkerProfile(hmm.name, hmm, _cutoff(hmm)) for hmm in hmms]


def bacterial_emissions() -> list[Floats]:
    """For each default marker of bacteria, the chance of each amino acid in each column."""
    profiles = compress(read_default_profiles(), read_marker_set().bacterial)
    return [np.array(profile.hmm.match_emissions, np.float64)[1:] for profile in profiles]  # type: ignore[attr-defined]


def read_profiles(path: StrPath) -> list[MarkerProfile]:
    profiles: dict[str, MarkerProfile] = {}
    for line, text in _records(path):
        header = re.split(r"(?m)^\s*HMM\s", text, maxsplit=1)[0]
        if not re.search(r"(?m)^ALPH[ \t]", header):  # HMMER's own parser would crash
            raise InputError("this profile has no ALPH line", _REMEDY, path, line)
        try:
            with HMMFile(io.BytesIO(text.encode())) as file:
                hmm = next(file)
            hmm.validate(tolerance=0.01)
        except (ValueError, EOFError, RuntimeError, StopIteration) as error:
            raise InputError("this profile is damaged or cut short", _REMEDY, path, line) from error
        name = hmm.name
        if not hmm.alphabet.is_amino():
            raise InputError(f"{name!r} is not a profile of a protein", _REMEDY, path, line)
        if hmm.evalue_parameters.f_tau is None:
            raise InputError(f"the profile {name!r} has no STATS lines", _REMEDY, path, line)
        if name in profiles:
            raise InputError(f"the name {name!r} occurs twice", "give each profile its own", path, line)
        profiles[name] = MarkerProfile(name, hmm, _cutoff(hmm))
        check_limit(len(profiles), MAX_MARKERS, "profiles", path)
    if not profiles:
        raise InputError("the file is empty", _REMEDY, path)
    return list(profiles.values())


def _records(path: StrPath) -> Iterator[tuple[int, str]]:
    """The first line number and the text of each profile."""
    record: list[str] = []
    start = columns = 0
    lines = (line for block in read_blocks(path, MAX_LINE_LENGTH) for line in block[:-1].split("\n"))
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if "\0" in line:  # HMMER's own parser would crash
            raise InputError("the file holds binary data", _REMEDY, path, number)
        if not record:
            start = number
            if not re.match(r"HMMER3/[a-f]", line):
                raise InputError("this is not the start of a HMMER3 profile", _REMEDY, path, number)
        if length := re.match(r"\s*LENG\s+(\d{1,20})", line):  # HMMER allocates by this before it reads on
            columns += int(length[1])
            check_limit(columns, MAX_PROFILE_COLUMNS, "columns in all profiles", path, number)
        record.append(line + "\n")
        if line.startswith("//"):
            yield start, "".join(record)
            record = []
    if record:
        raise InputError("this profile is cut short", "copy the file again", path, start)


def _cutoff(hmm: HMM[Any]) -> float:
    for cutoff in (hmm.cutoffs.gathering1, hmm.cutoffs.trusted1, hmm.cutoffs.noise1):
        if cutoff is not None:
            return max(cutoff, _CHANCE_BITS)
    expected = hmm.M * hmm.mean_match_relative_entropy(Background(hmm.alphabet))
    return max(_SHARE_OF_EXPECTED * expected, _LOWEST_CUTOFF)
