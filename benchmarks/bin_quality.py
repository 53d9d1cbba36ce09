"""Completeness, contamination, grades and warnings against published figures and known genomes.

A genome of an order that the marker set was built from is scored with a set built without that order. The
first run builds three such sets in about ten minutes, and needs what `inputs.build_marker_set` needs.
"""

from argparse import ArgumentParser
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
from inputs.build_marker_set import (
    FOLDER,
    FOLDS,
    build,
    fold_of_each_order,
    genomes_outside,
    reduced_prevalences,
    training_genomes,
)
from inputs.public_genomes import published_mags, whole_genomes
from measure import DATA, MGLEX, SCRATCH, community, measure, print_table

from mglex_core.io.fasta import Sequences, read_fasta
from mglex_core.metagenome.formats.bins import read_bins
from mglex_core.metagenome.formats.marker_set import DEFAULT_FOLDER, PROFILES, read_marker_set
from mglex_core.metagenome.formats.profiles import read_default_profiles
from mglex_core.metagenome.markers.genes import count_copies
from mglex_core.metagenome.markers.quality import REDUCED, bin_quality, grade_bins
from mglex_core.metagenome.markers.search import MarkerSearch, tabulate
from mglex_core.metagenome.report.bin_warnings import MIXTURE, PARTS

SMALLEST_BIN = 200_000
MIXED, PURE = 0.8, 0.95  # the share of a bin's bases that its main genus has


@cache
def searcher(fold):
    folder = DEFAULT_FOLDER if fold is None else FOLDER / f"fold-{fold}-of-{FOLDS}"
    if not (folder / PROFILES).exists():
        build(genomes_outside(fold), folder)
    return MarkerSearch(read_default_profiles(folder)), read_marker_set(folder)


def find(sequences, fold=None):
    search, marker_set = searcher(fold)
    return tabulate(search.find_genes(sequences), marker_set)


def fold_of(genome, held_out):
    return fold_of_each_order()[genome.lineage[:4]] if held_out else None


def estimate(markers, marker_set=None):
    """Completeness and contamination in percent, and the grade."""
    copies = count_copies(markers, np.zeros(len(markers.contigs), int), 1)
    quality = bin_quality(copies, marker_set or markers.marker_set)
    (grade,) = grade_bins(quality.completeness, quality.contamination)
    return 100 * quality.completeness[0], 100 * quality.contamination[0], grade


def mags(held_out):
    """Six MAGs gave the set its prevalences for reduced bacteria. Each is scored with those of the others."""
    genomes, default = published_mags(), read_marker_set()
    found = {mag: find(mag.sequences()) for mag in genomes}
    reduced = {mag: found[mag] for mag in training_genomes() if mag in found}
    errors = np.zeros((len(genomes), 2))
    for row, mag in enumerate(genomes):
        others = {other: genes for other, genes in reduced.items() if other != mag or not held_out}
        prevalences = default.prevalences | {REDUCED: default.bacterial * reduced_prevalences(others)}
        figures = estimate(found[mag], replace(default, prevalences=prevalences))[:2]
        errors[row] = np.abs(np.subtract(figures, (mag.completeness, mag.contamination)))
    rows = []
    for taxon in ("", "Patescibacteria", "Archaea"):
        chosen = errors[[not taxon or taxon in mag.lineage for mag in genomes]]
        means = dict(zip(("completeness error", "contamination error"), chosen.mean(axis=0), strict=True))
        rows.append({"MAGs": taxon or "all", "count": len(chosen), **means})
    print_table(rows)


def genomes(held_out):
    found = {
        genome: estimate(find(genome.sequences(), fold_of(genome, held_out))) for genome in whole_genomes()
    }
    rows = []
    for domain in ("Bacteria", "Archaea"):
        grades = [grade for genome, (*_, grade) in found.items() if domain in genome.lineage]
        rows.append({"domain": domain, "genomes": len(grades), "high": grades.count("high")})
    print_table(rows)
    columns = "not high", "completeness", "contamination", "grade"
    others = [(genome.name, *figures) for genome, figures in found.items() if figures[2] != "high"]
    print_table([dict(zip(columns, row, strict=True)) for row in others] or [{"not high": "none"}])


def binnings(name):
    """Ours and the peers', each as a table of contig, bin, genome and length."""
    contigs, depths, truth = community(name)
    output = SCRATCH / "bin-quality" / name
    if not output.exists():
        output.parent.mkdir(parents=True, exist_ok=True)
        measure(*MGLEX, "bin", "--contigs", contigs, "--coverage", depths, "--output", output, "--threads", 1)
    tables = {"mglex": output / "contig2bin.tsv"}
    tables |= {
        path.name.split(".")[0]: path for path in sorted((DATA / "communities" / name).glob("peers/*"))
    }
    sources = pl.read_csv(truth, separator="\t").rename({"bin": "genome"})
    for binner, path in tables.items():
        bins = read_bins(path)
        members = pl.DataFrame({"contig": bins.contigs, "bin": bins.bins}).join(sources, on="contig")
        large = pl.col("length").sum().over("bin") >= SMALLEST_BIN
        yield binner, path, members.filter(large, pl.col("bin") != "unbinned")


