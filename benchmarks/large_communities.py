"""`mglex bin` on 100,000 contigs and on a million; with one thread; and with 200 samples or long contigs."""

import argparse

import yaml
from measure import MGLEX, ROOT, SCRATCH, measure, print_table, score

# Changes to million.yml.
DESIGNS = {
    "tenth": {"count": 100},
    "million": {"count": 1000},
    "soil-tenth": {"count": 30, "rare": 1600, "samples": 3, "depth": 10, "absent": 0},
    "soil": {"count": 300, "rare": 16_000, "samples": 3, "depth": 10, "absent": 0},
    "200-samples": {"count": 100, "samples": 200, "depth": 0.5},
    "long-reads": {
        "count": 100,
        "samples": 2,
        "depth": 30,
        "assembly": "long-read",
        "contig_length": 2_000_000,
        "abundance_spread": 0.3,
        "sample_spread": 0.3,
        "absent": 0,
    },
}


def large_community(name):
    """The contigs, depth table and truth of one of the designs, made on first use."""
    folder = SCRATCH / name
    if not (folder / "truth.tsv").exists():
        design = yaml.safe_load((ROOT / "benchmarks" / "million.yml").read_text()) | DESIGNS[name]
        design["synthetic"] = [design["synthetic"] | {"count": design.pop("count")}]
        if rare := design.pop("rare", 0):  # 70% of the contigs, in genomes too small to be a bin
            design["synthetic"].append({"name": "rare", "count": rare, "size": 150_000, "size_spread": 0.1})
        SCRATCH.mkdir(parents=True, exist_ok=True)
        (SCRATCH / f"{name}.yml").write_text(yaml.safe_dump(design))
        measure(*MGLEX, "simulate", "--community", SCRATCH / f"{name}.yml", "--seed", 1, "--output", folder)
    return folder / "contigs.fasta", folder / "coverage.tsv", folder / "truth.tsv"


def binned(name, threads):
    contigs, coverage, truth = large_community(name)
    output = SCRATCH / f"{name}-bins"
    cost = measure(
        *MGLEX, "bin", "--contigs", contigs, "--coverage", coverage, "--threads", threads, "--output", output
    )
    figures, count = score(truth, output / "contig2bin.tsv"), truth.read_bytes().count(b"\n") - 1
    return {
        "community": name,
        "contigs": f"{count:,}",
        "threads": threads,
        "wall s": round(cost.wall, 1),
        "CPU s": round(cost.cpu, 1),
        "peak MB": round(cost.peak_mb),
        "near-complete": f"{figures['near_complete']} of {figures['genomes']}",
        "right": figures["right"],
        "wrong": figures["wrong"],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    names = parser.parse_args().designs
    print_table(
        [binned(name, threads) for name in names for threads in ((1, 2) if name == "tenth" else (2,))]
    )
