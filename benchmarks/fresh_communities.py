"""`mglex bin` and MetaBAT2 on communities that nothing was tuned to.

Each is simulated from its own random subset of the public genomes. Seed 1 is held out: to try a change, use
another seed.
"""

import argparse
import csv
import random
import shutil
import subprocess
from collections import defaultdict

import yaml
from measure import DATA, MGLEX, SCRATCH, print_table, score

GENOMES, STRAIN_PAIRS = 26, 6
# Depth is per sample. All samples together decide how well a genome assembles.
DESIGNS = {
    "1 sample": {"samples": 1, "depth": 30},
    "2 samples": {"samples": 2, "depth": 15},
    "20 samples": {"samples": 20, "depth": 2, "absent": 0.3},
    "close strains": {"samples": 4, "depth": 10},
    "long reads": {"samples": 1, "depth": 20, "assembly": "long-read", "min_contig_length": 5000},
}


def choose_genomes(name, seed):
    """One genome of each species; for close strains, two of some."""
    chance = random.Random(f"{name} {seed}")
    species = defaultdict(list)
    with (DATA / "genomes" / "SOURCES.tsv").open() as handle:
        for row in csv.DictReader(handle, delimiter="\t"):
            species[row["lineage_model_labelled"]].append(DATA / "genomes" / row["file"])
    with_strains = [lineage for lineage, files in species.items() if len(files) > 1]
    paired = chance.sample(with_strains, STRAIN_PAIRS if name == "close strains" else 0)
    chosen = [file for lineage in paired for file in chance.sample(species.pop(lineage), 2)]
    return chosen + [
        chance.choice(files) for files in chance.sample([*species.values()], GENOMES - len(chosen))
    ]


def run(*command):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def fresh_community(name, seed):
    """A folder with contigs.fasta, truth.tsv and MetaBAT's depth.tsv, made on first use."""
    folder = SCRATCH / f"fresh-{seed}" / name.replace(" ", "-")
    if not (folder / "depth.tsv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "community.yml").write_text(yaml.safe_dump(DESIGNS[name]))
        own_seed = seed * len(DESIGNS) + list(DESIGNS).index(name)
        options = ["--community", folder / "community.yml", "--genomes", *choose_genomes(name, seed)]
        run(*MGLEX, "simulate", *options, "--seed", own_seed, "--output", folder, "--quiet")
        options = ["--tables", folder / "coverage.tsv", "--format", "metabat"]
        run(*MGLEX, "coverage", *options, "--output", folder / "depth.tsv", "--quiet")
    return folder


def metabat2_bins(folder):
    """MetaBAT2's contig-to-bin table, with its default options, made on first use."""
    table, work = folder / "metabat2.tsv", folder / "metabat2"
    if not table.exists():
        shutil.rmtree(work, ignore_errors=True)
        options = ["-i", folder / "contigs.fasta", "-a", folder / "depth.tsv", "--seed", 1, "--numThreads", 1]
        run("metabat2", *options, "--onlyLabel", "-o", work / "bin")
        bins = {contig: file.name for file in sorted(work.iterdir()) for contig in file.read_text().split()}
        table.write_text("".join(f"{contig}\t{name}\n" for contig, name in bins.items()))
    return table


def mglex_bins(folder):
    options = ["--contigs", folder / "contigs.fasta", "--coverage", folder / "depth.tsv"]
    run(*MGLEX, "bin", *options, "--output", folder / "mglex", "--quiet")
    return folder / "mglex" / "contig2bin.tsv"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--prepare", action="store_true", help="make the inputs and MetaBAT2's bins only")
    options = parser.parse_args()
    rows = []
    for name in DESIGNS:
        folder = fresh_community(name, options.seed)
        peer = metabat2_bins(folder)
        if not options.prepare:
            for binner, bins in {"mglex": mglex_bins(folder), "MetaBAT2": peer}.items():
                figures = score(folder / "truth.tsv", bins)
                shown = ("genomes", "bins", "near_complete", "medium", "right", "wrong")
                rows.append({"community": name, "binner": binner} | {key: figures[key] for key in shown})
    if rows:
        print_table(rows)


if __name__ == "__main__":
    main()
