"""Time `mglex simulate`, and `mglex summarize` of the true bins, on 100,000 contigs and on a million."""

import argparse

import yaml
from measure import MGLEX, ROOT, SCRATCH, measure, print_table

GENOMES = {"tenth": 100, "million": 1000}


def simulate(name):
    design = yaml.safe_load((ROOT / "benchmarks" / "million.yml").read_text())
    design["synthetic"]["count"] = GENOMES[name]
    SCRATCH.mkdir(parents=True, exist_ok=True)
    (SCRATCH / f"{name}.yml").write_text(yaml.safe_dump(design))
    options = ["--community", SCRATCH / f"{name}.yml", "--seed", 1, "--output", SCRATCH / name]
    return measure(*MGLEX, "simulate", *options)


def large_community(name):
    """The contigs, depth table and truth of `tenth` or `million`, made on first use."""
    if not (SCRATCH / name / "truth.tsv").exists():
        simulate(name)
    return SCRATCH / name / "contigs.fasta", SCRATCH / name / "coverage.tsv", SCRATCH / name / "truth.tsv"


def summarize(name):
    contigs, coverage, truth = large_community(name)
    options = ["--contigs", contigs, "--coverage", coverage, "--bins", truth]
    return measure(*MGLEX, "summarize", *options, "--output", SCRATCH / f"{name}-summary")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=GENOMES, default=list(GENOMES))
    rows = []
    for name in parser.parse_args().sizes:
        for tool in (simulate, summarize):
            cost = tool(name)
            figures = {"wall s": cost.wall, "CPU s": cost.cpu, "peak MB": round(cost.peak_mb)}
            rows.append({"community": name, "tool": tool.__name__} | figures)
    print_table(rows)


if __name__ == "__main__":
    main()
