from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath, check_range
from mglex_core.metagenome.evidence.composition import DEFAULT_KMER, MAX_KMER, MIN_KMER
from mglex_core.metagenome.formats.composition import write_composition
from mglex_core.metagenome.steps.evidence import count_fasta
from mglex_core.parallel import DEFAULT_THREADS


def composition(
    *, contigs: StrPath, output: StrPath, kmer: int = DEFAULT_KMER, threads: int = DEFAULT_THREADS
) -> None:
    """Write the strand-merged k-mer counts of each contig in a FASTA file as a table."""
    check_range("--kmer", kmer, MIN_KMER, MAX_KMER)
    with tool_run("composition", [contigs], threads) as outputs:
        write_composition(
            outputs.file(output, r"contig\tlength\tA+\tA*C\t"), count_fasta(contigs, kmer, threads), kmer
        )
