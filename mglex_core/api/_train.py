from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mglex_core.api._evidence import for_training, load_bins, load_evidence
from mglex_core.api._run import tool_run
from mglex_core.errors import InputError, StrPath, UsageError, check_choice
from mglex_core.formats.bins import BinSource, bin_paths, check_assembly
from mglex_core.formats.model import write_model
from mglex_core.limits import MAX_BINS, check_limit
from mglex_core.model.aggregate import METHODS
from mglex_core.model.calibrated.learners import make_learners, name_order
from mglex_core.model.calibrated.training import train_calibrated
from mglex_core.model.paper.training import train_paper
from mglex_core.model.submodel import SUBMODELS
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log
from mglex_core.records.arrays import Integers, positions
from mglex_core.records.bins import UNBINNED, Bins
from mglex_core.records.evidence import Evidence
from mglex_core.records.membership import Membership

_NEEDS = {
    "absolute": "--coverage of a sample with reads",
    "relative": "--coverage of two or more samples with reads",
    "composition": "--contigs or --composition",
    "taxonomy": "--taxonomy",
}


def train(
    *,
    bins: BinSource,
    output: StrPath,
    contigs: StrPath | None = None,
    composition: StrPath | None = None,
    coverage: StrPath | None = None,
    taxonomy: StrPath | None = None,
    method: str = "calibrated",
    submodels: Sequence[str] | None = None,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Fit a model to known bins, and write it as JSON.

    `bins` is a table (a posterior table gives soft assignments), a folder of FASTA files, or a list of them.
    `submodels` are any of absolute, relative, composition and taxonomy; by default, all that have evidence.
    """
    check_choice("--method", method, METHODS)
    for kind in submodels or ():
        check_choice("--submodels", kind, tuple(SUBMODELS))
    with tool_run("train", [contigs, composition, coverage, taxonomy, *bin_paths(bins)], threads) as outputs:
        target = outputs.file(output)
        evidence = load_evidence(
            contigs=contigs, composition=composition, coverage=coverage, taxonomy=taxonomy, threads=threads
        )
        binning, evidence = load_bins(bins, evidence)
        order = name_order(evidence.names)
        members, names = _as_members(binning, bins, evidence, order)
        if not names:
            raise InputError("no contig has a bin", "give the bins to learn from", bin_paths(bins)[0])
        kinds, evidence = _choose_submodels(submodels, for_training(evidence), coverage)
        if method == "paper":
            model = train_paper(evidence, kinds, members, names)
        else:
            learners = make_learners(evidence, order, kinds)
            model = train_calibrated(evidence, learners, members, names, labels_are_known=True)
        write_model(target, model)
    log.info(f"trained {len(names):,} bins on {len(np.unique(members.rows)):,} contigs")


def _as_members(
    binning: Bins, source: BinSource, evidence: Evidence, order: Integers
) -> tuple[Membership, list[str]]:
    """A binning as numbers, with its contigs in the given order; and the names of its bins, sorted."""
    rows = check_assembly(binning, evidence.names, evidence.lengths, source)
    shares = (
        binning.probabilities if binning.is_soft and binning.probabilities is not None else np.ones(len(rows))
    )
    names = sorted({name for name, share in zip(binning.bins, shares > 0, strict=True) if share} - {UNBINNED})
    check_limit(len(names), MAX_BINS, "bins", bin_paths(source)[0])
    members = Membership(rows, positions(binning.bins, names), shares, len(names))
    members = members.select((members.bins >= 0) & (shares > 0))
    return members.select(np.lexsort((members.bins, np.argsort(order)[members.rows]))), names


def _choose_submodels(
    wanted: Sequence[str] | None, evidence: Evidence, coverage: StrPath | None
) -> tuple[list[str], Evidence]:
    """The submodels to fit, and the evidence without what none of them uses."""
    possible = [kind for kind, source in SUBMODELS.items() if source in evidence.sources]
    if len(evidence.samples) == 1:
        possible.remove("relative")
    for kind in wanted or ():
        if kind not in possible:
            raise UsageError(f"--submodels {kind} needs {_NEEDS[kind]}")
    if not possible:
        raise InputError(
            "there is no evidence to learn from", "give contigs, or a sample with reads", coverage
        )
    kinds = [kind for kind in possible if not wanted or kind in wanted]
    sources = {SUBMODELS[kind] for kind in kinds}
    if "composition" not in sources:
        evidence = replace(evidence, counts=None, kmer=0)
    if "taxonomy" not in sources:
        evidence = replace(evidence, taxonomy=None)
    return kinds, evidence if "coverage" in sources else evidence.with_samples([])
