from collections.abc import Iterator
from functools import partial

from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath, check_range
from mglex_core.features.composition import DEFAULT_KMER, MAX_KMER, MIN_KMER, count_kmers
from mglex_core.formats.composition import write_composition
from mglex_core.formats.fasta import read_fasta
from mglex_core.parallel import DEFAULT_THREADS, ordered_map
from mglex_core.progress import report_progress
from mglex_core.records.contigs import Composition


def composition(
    *, contigs: StrPath, output: StrPath, kmer: int = DEFAULT_KMER, threads: int = DEFAULT_THREADS
) -> None:
    """Write the strand-merged k-mer counts of each contig in a FASTA file as a table."""
    check_range("--kmer", kmer, MIN_KMER, MAX_KMER)
    with tool_run("composition", [contigs], threads) as outputs:
        write_composition(outputs.file(output), count_fasta(contigs, kmer, threads), kmer)


def count_fasta(contigs: StrPath, kmer: int, threads: int) -> Iterator[Composition]:
    done = 0
    for part in ordered_map(partial(count_kmers, kmer=kmer), read_fasta(contigs), threads):
        done += len(part.names)
        report_progress("Counting k-mers of contigs", done)
        yield part
