"""Reading the evidence that several tools take, and joining it by name."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from mglex_core.arrays import Floats, positions
from mglex_core.errors import InputError, StrPath, UsageError
from mglex_core.io.fasta import read_fasta
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.evidence.composition import (
    DEFAULT_KMER,
    Composition,
    count_kmers,
    gc_content,
    join_compositions,
)
from mglex_core.metagenome.evidence.coverage import lengths_differ
from mglex_core.metagenome.evidence.join import with_coverage
from mglex_core.metagenome.evidence.joined import Evidence, Uncounted
from mglex_core.metagenome.formats.bins import BinSource, read_bins
from mglex_core.metagenome.formats.composition import read_composition
from mglex_core.metagenome.formats.coverage import read_coverage
from mglex_core.metagenome.formats.markers import read_markers
from mglex_core.metagenome.formats.taxonomy import read_taxonomy
from mglex_core.metagenome.markers.genes import Markers
from mglex_core.metagenome.model.aggregate import Model
from mglex_core.parallel import ordered_map
from mglex_core.progress import log, report_progress


def load_evidence(
    *,
    contigs: StrPath | None,
    composition: StrPath | None = None,
    coverage: StrPath | None = None,
    taxonomy: StrPath | None = None,
    threads: int,
    kmer: int = DEFAULT_KMER,
    min_length: int = 0,
) -> Evidence:
    """The contigs are those of the first input that is given; the later ones may list more.

    The k-mer counts of `contigs` shorter than `min_length` are not kept.
    """
    if contigs is not None and composition is not None:
        raise UsageError("give --contigs or --composition, not both")
    evidence = None
    if composition is not None:
        table = read_composition(composition, threads)
        evidence = Evidence(table.names, table.lengths, table.counts, kmer=table.kmer)
    elif contigs is not None:
        evidence = _with_long_contigs_counted(count_fasta(contigs, kmer, threads), kmer, min_length)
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
        if not annotated:
            log.warning(f"{taxonomy}: no contig has a lineage")
        elif evidence.names and (positions(annotated, evidence.names) < 0).all():
            log.warning(f"{taxonomy}: none of its contigs, such as {annotated[0]!r}, is among those given")
    if evidence is None:
        raise UsageError("give at least one of --contigs, --composition, --coverage and --taxonomy")
    return evidence


def _with_long_contigs_counted(parts: Iterator[Composition], kmer: int, min_length: int) -> Evidence:
    gc: list[Floats] = [np.zeros(0)]

    def without_short(part: Composition) -> Composition:
        gc.append(gc_content(part.counts))
        return replace(part, counts=part.counts[part.lengths >= min_length])

    table = join_compositions(map(without_short, parts) if min_length else parts, kmer)
    evidence, is_long = (
        Evidence(table.names, table.lengths, table.counts, kmer=kmer),
        table.lengths >= min_length,
    )
    if not min_length:
        return evidence
    return replace(
        evidence, uncounted=Uncounted(np.where(is_long, np.cumsum(is_long) - 1, -1), np.concatenate(gc))
    )


def load_bins(source: BinSource, evidence: Evidence, list_name: str | None = None) -> tuple[Bins, Evidence]:
    """A binning, and evidence that lists its contigs, allowing for those that an input rightly leaves out."""
    if evidence.counts is None and evidence.depth is None:  # a taxonomy lacks those it knows nothing of
        bins = read_bins(source, list_name=list_name)
        names = list(dict.fromkeys([*bins.contigs, *evidence.names]))
        return bins, replace(evidence, names=names, lengths=np.zeros(len(names), np.int64))
    bins = read_bins(source, evidence.names, evidence.lengths, list_name)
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


def load_for_model(
    model: Model,
    path: StrPath,
    *,
    contigs: StrPath | None,
    composition: StrPath | None,
    coverage: StrPath | None,
    taxonomy: StrPath | None,
    threads: int,
    require_evidence: bool = False,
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
    for source in (source for source in trained if source not in evidence.sources):
        option = "--contigs" if source == "composition" else f"--{source}"
        if require_evidence:
            remedy = f"give {option}, or turn off --require-evidence"
            raise InputError(f"the model holds {source}, which is not given", remedy, path)
        log.warning(f"{source} is not given, so the model does without; give {option} for surer results")
    for extra in sorted(set(evidence.sources) - set(trained)) if trained else []:
        log.warning(f"{extra} is not in the model, so it is not used")
    return evidence.with_samples(model.samples)


def count_fasta(contigs: StrPath, kmer: int, threads: int) -> Iterator[Composition]:
    done = 0
    for part in ordered_map(partial(count_kmers, kmer=kmer), read_fasta(contigs), threads):
        done += len(part.names)
        report_progress("Counting k-mers of contigs", done)
        yield part
