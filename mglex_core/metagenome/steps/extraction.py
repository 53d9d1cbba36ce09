"""Writing bins as FASTA files and tables."""

from collections.abc import Iterator
from pathlib import Path

from mglex_core.errors import StrPath
from mglex_core.io.fasta import Sequences, read_fasta
from mglex_core.limits import MAX_BINS, check_limit
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.formats.bin_folder import write_bin_folder
from mglex_core.progress import log, report_progress

DEFAULT_SAMPLE_ID = "assembly"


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
