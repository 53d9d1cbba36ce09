"""`dpm` and `bipolar` on real long reads and real bisulfite reads whose answer is known.

python benchmarks/reads_real.py
"""

import numpy as np
import polars as pl
from measure import DATA, print_table
from scipy.special import comb

from mglex_core import api
from mglex_core.methylation.clustering.comparison import sample_p_value

MOUSE, FIBERS, SNRPN = (DATA / "methylation" / name for name in ("nanomethviz", "fibertools", "snappymeth"))
MOUSE_CALLS, HALF = MOUSE / "haplotypes.calls.tsv.gz", FIBERS / "half-methylated.calls.tsv.gz"
QUIETLY = {"pictures": 0, "threads": 1}


def read(path):
    return pl.read_csv(path, separator="\t", infer_schema=False)


def regions(path):
    return [(chrom, int(start), int(end), name) for chrom, start, end, name in map(str.split, path.open())]


def cut(table, chrom, start, end):
    """The reads of a region, with their calls in it as lists."""
    lists = pl.col("sites").str.split(",").cast(pl.List(pl.Int64)), pl.col("calls").str.split("")
    calls = table.filter(chrom=chrom).with_columns(lists).explode("sites", "calls", empty_as_null=False)
    reads = calls.filter(pl.col("sites").is_between(start, end, "left")).group_by("read", maintain_order=True)
    return reads.agg(pl.col("haplotype").first(), "sites", pl.col("calls").cast(pl.Int64))


def as_calls(reads, chrom):
    texts = (
        pl.col(name).cast(pl.List(pl.String)).list.join(gap) for name, gap in (("sites", ","), ("calls", ""))
    )
    return reads.with_columns(texts, chrom=pl.lit(chrom))


def adjusted_rand(first, second):
    table = np.zeros((len(first), len(first)))
    np.add.at(table, tuple(np.unique(labels, return_inverse=True)[1] for labels in (first, second)), 1)
    both, rows, columns = (comb(counts, 2).sum() for counts in (table, table.sum(1), table.sum(0)))
    chance = rows * columns / comb(len(first), 2)
    return (both - chance) / ((rows + columns) / 2 - chance)


def imprinted():
    table, rows, limits = read(MOUSE_CALLS), [], []
    source = {"calls": MOUSE_CALLS, "regions": MOUSE / "imprinted-regions.bed", **QUIETLY}
    result, paper = api.dpm(**source), api.dpm(**source, method="paper")
    for *place, gene in regions(MOUSE / "imprinted-cores.bed"):
        core = cut(table, *place).filter(pl.col("calls").list.len() >= 5)
        levels, truth = core["calls"].list.mean().to_numpy(), core["haplotype"].to_numpy()
        is_high = truth == max(sorted(set(truth)), key=lambda own: levels[truth == own].mean())
        limits.append(
            {
                "locus": gene,
                "scored reads": len(core),
                "like the other haplotype": min(((levels > cutoff) != is_high).sum() for cutoff in levels),
                "best ARI of any cut-off": round(max(adjusted_rand(levels > at, truth) for at in levels), 2),
            }
        )
        for name in (name for *_, name in regions(source["regions"]) if name.startswith(gene)):
            ours, theirs = (
                own.assignments.filter(region=name).join(core.select("read", truth="haplotype"), "read")
                for own in (result, paper)
            )
            labels, clusters = ours["cluster"].fill_null(0).to_numpy(), result.clusters.filter(region=name)
            first = ours.filter(cluster=1)["truth"].mode()[0]
            figures = {
                "held by two": np.isin(labels, (1, 2)).mean(),
                "ARI": adjusted_rand(labels, ours["truth"]),
                "share": clusters["share"][0],
                "true share": (ours["truth"] == first).mean(),
            }
            rows.append(
                {"region": name, "clusters": len(clusters)}
                | {key: round(value, 2) for key, value in figures.items()}
                | {"`paper`: clusters": len(paper.clusters.filter(region=name))}
                | {"`paper`: ARI": round(adjusted_rand(theirs["cluster"], theirs["truth"]), 2)}
            )
    print_table(rows)
    print_table(limits)


