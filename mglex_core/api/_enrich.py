from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np

from mglex_core.api._run import tool_run
from mglex_core.arrays import Integers, positions
from mglex_core.errors import InputError, StrPath, UsageError, check_range
from mglex_core.io.fasta import read_fasta, write_fasta
from mglex_core.metagenome.bins import UNBINNED
from mglex_core.metagenome.formats.likelihood import read_likelihoods, write_p_values
from mglex_core.metagenome.model.likelihoods import LOWEST_P_VALUE, Likelihoods
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log

_SAME_ASSEMBLY = "give the assembly that was classified"


def enrich(
    *,
    likelihood: StrPath,
    bin: str | Sequence[str],
    output: StrPath,
    cutoff: float = 0.025,
    contigs: StrPath | None = None,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Write the contigs whose p-value in any of the bins reaches `cutoff`: as FASTA, given `contigs`."""
    check_range("--cutoff", cutoff, 0, 1)
    names = [bin] if isinstance(bin, str) else list(bin)
    if not names or UNBINNED in names:
        raise UsageError(f"--bin needs the names of bins, and {UNBINNED!r} is none")
    with tool_run("enrich", [likelihood, contigs], threads) as outputs:
        target = outputs.file(output, r"contig\tlength\tbin\tp_value" if contigs is None else ">")
        table = read_likelihoods(likelihood)
        if table.pruned and cutoff < LOWEST_P_VALUE:
            problem = f"the table is pruned, and a cutoff under {LOWEST_P_VALUE} needs the missing rows"
            raise InputError(problem, "run `mglex classify` with --all-bins", likelihood)
        rows = _best_rows(table, names, likelihood)
        rows = rows[table.p_values[rows] >= cutoff]
        if contigs is None:
            write_p_values(target, table, rows)
        else:
            write_fasta(target, _kept_records(contigs, table, table.contigs[rows]))
    log.info(f"kept {len(rows):,} of {len(table.names):,} contigs")


def _best_rows(table: Likelihoods, names: list[str], path: StrPath) -> Integers:
    """Each contig's row with the highest p-value among the named bins; of equal ones, the likeliest."""
    names = sorted(names)
    for name in names:
        if table.names and name not in table.bin_names:
            bins = [other for other in table.bin_names if other != UNBINNED]
            similar = "".join(f", such as {other!r}" for other in get_close_matches(name, bins, 1, 0))
            raise InputError(f"no row is of bin {name!r}", f"name a bin of the table{similar}", path)
    ranks = positions(table.bin_names, names)
    rows = np.flatnonzero((ranks >= 0)[table.bins])
    if np.isnan(table.p_values[rows]).any():
        raise InputError("the table lacks p-values", "give a table made by `mglex classify`", path)
    keys = ranks[table.bins[rows]], -table.log_likelihoods[rows], -table.p_values[rows], table.contigs[rows]
    rows = rows[np.lexsort(keys)]
    return rows[np.diff(table.contigs[rows], prepend=-1) > 0]


def _kept_records(path: StrPath, table: Likelihoods, kept: Integers) -> Iterator[tuple[str, bytes]]:
    lengths = dict(zip(table.names, table.lengths.tolist(), strict=True))
    wanted = {table.names[contig] for contig in kept.tolist()}
    for batch in read_fasta(path):
        for name, header, bases in zip(batch.names, batch.headers, batch.bases, strict=True):
            if lengths.get(name, 0) not in (0, len(bases)):
                problem = f"contig {name!r} has length {len(bases)} here, but {lengths[name]} in the table"
                raise InputError(problem, _SAME_ASSEMBLY, path)
            if name in wanted:
                wanted.remove(name)
                yield header, bases
    if wanted:
        raise InputError(f"contig {min(wanted)!r} is missing", _SAME_ASSEMBLY, path)
