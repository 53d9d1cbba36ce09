"""Writing bins as FASTA files and tables."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mglex_core.arrays import Integers, positions
from mglex_core.errors import InputError, StrPath, UsageError, check_choice
from mglex_core.io.fasta import Sequences, read_fasta
from mglex_core.limits import MAX_BINS, check_limit
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.formats.bin_folder import file_names, write_bin_folder
from mglex_core.metagenome.formats.quality import read_grades
from mglex_core.metagenome.markers.quality import GRADES
from mglex_core.progress import log, report_progress

DEFAULT_SAMPLE_ID = "assembly"
DEFAULT_GRADE = "medium"
_SIZE_TOLERANCE = 0.01
_SAME_BINNING = "give the quality of these very bins"


def check_sample_id(sample_id: str) -> None:
    if not re.fullmatch(r"[\w.,;|-]+", sample_id, re.ASCII):
        raise UsageError(f"--sample-id may hold letters, digits and the marks _.,;|- but not {sample_id!r}")


def least_grade(quality: StrPath | None, grade: str | None) -> str:
    if grade is not None and quality is None:
        raise UsageError("--grade needs --quality")
    check_choice("--grade", grade or DEFAULT_GRADE, GRADES[:-1])
    return grade or DEFAULT_GRADE


def keep_graded(bins: Bins, lengths: Integers, quality: StrPath, grade: str) -> Bins:
    """The bins of this grade or a better one. `bins` has one row a contig, and `lengths` one for each row."""
    table, names = read_grades(quality), sorted(set(bins.bins) - {UNBINNED})
    # Other programs know a bin by its file, with or without the ending.
    files = file_names(names)
    rows = positions(names, table.names)
    for other in ([files[name] for name in names], [Path(files[name]).stem for name in names]):
        rows = np.where(rows < 0, positions(other, table.names), rows)
    if names and (rows < 0).all():
        raise InputError(f"the table has none of the bins, such as {names[0]!r}", _SAME_BINNING, quality)
    if table.sizes is not None:  # every binning has a bin_1
        sizes = np.bincount(positions(bins.bins, names) + 1, lengths, len(names) + 1)[1:]
        for place in np.flatnonzero((rows >= 0) & ~np.isclose(table.sizes[rows], sizes, _SIZE_TOLERANCE))[:1]:
            here, there = table.sizes[rows[place]], sizes[place]
            problem = f"bin {names[place]!r} has {here:,.0f} bases here, but {there:,.0f} in the binning"
            raise InputError(problem, _SAME_BINNING, quality)
    if len(missing := np.flatnonzero(rows < 0)):
        log.warning(
            f"{quality} lacks {len(missing):,} of the bins, such as {names[missing[0]]!r}; they are left out"
        )
    good = GRADES[: GRADES.index(grade) + 1]
    dropped = [
        name for name, row in zip(names, rows, strict=True) if row < 0 or table.grades[row] not in good
    ]
    if len(dropped) == len(names):
        log.warning(f"no bin has the grade {' or '.join(good)}")
    return bins.renamed(dict.fromkeys(dropped, UNBINNED))


def write_bins(
    folder: Path, contigs: StrPath, bins: Bins, sample_id: str, *, with_unbinned: bool = False
) -> None:
    """The files of `extract`, for bins that are known to be of this assembly."""
    hard = bins.hard()
    bin_of = {contig: name for contig, name in zip(hard.contigs, hard.bins, strict=True) if name != UNBINNED}
    count = len(set(bin_of.values()))
    check_limit(count, MAX_BINS, "bins")
    assembly = _with_progress(contigs) if bin_of or with_unbinned else []
    write_bin_folder(folder, assembly, bin_of, sample_id, with_unbinned=with_unbinned)
    log.info(f"bins written: {count:,}, with {len(bin_of):,} contigs")


def _with_progress(contigs: StrPath) -> Iterator[Sequences]:
    done = 0
    for batch in read_fasta(contigs):
        yield batch
        done += len(batch.names)
        report_progress("Writing contigs to bins", done)
