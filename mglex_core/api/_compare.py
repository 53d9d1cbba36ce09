import numpy as np

from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath
from mglex_core.limits import MAX_COMPARED_BINS, check_limit
from mglex_core.metagenome.formats.model import read_model
from mglex_core.metagenome.formats.similarity import write_newick, write_similarities
from mglex_core.metagenome.model.similarity import average_linkage, bin_distances
from mglex_core.metagenome.steps.evidence import load_for_model
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log


def compare(
    *,
    model: StrPath,
    output: StrPath,
    contigs: StrPath | None = None,
    composition: StrPath | None = None,
    coverage: StrPath | None = None,
    taxonomy: StrPath | None = None,
    tree: StrPath | None = None,
    picture: StrPath | None = None,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Write the similarity of every pair of a model's bins; and their tree, as Newick and as a PDF."""
    with tool_run("compare", [model, contigs, composition, coverage, taxonomy], threads) as outputs:
        target = outputs.file(output, r"bin_a\tbin_b\t")
        tree_target = None if tree is None else outputs.file(tree, r"(\(.*\)|'.*'|\w*);\n\Z")
        picture_target = None if picture is None else outputs.file(picture, r"(?s)%PDF.*/Creator \(mglex ")
        fitted = read_model(model)
        names = fitted.named_bins
        check_limit(len(names), MAX_COMPARED_BINS, "bins to compare", model)
        evidence = load_for_model(
            fitted,
            model,
            contigs=contigs,
            composition=composition,
            coverage=coverage,
            taxonomy=taxonomy,
            threads=threads,
        )
        distances = bin_distances(fitted, evidence, threads)
        if unknown := np.isnan(distances).sum() // 2:
            log.warning(f"{unknown:,} pairs have no similarity, since no given contig fits either bin")
        write_similarities(target, names, distances)
        if tree_target is not None or picture_target is not None:
            joined = average_linkage(names, distances)
            if tree_target is not None:
                write_newick(tree_target, joined)
            if picture_target is not None:
                from mglex_core.metagenome.report.tree import write_tree_picture

                write_tree_picture(picture_target, joined)
    log.info(f"compared {len(names):,} bins")