def small_groups():
    table, rows, rng = read(HALF), [], np.random.default_rng(2015)
    for name, is_shuffled in (("shuffled within sites", True), ("as they are", False)):
        own = table.filter(pl.col("chrom").str.ends_with("s") == is_shuffled)
        found = api.dpm(calls=own, **QUIETLY).regions["clusters"]
        rows.append({"half-methylated HiFi reads": f"{name}: one cluster", "of 20": (found == 1).sum()})
    real = table.filter(~pl.col("chrom").str.ends_with("s")).unique("read", keep="first", maintain_order=True)
    calls = cut(real.with_columns(chrom=pl.lit("all"), haplotype=None), "all", 0, 2**31).explode(
        "sites", "calls", empty_as_null=False
    )
    matrix = calls.pivot("sites", index="read", values="calls", sort_columns=True).drop("read").to_numpy()
    for level in (0.05, 0.95):
        found = 0
        for _ in range(20):
            reads = rng.permuted(matrix[rng.integers(len(matrix), size=100)], axis=0)
            reads[:5] = np.where(np.isnan(reads[:5]), np.nan, rng.random(reads[:5].shape) < level)
            labels = api.ReadClusters().fit_predict(reads)
            found += labels.max() == 2 and (labels[:5] == 2).sum() >= 4 and (labels[5:] == 2).sum() <= 1
        rows.append(
            {"half-methylated HiFi reads": f"95 shuffled, and 5 at {level}: that group found", "of 20": found}
        )
    print_table(rows)


def spliced():
    rows = []
    for platform, depth in ((platform, depth) for platform in ("hifi", "ont") for depth in (15, 20, 30)):
        loci = api.bipolar(calls=FIBERS / f"spliced.{platform}.{depth}x.conf0.8.calls.tsv.gz", threads=1).loci
        true = loci.filter(pl.col("chrom").str.starts_with("mix"))
        figures = {
            "found of 40": true["chrom"].n_unique(),
            "as loci": len(true),
            "false loci in 80": len(loci) - len(true),
        }
        rows.append(
            {"reads": platform, "depth": depth}
            | figures
            | {"mean share": round(true["hyper_share"].mean(), 2)}
        )
    print_table(rows)


def allele_specific():
    files = {"reference": SNRPN / "ref.derived.fa.gz", "variants": SNRPN / "PrEC.SNRPN.vcf.gz"}
    columns = (
        "locus",
        "segments",
        "reads",
        pl.col("hyper_share", "haplotype_association").cast(float).round(2),
    )
    results = (
        api.bipolar(alignments=SNRPN / "PrEC.SNRPN.bam", **files),
        api.bipolar(alignments=MOUSE / "peg3.bam"),
    )
    print_table([row for result in results for row in result.loci.select(columns).fill_null("").to_dicts()])


def samples(trials=200):
    table, rows = read(MOUSE_CALLS), []
    loci = {gene: cut(table, *place) for *place, gene in regions(MOUSE / "imprinted-cores.bed")}
    table = read(FIBERS / "spliced.hifi.30x.conf0.8.calls.tsv.gz").filter(
        pl.col("chrom").str.starts_with("mix")
    )
    table = table.unique(["sites", "calls"], keep="first", maintain_order=True)
    loci["spliced HiFi"] = cut(
        table.with_columns(chrom=pl.lit("all"), read=pl.int_range(pl.len())), "all", 0, 2**31
    )
    for gene, reads in loci.items():
        rng = np.random.default_rng(0)
        # Clustering is blind to samples, so one result serves for every random split.
        result = api.dpm(calls=as_calls(reads, "all"), **QUIETLY)
        sizes, levels = (result.clusters[name].to_numpy() for name in ("size", "level"))
        halves = rng.binomial(sizes, 0.5, (10_000, len(sizes)))
        null = np.array([sample_p_value(np.c_[half, sizes - half], levels) for half in halves])
        kinds = reads.filter(pl.col("calls").list.len() >= 5).partition_by("haplotype")
        calls = pl.concat(as_calls(two_samples(kinds, rng), f"trial{trial}") for trial in range(trials))
        power = (api.dpm(calls=calls, **QUIETLY).regions["sample_p"] < 0.05).mean()
        rows.append(
            {"locus": gene, "one sample split at random": (null < 0.05).mean(), "50:50 against 80:20": power}
        )
    print_table(rows)


def two_samples(kinds, rng):
    """50 reads each. A read is drawn twice only if its haplotype has too few."""
    counts = np.array([rng.multinomial(50, [share, 1 - share]) for share in (0.5, rng.choice([0.2, 0.8]))])
    return pl.concat(
        kind[rng.permutation(np.resize(rng.permutation(len(kind)), own.sum()))].with_columns(
            sample=np.repeat(["a", "b"], own)
        )
        for kind, own in zip(kinds, counts.T, strict=True)
    )


if __name__ == "__main__":
    imprinted()
    small_groups()
    spliced()
    allele_specific()
    samples()
