import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from mglex_core.api._run import tool_run
from mglex_core.errors import InputError, StrPath, check_range
from mglex_core.evaluation.simulation.genomes import Genome
from mglex_core.evaluation.simulation.metagenome import Member, Metagenome
from mglex_core.formats.community import read_community
from mglex_core.formats.fasta import read_fasta
from mglex_core.formats.pairs import write_pairs
from mglex_core.formats.tables import write_table
from mglex_core.formats.text import open_output
from mglex_core.limits import MAX_CONTIGS, check_limit
from mglex_core.parallel import DEFAULT_THREADS, ordered_map
from mglex_core.progress import log, report_progress
from mglex_core.records.arrays import Integers
from mglex_core.records.bins import UNBINNED
from mglex_core.records.community import Community, SyntheticGroup

_BASES_SHUFFLED_TOGETHER = 200_000_000
_PLAIN_BASES = bytes(
    byte if byte in b"ACGT" else ord("N") for byte in bytes(range(256)).upper().replace(b"U", b"T")
)


@dataclass
class _Truth:
    """The contigs written so far."""

    names: list[str] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    numbers: list[Integers] = field(default_factory=list)  # of each member's contigs, along its genome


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
        folder = outputs.folder(output)
        design = Community() if community is None else read_community(community)
        if not genomes and not design.synthetic:
            design = replace(design, synthetic=(SyntheticGroup(),))
        metagenome = Metagenome(design, list(ordered_map(_given_member, genomes or [], threads)), seed)
        _check_names(metagenome.members)

        truth = _Truth()
        with open_output(folder / "contigs.fasta") as fasta:
            blocks = _write_contigs(fasta, metagenome, design, truth, threads)
            write_table(folder / "coverage.tsv", blocks, decimals=3)
        if not truth.names:
            remedy = "raise depth or contig_length, or lower min_contig_length"
            raise InputError("no contig of this community is long enough", remedy, community)
        _write_truth(folder, metagenome, design, truth)
        if design.alignments:
            _write_alignments(folder, metagenome, design, truth, outputs.scratch())
    log.info(
        f"made {len(truth.names):,} contigs, {sum(truth.lengths):,} bases, of {len(truth.numbers):,} genomes"
    )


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
    fasta: BinaryIO, metagenome: Metagenome, design: Community, truth: _Truth, threads: int
) -> Iterator[pl.DataFrame]:
    """Write the contigs of a few genomes at a time, and yield their depths."""
    batch_of_member = np.cumsum(metagenome.sizes) // _BASES_SHUFFLED_TOGETHER
    made = ordered_map(metagenome.contigs, range(len(metagenome.members)), threads)
    for batch_size in np.unique_counts(batch_of_member).counts:
        parts = [next(made) for _ in range(batch_size)]
        bases = [sequence for part in parts for sequence in part.bases]
        done = len(truth.names)
        check_limit(done + len(bases), MAX_CONTIGS, "contigs")
        order = metagenome.shuffle(len(truth.numbers), len(bases))
        names = [f"contig_{done + place + 1}" for place in range(len(bases))]
        lengths = [len(bases[contig]) for contig in order]
        for name, contig in zip(names, order, strict=True):
            fasta.write(b">%s\n%s\n" % (name.encode(), bases[contig]))
        truth.names += names
        truth.lengths += lengths
        truth.numbers += np.split(done + np.argsort(order), np.cumsum([len(p.bases) for p in parts])[:-1])
        report_progress("Assembling genomes", len(truth.numbers), len(metagenome.members))
        depth = np.concatenate([part.depth for part in parts])[order]
        variance = np.concatenate([part.variance for part in parts])[order]
        yield pl.DataFrame(
            {"contig": names, "length": lengths}
            | dict(zip(design.sample_names, depth.T, strict=True))
            | {f"{name}-var": column for name, column in zip(design.sample_names, variance.T, strict=True)}
        )


def _write_truth(folder: Path, metagenome: Metagenome, design: Community, truth: _Truth) -> None:
    names = pl.Series([member.name for member in metagenome.members])
    members = np.empty(len(truth.names), np.int64)
    for member, numbers in enumerate(truth.numbers):
        members[numbers] = member
    contigs = {"contig": truth.names, "bin": names.gather(members), "length": truth.lengths}
    write_table(folder / "truth.tsv", pl.DataFrame(contigs))
    genomes = {
        "genome": names,
        "size": metagenome.sizes,
        "assembled": np.bincount(members, truth.lengths, len(names)).astype(np.int64),
        "contigs": np.bincount(members, minlength=len(names)),
    } | dict(zip(design.sample_names, metagenome.depths.T, strict=True))
    write_table(folder / "genomes.tsv", pl.DataFrame(genomes), decimals=3)


def _write_alignments(
    folder: Path, metagenome: Metagenome, design: Community, truth: _Truth, scratch: Path
) -> None:
    for sample, name in enumerate(design.sample_names):
        report_progress("Sequencing samples", sample, design.samples)
        pairs = chain.from_iterable(
            metagenome.pairs(member, sample, numbers) for member, numbers in enumerate(truth.numbers)
        )
        lengths = np.array(truth.lengths)
        write_pairs(folder / f"{name}.bam", truth.names, lengths, pairs, design.error_rate, scratch)
