"""What `bin` and `refine` share: the single tools, put together around the search for genomes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mglex_core.arrays import Integers, positions
from mglex_core.errors import InputError, StrPath
from mglex_core.io.outputs import Outputs
from mglex_core.io.run_record import write_run_record
from mglex_core.limits import MAX_BINS, MAX_SAMPLES, check_limit
from mglex_core.metagenome.binning.placement import BIN_TOO_SMALL
from mglex_core.metagenome.binning.recovery import TOO_SHORT, Assembly, recover_genomes
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.evidence.alignment_depth import ReadFilters
from mglex_core.metagenome.evidence.join import for_training, with_coverage
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.links import Links
from mglex_core.metagenome.evidence.samples import ContigList
from mglex_core.metagenome.formats.bin_folder import BIN_FILES
from mglex_core.metagenome.formats.bins import (
    BinSource,
    bin_paths,
    check_assembly,
    read_bins,
    write_assignments,
)
from mglex_core.metagenome.formats.coverage import read_assembler_depth
from mglex_core.metagenome.formats.links import read_links
from mglex_core.metagenome.formats.model import write_model
from mglex_core.metagenome.model.posterior import AMBIGUOUS
from mglex_core.metagenome.steps.binning_options import BinOptions
from mglex_core.metagenome.steps.depth import measure_alignments
from mglex_core.metagenome.steps.evidence import load_evidence, load_markers
from mglex_core.metagenome.steps.extraction import write_bins
from mglex_core.metagenome.steps.markers import find_markers
from mglex_core.metagenome.steps.summary import write_summary
from mglex_core.progress import log

BINNING_FILES = ("assignments.tsv", "model.json", "run.yml", "summary.tsv", "report.pdf", *BIN_FILES)


def load_assembly(options: BinOptions, outputs: Outputs) -> Assembly:
    threads = options.threads
    evidence = load_evidence(
        contigs=options.contigs, coverage=options.coverage, taxonomy=options.taxonomy, threads=threads
    )
    parts = _parts(evidence.names, options)
    markers = None if options.markers is None else load_markers(options.markers, evidence)
    links = _load_links(options.links, evidence) if options.links else None
    if options.alignments:
        assembly = ContigList(options.contigs, evidence.names, evidence.lengths)
        depths, links = measure_alignments(
            options.alignments,
            options.contigs,
            outputs.scratch(),
            threads,
            options.names,
            filters=ReadFilters(min_identity=options.min_identity),
            assembly=assembly,
        )
        evidence = with_coverage(evidence, depths, options.alignments[0])
    elif options.coverage is None and evidence.names:
        evidence = _with_assembler_depth(evidence, options.contigs)
    if markers is None and not options.no_markers:
        markers = find_markers(options.contigs, None, threads)
    return Assembly(evidence, markers, links, np.zeros((len(evidence.names), 0), np.int64), parts)


def write_binning(folder: Path, tool: str, options: BinOptions, assembly: Assembly) -> Bins:
    """Find the bins and fill the binning folder."""
    evidence, threads = assembly.evidence, options.threads
    model, bins = recover_genomes(
        replace(assembly, evidence=for_training(evidence)), options.settings, threads
    )
    if not model.named_bins:
        _explain_no_bins(bins)
    write_model(folder / "model.json", model)
    write_assignments(folder / "assignments.tsv", bins)
    write_bins(folder, options.contigs, bins, threads)
    write_summary(folder, evidence, bins, assembly.markers, model)
    # Neither changes a result, and the record must be the same bytes whatever they are.
    recorded = {name: value for name, value in vars(options).items() if name not in ("output", "threads")}
    sections = {"options": recorded, "samples": model.samples}
    write_run_record(folder / "run.yml", tool, sections | {"counts": _counts(bins, evidence.lengths)})
    return bins


def _explain_no_bins(bins: Bins) -> None:
    options = {TOO_SHORT: "--min-length", BIN_TOO_SMALL: "--min-bin-size", AMBIGUOUS: "--min-probability"}
    cause = "the assembly has no contigs"
    for reason, _ in Counter(bins.reasons).most_common(1):
        cause = f"the commonest reason is {reason}" + (
            f"; see {options[reason]}" if reason in options else ""
        )
    log.warning(f"no bin was found: {cause}")


def _with_assembler_depth(evidence: Evidence, contigs: StrPath) -> Evidence:
    if (depths := read_assembler_depth(contigs)) is None:
        log.warning("no coverage is given, so contigs are binned by composition alone")
        return evidence
    log.warning("no coverage is given, so the assembler's depths are taken from the FASTA headers")
    return with_coverage(evidence, depths, contigs)


def _load_links(paths: Sequence[StrPath], evidence: Evidence) -> Links:
    links = read_links(paths)
    for place in np.flatnonzero(positions(links.names, evidence.names) < 0)[:1]:
        name = links.names[place]
        path = next(path for path in paths if name in read_links([path]).names)
        raise InputError(f"contig {name!r} is not in the assembly", "give the links of this assembly", path)
    return links


def _parts(names: list[str], options: BinOptions) -> Integers:
    if options.split_by is None:
        return np.zeros(len(names), np.int64)
    for name in names:
        if options.split_by not in name:
            remedy = "give --split-by the text that ends the sample's name in every contig's"
            raise InputError(
                f"contig {name!r} has no {options.split_by!r} in its name", remedy, options.contigs
            )
    prefixes = [name.partition(options.split_by)[0] for name in names]
    samples = sorted(set(prefixes))
    check_limit(len(samples), MAX_SAMPLES, "samples in the contigs' names", options.contigs)
    log.info(f"samples in the contigs' names: {len(samples):,}, such as {next(iter(samples), '')!r}")
    return positions(prefixes, samples)


def _counts(bins: Bins, lengths: Integers) -> dict[str, object]:
    is_binned = positions(bins.bins, [UNBINNED]) < 0
    return {
        "contigs": len(lengths),
        "bases": int(lengths.sum()),
        "bins": len(set(bins.bins) - {UNBINNED}),
        "binned_contigs": int(is_binned.sum()),
        "binned_bases": int(lengths[is_binned].sum()),
        "unbinned_contigs": dict(sorted(Counter(filter(None, bins.reasons or ())).items())),
    }


def bin_of_each_contig(source: BinSource, evidence: Evidence) -> list[str]:
    binning = read_bins(source, evidence.names, evidence.lengths).hard()
    if not set(binning.bins) - {UNBINNED}:
        log.warning(f"{bin_paths(source)[0]} has no bins")
    check_limit(len(set(binning.bins)), MAX_BINS, "bins", bin_paths(source)[0])
    names = np.full(len(evidence.names), UNBINNED, object)
    names[check_assembly(binning, evidence.names, evidence.lengths, source)] = binning.bins
    return list(names)
