import re
from collections.abc import Iterator
from pathlib import Path

from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath, UsageError
from mglex_core.formats.bin_folder import write_bin_folder
from mglex_core.formats.bins import BinSource, bin_paths, check_assembly, read_bins
from mglex_core.formats.fasta import read_fasta, read_lengths
from mglex_core.limits import MAX_BINS, check_limit
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log, report_progress
from mglex_core.records.bins import UNBINNED, Bins
from mglex_core.records.contigs import Sequences

DEFAULT_SAMPLE_ID = "assembly"


def extract(
    *,
    contigs: StrPath,
    bins: BinSource,
    output: StrPath,
    sample_id: str = DEFAULT_SAMPLE_ID,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Write a binning as a folder: `bins/NAME.fasta`, `contig2bin.tsv` and `biobox.binning`.

    `bins` is a table, a folder of FASTA files, or a list of FASTA files.
    """
    if not re.fullmatch(r"[\w.,;|-]+", sample_id, re.ASCII):
        raise UsageError(f"--sample-id may hold letters, digits and the marks _.,;|- but not {sample_id!r}")
    with tool_run("extract", [contigs, *bin_paths(bins)], threads) as outputs:
        folder = outputs.folder(output)
        names, lengths = read_lengths(contigs)
        binning = read_bins(bins, names)
        check_assembly(binning, names, lengths, bins)
        write_bins(folder, contigs, binning, threads, sample_id)


def write_bins(
    folder: Path, contigs: StrPath, bins: Bins, threads: int = 1, sample_id: str = DEFAULT_SAMPLE_ID
) -> None:
    """The files of `extract`, for bins that are known to be of this assembly."""
    hard = bins.hard()
    bin_of = {contig: name for contig, name in zip(hard.contigs, hard.bins, strict=True) if name != UNBINNED}
    count = len(set(bin_of.values()))
    check_limit(count, MAX_BINS, "bins")
    write_bin_folder(folder, _with_progress(contigs) if bin_of else [], bin_of, sample_id)
    log.info(f"bins written: {count:,}, with {len(bin_of):,} contigs")


def _with_progress(contigs: StrPath) -> Iterator[Sequences]:
    done = 0
    for batch in read_fasta(contigs):
        yield batch
        done += len(batch.names)
        report_progress("Writing contigs to bins", done)
