from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product

import numpy as np

from mglex_core.api._run import tool_run
from mglex_core.errors import InputError, StrPath, UsageError, check_range
from mglex_core.io.regions import Regions
from mglex_core.methylation.calling.calls import Calls
from mglex_core.methylation.clustering.mixture import ALPHA, MAX_CLUSTERS, PRIOR, cluster_reads
from mglex_core.methylation.clustering.reads import PRIOR_RANGE, Clustering, RegionReads, SitePriors
from mglex_core.methylation.clustering.regions import reads_in_regions, reads_in_stretches, region_names
from mglex_core.methylation.formats.calls import read_calls
from mglex_core.methylation.formats.clusters import write_clusters
from mglex_core.methylation.formats.matrix import read_matrix, read_priors
from mglex_core.methylation.steps.calls import Paths, load_regions, region_files
from mglex_core.parallel import DEFAULT_THREADS, ordered_map
from mglex_core.progress import log, report_progress

MAX_PICTURES = 1000


def dpm(
    *,
    output: StrPath,
    calls: StrPath | None = None,
    regions: Paths | None = None,
    matrix: StrPath | None = None,
    alpha: float = ALPHA,
    prior_a: float = PRIOR,
    prior_b: float = PRIOR,
    priors: StrPath | None = None,
    pictures: int = 20,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Cluster the reads of each region of `calls`, or those of a `matrix`, by their binary patterns.

    The folder gets `assignments.tsv`, `clusters.tsv`, `regions.tsv` and `report.pdf`.
    """
    for option, value in (("--alpha", alpha), ("--prior-a", prior_a), ("--prior-b", prior_b)):
        check_range(option, value, *PRIOR_RANGE)
    check_range("--pictures", pictures, 0, MAX_PICTURES)
    if (calls is None) == (matrix is None):
        raise UsageError("give one of --calls and --matrix")
    if matrix is not None and regions is not None:
        raise UsageError("--regions needs --calls; a matrix is one region")

    with tool_run("dpm", [calls, *region_files(regions), matrix, priors], threads) as outputs:
        from mglex_core.methylation.report.clusters import Gallery, write_cluster_report

        folder = outputs.folder(output)
        site_priors = {} if priors is None else read_priors(priors)
        wanted = load_regions(regions)
        reads: Iterable[RegionReads] = [] if matrix is None else read_matrix(matrix)
        if calls is not None:
            stream = read_calls(calls, outputs.scratch())
            reads = (
                reads_in_stretches(stream)
                if wanted is None
                else reads_in_regions(_on_regions(stream, wanted), wanted)
            )
        if priors is not None:
            reads = _using_priors(reads, site_priors, priors)
        gallery = Gallery(pictures)
        results = ordered_map(partial(_cluster, alpha, (prior_a, prior_b), site_priors), reads, threads)
        write_clusters(
            folder, map(gallery.consider, _noted(results)), [] if wanted is None else region_names(wanted)
        )
        write_cluster_report(folder / "report.pdf", gallery)


def _cluster(
    alpha: float, default: tuple[float, float], site_priors: SitePriors, region: RegionReads
) -> Clustering:
    priors = [
        site_priors.get((region.chrom, site)) or site_priors.get(("", site), default) for site in region.sites
    ]
    return cluster_reads(region, alpha, np.array(priors, np.float64))


def _noted(results: Iterable[Clustering]) -> Iterator[Clustering]:
    regions = clusters = crowded = 0
    for result in results:
        regions, clusters = regions + 1, clusters + len(result.tallies)
        crowded += len(result.tallies) == MAX_CLUSTERS
        report_progress("Clustering regions", regions)
        yield result
    log.info("regions with reads: %s; clusters: %s", f"{regions:,}", f"{clusters:,}")
    if crowded:
        log.info(
            "regions at the limit of %d clusters: %d; larger --prior-a and --prior-b give fewer",
            MAX_CLUSTERS,
            crowded,
        )


def _on_regions(stream: Iterable[Calls], regions: Regions) -> Iterator[Calls]:
    """The stream, which must share a chromosome with the regions unless one of them is empty."""
    chroms: dict[str, None] = {}
    for block in stream:
        chroms[block.chrom] = None
        yield block
    if chroms and len(regions) and chroms.keys().isdisjoint(regions.chroms):
        problem = f"no region is on a chromosome with calls, such as {next(iter(chroms))!r}"
        raise InputError(problem, "use the same chromosome names in both", regions.path)


def _using_priors(
    regions: Iterable[RegionReads], site_priors: SitePriors, path: StrPath
) -> Iterator[RegionReads]:
    """The regions, of which one must have a site of the table."""
    unused = dict.fromkeys(site_priors)
    for region in regions:
        for key in product((region.chrom, ""), region.sites):
            unused.pop(key, None)
        yield region
    remedy = "give 0-based positions, or the matrix's column names"
    if site_priors and len(unused) == len(site_priors):
        raise InputError("the reads have none of these sites", remedy, path)
    if unused:
        log.info(
            "%s: sites that no read has: %d, such as %r; %s", path, len(unused), next(iter(unused))[1], remedy
        )
