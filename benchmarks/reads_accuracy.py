"""The accuracy of `calls`, `dpm` and `bipolar`, on simulations and on real reads.

python benchmarks/reads_accuracy.py
"""

import itertools
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pysam
from inputs.bismark_bam import bismark_bam
from measure import DATA, print_table
from scipy import special, stats

from mglex_core import api
from mglex_core.methylation.bipolar.gap_test import gap_p_values, graded_concentration
from mglex_core.methylation.bipolar.segments import tally_segments
from mglex_core.methylation.bipolar.testing import Rules, examine
from mglex_core.methylation.clustering.mixture import ALPHA, PRIOR, cluster_reads
from mglex_core.methylation.clustering.reads import RegionReads
from mglex_core.methylation.discoveries import FalseDiscoveries

METHYLATION = DATA / "methylation"
rng = np.random.default_rng(2015)


# Each scenario gives the chance of methylation, for an array of shape (segments, reads, sites).
def one_population(a, b):
    return lambda count, reads, sites: rng.beta(a, b, (count, 1, sites))


def graded(a, b):
    return lambda count, reads, sites: rng.beta(a, b, (count, reads, 1))


def two_groups(low, high, share):
    return lambda count, reads, sites: np.where(rng.random((count, reads, 1)) < share, low, high)


def shifted_sites(share):
    def levels(count, reads, sites):
        return rng.uniform(0, 0.5, (count, 1, sites)) + 0.5 * (rng.random((count, reads, 1)) >= share)

    return levels


def u_mixture(share):
    def levels(count, reads, sites):
        low, high = rng.uniform(0, 0.2, (2, count, 1, sites))
        return np.where(rng.random((count, reads, 1)) < share, low, 1 - high)

    return levels


NULLS = {
    "one population, sites Beta(8,8)": one_population(8, 8),
    "one population, sites U(0,1)": one_population(1, 1),
    "one population at 0.9": two_groups(0.9, 0.9, 1),
    "graded, Beta(2,2)": graded(2, 2),
    "graded, Beta(1,3)": graded(1, 3),
    "graded, Beta(4,4)": graded(4, 4),
    "0.25 and 0.75, w 0.5": two_groups(0.25, 0.75, 0.5),
    "0.25 and 0.75, w 0.1": two_groups(0.25, 0.75, 0.1),
    "0.4 and 0.9, w 0.3": two_groups(0.4, 0.9, 0.3),
    "0.05 and 0.55, w 0.7": two_groups(0.05, 0.55, 0.7),
    "0 and 0.5, w 0.5": two_groups(0, 0.5, 0.5),
    "0.35 and 0.65, w 0.5": two_groups(0.35, 0.65, 0.5),
    "sites U(0,0.5) and 0.5 higher, w 0.5": shifted_sites(0.5),
    "sites U(0,0.5) and 0.5 higher, w 0.1": shifted_sites(0.1),
    "0.25 and sites 1, 1, 0.8, 0.2, w 0.1": two_groups(0.25, np.array([1, 1, 0.8, 0.2]), 0.1),
    "0.25 and sites 1, 1, 1, 0, w 0.3": two_groups(0.25, np.array([1, 1, 1, 0]), 0.3),
}
MIXTURES = {f"U mixture, w {share}": u_mixture(share) for share in (0.1, 0.3, 0.5)}


def simulate(scenario, count, reads, sites=4):
    calls = rng.random((count, reads, sites), np.float32) < scenario(count, reads, sites)
    codes = calls @ (1 << np.arange(sites))
    keys, counts = np.unique(np.arange(count)[:, None] << sites | codes, return_counts=True)
    return tally_segments(sites, keys >> sites, keys % 2**sites, 0 * keys, np.outer([1, 0, 0], counts))


def p_values(scenario, count, reads, sites=4, tau=0.5):
    return examine(simulate(scenario, count, reads, sites), Rules(tau=tau))["p_value"]


def read(path):
    return pl.read_csv(path, separator="\t", infer_schema_length=None)


def with_results(path, method="calibrated"):
    with tempfile.TemporaryDirectory() as folder:
        api.bipolar(segments=path, output=folder, method=method, threads=1)
        return read(path).hstack(read(Path(folder) / "segments.tsv").select("p_value", "bipolar"))


