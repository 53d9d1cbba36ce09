"""The text of Bismark's methylation extractor: a line for each call.

Its columns are the read, + or - for the state, the chromosome, the 1-based position of the C, and the letter
of the XM tag. Nothing says which strand the C is on, so pooling the strands takes the genome's CpGs.
"""

import re
from collections.abc import Iterator

import numpy as np

from mglex_core.errors import InputError, StrPath
from mglex_core.io.regions import MAX_POSITION, places_of
from mglex_core.io.sites import among
from mglex_core.io.tables import Rows, Table
from mglex_core.io.text import open_text
from mglex_core.methylation.calling.calls import NO_HAPLOTYPE
from mglex_core.methylation.calling.pieces import Pieces
from mglex_core.methylation.calling.site_filter import check_fit
from mglex_core.methylation.formats.calls import named_pieces
from mglex_core.methylation.formats.reference import Reference
from mglex_core.progress import log, report_progress

_TITLE = "Bismark methylation extractor"
_LINE = re.compile(r'^\S+?(?P<gap>"?[\t,; ]+"?)[+-](?P=gap)\S+?[\t,; "]+\d+[\t,; "]+[zxhu]\b', re.M | re.I)
_READ, _STATE, _CHROM, _POSITION, _LETTER, _WIDTH = range(6)


def is_extractor_text(path: StrPath) -> bool:
    try:
        with open_text(path) as handle:
            head = handle.read(2048)
    except InputError:
        return False
    return head.startswith(_TITLE) or _LINE.search(head) is not None


def read_extractor(
    path: StrPath, cpgs: Reference, reference: StrPath, sample: int, keep_names: bool
) -> Iterator[Pieces]:
    """A piece for each line about a CpG."""
    numbers = {name: number for number, name in enumerate(cpgs.chroms)}
    lines = compared = misfits = 0
    for block in Table(path).blocks(header=False, width=_WIDTH):
        rows = block.filter(~block.text(_READ).str.starts_with(_TITLE.split()[0] + " ").to_numpy())
        lines += len(rows)
        report_progress("Reading calls", lines)
        if not len(rows := _about_cpgs(rows)):
            continue
        chroms = rows.names(_CHROM).replace_strict(numbers, default=-1).to_numpy().astype(np.int32)
        if (chroms < 0).any():
            row = int(np.argmin(chroms))
            problem = f"{reference} has no sequence {rows.names(_CHROM)[row]!r}"
            raise rows.error(row, problem, "give the genome that the reads were aligned to")
        sites = rows.integers([_POSITION], "position", 1, MAX_POSITION)[:, 0] - 1
        sites -= ~among(places_of(chroms, sites), cpgs.places[0])
        is_cpg = among(places_of(chroms, sites), cpgs.places[0])
        compared, misfits = compared + len(rows), misfits + int((~is_cpg).sum())

        keys, name_offsets, names = named_pieces(
            rows.names(_READ).str.replace("(.)/[12]$", "${1}"), True, keep_names
        )
        haplotypes, samples = (np.full(len(rows), value, np.int32) for value in (NO_HAPLOTYPE, sample))
        calls = (rows.text(_STATE) == "+").to_numpy().astype(np.uint8)
        ragged = np.arange(len(rows) + 1), sites.astype(np.int32), calls
        yield Pieces(chroms, keys, haplotypes, samples, *ragged, name_offsets, names).with_calls(is_cpg)
    check_fit(compared, misfits, reference)
    if lines and not compared:
        raise InputError("no line is about a CpG", "give the extractor's CpG files", path)
    log.info("used %s of %s lines: those at CpGs of the reference", f"{compared - misfits:,}", f"{lines:,}")


def _about_cpgs(rows: Rows) -> Rows:
    states, letters = rows.text(_STATE), rows.text(_LETTER)
    is_sound = (states + letters).str.contains(r"^(\+[ZXHU]|-[zxhu])$")
    if not is_sound.all():
        problem = "columns 2 and 5 are not a state and its letter, such as + and Z or - and z"
        raise rows.error((~is_sound).arg_true()[0], problem, "give the extractor's output unchanged")
    return rows.filter(letters.is_in(["Z", "z"]).to_numpy())
