"""Evidence for the model's tests, drawn directly: k-mer counts, depths and lineages of a few genomes."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from mglex_core.metagenome.evidence.composition import kmer_names
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.evidence.taxonomy import Taxonomy
from mglex_core.metagenome.formats.taxonomy import write_taxonomy
from mglex_core.metagenome.model.calibrated.learners import make_learners, name_order
from mglex_core.metagenome.model.calibrated.training import train_calibrated
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.paper.training import train_paper
from mglex_core.metagenome.model.submodel import SUBMODELS

KMER, READ_LENGTH = 3, 100


@dataclass(frozen=True)
class Community:
    evidence: Evidence
    labels: np.ndarray
    bins: list[str]

    @property
    def is_seed(self):
        """Every third contig of each genome."""
        return np.arange(len(self.labels)) // len(self.bins) % 3 == 0

    @property
    def members(self):
        return Membership.from_labels(np.where(self.is_seed, self.labels, -1), len(self.bins))

    @property
    def truth(self):
        return {name: self.bins[label] for name, label in zip(self.evidence.names, self.labels, strict=True)}

    @property
    def seeds(self):
        return dict(pair for pair, is_seed in zip(self.truth.items(), self.is_seed, strict=True) if is_seed)

    def with_evidence(self, **changes):
        return replace(self, evidence=replace(self.evidence, **changes))

    def model(self, method="calibrated", kinds=tuple(SUBMODELS)):
        if method == "paper":
            return train_paper(self.evidence, kinds, self.members, self.bins)
        learners = make_learners(self.evidence, name_order(self.evidence.names), kinds)
        return train_calibrated(self.evidence, learners, self.members, self.bins, labels_are_known=True)

    def write(self, folder, sources=("composition", "coverage", "taxonomy")):
        """The evidence as files, under the names of their options."""
        folder.mkdir(exist_ok=True)
        evidence = self.evidence
        contigs = pl.DataFrame({"contig": evidence.names, "length": evidence.lengths})
        for source, values, columns in (
            ("composition", evidence.counts, kmer_names(KMER)),
            ("coverage", evidence.depth, evidence.samples),
        ):
            table = contigs.hstack(pl.DataFrame(values, columns, orient="row"))
            table.write_csv(folder / source, separator="\t")
        write_taxonomy(folder / "taxonomy", evidence.taxonomy)
        return {source: folder / source for source in sources}


def draw(*, genomes=4, each=45, samples=3, lengths=(1000, 20_000), apart=0.3, strains=False, seed=1):
    """`apart` sets how much the genomes differ. With `strains`, pairs have one composition and lineage."""
    random = np.random.default_rng(seed)
    labels = np.tile(np.arange(genomes), each)
    species = labels // 2 if strains else labels
    sizes = np.exp(random.uniform(*np.log(lengths), len(labels))).astype(np.int64)
    usage = apart / 2 * random.normal(size=(genomes, len(kmer_names(KMER))))[species]
    usage = np.exp(usage + random.normal(0, 0.03, usage.shape))
    counts = random.multinomial(sizes - KMER + 1, usage / usage.sum(axis=1, keepdims=True))
    levels = 3 * apart * (random.normal(size=(genomes, samples)) + random.normal(size=(genomes, 1)))
    means = random.lognormal(2 + levels[labels], 0.05) * sizes[:, None] / READ_LENGTH
    depth = (random.poisson(means) * READ_LENGTH / sizes[:, None]).astype(np.float32)
    names = [f"c{number}" for number in range(len(labels))]
    # A fifth of the contigs have no lineage, and the others one or two that end at any rank. Some are wrong.
    rows = np.repeat(np.arange(len(labels)), random.choice(3, len(labels), p=[0.2, 0.5, 0.3]))
    named = np.where(random.random(len(rows)) < 0.1, random.choice(species, len(rows)), species[rows])
    lineages = [("Bacteria", f"G{n // 2}", f"S{n}")[: random.choice([1, 2, 3, 3, 3, 3])] for n in named]
    taxonomy = Taxonomy([names[row] for row in rows], lineages, random.integers(1, 9, len(rows)) / 1)
    sample_names = [f"s{number:03}" for number in range(samples)]
    evidence = Evidence(names, sizes, counts.astype(np.uint32), depth, sample_names, taxonomy, KMER)
    return Community(evidence, labels, [f"g{number}" for number in range(genomes)])


def write_bins(path, bins):
    pl.DataFrame({"contig": list(bins), "bin": list(bins.values())}).write_csv(path, separator="\t")
    return path


def options(paths):
    return [part for name, path in paths.items() for part in (f"--{name}", path)]