def search():
    table, found = read(METHYLATION / "csmfinder" / "exact_map.m10.tsv"), []
    for text in table["patterns"]:
        reads = [entry[:4] for entry in text.split(";")[:-1] for _ in range(int(entry[5:]))]
        cells = np.array([2 * site + int(call) for pattern in reads for site, call in enumerate(pattern)])
        region = RegionReads("", "", list("abcd"), reads, np.zeros(10, int), np.arange(11) * 4, cells)
        found.append(cluster_reads(region, ALPHA, np.full((4, 2), PRIOR)).log_score)
    scores = {"dpm": np.array(found), "csmFinder": table["csmfinder_crp_score"].to_numpy()}
    best = table["best_crp_score"].to_numpy() - 1e-5
    print_table([{"search": name, "best partition": (score > best).mean()} for name, score in scores.items()])


def public_simulation():
    table = with_results(METHYLATION / "csmfinder" / "sim.input.tsv.gz")
    table = table.join(read(METHYLATION / "csmfinder" / "sim.output.tsv.gz"), "id", maintain_order="left")
    is_candidate = pl.col("patterns").str.contains("0000:.*1111:")
    ours, theirs = pl.col("p_value") < 0.05, is_candidate & (pl.col("pval") <= 0.05) & (pl.col("d") >= 0.3)
    shares = table.group_by("scenario", "w", "depth", maintain_order=True).agg(
        pl.format("{} ({})", ours.mean().round(3), theirs.mean().round(3))
    )
    print_table(shares.pivot("depth", index=["scenario", "w"]).to_dicts())


def fresh_simulation():
    depths = (10, 20, 40, 100, 300, 1000)
    print_table(
        [
            {"p < 0.05 in 2,000 segments": name}
            | {f"{reads} reads": (p_values(scenario, 2000, reads) < 0.05).mean() for reads in depths}
            for name, scenario in (NULLS | MIXTURES).items()
        ]
    )


def other_settings():
    rows = []
    for sites, tau in ((2, 0.5), (3, 0.5), (8, 0.5), (16, 0.5), (4, 0.1), (4, 0.3), (4, 0.8), (10, 0.2)):
        half = graded_concentration(tau) / 2
        edges = [two_groups(low * (1 - tau), low * (1 - tau) + tau, 0.5) for low in (0.1, 0.5)]
        tests = {reads: [] for reads in (20, 100, 1000)}
        for scenario, reads in itertools.product([*edges, graded(half, half)], tests):
            histograms = np.eye(sites + 1, dtype=int)[
                rng.binomial(sites, scenario(2000, reads, 1)[..., 0])
            ].sum(1)
            tests[reads].append((gap_p_values(histograms, sites, np.zeros(2000), tau, 2) < 0.05).mean())
        rows.append(
            {"sites": sites, "tau": tau}
            | {f"worst null, {reads} reads": max(sizes) for reads, sizes in tests.items()}
        )
    print_table(rows)


def exact_size():
    """Every outcome, weighted by its probability under each of many nulls. A valid test stays below 1."""
    count = np.arange(5)
    nulls = [stats.betabinom.pmf(count, 4, a, 4 - a) for a in (0.5, 1, 1.5, 2)]
    for low, share in itertools.product(np.linspace(0, 0.5, 11), (0.5, 0.7, 0.9)):
        nulls.append(
            share * stats.binom.pmf(count, 4, low) + (1 - share) * stats.binom.pmf(count, 4, low + 0.5)
        )
    rows = []
    for reads in (10, 20, 40, 60):
        bars = np.array(list(itertools.combinations(range(reads + 4), 4)))
        outcomes = np.diff(bars, prepend=-1, append=reads + 4) - 1
        found = gap_p_values(outcomes, 4, np.zeros(len(outcomes)), 0.5, 2)
        ways = special.gammaln(reads + 1) - special.gammaln(outcomes + 1).sum(1)
        chances = np.exp(ways + np.log(np.maximum(nulls, 1e-300)) @ outcomes.T)
        sizes = {
            f"worst P(p < {cut:g}) / {cut:g}": (chances @ (found < cut)).max() / cut
            for cut in (0.05, 1e-3, 1e-5, 1e-8)
        }
        rows.append({"reads": reads} | sizes)
    print_table(rows)


