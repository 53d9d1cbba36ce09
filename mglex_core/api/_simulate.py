import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.api._run import tool_run
from mglex_core.arrays import Integers
from mglex_core.errors import InputError, StrPath, check_range
from mglex_core.io.fasta import read_fasta
from mglex_core.io.tables import write_table
from mglex_core.io.text import open_output
from mglex_core.limits import MAX_CONTIGS, check_limit
from mglex_core.metagenome.bins import UNBINNED
from mglex_core.metagenome.evidence.coverage import Coverage
from mglex_core.metagenome.formats.community import read_community
from mglex_core.metagenome.formats.coverage import write_coverage
from mglex_core.metagenome.formats.pairs import write_pairs
from mglex_core.metagenome.formats.profiles import bacterial_emissions
from mglex_core.metagenome.simulation.community import Community, SyntheticGroup
from mglex_core.metagenome.simulation.genomes import Genome
from mglex_core.metagenome.simulation.metagenome import Member, Metagenome
from mglex_core.parallel import DEFAULT_THREADS, ordered_map
from mglex_core.progress import log, report_progress

_BASES_SHUFFLED_TOGETHER = 200_000_000
_PLAIN_BASES = bytes(
    byte if byte in b"ACGT" else ord("N") for byte in bytes(range(256)).upper().replace(b"U", b"T")
)


def simulate(
    *,
    output: StrPath,
    seed: int,
    community: StrPath | None = None,
    genomes: Sequence[StrPath] | None = None,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Write the contigs, depths and truth of a simulated metagenome to a folder, and BAM files on request.

    `genomes` are FASTA files of one genome each. Without any, the genomes are synthetic.
    """
    check_range("--seed", seed, 0)
    with tool_run("simulate", [community, *(genomes or [])], threads) as outputs:
        folder = outputs.folder(
            output, "contigs.fasta", "coverage.tsv", "truth.tsv", "genomes.tsv", "sample[0-9]*.bam"
        )
        design = Community() if community is None else read_community(community)
        if not genomes and not design.synthetic:
            design = replace(design, synthetic=(SyntheticGroup(),))
        given = list(ordered_map(_given_member, genomes or [], threads))
        metagenome = Metagenome(design, given, seed, bacterial_emissions() if design.markers else ())
        _check_names(metagenome.members)

        coverage, numbers = _write_contigs(folder / "contigs.fasta", metagenome, design, threads)
        if not coverage.names:
            remedy = "raise depth or contig_length, or lower min_contig_length"
            raise InputError("no contig of this community is long enough", remedy, community)
        write_coverage(folder / "coverage.tsv", coverage)
        _write_truth(folder, metagenome, coverage, numbers)
        for sample, name in enumerate(coverage.samples if design.alignments else []):
            report_progress("Sequencing samples", sample, design.samples)
            pairs = chain.from_iterable(
                metagenome.pairs(member, sample, own) for member, own in enumerate(numbers)
            )
            write_pairs(
                folder / f"{name}.bam", coverage, pairs, design.error_rate, outputs.scratch(), threads
            )
    log.info(f"made {len(coverage.names):,} contigs of {len(numbers):,} genomes")


def _read_genome(path: StrPath) -> Genome:
    replicons = [bases for batch in read_fasta(path) for bases in batch.bases if bases]
    if not replicons:
        raise InputError("the file holds no sequence", "give one FASTA file for each genome", path)
    bases = np.frombuffer(b"".join(replicons).translate(_PLAIN_BASES), np.uint8)
    return Genome(bases, np.cumsum([len(replicon) for replicon in replicons]))


def _given_member(path: StrPath) -> Member:
    stem = re.sub(r"(?i)(\.(fa|fas|fasta|fna|dat))?(\.(gz|bz2|xz|zst))?$", "", Path(path).name)
    name = re.sub(r"[^A-Za-z0-9]+", "_", stem) or "genome"
    return Member(name, len(_read_genome(path).bases), partial(_read_genome, path))


def _check_names(members: Sequence[Member]) -> None:
    taken = {UNBINNED}
    for member in members:
        if member.name in taken:
            remedy = "a genome is named after its file, so rename one"
            raise InputError(f"the name {member.name!r} is taken twice", remedy)
        taken.add(member.name)


def _write_contigs(
    path: Path, metagenome: Metagenome, design: Community, threads: int
) -> tuple[Coverage, list[Integers]]:
    """Write a few genomes at a time. Return the depths, and the rows that each member's contigs have."""
    names: list[str] = []
    numbers: list[Integers] = []
    lengths, depths, variances = [], [], []
    made = ordered_map(metagenome.contigs, range(len(metagenome.members)), threads)
    with open_output(path) as fasta:
        for members in np.unique_counts(np.cumsum(metagenome.sizes) // _BASES_SHUFFLED_TOGETHER).counts:
            parts = list(islice(made, int(members)))
            bases = [sequence for part in parts for sequence in part.bases]
            check_limit(len(names) + len(bases), MAX_CONTIGS, "contigs")
            order = metagenome.shuffle(len(numbers), len(bases))
            borders = np.cumsum([len(part.bases) for part in parts])[:-1]
            numbers += np.split(len(names) + np.argsort(order), borders)
            for contig in order:
                names.append(f"contig_{len(names) + 1}")
                lengths.append(len(bases[contig]))
                fasta.write(b">%s\n%s\n" % (names[-1].encode(), bases[contig]))
            depths.append(np.concatenate([part.depth for part in parts])[order].round(3))
            variances.append(np.concatenate([part.variance for part in parts])[order].round(3))
            report_progress("Assembling genomes", len(numbers), len(metagenome.members))
    depth, variance = np.concatenate(depths), np.concatenate(variances)
    return Coverage(names, np.array(lengths), design.sample_names, depth, variance), numbers


def _write_truth(folder: Path, metagenome: Metagenome, coverage: Coverage, numbers: list[Integers]) -> None:
    names = pl.Series([member.name for member in metagenome.members])
    members = np.empty(len(coverage.names), np.int64)
    for member, own in enumerate(numbers):
        members[own] = member
    contigs = {"contig": coverage.names, "bin": names.gather(members), "length": coverage.lengths}
    write_table(folder / "truth.tsv", pl.DataFrame(contigs))
    genomes = {
        "genome": names,
        "size": metagenome.sizes,
        "assembled": np.bincount(members, coverage.lengths, len(names)).astype(np.int64),
        "contigs": [len(own) for own in numbers],
    } | dict(zip(coverage.samples, metagenome.depths.T, strict=True))
    write_table(folder / "genomes.tsv", pl.DataFrame(genomes), decimals=3)
