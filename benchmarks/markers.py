"""`mglex markers` against gene calling with a full search."""

import gzip
import sys
import zlib
from argparse import ArgumentParser

import polars as pl
import pyhmmer
import pyrodigal
from measure import DATA, MGLEX, SCRATCH, community, measure, print_table

from mglex_core.io.fasta import read_fasta
from mglex_core.metagenome.formats.profiles import read_default_profiles

FOLDER = SCRATCH / "markers"
PARTS = {"infant-gut": 4, "1-sample": 28}  # one contig in so many, since the full search is slow
ARCHAEA = "Methanobacterium_sp_MB1", "Methanosarcina_mazei_1_H_A_2_6"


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
    path = FOLDER / f"{name}.fna"
    if name == "archaea" and not path.exists():
        files = [DATA / "genomes" / f"{genome}.fna.gz" for genome in ARCHAEA]
        path.write_bytes(b"".join(gzip.decompress(file.read_bytes()) for file in files))
    if not path.exists():
        path.write_bytes(
            b"".join(
                b">%s\n%s\n" % (contig.encode(), bases)
                for contig, bases in records(community(name)[0])
                if zlib.crc32(contig.encode()) % PARTS[name] == 1
            )
        )
    return path


def run_markers(contigs, output, threads=1):
    return measure(*MGLEX, "markers", "--contigs", contigs, "--output", output, "--threads", threads)


def recall(name):
    reference = FOLDER / f"{name}.reference.tsv"
    if not reference.exists():
        full_search(contigs_of(name), reference)
    run_markers(contigs_of(name), FOLDER / f"{name}.tsv")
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
    contigs, output = community("1-sample")[0], FOLDER / "timed.tsv"
    run_markers(contigs_of("1-sample"), output)  # fills the cache of compiled code
    runs = [
        ("full search of a part", contigs_of("1-sample"), measure(sys.executable, __file__, "full-search")),
        *((f"markers --threads {count}", contigs, run_markers(contigs, output, count)) for count in (1, 2)),
    ]
    rows = []
    for title, path, cost in runs:
        megabases = sum(len(bases) for _, bases in records(path)) / 1e6
        rows.append({"1-sample": title, "Mb": megabases, **vars(cost), "CPU s a Mb": cost.cpu / megabases})
    print_table(rows)


JOBS = {
    "recall": lambda: print_table([recall(name) for name in (*PARTS, "archaea")]),
    "speed": speed,
    "full-search": lambda: full_search(contigs_of("1-sample"), FOLDER / "full.tsv"),  # for `speed` to time
}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    FOLDER.mkdir(parents=True, exist_ok=True)
    JOBS[parser.parse_args().job]()