def false_discoveries():
    rows = []
    for name, nulls in (("all", list(NULLS.values())), ("0.25 and 0.75 only", [two_groups(0.25, 0.75, 0.5)])):
        parts = [p_values(null, 9990, 40) for null, _ in zip(itertools.cycle(nulls), range(100))]
        found = np.concatenate([p_values(u_mixture(0.5), 1000, 40), *parts])
        discoveries = FalseDiscoveries()
        discoveries.add(found)
        called = discoveries.q_values(found) < 0.05
        shares = {
            "mixtures found": called[:1000].mean(),
            "false discovery rate": called[1000:].sum() / called.sum(),
        }
        rows.append({"nulls among a million segments": name, "called": called.sum()} | shares)
    print_table(rows)


def mixed_haplotypes():
    path = METHYLATION / "nanomethviz" / "mixed-haplotypes.tsv.gz"
    table = with_results(path).with_columns(paper=with_results(path, "paper")["bipolar"])
    difference = (pl.col("mean_a") - pl.col("mean_b")).abs().round(3)
    rows = []
    for name, chosen in (("0.6 or more", difference >= 0.6), ("less than 0.2", difference < 0.2)):
        part = table.filter(chosen)
        shares = {
            "p < 0.05": (part["p_value"] < 0.05).mean(),
            "q < 0.05": part["bipolar"].mean(),
            "called by `--method paper`": part["paper"].mean(),
        }
        rows.append({"haplotypes differ by": name, "windows": len(part)} | shares)
    print_table(rows)


def peg3(folder):
    source = METHYLATION / "nanomethviz"
    (folder / "region.bed").write_text("chr7\t6728500\t6731500\n")
    api.calls(alignments=source / "peg3.bam", output=folder / "calls.tsv")
    api.dpm(calls=folder / "calls.tsv", regions=folder / "region.bed", output=folder / "peg3")
    truth = read(source / "peg3.derived_haplotypes.tsv").select("read", allele="haplotype")
    counts = (
        read(folder / "peg3" / "assignments.tsv")
        .join(truth, "read")
        .group_by("cluster", "allele")
        .len("reads")
    )
    levels = read(folder / "peg3" / "clusters.tsv").select("cluster", "level")
    print_table(counts.join(levels, "cluster").sort("cluster", "allele").to_dicts())


def methyldackel(folder):
    source = METHYLATION / "methylartist_emseq"
    bam, proper = source / "NA12878.EMSEQ.GAPDH.bam", folder / "proper.bam"
    pysam.view("-f", "PROPER_PAIR", "-o", str(proper), str(bam), catch_stdout=False)
    lines = (source / "outputs" / "methyldackel_merged_CpG.bedGraph").read_text().splitlines()[1:]
    theirs = {cells[1]: (int(cells[4]), int(cells[5])) for cells in map(str.split, lines)}
    rows, reference = [], source / "chr12_prefix.derived_from_MD.fa.gz"
    for name, path in (("all", bam), ("proper pairs, as MethylDackel", proper)):
        api.calls(alignments=path, reference=reference, output=folder / "calls.tsv")
        table = pl.read_csv(folder / "calls.tsv", separator="\t", infer_schema=False)
        ours = Counter(zip(",".join(table["sites"]).split(","), "".join(table["calls"]), strict=True))
        equal = sum((ours[site, "1"], ours[site, "0"]) == counts for site, counts in theirs.items())
        figures = {
            "sites": len({site for site, _ in ours}),
            "with equal counts": equal,
            "calls": ours.total(),
        }
        rows.append({"reads": name} | figures | {"MethylDackel's calls": sum(map(sum, theirs.values()))})
    print_table(rows)


def planted_islands(folder):
    bam = bismark_bam(1_000_000)
    api.bipolar(alignments=bam, output=folder / "genome", threads=1)
    islands, loci = (
        pl.read_csv(path, separator="\t", has_header=False, new_columns=["chrom", "start", "end"])
        for path in (bam.parent / "truth.bed", folder / "genome" / "loci.bed")
    )
    overlap = (pl.col("start") < pl.col("end_right")) & (pl.col("start_right") < pl.col("end"))
    pairs = islands.join(loci, "chrom").filter(overlap)
    found = {"bipolar islands": len(islands), "found": pairs.n_unique(["chrom", "start"]), "loci": len(loci)}
    print_table([found | {"loci elsewhere": len(loci) - pairs.n_unique(["chrom", "start_right"])}])


if __name__ == "__main__":
    search()
    public_simulation()
    fresh_simulation()
    other_settings()
    exact_size()
    false_discoveries()
    mixed_haplotypes()
    with tempfile.TemporaryDirectory() as scratch:
        planted_islands(Path(scratch))
        peg3(Path(scratch))
        methyldackel(Path(scratch))
