"""Reading the evidence that several tools take, and joining it by name."""

from dataclasses import replace

import numpy as np

from mglex_core.api._composition import count_fasta
from mglex_core.errors import InputError, StrPath, UsageError
from mglex_core.features.composition import DEFAULT_KMER, join_compositions
from mglex_core.formats.bins import BinSource, read_bins
from mglex_core.formats.composition import read_composition
from mglex_core.formats.coverage import read_coverage
from mglex_core.formats.markers import read_markers
from mglex_core.formats.taxonomy import read_taxonomy
from mglex_core.model.aggregate import Model
from mglex_core.progress import log
from mglex_core.records.arrays import positions
from mglex_core.records.bins import UNBINNED, Bins
from mglex_core.records.coverage import Coverage, lengths_differ
from mglex_core.records.evidence import Evidence
from mglex_core.records.markers import Markers

_SAME_ASSEMBLY = "give files of the same assembly"


def load_evidence(
    *,
    contigs: StrPath | None,
    composition: StrPath | None = None,
    coverage: StrPath | None = None,
    taxonomy: StrPath | None = None,
    threads: int,
    kmer: int = DEFAULT_KMER,
) -> Evidence:
    """The contigs are those of the first input that is given; the later ones may list more."""
    if contigs is not None and composition is not None:
        raise UsageError("give --contigs or --composition, not both")
    evidence = None
    if composition is not None:
        table = read_composition(composition, threads)
    elif contigs is not None:
        table = join_compositions(count_fasta(contigs, kmer, threads), kmer)
    if composition is not None or contigs is not None:
        evidence = Evidence(table.names, table.lengths, table.counts, kmer=table.kmer)
    if coverage is not None:
        depths = read_coverage(coverage, evidence.names if evidence else ())
        lengths = np.zeros(len(depths.names), np.int64) if depths.lengths is None else depths.lengths
        evidence = with_coverage(evidence or Evidence(depths.names, lengths), depths, coverage)
    if taxonomy is not None:
        lineages = read_taxonomy(taxonomy)
        annotated = list(dict.fromkeys(lineages.contigs))
        evidence = replace(
            evidence or Evidence(annotated, np.zeros(len(annotated), np.int64)), taxonomy=lineages
        )
        if annotated and evidence.names and (positions(annotated, evidence.names) < 0).all():
            log.warning(f"{taxonomy}: none of its contigs, such as {annotated[0]!r}, is among those given")
    if evidence is None:
        raise UsageError("give at least one of --contigs, --composition, --coverage and --taxonomy")
    return evidence


def with_coverage(evidence: Evidence, coverage: Coverage, path: StrPath) -> Evidence:
    """The table may lack only contigs that are shorter than all it has, as after a length filter."""
    rows = positions(evidence.names, coverage.names)
    is_listed = rows >= 0
    if coverage.lengths is not None:
        for row in np.flatnonzero(is_listed)[
            lengths_differ(coverage.lengths[rows[is_listed]], evidence.lengths[is_listed])
        ][:1]:
            lengths = (
                f"length {coverage.lengths[rows[row]]} here, but {evidence.lengths[row]} in the assembly"
            )
            raise InputError(f"contig {evidence.names[row]!r} has {lengths}", _SAME_ASSEMBLY, path)
    if not is_listed.all():
        known = evidence.lengths[is_listed] if coverage.lengths is None else coverage.lengths
        shortest = known.min() if len(known) else 0
        for row in np.flatnonzero(~is_listed & (evidence.lengths >= shortest))[:1]:
            raise InputError(f"contig {evidence.names[row]!r} has no row", _SAME_ASSEMBLY, path)
        log.info(f"{path} has no rows for the {np.sum(~is_listed):,} contigs under {shortest:,} bases")
    depth = coverage.depth[rows]
    depth[~is_listed] = np.nan
    return replace(evidence, depth=depth, samples=coverage.samples)


def load_bins(source: BinSource, evidence: Evidence) -> tuple[Bins, Evidence]:
    """A binning, and evidence that lists its contigs, allowing for those that an input rightly leaves out."""
    if evidence.counts is None and evidence.depth is None:  # a taxonomy lacks those it knows nothing of
        bins = read_bins(source)
        names = list(dict.fromkeys([*bins.contigs, *evidence.names]))
        return bins, replace(evidence, names=names, lengths=np.zeros(len(names), np.int64))
    bins = read_bins(source, evidence.names)
    if evidence.counts is None:  # a depth table may lack short contigs, which no bin holds
        is_listed = positions(bins.contigs, evidence.names) >= 0
        bins = bins.take(np.flatnonzero(is_listed | (positions(bins.bins, [UNBINNED]) < 0)))
    return bins, evidence


def load_markers(path: StrPath, evidence: Evidence) -> Markers:
    markers = read_markers(path)
    if evidence.counts is not None or evidence.depth is not None:  # these list the whole assembly
        places, remedy = positions(markers.contigs, evidence.names), "give the markers of this assembly"
        for row in np.flatnonzero(places < 0)[:1]:
            raise InputError(f"contig {markers.contigs[row]!r} is not in the assembly", remedy, path)
        lengths = evidence.lengths[places]
        for row in np.flatnonzero((markers.ends > lengths) & lengths_differ(markers.ends, lengths))[:1]:
            raise InputError(f"a gene runs past the end of contig {markers.contigs[row]!r}", remedy, path)
    return markers


def for_training(evidence: Evidence) -> Evidence:
    """Put the samples in order of name, and drop those that say nothing."""
    if evidence.depth is None:
        return evidence
    has_reads = dict(zip(evidence.samples, np.count_nonzero(evidence.depth > 0, axis=0), strict=True))
    for sample in evidence.samples:
        if not has_reads[sample]:
            log.warning(f"sample {sample!r} is zero throughout, and is left out")
    return evidence.with_samples(sorted(sample for sample in evidence.samples if has_reads[sample]))


def load_for_model(
    model: Model,
    path: StrPath,
    *,
    contigs: StrPath | None,
    composition: StrPath | None,
    coverage: StrPath | None,
    taxonomy: StrPath | None,
    threads: int,
) -> Evidence:
    """The evidence as the model at `path` expects it, or the reason why it does not fit."""
    evidence = load_evidence(
        contigs=contigs,
        composition=composition,
        coverage=coverage,
        taxonomy=taxonomy,
        threads=threads,
        kmer=model.kmer or DEFAULT_KMER,
    )
    if model.kmer and evidence.kmer and evidence.kmer != model.kmer:
        problem = f"the table counts {evidence.kmer}-mers, but the model {model.kmer}-mers"
        raise InputError(problem, f"make it with --kmer {model.kmer}", composition)
    if coverage is not None and model.samples:
        for sample in model.samples:
            if sample not in evidence.samples:
                problem = f"the model was made for sample {sample!r}, which the table lacks"
                raise InputError(problem, "give the model's samples, under the same names", coverage)
        if unused := [sample for sample in evidence.samples if sample not in model.samples]:
            log.info(f"the model does not use {len(unused)} of the samples, such as {unused[0]!r}")
    trained = list(dict.fromkeys(part.source for part in model.submodels))
    if trained and not set(trained) & set(evidence.sources):
        raise InputError(f"the model knows only {' and '.join(trained)}", "give such evidence", path)
    for source in sorted(set(trained) ^ set(evidence.sources)) if trained else []:
        state = (
            "is not given, so the model does without"
            if source in trained
            else "is not in the model, so it is not used"
        )
        log.warning(f"{source} {state}")
    return evidence.with_samples(model.samples)
