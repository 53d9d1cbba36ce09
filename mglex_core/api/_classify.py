from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath
from mglex_core.metagenome.formats.likelihood import write_likelihoods
from mglex_core.metagenome.formats.model import read_model
from mglex_core.metagenome.model.classification import classify_contigs
from mglex_core.metagenome.steps.evidence import load_for_model
from mglex_core.parallel import DEFAULT_THREADS


def classify(
    *,
    model: StrPath,
    output: StrPath,
    contigs: StrPath | None = None,
    composition: StrPath | None = None,
    coverage: StrPath | None = None,
    taxonomy: StrPath | None = None,
    all_bins: bool = False,
    require_evidence: bool = False,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Write each contig's log likelihood and p-value in the bins of a model.

    Unless `all_bins` is set, the table leaves out bins that have no real share of a contig.
    """
    with tool_run("classify", [model, contigs, composition, coverage, taxonomy], threads) as outputs:
        target = outputs.file(output, r"contig\tlength\tbin\tlog_likelihood")
        fitted = read_model(model)
        evidence = load_for_model(
            fitted,
            model,
            contigs=contigs,
            composition=composition,
            coverage=coverage,
            taxonomy=taxonomy,
            threads=threads,
            require_evidence=require_evidence,
        )
        write_likelihoods(target, classify_contigs(fitted, evidence, threads, all_bins=all_bins))