def main_sources(members, column):
    """For each bin, the genome or genus with most of its bases, those bases, and their share."""
    parts = members.group_by("bin", column).agg(pl.sum("length"))
    parts = parts.with_columns(share=pl.col("length") / pl.sum("length").over("bin"))
    return parts.sort("length", column).unique("bin", keep="last")


def exact(held_out):
    """A bin's true completeness is the share that it holds of the whole of its main genome."""
    by_name = {genome.name: genome for genome in whole_genomes()}
    sources = pl.read_csv(DATA / "genomes" / "SOURCES.tsv", separator="\t", quote_char=None)
    sizes = dict(sources.select(pl.col("file").str.strip_suffix(".fna.gz"), "bases").rows())
    bases = {
        n: b
        for batch in read_fasta(community("tail")[0])
        for n, b in zip(batch.names, batch.bases, strict=True)
    }
    rows = []
    for binner, _, members in binnings("tail"):
        errors = []
        for name, genome, length, _ in main_sources(members, "genome").rows():
            contigs = members.filter(bin=name)["contig"].to_list()
            sequences = Sequences(contigs, contigs, [bases[contig] for contig in contigs])
            found = estimate(find(sequences, fold_of(by_name[genome], held_out)))[0]
            errors.append(found - min(100 * length / sizes[genome], 100))
        means = {"completeness error": np.abs(errors).mean(), "bias": np.mean(errors)}
        rows.append({"bins of": binner, "count": len(errors), **means})
    print_table(rows)


def warnings(_):
    """With the default set, through the command."""
    genera = {genome.name: genome.lineage[5].replace("Shigella", "Escherichia") for genome in whole_genomes()}
    rows = []
    for name in ("rare", "tail"):
        contigs, depths, _ = community(name)
        for binner, path, members in binnings(name):
            output = SCRATCH / "bin-quality" / f"{name}-summary"
            inputs = (
                "--contigs",
                contigs,
                "--coverage",
                depths,
                "--markers",
                output.with_name(name) / "markers.tsv",
            )
            measure(*MGLEX, "summarize", *inputs, "--bins", path, "--output", output, "--threads", 1)
            summary = pl.read_csv(output / "summary.tsv", separator="\t", infer_schema=False).fill_null("")
            members = members.with_columns(genus=pl.col("genome").replace_strict(genera))
            bins = summary.join(main_sources(members, "genus"), on="bin")
            rows.append({"community": name, "bins of": binner, **count_warnings(bins)})
    print_table(rows)


def count_warnings(bins):
    warned, mixed, pure = (
        pl.col("warnings").str.contains(MIXTURE),
        pl.col("share") < MIXED,
        pl.col("share") >= PURE,
    )
    parts, shared = pl.col("warnings").str.contains(PARTS), pl.col("genus").is_duplicated()
    counts = {
        "mixed": mixed,
        "mixed, warned": mixed & warned,
        "mixed, good and not warned": mixed & ~warned & (pl.col("grade") != "low"),
        "pure": pure,
        "pure, warned": pure & warned,
        "called parts": parts,
        "of those, only bin of its genus": parts & ~shared,
    }
    return bins.select(**{title: chosen.sum() for title, chosen in counts.items()}).row(0, named=True)


def speed(_):
    """`summarize` on a real assembly, and on a simulated one that is cut into 5,000 bins."""
    folder, rows = SCRATCH / "bin-quality", []
    folder.mkdir(parents=True, exist_ok=True)
    for name, count in (("infant-gut", None), ("tail-3", 5_000)):
        contigs, depths, bins = community(name)
        if count:
            truth = pl.read_csv(bins, separator="\t").sort("bin", "contig")
            parts = pl.format("part_{}", pl.int_range(pl.len()) * count // pl.len())
            truth.with_columns(bin=parts).write_csv(bins := folder / "parts.tsv", separator="\t")
        inputs = "--contigs", contigs, "--coverage", depths, "--bins", bins, "--no-markers"
        cost = measure(*MGLEX, "summarize", *inputs, "--output", folder / "timed", "--threads", 1)
        rows.append({"contigs": name, "bins": count or "the curated ones", **vars(cost)})
    print_table(rows)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (mags, genomes, exact, warnings, speed)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs)
    parser.add_argument("--default-set", action="store_true", help="score all genomes with the shipped set")
    arguments = parser.parse_args()
    for job in arguments.jobs:
        jobs[job](not arguments.default_set)
