"""`composition` beside Jellyfish, which makes one count for the whole file; and `extract`, on `1-sample`."""

from measure import MGLEX, SCRATCH, community, measure, print_table


def main():
    contigs, _, truth = community("1-sample")
    composition = [*MGLEX, "composition", "--contigs", contigs, "--output", SCRATCH / "composition.tsv"]
    jellyfish = ["jellyfish", "count", "-m", 5, "-C", "-s", 1024, "-o", SCRATCH / "counts.jf", contigs]
    commands = {
        "jellyfish count -m 5 -C": jellyfish,
        "mglex composition --threads 1": [*composition, "--threads", 1],
        "mglex composition --threads 2": [*composition, "--threads", 2],
    }
    costs = {name: measure(*command, repeats=3) for name, command in commands.items()}
    peer = next(iter(costs.values()))
    print_table(
        [
            {"command": name, "wall s": cost.wall, "CPU s": cost.cpu, "share of CPU": cost.cpu / peer.cpu}
            for name, cost in costs.items()
        ]
    )
    cost = measure(
        *MGLEX, "extract", "--contigs", contigs, "--bins", truth, "--output", SCRATCH / "bins", repeats=3
    )
    print_table(
        [{"command": "mglex extract", "wall s": cost.wall, "CPU s": cost.cpu, "peak MB": cost.peak_mb}]
    )


if __name__ == "__main__":
    main()
