"""Taxonomy for the `paper` community, from alignments to the public genomes of other species.

The paper used BLASTN. With only 106 genomes, few contigs have a relative close enough for
that, so DIAMOND aligns them to the genomes' long open reading frames. It runs once, for some CPU minutes.
"""

import csv
import itertools
import subprocess
from functools import cache

import numpy as np
from Bio.Seq import translate
from measure import DATA, MGLEX, SCRATCH, community

from mglex_core.io.fasta import read_fasta

SHORTEST_PROTEIN = 120
AMINO_ACIDS = np.frombuffer(
    translate("".join(map("".join, itertools.product("ACGTN", repeat=3))), table=11).encode(), np.uint8
)
CODES = bytes("ACGTN".find(chr(byte).upper()) % 5 if byte < 128 else 4 for byte in range(256))


def read_table(path):
    with path.open() as handle:
        return list(csv.DictReader(handle, delimiter="\t"))


@cache
def genome_lineages():
    """Seven ranks, from domain to species. They are model-labelled from the organisms' names."""
    return {
        row["file"].removesuffix(".fna.gz"): row["lineage_model_labelled"].split(";")
        for row in read_table(DATA / "genomes" / "SOURCES.tsv")
    }


def open_frames(bases):
    forward = np.frombuffer(bases.translate(CODES), np.uint8)
    for strand in (forward, np.where(forward < 4, 3 - forward, 4)[::-1]):
        residues = AMINO_ACIDS[25 * strand[:-2] + 5 * strand[1:-1] + strand[2:]]
        for frame in range(3):
            for stretch in residues[frame::3].tobytes().split(b"*"):
                if 0 <= (start := stretch.find(b"M")) <= len(stretch) - SHORTEST_PROTEIN:
                    yield stretch[start:]


def aligned_taxonomy():
    """The table of `mglex taxonomy`, made on first use."""
    folder = SCRATCH / "aligned-taxonomy"
    if (result := folder / "taxonomy.tsv").exists():
        return result
    folder.mkdir(parents=True, exist_ok=True)
    contigs, _, truth = community("paper")
    lineages = genome_lineages()
    with (folder / "proteins.faa").open("wb") as handle:
        for genome in lineages:
            records = (s for batch in read_fasta(DATA / "genomes" / f"{genome}.fna.gz") for s in batch.bases)
            for number, protein in enumerate(itertools.chain.from_iterable(map(open_frames, records))):
                handle.write(f">{genome}.{number}\n".encode() + protein + b"\n")
    search = ["diamond", "blastx", "--faster", "--threads", "1", "--quiet", "--masking", "0", "-c", "1"]
    search += ["--query", contigs, "--db", folder / "proteins.faa", "--out", folder / "all.tsv"]
    subprocess.run(search, check=True)

    species = {row["contig"]: lineages[row["bin"]][-1] for row in read_table(truth)}
    with (folder / "all.tsv").open() as hits, (folder / "hits.tsv").open("w") as kept:
        for line in hits:
            contig, protein, rest = line.split("\t", 2)
            genome = protein.rpartition(".")[0]
            if lineages[genome][-1] != species[contig]:
                kept.write(f"{contig}\t{genome}\t{rest}")
    subjects = folder / "subjects.tsv"
    subjects.write_text("".join(f"{genome}\t{';'.join(path)}\n" for genome, path in lineages.items()))
    options = ["--annotations", folder / "hits.tsv", "--subjects", subjects, "--output", result]
    subprocess.run([*MGLEX, "taxonomy", *options], check=True)
    return result


if __name__ == "__main__":
    print(aligned_taxonomy())
