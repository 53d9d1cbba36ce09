from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath
from mglex_core.io.fasta import read_lengths
from mglex_core.metagenome.formats.bin_folder import BIN_FILES
from mglex_core.metagenome.formats.bins import BinSource, bin_paths, check_assembly, read_bins
from mglex_core.metagenome.steps.extraction import (
    DEFAULT_SAMPLE_ID,
    check_sample_id,
    keep_graded,
    least_grade,
    write_bins,
)
from mglex_core.parallel import DEFAULT_THREADS


def extract(
    *,
    contigs: StrPath,
    bins: BinSource,
    output: StrPath,
    quality: StrPath | None = None,
    grade: str | None = None,
    sample_id: str = DEFAULT_SAMPLE_ID,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Write a binning as a folder: `bins/NAME.fasta`, `contig2bin.tsv` and `biobox.binning`.

    `bins` is a table, a folder of FASTA files, or a list of FASTA files. With `quality`, our summary or
    CheckM2's report, only bins of `grade` or better are written: "high", or by default "medium".
    """
    check_sample_id(sample_id)
    grade = least_grade(quality, grade)
    with tool_run("extract", [contigs, quality, *bin_paths(bins)], threads) as outputs:
        folder = outputs.folder(output, *BIN_FILES)
        names, lengths = read_lengths(contigs)
        binning = read_bins(bins, names, lengths).hard()
        places = check_assembly(binning, names, lengths, bins)
        if quality is not None:
            binning = keep_graded(binning, lengths[places], quality, grade)
        write_bins(folder, contigs, binning, sample_id)
