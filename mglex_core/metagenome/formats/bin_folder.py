"""A binning as other programs take it: `bins/NAME.fasta`, `contig2bin.tsv` and `biobox.binning`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

import polars as pl

from mglex_core.io.fasta import Sequences
from mglex_core.io.tables import write_table
from mglex_core.metagenome.bins import UNBINNED

BIN_FILES = ("bins/*.fasta", "contig2bin.tsv", "biobox.binning", "bin_files.tsv")
BUFFERED_BASES = 1 << 24
_LONGEST_STEM = 100
_UNSAFE = re.compile(r"^[.-]|[^A-Za-z0-9_.-]")


def file_names(bins: Iterable[str]) -> dict[str, str]:
    """A safe name for each bin's file, distinct even where the file system ignores letter case."""
    stems = {name: _UNSAFE.sub("_", name)[:_LONGEST_STEM] for name in set(bins)}
    files: dict[str, str] = {}
    taken: set[str] = set()
    reserved = {stem.casefold() for stem in stems.values()}
    numbers: dict[str, count[int]] = defaultdict(lambda: count(2))
    for name in sorted(stems, key=lambda name: (stems[name] != name, name)):
        stem = stems[name]
        if stem.casefold() in taken:
            numbered = (f"{stems[name]}_{number}" for number in numbers[stem.casefold()])
            stem = next(other for other in numbered if other.casefold() not in reserved)
        taken.add(stem.casefold())
        reserved.add(stem.casefold())
        files[name] = f"{stem}.fasta"
    return files


def write_bin_folder(
    folder: Path,
    assembly: Iterable[Sequences],
    bin_of: Mapping[str, str],
    sample: str,
    *,
    with_unbinned: bool,
) -> None:
    """Contigs keep the assembly's order. One file is open at a time, however many bins there are."""
    (folder / "bins").mkdir(exist_ok=True)
    files = file_names(bin_of.values())
    paths = {name: folder / "bins" / file for name, file in files.items()}
    if with_unbinned:  # beside bins/, which other programs take whole
        paths[UNBINNED] = folder / "unbinned.fasta"
        paths[UNBINNED].touch()
    rows: list[tuple[str, str, int]] = []
    waiting: dict[str, bytearray] = defaultdict(bytearray)
    waiting_bases = 0

    def flush() -> None:
        for name, records in waiting.items():
            with paths[name].open("ab") as handle:
                handle.write(records)
        waiting.clear()

    for batch in assembly:
        for contig, header, bases in zip(batch.names, batch.headers, batch.bases, strict=True):
            if (name := bin_of.get(contig, UNBINNED)) != UNBINNED:
                rows.append((contig, name, len(bases)))
            if name in paths:
                waiting[name] += b">%b\n%b\n" % (header.encode(), bases)
                waiting_bases += len(bases)
        if waiting_bases >= BUFFERED_BASES:
            flush()
            waiting_bases = 0
    flush()

    schema = {"@@SEQUENCEID": pl.String, "BINID": pl.String, "_LENGTH": pl.Int64}
    table = pl.DataFrame(rows, schema, orient="row")
    write_table(folder / "contig2bin.tsv", table.drop("_LENGTH"), header=False)
    write_table(
        folder / "biobox.binning",
        table,
        preamble=["@Version:0.9.1", f"@SampleID:{sample}", ""],
        verbatim=True,
    )
    if any(file != f"{name}.fasta" for name, file in files.items()):
        write_table(
            folder / "bin_files.tsv", pl.DataFrame(sorted(files.items()), ["bin", "file"], orient="row")
        )
