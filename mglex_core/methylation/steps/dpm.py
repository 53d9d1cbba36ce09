"""From fragments or a matrix to the files of `dpm`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from mglex_core.errors import InputError, StrPath, UsageError, check_choice, check_range
from mglex_core.methylation.bipolar.segments import METHODS
from mglex_core.methylation.clustering.calibrated import separate_clusters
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


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    method: str = "calibrated"
    alpha: float = ALPHA
    prior_a: float | None = None
    prior_b: float | None = None

    def __post_init__(self) -> None:
        check_choice("--method", self.method, METHODS)
        for option, value in zip(
            ("--alpha", "--prior-a", "--prior-b"), (self.alpha, *self._prior), strict=True
        ):
            check_range(option, value, *PRIOR_RANGE)

    @property
    def _prior(self) -> tuple[float, float]:
        return (
            PRIOR if self.prior_a is None else self.prior_a,
            PRIOR if self.prior_b is None else self.prior_b,
        )

    def cluster(self, region: RegionReads, known: SitePriors | None = None) -> Clustering:
        """Any prior that is given asks for the paper's model, which alone has fixed priors."""
        if self.method != "paper" and (known, self.prior_a, self.prior_b) == (None, None, None):
            return separate_clusters(region, self.alpha)
        known = known or {}
        priors = [
            known.get((region.chrom, site)) or known.get(("", site), self._prior) for site in region.sites
        ]
        return cluster_reads(region, self.alpha, np.array(priors, np.float64))


@dataclass(frozen=True, kw_only=True)
class DpmOptions(ModelOptions):
    output: StrPath
    calls: StrPath | None = None
    regions: Paths | None = None
    matrix: StrPath | None = None
    priors: StrPath | None = None
    pictures: int = 20
    threads: int = DEFAULT_THREADS

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("--pictures", self.pictures, 0, MAX_PICTURES)
        if (self.calls is None) == (self.matrix is None):
            raise UsageError("give one of --calls and --matrix")
        if self.matrix is not None and self.regions is not None:
            raise UsageError("--regions needs --calls; a matrix is one region")

    @property
    def inputs(self) -> list[StrPath | None]:
        return [self.calls, *region_files(self.regions), self.matrix, self.priors]


def find_clusters(folder: Path, options: DpmOptions, scratch: Path) -> None:
    from mglex_core.methylation.report.clusters import Gallery, write_cluster_report

    wanted, priors = load_regions(options.regions), None
    reads: Iterable[RegionReads] = [] if options.matrix is None else read_matrix(options.matrix)
    if options.calls is not None:
        stream = read_calls(options.calls, scratch, regions=wanted)
        reads = reads_in_stretches(stream) if wanted is None else reads_in_regions(stream, wanted)
    if options.priors is not None:
        priors = read_priors(options.priors)
        reads = _using_priors(reads, priors, options.priors)
    gallery = Gallery(options.pictures)
    results = ordered_map(partial(options.cluster, known=priors), reads, options.threads)
    write_clusters(
        folder, map(gallery.consider, _noted(results)), [] if wanted is None else region_names(wanted)
    )
    write_cluster_report(folder / "report.pdf", gallery)


def _noted(results: Iterable[Clustering]) -> Iterator[Clustering]:
    regions = clusters = crowded = reads = assigned = broken = 0
    for result in results:
        regions, clusters = regions + 1, clusters + len(result.tallies)
        reads, assigned = reads + len(result.labels), assigned + int(result.sizes.sum())
        crowded += len(result.tallies) == MAX_CLUSTERS
        broken += (result.blocks or 1) > 1
        report_progress("Clustering regions", regions)
        yield result
    log.info("regions with reads: %s; clusters: %s", f"{regions:,}", f"{clusters:,}")
    if assigned < reads:
        counts = f"{reads - assigned:,} of {reads:,}"
        log.info("reads left unassigned, since their calls do not tell the clusters apart: %s", counts)
    if broken:
        log.info(
            "regions with blocks that no read joins, whose clusters are matched by level and share: %d",
            broken,
        )
    if crowded:
        log.warning(
            "regions at the limit of %d clusters: %d; a smaller --alpha gives fewer", MAX_CLUSTERS, crowded
        )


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
