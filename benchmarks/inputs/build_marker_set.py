"""Build the default marker set from the public genomes. Needs diamond, pyfamsa and pyrodigal.

The profiles come from one whole genome of each genus. MAGs of lineages that have no whole genome there only
tell which families to keep, and how common these are.
"""

import gzip
import io
import re
from argparse import ArgumentParser
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from measure import SCRATCH

from inputs.marker_families import build_family, homologs_of, proteins_of
from inputs.public_genomes import halite_archaea, one_of_each_genus, published_mags
from mglex_core.metagenome.formats.marker_set import DEFAULT_FOLDER, FAMILIES, PROFILES
from mglex_core.metagenome.markers.genes import ARCHAEA, BACTERIA, MarkerProfile, count_copies, custom_set
from mglex_core.metagenome.markers.quality import REDUCED
from mglex_core.metagenome.markers.search import MarkerSearch, tabulate

FOLDER = SCRATCH / "marker-set"
# For each domain, a small genome whose proteins start the families, and the share of genomes that need one.
STARTS = {"Bacteria": ("Pelagibacter", 0.92), "Archaea": ("Methanococcus", 1)}
FOLDS = 3
NEIGHBOURHOOD = 10_000  # bases within which genes tend to be binned or lost together


def candidate_profiles(genomes):
    FOLDER.mkdir(parents=True, exist_ok=True)
    proteins = {}
    for genus, genome in sorted(one_of_each_genus().items()):
        proteins |= proteins_of(genus, genome.source, FOLDER)
    profiles = []
    for domain, (start, prevalence) in STARTS.items():
        genera = {genome.lineage[5] for genome in genomes if genome.lineage[0] == domain}
        homologs = homologs_of(start, proteins, FOLDER).values()
        hmms = filter(None, (build_family(hits, proteins, genera, prevalence) for hits in homologs))
        for number, hmm in enumerate(hmms, 1):
            hmm.name = f"{domain[:3].lower()}{number:03}"
            profiles.append(MarkerProfile(hmm.name, hmm, hmm.cutoffs.gathering1))
    return profiles


def search_genomes(profiles, genomes):
    search = MarkerSearch(profiles)
    lengths = np.array([profile.hmm.M for profile in profiles])
    marker_set = custom_set([profile.name for profile in profiles], lengths)
    return {genome: tabulate(search.find_genes(genome.sequences()), marker_set) for genome in genomes}


def copies_in(found, taxon):
    """As (genomes of the taxon, families)."""
    tables = [markers for genome, markers in found.items() if taxon in genome.lineage]
    return np.array([count_copies(table, np.zeros(len(table.contigs), int), 1)[0] for table in tables])


def family_table(found):
    """The families that are worth keeping, from the genes that the candidates found in each genome."""
    whole = {genome: markers for genome, markers in found.items() if genome.whole}
    marker_set = next(iter(found.values())).marker_set
    is_bacterial = np.array([name.startswith("bac") for name in marker_set.families])
    bacteria, archaea = copies_in(whole, "Bacteria"), copies_in(whole, "Archaea")
    bacterial = is_bacterial & ((bacteria > 0).mean(0) >= 0.92) & ((bacteria > 1).mean(0) <= 0.05)
    # Six genera cannot show that a family is in all archaea, so it must also be in two distant phyla.
    archaeal = ~is_bacterial & (archaea == 1).all(0) & ((bacteria > 0).mean(0) <= 0.1)
    for phylum, share in (("Halobacteriota", 0.65), ("Nanohaloarchaeota", 0.7)):
        if len(copies := copies_in(found, phylum)):
            archaeal &= ((copies > 0).mean(0) >= share) & ((copies > 1).mean(0) <= 0.1)
    table = {
        "marker": marker_set.families,
        "length": marker_set.lengths,
        "weight": operon_weights(whole, "Bacteria", bacterial) + operon_weights(whole, "Archaea", archaeal),
        BACTERIA: bacterial * (bacteria > 0).mean(0),
        ARCHAEA: archaeal * 1.0,
        REDUCED: bacterial * reduced_prevalences(found),
    }
    return pl.DataFrame(table).filter(bacterial | archaeal)


def reduced_prevalences(found):
    present = copies_in(found, "Patescibacteria") > 0
    return (present.sum(0) + 0.1) / (len(present) + 0.1)


def operon_weights(found, domain, kept):
    """One over the mean number of kept genes near a gene of the family, itself included."""
    genes, neighbours = np.zeros((2, len(kept)))
    for markers in (markers for genome, markers in found.items() if domain in genome.lineage):
        chosen = kept[markers.families]
        contigs, middles = np.array(markers.contigs)[chosen], (markers.starts + markers.ends)[chosen] / 2
        near = (contigs[:, None] == contigs) & (np.abs(middles[:, None] - middles) <= NEIGHBOURHOOD)
        np.add.at(genes, markers.families[chosen], 1)
        np.add.at(neighbours, markers.families[chosen], near.sum(axis=1))
    return genes / np.maximum(neighbours, 1)


def write_set(folder, profiles, table):
    folder.mkdir(parents=True, exist_ok=True)
    table.write_csv(folder / FAMILIES, separator="\t", float_precision=3)
    buffer = io.BytesIO()
    for profile in profiles:
        if profile.name in table["marker"]:
            profile.hmm.write(buffer)
    # Two decimals cost under a bit of any score, and halve the file.
    text = re.sub(rb"\b\d+\.\d{5}\b", lambda number: b"%.2f" % float(number[0]), buffer.getvalue())
    text = re.sub(rb"(?m)^(DATE|COM) .*\n", b"", re.sub(rb"  +", b" ", text))
    (folder / PROFILES).write_bytes(gzip.compress(text, mtime=0))


def training_genomes():
    reduced = [mag for mag in published_mags() if "Patescibacteria" in mag.lineage and mag.completeness > 90]
    return [*one_of_each_genus().values(), *halite_archaea(), *reduced]


@cache
def fold_of_each_order():
    """To score a genome with a set that was built without its order."""
    orders = sorted({genome.lineage[:4] for genome in training_genomes() if len(genome.lineage) > 3})
    return {order: number % FOLDS for number, order in enumerate(orders)}


def genomes_outside(fold):
    return [genome for genome in training_genomes() if fold_of_each_order().get(genome.lineage[:4]) != fold]


def build(genomes, folder):
    profiles = candidate_profiles([genome for genome in genomes if genome.whole])
    write_set(folder, profiles, family_table(search_genomes(profiles, genomes)))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=DEFAULT_FOLDER)
    build(training_genomes(), parser.parse_args().output)
