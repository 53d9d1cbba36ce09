from collections.abc import Sequence

import numpy as np

from mglex_core.api._run import tool_run
from mglex_core.errors import InputError, StrPath, check_choice
from mglex_core.metagenome.evidence.join import for_training
from mglex_core.metagenome.formats.bins import BinSource, bin_paths
from mglex_core.metagenome.formats.model import MODEL_START, write_model
from mglex_core.metagenome.model.aggregate import METHODS, Model
from mglex_core.metagenome.model.calibrated.learners import make_learners, name_order
from mglex_core.metagenome.model.calibrated.training import train_calibrated
from mglex_core.metagenome.model.paper.training import train_paper
from mglex_core.metagenome.model.submodel import SUBMODELS
from mglex_core.metagenome.steps.evidence import load_bins, load_evidence
from mglex_core.metagenome.steps.training import as_members, choose_submodels
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log


def train(
    *,
    bins: BinSource,
    output: StrPath,
    contigs: StrPath | None = None,
    composition: StrPath | None = None,
    coverage: StrPath | None = None,
    taxonomy: StrPath | None = None,
    list_name: str = "genome",
    method: str = "calibrated",
    submodels: Sequence[str] | None = None,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Fit a model to known bins, and write it as JSON.

    `bins` is a table (a posterior table gives soft assignments), a folder of FASTA files, or a list of them.
    A table that is a plain list of contigs is one bin, called `list_name`.
    `submodels` are any of absolute, relative, composition and taxonomy; by default, all that have evidence.
    """
    check_choice("--method", method, METHODS)
    for kind in submodels or ():
        check_choice("--submodels", kind, tuple(SUBMODELS))
    with tool_run("train", [contigs, composition, coverage, taxonomy, *bin_paths(bins)], threads) as outputs:
        target = outputs.file(output, MODEL_START)
        evidence = load_evidence(
            contigs=contigs, composition=composition, coverage=coverage, taxonomy=taxonomy, threads=threads
        )
        binning, evidence = load_bins(bins, evidence, list_name.strip())
        order = name_order(evidence.names)
        members, names = as_members(binning, bins, evidence, order)
        if not names:
            raise InputError("no contig has a bin", "give the bins to learn from", bin_paths(bins)[0])
        kinds, evidence = choose_submodels(submodels, for_training(evidence), coverage)
        if method == "paper":
            model = train_paper(evidence, kinds, members, names)
        else:
            learners = make_learners(evidence, order, kinds)
            model = train_calibrated(evidence, learners, members, names, labels_are_known=True)
        write_model(target, model)
    log.info(f"trained {len(names):,} bins on {len(np.unique(members.rows)):,} contigs; {_contents(model)}")


def _contents(model: Model) -> str:
    """What `classify` will need."""
    sources = " and ".join(dict.fromkeys(part.source for part in model.submodels))
    samples = f", with the samples {', '.join(map(repr, model.samples))}" if model.samples else ""
    return f"the model holds {sources}{samples}"
