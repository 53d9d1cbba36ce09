"""`mglex markers` against gene calling with a full search, and the completeness of bins against the truth."""

import gzip
import sys
import zlib
from argparse import ArgumentParser

import numpy as np
import polars as pl
import pyhmmer
import pyrodigal
from measure import DATA, MGLEX, SCRATCH, community, measure, print_table

from mglex_core.arrays import positions
from mglex_core.io.fasta import read_fasta
from mglex_core.metagenome.bins import UNBINNED
from mglex_core.metagenome.formats.bins import read_bins
from mglex_core.metagenome.formats.markers import read_markers
from mglex_core.metagenome.formats.profiles import read_default_profiles
from mglex_core.metagenome.markers.genes import count_copies
from mglex_core.metagenome.markers.quality import bin_quality

FOLDER = SCRATCH / "markers"
PARTS = ["tuning", "held-out"]  # each a fourteenth of `1-sample`; the search's settings never saw the second
GENOMES = {  # archaea are the furthest from the profiles
    "archaea-tuning": ["Methanococcus", "Methanothermobacter", "Saccharolobus"],
    "archaea-held-out": ["Methanobacterium", "Methanoperedens", "Methanosarcina_mazei"],
}
SMALLEST_BIN = 200_000


def records(path):
    for batch in read_fasta(path):
        yield from zip(batch.names, batch.bases, strict=True)


def full_search(contigs, output):
    """Call all genes, search them with all profiles, and give each gene to its best marker."""
    finder, alphabet = pyrodigal.GeneFinder(meta=True), pyhmmer.easel.Alphabet.amino()
    genes, proteins = [], []
    for name, bases in records(contigs):
        for gene in finder.find_genes(bases):
            protein = gene.translate(include_stop=False)
            proteins.append(
                pyhmmer.easel.TextSequence(name=str(len(genes)), sequence=protein).digitize(alphabet)
            )
            genes.append((name, gene.begin, gene.end, "+" if gene.strand > 0 else "-"))
    profiles = read_default_profiles()
    searches = pyhmmer.hmmsearch([profile.hmm for profile in profiles], proteins, cpus=1)
    matches = [
        (hit.score, int(hit.name), profile.name)
        for profile, hits in zip(profiles, searches, strict=True)
        for hit in hits
        if hit.score >= profile.cutoff
    ]
    best = {gene: (marker, score) for score, gene, marker in sorted(matches)}
    rows = [(*genes[gene], *best[gene]) for gene in sorted(best)]
    columns = ["contig", "start", "end", "strand", "marker", "score"]
    pl.DataFrame(rows, columns, orient="row").write_csv(output, separator="\t")


def contigs_of(name):
    if name not in PARTS and name not in GENOMES:
        return community(name)[0]
    path = FOLDER / f"{name}.fna"
    if name in GENOMES and not path.exists():
        files = [file for genus in GENOMES[name] for file in sorted((DATA / "genomes").glob(f"{genus}_*"))]
        path.write_bytes(b"".join(gzip.decompress(file.read_bytes()) for file in files))
    if not path.exists():
        path.write_bytes(
            b"".join(
                b">%s\n%s\n" % (contig.encode(), bases)
                for contig, bases in records(community("1-sample")[0])
                if zlib.crc32(contig.encode()) % 14 == PARTS.index(name)
            )
        )
    return path


def run_markers(name, threads=1):
    output = FOLDER / f"{name}.tsv"
    return measure(*MGLEX, "markers", "--contigs", contigs_of(name), "--output", output, "--threads", threads)


def recall(name):
    reference = FOLDER / f"{name}.reference.tsv"
    if not reference.exists():
        full_search(contigs_of(name), reference)
    run_markers(name)
    expected, found = (
        pl.read_csv(path, separator="\t").with_row_index() for path in (reference, FOLDER / f"{name}.tsv")
    )
    pairs = expected.join(found, on=["contig", "marker", "strand"]).filter(
        pl.col("start") < pl.col("end_right"), pl.col("start_right") < pl.col("end")
    )
    differences = (pairs["score_right"] - pairs["score"]).abs()
    return {
        "contigs": name,
        "genes of the full search": len(expected),
        "share found": pairs["index"].n_unique() / len(expected),
        "further genes": len(found) - pairs["index_right"].n_unique(),
        "score difference, median": differences.median(),
        "95th percentile": differences.quantile(0.95),
    }


def speed():
    full = measure(sys.executable, __file__, "full-search")
    run_markers("held-out")  # fills the cache of compiled code
    ours = run_markers("held-out")
    print_table([{"full search, CPU s": full.cpu, "markers, CPU s": ours.cpu, "ratio": full.cpu / ours.cpu}])
    costs = {threads: run_markers("1-sample", threads) for threads in (1, 2)}
    print_table(
        [
            {"1-sample, threads": threads, **vars(cost), "speed-up": costs[1].wall / cost.wall}
            for threads, cost in costs.items()
        ]
    )


def completeness(name, binner, table):
    """A bin's true completeness is the share that it holds of the whole of its main source genome."""
    bins, genes = read_bins(table), read_markers(FOLDER / f"{name}.tsv")
    sizes = pl.read_csv(DATA / "genomes" / "SOURCES.tsv", separator="\t", quote_char=None).select(
        genome=pl.col("file").str.strip_suffix(".fna.gz"), size="bases"
    )
    truth = pl.read_csv(community(name)[2], separator="\t").rename({"bin": "genome"})
    members = pl.DataFrame({"contig": bins.contigs, "bin": bins.bins}).join(truth, on="contig")
    members = members.filter(pl.col("bin") != UNBINNED, pl.col("length").sum().over("bin") >= SMALLEST_BIN)
    sources = members.group_by("bin", "genome").agg(pl.col("length").sum()).sort("length")
    main = sources.unique("bin", keep="last").join(sizes, on="genome")
    numbers = np.append(positions(bins.bins, main["bin"].to_list()), -1)
    quality = bin_quality(
        count_copies(genes, numbers[positions(genes.contigs, bins.contigs)], len(main)), genes.marker_set
    )
    errors = quality.completeness - (main["length"] / main["size"]).clip(upper_bound=1).to_numpy()
    return {
        "community": name,
        "bins of": binner,
        "bins": len(main),
        "within 10 points": np.mean(np.abs(errors) <= 0.1),
        "mean error": errors.mean(),
    }


def completeness_of_all_binners():
    rows = []
    for name in ("1-sample", "assembled", "8-samples"):
        contigs, depths, truth = community(name)
        run_markers(name)
        inputs = "--contigs", contigs, "--coverage", depths, "--markers", FOLDER / f"{name}.tsv"
        measure(*MGLEX, "bin", *inputs, "--output", FOLDER / name, "--threads", 1)
        peers = sorted((DATA / "communities" / name / "peers").iterdir())
        tables = {"mglex bin": FOLDER / name / "contig2bin.tsv", "the truth": truth}
        tables |= {path.name.split(".")[0]: path for path in peers}
        rows += [completeness(name, binner, table) for binner, table in tables.items()]
    print_table(rows)


JOBS = {
    "recall": lambda: print_table([recall(name) for name in ("infant-gut", *PARTS, *GENOMES)]),
    "completeness": completeness_of_all_binners,
    "speed": speed,
    "full-search": lambda: full_search(contigs_of("held-out"), FOLDER / "timed.tsv"),  # for `speed` to time
}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    FOLDER.mkdir(parents=True, exist_ok=True)
    JOBS[parser.parse_args().job]()
