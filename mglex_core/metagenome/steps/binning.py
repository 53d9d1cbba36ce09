"""What `bin` and `refine` share: the single tools, put together around the search for genomes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mglex_core.arrays import Integers, positions
from mglex_core.errors import InputError, StrPath
from mglex_core.io.outputs import Outputs
from mglex_core.io.run_record import write_run_record
from mglex_core.metagenome.binning.placement import BIN_TOO_SMALL
from mglex_core.metagenome.binning.recovery import TOO_SHORT, Assembly, recover_genomes
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.evidence.alignment_depth import ReadFilters
from mglex_core.metagenome.evidence.coverage import Coverage
from mglex_core.metagenome.evidence.join import for_training, with_coverage
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.links import Links
from mglex_core.metagenome.evidence.samples import ContigList
from mglex_core.metagenome.formats.bin_folder import BIN_FILES
from mglex_core.metagenome.formats.bins import write_assignments
from mglex_core.metagenome.formats.contigs import write_contigs
from mglex_core.metagenome.formats.coverage import read_assembler_depth, write_coverage
from mglex_core.metagenome.formats.links import read_links
from mglex_core.metagenome.formats.markers import write_markers
from mglex_core.metagenome.formats.model import write_model
from mglex_core.metagenome.model.posterior import AMBIGUOUS
from mglex_core.metagenome.steps.binning_options import BinOptions
from mglex_core.metagenome.steps.depth import measure_alignments
from mglex_core.metagenome.steps.evidence import load_evidence, load_markers
from mglex_core.metagenome.steps.extraction import write_bins
from mglex_core.metagenome.steps.markers import find_markers
from mglex_core.metagenome.steps.reads import measure_reads
from mglex_core.metagenome.steps.samples import assembly_samples
from mglex_core.metagenome.steps.summary import write_summary
from mglex_core.progress import log

_LONGEST_SAMPLE = 50  # characters in a bin's name


@dataclass(frozen=True)
class Inputs:
    assembly: Assembly
    part_names: list[str]  # the samples of joined assemblies
    measured: Coverage | None  # the depths with their variances, if this run measured them


def binning_files(options: BinOptions) -> list[str]:
    """What a run may write. An input that lies where its copy would go stays as it is."""
    copies = {"coverage.tsv": options.coverage, "markers.tsv": options.markers}
    return [
        *("assignments.tsv", "contigs.tsv", "unbinned.fasta", "model.json", "run.yml"),
        *("summary.tsv", "report.pdf", *BIN_FILES),
        *(
            name
            for name, given in copies.items()
            if given is None or Path(given).resolve() != Path(options.output, name).resolve()
        ),
    ]


def load_inputs(options: BinOptions, outputs: Outputs) -> Inputs:
    threads = options.threads
    evidence = load_evidence(
        contigs=options.contigs,
        coverage=options.coverage,
        taxonomy=options.taxonomy,
        threads=threads,
        min_length=options.min_length,
    )
    part_names, parts = assembly_samples(evidence.names, options.contigs, options.splitting)
    markers = None if options.markers is None else load_markers(options.markers, evidence)
    links = _load_links(options.links, evidence) if options.links else None
    depths, filters = None, ReadFilters(min_identity=options.min_identity)
    if options.reads:
        depths, links = measure_reads(
            options.read_files,
            options.contigs,
            threads,
            options.names,
            filters=filters,
            parts=lambda _: parts,
        )
        evidence = with_coverage(evidence, depths, options.reads[0])
    elif options.alignments:
        assembly = ContigList(options.contigs, evidence.names, evidence.lengths)
        depths, links = measure_alignments(
            options.alignments,
            options.contigs,
            outputs.scratch(),
            threads,
            options.names,
            filters=filters,
            assembly=assembly,
        )
        evidence = with_coverage(evidence, depths, options.alignments[0])
    elif options.coverage is None and evidence.names:
        evidence = _with_assembler_depth(evidence, options.contigs)
    if markers is None and not options.no_markers:
        markers = find_markers(options.contigs, None, threads)
    given = np.zeros((len(evidence.names), 0), np.int64)
    return Inputs(Assembly(evidence, markers, links, given, parts), part_names, depths)


def write_binning(folder: Path, tool: str, options: BinOptions, inputs: Inputs) -> Bins:
    """Find the bins and fill the binning folder."""
    assembly, evidence, threads = inputs.assembly, inputs.assembly.evidence, options.threads
    model, bins = recover_genomes(
        replace(assembly, evidence=for_training(evidence)), options.settings, threads
    )
    if not model.named_bins:
        _explain_no_bins(bins)
    new_names = _full_names(bins, inputs, options.prefix)
    model, bins = (
        replace(model, bins=[new_names.get(name, name) for name in model.bins]),
        bins.renamed(new_names),
    )
    write_model(folder / "model.json", model)
    write_assignments(folder / "assignments.tsv", bins)
    write_contigs(folder / "contigs.tsv", evidence, bins, assembly.markers)
    _write_evidence(folder, options, inputs)
    write_bins(folder, options.contigs, bins, options.sample_id, with_unbinned=True)
    write_summary(
        folder,
        evidence,
        bins,
        assembly.markers,
        model,
        contigs=options.contigs,
        with_report=not options.no_report,
    )
    # Neither changes a result, and the record must be the same bytes whatever they are.
    recorded = {name: value for name, value in vars(options).items() if name not in ("output", "threads")}
    sections = {"options": recorded, "samples": model.samples}
    write_run_record(folder / "run.yml", tool, sections | {"counts": _counts(bins, evidence.lengths)})
    return bins


def _full_names(bins: Bins, inputs: Inputs, prefix: str | None) -> dict[str, str]:
    """As gut_S1_bin_3. Numbers run over all samples, so two that are cleaned alike cannot clash."""
    stems = []
    for sample in inputs.part_names:
        words = (prefix or "").rstrip("_"), re.sub(r"\W", "_", sample, flags=re.ASCII)[:_LONGEST_SAMPLE]
        stems.append("".join(f"{word}_" for word in words if word))
    parts = inputs.assembly.parts.tolist()
    part_of = dict(zip(bins.bins, parts, strict=True)) | dict(zip(bins.groups or (), parts, strict=False))
    return {name: stems[part] + name for name, part in part_of.items() if name not in ("", UNBINNED)}


def _write_evidence(folder: Path, options: BinOptions, inputs: Inputs) -> None:
    """What took long to measure, so that an edited binning can be summarized at once."""
    evidence, markers, wanted = inputs.assembly.evidence, inputs.assembly.markers, binning_files(options)
    if markers is not None and "markers.tsv" in wanted:
        write_markers(folder / "markers.tsv", markers)
    if evidence.depth is not None and "coverage.tsv" in wanted:
        rows = np.flatnonzero(~np.isnan(evidence.depth[:, 0]))
        names = [evidence.names[row] for row in rows.tolist()]
        depths = inputs.measured or Coverage(
            names, evidence.lengths[rows], evidence.samples, evidence.depth[rows]
        )
        write_coverage(folder / "coverage.tsv", depths)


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
