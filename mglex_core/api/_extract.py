import re

from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath, UsageError
from mglex_core.io.fasta import read_lengths
from mglex_core.metagenome.formats.bin_folder import BIN_FILES
from mglex_core.metagenome.formats.bins import BinSource, bin_paths, check_assembly, read_bins
from mglex_core.metagenome.steps.extraction import DEFAULT_SAMPLE_ID, write_bins
from mglex_core.parallel import DEFAULT_THREADS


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
        folder = outputs.folder(output, *BIN_FILES)
        names, lengths = read_lengths(contigs)
        binning = read_bins(bins, names, lengths)
        check_assembly(binning, names, lengths, bins)
        write_bins(folder, contigs, binning, threads, sample_id)
