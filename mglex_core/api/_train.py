import numpy as np

from mglex_core.api._evidence import for_training, load_evidence
from mglex_core.api._run import tool_run
from mglex_core.errors import InputError, StrPath, check_choice
from mglex_core.formats.bins import BinSource, bin_paths, check_assembly, read_bins
from mglex_core.formats.model import write_model
from mglex_core.limits import MAX_BINS, check_limit
from mglex_core.model.aggregate import METHODS
from mglex_core.model.calibrated.learners import make_learners, name_order
from mglex_core.model.calibrated.training import train_calibrated, with_unbinned_prior
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log
from mglex_core.records.arrays import Integers, positions
from mglex_core.records.bins import UNBINNED
from mglex_core.records.evidence import Evidence
from mglex_core.records.membership import Membership


def train(
    *,
    bins: BinSource,
    output: StrPath,
    contigs: StrPath | None = None,
    composition: StrPath | None = None,
    coverage: StrPath | None = None,
    taxonomy: StrPath | None = None,
    method: str = "calibrated",
    threads: int = DEFAULT_THREADS,
) -> None:
    """Fit a model to known bins, and write it as JSON.

    `bins` is a table (a posterior table gives soft assignments), a folder of FASTA files, or a list of them.
    """
    check_choice("--method", method, METHODS)
    with tool_run("train", [contigs, composition, coverage, taxonomy, *bin_paths(bins)], threads) as outputs:
        target = outputs.file(output)
        evidence = for_training(
            load_evidence(
                contigs=contigs,
                composition=composition,
                coverage=coverage,
                taxonomy=taxonomy,
                threads=threads,
            )
        )
        order = name_order(evidence.names)
        members, names = read_members(bins, evidence, order)
        if not names:
            raise InputError("no contig has a bin", "give the bins to learn from", bin_paths(bins)[0])
        learners = make_learners(evidence, order)
        if not learners:
            raise InputError(
                "there is no evidence to learn from", "give contigs, or a sample with reads", coverage
            )
        model = train_calibrated(evidence, learners, members, names, labels_are_known=True)
        write_model(target, with_unbinned_prior(model, learners, order, evidence.assumed_lengths))
    log.info(f"trained {len(names):,} bins on {len(np.unique(members.rows)):,} contigs")


def read_members(source: BinSource, evidence: Evidence, order: Integers) -> tuple[Membership, list[str]]:
    """A binning as numbers, with its contigs in the given order; and the names of its bins, sorted."""
    binning = read_bins(source, evidence.names)
    rows = check_assembly(binning, evidence.names, evidence.lengths, source)
    shares = (
        binning.probabilities if binning.is_soft and binning.probabilities is not None else np.ones(len(rows))
    )
    names = sorted({name for name, share in zip(binning.bins, shares > 0, strict=True) if share} - {UNBINNED})
    check_limit(len(names), MAX_BINS, "bins", bin_paths(source)[0])
    members = Membership(rows, positions(binning.bins, names), shares, len(names))
    members = members.select((members.bins >= 0) & (shares > 0))
    return members.select(np.lexsort((members.bins, np.argsort(order)[members.rows]))), names
