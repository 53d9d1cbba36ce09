from mglex_core.api._run import tool_run
from mglex_core.errors import InputError, StrPath, check_range
from mglex_core.metagenome.formats.bins import write_assignments
from mglex_core.metagenome.formats.likelihood import read_likelihoods, write_posterior
from mglex_core.metagenome.model.likelihoods import LOWEST_BETA, Likelihoods
from mglex_core.metagenome.model.posterior import (
    DEFAULT_MIN_PROBABILITY,
    assign_contigs,
    posterior_probabilities,
)
from mglex_core.parallel import DEFAULT_THREADS

MAX_BETA = 1e6


def posterior(
    *,
    likelihood: StrPath,
    output: StrPath,
    beta: float = 1.0,
    assignments: StrPath | None = None,
    min_probability: float = DEFAULT_MIN_PROBABILITY,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Write each contig's probability of being from each bin; and to `assignments`, its one best bin."""
    check_range("--beta", beta, 0, MAX_BETA)
    check_range("--min-probability", min_probability, 0, 1)
    with tool_run("posterior", [likelihood], threads) as outputs:
        target = outputs.file(output, r"contig\tlength\tbin\tprobability")
        assignments_target = (
            None if assignments is None else outputs.file(assignments, r"contig\tbin\tprobability\tlength")
        )
        table = read_likelihoods(likelihood)
        check_beta(table, beta, likelihood)
        probabilities = posterior_probabilities(table, beta)
        write_posterior(target, table, probabilities)
        if assignments_target is not None:
            write_assignments(assignments_target, assign_contigs(table, probabilities, min_probability))


def check_beta(table: Likelihoods, beta: float, path: StrPath) -> None:
    if table.pruned and beta < LOWEST_BETA:
        problem = f"the table is pruned, and a beta under {LOWEST_BETA} needs the missing rows"
        raise InputError(problem, "run `mglex classify` with --all-bins", path)
