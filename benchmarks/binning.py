"""`bin` and `refine` on the public communities.

    python benchmarks/binning.py accuracy|refine|speed

`speed` needs Debian's metabat2.
"""

import argparse
import csv
import gzip
import shutil

import polars as pl
from measure import DATA, MGLEX, SCRATCH, community, measure, print_table, score

COMMUNITIES = ("1-sample", "8-samples", "assembled", "infant-gut")
SHOWN = {"near_complete": "near-complete", "medium": "medium", "right": "right", "wrong": "wrong"}
FOLDER = SCRATCH / "binning"
SHORT, SURE, PURE = 2500, 0.9, 0.9


def command(tool, name, *options):
    contigs, coverage, _ = community(name)
    FOLDER.mkdir(parents=True, exist_ok=True)
    return [*MGLEX, tool, "--contigs", contigs, "--coverage", coverage, *options, "--output", FOLDER / name]


def figures(name, bins=None):
    found = score(community(name)[2], bins or FOLDER / name / "contig2bin.tsv")
    return {label: found[key] for key, label in SHOWN.items()}


def calibration(name):
    """Of the short contigs with a known genome, in bins that are mostly of one."""
    truth = pl.read_csv(community(name)[2], separator="\t").select("contig", genome="bin")
    contigs = pl.read_csv(FOLDER / name / "assignments.tsv", separator="\t").join(truth, "contig")
    held = contigs.filter(pl.col("bin") != "unbinned").group_by("bin", "genome").agg(pl.sum("length"))
    owners = held.filter(pl.col("length") >= PURE * pl.sum("length").over("bin")).select(
        "bin", owner="genome"
    )
    short = contigs.filter(pl.col("length") < SHORT)
    sure = short.join(owners, "bin").filter(pl.col("probability") > SURE)
    right = sure.filter(pl.col("genome") == pl.col("owner"))
    total, placed = short["length"].sum(), sure["length"].sum()
    return {
        "community": name,
        "placed surely": placed / total,
        "of those, right": right["length"].sum() / placed,
    }


def accuracy():
    with (DATA / "communities" / "peers.tsv").open() as handle:
        peers = list(csv.DictReader(handle, delimiter="\t"))
    rows, calibrations = [], []
    for name in COMMUNITIES:
        measure(*command("bin", name))
        rows.append({"community": name, "binner": "**mglex**"} | figures(name))
        calibrations.append(calibration(name))
        measure(*command("bin", name, "--no-markers"))
        rows.append({"community": name, "binner": "mglex --no-markers"} | figures(name))
        rows += [
            {"community": name, "binner": peer["binner"]} | {label: peer[key] for key, label in SHOWN.items()}
            for peer in peers
            if peer["community"] == name
        ]
    print_table(rows)
    print_table(calibrations)


def refine():
    rows = []
    for name in COMMUNITIES:
        contigs, _, truth = community(name)
        markers, given = FOLDER / f"{name}-markers.tsv", {}
        FOLDER.mkdir(parents=True, exist_ok=True)
        measure(*MGLEX, "markers", "--contigs", contigs, "--output", markers)
        for path in sorted((DATA / "communities" / name / "peers").iterdir()):
            given[path.name.split(".")[0]] = plain = FOLDER / f"{name}-{path.stem}"
            plain.write_bytes(gzip.decompress(path.read_bytes()))
        for label, path in (given | {"the true bins": truth}).items():
            measure(*command("refine", name, "--markers", markers, "--bins", path))
            before, after = figures(name, path), figures(name)
            changes = {key: f"{before[key]} → {after[key]}" for key in ("near-complete", "right", "wrong")}
            rows.append({"community": name, "given": label} | changes)
    print_table(rows)


def speed():
    rows = []
    for name in COMMUNITIES[:2]:
        contigs, coverage, _ = community(name)
        shutil.rmtree(FOLDER / "metabat2", ignore_errors=True)
        options = ["-i", contigs, "-a", coverage, "--seed", 1, "-o", FOLDER / "metabat2" / "bin"]
        costs = {
            "metabat2": measure("metabat2", *options),
            "mglex bin": measure(*command("bin", name)),
            "mglex bin --no-markers": measure(*command("bin", name, "--no-markers"), repeats=3),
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
    parts = {part.__name__: part for part in (accuracy, refine, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
