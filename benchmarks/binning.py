"""`bin` and `refine` on the public communities.

    python benchmarks/binning.py accuracy|without_markers|refine|speed

`speed` needs Debian's metabat2.
"""

import argparse
import csv
import gzip
import shutil

import polars as pl
from measure import DATA, MGLEX, SCRATCH, community, figures_of, measure, print_table, score

REAL = ("infant-gut", "gut-culture", "halite", "sludge-ont-1", "daphnia", "diarrhea")
SIMULATED = ("1-sample", "8-samples", "assembled", "tail", "tail-3", "rare")
SHOWN = {"near_complete": "near-complete", "medium": "medium", "right": "right", "wrong": "wrong"}
FOLDER = SCRATCH / "binning"


def command(tool, name, *options):
    contigs, coverage, _ = community(name)
    FOLDER.mkdir(parents=True, exist_ok=True)
    return [*MGLEX, tool, "--contigs", contigs, "--coverage", coverage, *options, "--output", FOLDER / name]


def figures(name, bins=None):
    found = score(community(name)[2], bins or FOLDER / name / "contig2bin.tsv")
    return {label: found[key] for key, label in SHOWN.items()}


def markers(name):
    """The table of marker genes, found on first use."""
    if not (path := FOLDER / f"{name}-markers.tsv").exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        measure(*MGLEX, "markers", "--contigs", community(name)[0], "--output", path)
    return path


def peer_bins(name):
    """Each other binner's table, as plain text."""
    for path in sorted((DATA / "communities" / name / "peers").iterdir()):
        plain = FOLDER / f"{name}-{path.stem}"
        plain.write_bytes(gzip.decompress(path.read_bytes()))
        yield path.name.split(".")[0], plain


def accuracy():
    with (DATA / "communities" / "peers.tsv").open() as handle:
        peers = list(csv.DictReader(handle, delimiter="\t"))
    rows, trust, genes = [], [], []
    for name in (*REAL, *SIMULATED):
        measure(*command("bin", name, "--markers", markers(name), "--no-report"))
        rows.append({"community": name, "binner": "**mglex**"} | figures(name))
        trust.append(
            {"community": name} | figures_of("trust", community(name)[2], FOLDER / name / "assignments.tsv")
        )
        if (table := DATA / "communities" / name / "genes.tsv").exists():
            for binner, bins in [("**mglex**", FOLDER / name / "contig2bin.tsv"), *peer_bins(name)]:
                genes.append({"community": name, "binner": binner} | figures_of("genes", table, bins))
        rows += [
            {"community": name, "binner": peer["binner"]} | {label: peer[key] for key, label in SHOWN.items()}
            for peer in peers
            if peer["community"] == name
        ]
    for table in (rows, genes, trust):
        print_table(table)


def without_markers():
    rows = []
    for name in (*REAL, *SIMULATED):
        measure(*command("bin", name, "--no-markers", "--no-report"))
        rows.append({"community": name} | figures(name))
    print_table(rows)


def refine():
    rows = []
    for name in REAL:
        table = markers(name)
        for label, path in [*peer_bins(name), ("the reference", community(name)[2])]:
            measure(*command("refine", name, "--markers", table, "--no-report", "--bins", path))
            before, after = figures(name, path), figures(name)
            changes = {key: f"{before[key]} → {after[key]}" for key in ("near-complete", "right", "wrong")}
            rows.append({"community": name, "given": label} | changes)
    print_table(rows)


def speed():
    rows = []
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in (*SIMULATED[:2], *REAL[:4]):
        contigs, coverage, _ = community(name)
        shutil.rmtree(FOLDER / "metabat2", ignore_errors=True)
        options = ["-i", contigs, "--seed", 1, "-o", FOLDER / "metabat2" / "bin", "-a", coverage]
        if name in REAL:  # these have no variances
            depths = pl.read_csv(coverage, separator="\t", infer_schema=False).drop("length", strict=False)
            depths.write_csv(FOLDER / "depths.tsv", separator="\t")
            options[-1:] = [FOLDER / "depths.tsv", "--cvExt"]
        costs = {
            "metabat2": measure("metabat2", *options),
            "mglex bin": measure(*command("bin", name)),
            "mglex bin --threads 1": measure(*command("bin", name, "--threads", 1)),
            "mglex bin --no-markers": measure(*command("bin", name, "--no-markers")),
            "mglex bin --no-markers --no-report": measure(
                *command("bin", name, "--no-markers", "--no-report")
            ),
        }
        for label, cost in costs.items():
            times = {
                "wall s": round(cost.wall, 1),
                "CPU s": round(cost.cpu, 1),
                "peak MB": round(cost.peak_mb),
            }
            share = {"share of CPU": round(cost.cpu / costs["metabat2"].cpu, 3)}
            rows.append({"community": name, "command": label} | times | share)
    print_table(rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, without_markers, refine, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
