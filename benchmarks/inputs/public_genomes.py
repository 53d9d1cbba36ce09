"""The public genomes and MAGs that the marker set is built from and scored on."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl
from measure import DATA

from mglex_core.io.fasta import Sequences, read_fasta


@dataclass(frozen=True)
class Genome:
    name: str
    lineage: tuple[str, ...]  # from the domain down
    source: Path  # a FASTA file, or a community in which this is a bin
    completeness: float = 100  # as published
    contamination: float = 0

    @property
    def whole(self):
        return self.source.parent.name == "genomes"

    def sequences(self):
        if self.source.is_dir():
            truth = pl.read_csv(self.source / "truth.tsv", separator="\t", infer_schema=False)
            names = truth.filter(pl.col("bin") == self.name)["contig"].to_list()
            return Sequences(names, names, list(map(_community(self.source).get, names)))
        contigs = _contigs(self.source)
        return Sequences(list(contigs), list(contigs), list(contigs.values()))


def whole_genomes():
    """Smallest first."""
    table = pl.read_csv(DATA / "genomes" / "SOURCES.tsv", separator="\t", quote_char=None).sort("bases")
    return [
        Genome(file.removesuffix(".fna.gz"), tuple(lineage.split(";")), DATA / "genomes" / file)
        for file, lineage in table.select("file", "lineage_model_labelled").rows()
    ]


def one_of_each_genus():
    return {genome.lineage[5]: genome for genome in reversed(whole_genomes())}


def published_mags():
    table = pl.read_csv(DATA / "mags" / "quality.tsv", separator="\t", quote_char=None)
    columns = "bin", "lineage", "sequences", "completeness", "contamination"
    return [
        Genome(name, tuple((lineage or "Bacteria;").split(";")), (DATA / "mags" / source).resolve(), *quality)
        for name, lineage, source, *quality in table.select(columns).rows()
    ]


def halite_archaea():
    """The published bins of the Atacama salt community that are named as archaea."""
    source = DATA / "communities" / "halite"
    names = sorted(set(pl.read_csv(source / "truth.tsv", separator="\t")["bin"]))
    phyla = {name: "Nanohaloarchaeota" for name in names if name.startswith("Nanohalo")}
    phyla |= {name: "Halobacteriota" for name in names if name.startswith(("Halo", "Natrono"))}
    bacteria = "Halofilum", "Halothece"
    return [Genome(name, ("Archaea", phyla[name]), source) for name in phyla if not name.startswith(bacteria)]


def _contigs(path):
    return {
        name: bases
        for batch in read_fasta(path)
        for name, bases in zip(batch.names, batch.bases, strict=True)
    }


@cache
def _community(folder):
    return _contigs(folder / "contigs.fna.gz")
