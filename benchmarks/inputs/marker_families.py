"""Single-copy protein families of a group of genomes, and a profile of the most conserved part of each."""

import subprocess
from collections import defaultdict

import numpy as np
import polars as pl
import pyfamsa
import pyhmmer
import pyrodigal
from pyhmmer.easel import Alphabet, DigitalSequenceBlock, TextMSA, TextSequence
from pyhmmer.plan7 import Background, Builder

from mglex_core.io.fasta import read_fasta

AMINO = Alphabet.amino()
COLUMNS = 140  # of a profile, at most: enough to tell a family from its relatives, and quick to search
LOWEST_TYPICAL_BITS = 100  # a weaker family is lost in lineages that are far from these genomes
CUTOFF_SHARE = 0.3  # of the typical score; genes of other phyla reach about twice that
PARALOG_MARGIN = 1.15  # the cut-off lies this far above the relatives that are no members
HEADROOM = 0.5  # a family is dropped if that lifts its cut-off over this share of the typical score


def proteins_of(genus, fasta, folder):
    """The predicted proteins of a genome, named GENUS|CONTIG|POSITION."""
    path = folder / f"{genus}.faa"
    if not path.exists():
        contigs = [bases for batch in read_fasta(fasta) for bases in batch.bases]
        finder = pyrodigal.GeneFinder()
        finder.train(*contigs)
        path.write_text(
            "".join(
                f">{genus}|{number}|{(gene.begin + gene.end) // 2}\n{gene.translate(include_stop=False)}\n"
                for number, contig in enumerate(contigs)
                for gene in finder.find_genes(contig)
            )
        )
    words = path.read_text().replace(">", "").split()
    return dict(zip(words[::2], words[1::2], strict=True))


def homologs_of(genus, proteins, folder):
    """For each protein of one genome, its relatives among all proteins, best first."""
    hits, everything = folder / f"{genus}.hits", folder / "all.faa"
    if not hits.exists():
        everything.write_text("".join(f">{name}\n{protein}\n" for name, protein in proteins.items()))
        options = "--sensitive --max-target-seqs 600 --evalue 0.001 --threads 1 --quiet"
        files = ["--query", folder / f"{genus}.faa", "--db", everything, "--out", hits]
        columns = ["--outfmt", "6", "qseqid", "sseqid", "bitscore"]
        subprocess.run(["diamond", "blastp", *options.split(), *files, *columns], check=True)
    table = pl.read_csv(hits, separator="\t", has_header=False, new_columns=["query", "protein", "score"])
    groups = table.sort("score", descending=True, maintain_order=True).group_by("query", maintain_order=True)
    return dict(sorted(groups.agg(pl.struct("protein", "score")).rows()))


def build_family(homologs, proteins, genera, prevalence):
    """The profile of the best homolog in each genome, unless too few genomes have exactly one."""
    ranked = _by_genome(((hit["protein"], hit["score"]) for hit in homologs), genera)
    if not ranked:
        return None
    typical = np.median([hits[0][1] for hits in ranked.values()])
    copies = [sum(score > 0.6 * min(typical, hits[0][1]) for _, score in hits) for hits in ranked.values()]
    if copies.count(1) < (prevalence - 0.1) * len(genera):
        return None
    relatives = DigitalSequenceBlock(
        AMINO,
        [
            TextSequence(name=name, sequence=proteins[name]).digitize(AMINO)
            for hits in ranked.values()
            for name, _ in hits
        ],
    )
    members = [hits[0][0] for hits in ranked.values() if hits[0][1] > 0.5 * typical]
    hmm = _profile([proteins[name] for name in members])
    found = next(pyhmmer.hmmsearch([hmm], relatives, cpus=1))
    ranked = _by_genome(((hit.name, hit.score) for hit in found), genera)
    best = np.array([hits[0][1] for hits in ranked.values()])
    if len(best) < prevalence * len(genera) or (typical := np.median(best)) < LOWEST_TYPICAL_BITS:
        return None
    # A second hit that is nearly as good as a member is a copy. A weaker one is another family.
    seconds = np.array([hits[1][1] if len(hits) > 1 else 0 for hits in ranked.values()])
    is_copy = seconds > HEADROOM * typical
    if is_copy.mean() > 1 - prevalence:
        return None
    cutoff = max(CUTOFF_SHARE * typical, PARALOG_MARGIN * np.quantile(seconds[~is_copy], 0.97))
    if cutoff > HEADROOM * typical:
        return None
    hmm.cutoffs.gathering = round(cutoff), round(cutoff)
    return hmm


def _by_genome(hits, genera):
    ranked = defaultdict(list)
    for name, score in hits:
        if (genus := name.split("|")[0]) in genera:
            ranked[genus].append((name, score))
    return ranked


def _profile(proteins):
    """The profile of the stretch of the proteins' alignment that holds the most information."""
    sequences = [pyfamsa.Sequence(b"%d" % row, protein.encode()) for row, protein in enumerate(proteins)]
    rows = [row.sequence.decode() for row in pyfamsa.Aligner(threads=1).align(sequences)]
    gaps = np.array([[letter == "-" for letter in row] for row in rows]).mean(axis=0)
    kept = np.flatnonzero(gaps < 0.3)
    conserved = [
        max(column.count(letter) for letter in set(column) - {"-"}) for column in zip(*rows, strict=True)
    ]
    worth = (np.array(conserved) / len(rows))[kept] ** 2
    worth -= 0.5 * (np.diff(kept, prepend=kept[0]) > 1)  # insertions break the seeds' ungapped stretches
    width = min(COLUMNS, len(kept))
    first = np.convolve(worth, np.ones(width), "valid").argmax()
    window = slice(kept[first], kept[first + width - 1] + 1)
    aligned = [TextSequence(name=str(number), sequence=row[window]) for number, row in enumerate(rows)]
    alignment = TextMSA(name="family", sequences=aligned).digitize(AMINO)
    return Builder(AMINO, ere=1.0).build_msa(alignment, Background(AMINO))[0]
