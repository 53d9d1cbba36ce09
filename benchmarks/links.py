"""Do read pairs that link contigs help `bin`? On a community that MEGAHIT assembles from simulated reads.

Needs art_illumina, megahit, minimap2 and samtools. Making the community takes about twenty minutes.
"""

import gzip
import random
import shutil
import subprocess
from collections import Counter, defaultdict
from itertools import product

from measure import DATA, MGLEX, SCRATCH, print_table, score

FOLDER = SCRATCH / "megahit"
GENOMES, SEED = 14, 5


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, stderr=subprocess.DEVNULL, **options)


def simulate_reads():
    """One sample, from small genomes in pairs of one genus, which are the hardest to tell apart."""
    chance, genera = random.Random(SEED), defaultdict(dict)
    for path in sorted((DATA / "genomes").glob("*.fna.gz")):
        if path.stat().st_size < 1_000_000:
            genus, species = path.name.split("_")[:2]
            genera[genus][species] = path
    groups = sorted(genera.values(), key=lambda group: (len(group) < 2, chance.random()))
    chosen = [path for group in groups for path in list(group.values())[:2]][:GENOMES]
    for name in ("genomes.fasta", "1.fq", "2.fq"):
        (FOLDER / name).write_text("")
    for path in chosen:
        text = gzip.decompress(path.read_bytes()).decode().replace(">", f">{path.name.split('.')[0]}|")
        (FOLDER / "one.fasta").write_text(text)
        depth = round(5 * 3 ** chance.random(), 1)
        options = ["-ss", "HS25", "-p", "-na", "-l", 150, "-m", 400, "-s", 40, "-f", depth, "-rs", SEED]
        run(
            "art_illumina",
            *options,
            "-i",
            FOLDER / "one.fasta",
            "-o",
            FOLDER / "one",
            stdout=subprocess.DEVNULL,
        )
        for part, whole in (("one.fasta", "genomes.fasta"), ("one1.fq", "1.fq"), ("one2.fq", "2.fq")):
            with (FOLDER / part).open("rb") as source, (FOLDER / whole).open("ab") as target:
                shutil.copyfileobj(source, target)


def write_truth(contigs):
    """Each contig is of the genome that most of it aligns to."""
    aligned = subprocess.check_output(
        ["minimap2", "-x", "asm5", "--secondary=no", FOLDER / "genomes.fasta", contigs],
        stderr=subprocess.DEVNULL,
    )
    matches = defaultdict(Counter)
    for cells in map(str.split, aligned.decode().splitlines()):
        matches[cells[0], cells[1]][cells[5].split("|")[0]] += int(cells[9])
    rows = (
        f"{contig}\t{found.most_common(1)[0][0]}\t{length}\n" for (contig, length), found in matches.items()
    )
    (FOLDER / "truth.tsv").write_text("contig\tbin\tlength\n" + "".join(rows))


def make_community():
    contigs, reads = FOLDER / "assembly" / "final.contigs.fa", [FOLDER / "1.fq", FOLDER / "2.fq"]
    if not (FOLDER / "truth.tsv").exists():
        shutil.rmtree(FOLDER, ignore_errors=True)
        FOLDER.mkdir(parents=True)
        simulate_reads()
        options = ["--k-list", "21,29,39", "--min-contig-len", 1000, "-t", 1]
        run("megahit", "-1", reads[0], "-2", reads[1], *options, "-o", contigs.parent)
        run("minimap2", "-ax", "sr", "-t", 1, "-o", FOLDER / "reads.sam", contigs, *reads)
        run("samtools", "view", "-1", "-o", FOLDER / "reads.bam", FOLDER / "reads.sam")
        for path in (*reads, FOLDER / "reads.sam"):
            path.unlink()
        write_truth(contigs)
    return contigs


def main():
    contigs, depth, links = make_community(), FOLDER / "depth.tsv", FOLDER / "links.tsv"
    run(*MGLEX, "coverage", "--alignments", FOLDER / "reads.bam", "--links", links, "--output", depth)
    rows = []
    for markers, with_links in product([True, False], [False, True]):
        options = ["--coverage", depth, *["--no-markers"] * (not markers), *["--links", links] * with_links]
        run(*MGLEX, "bin", "--contigs", contigs, *options, "--output", FOLDER / "bins")
        figures = score(FOLDER / "truth.tsv", FOLDER / "bins" / "contig2bin.tsv")
        case = {"markers": "yes" if markers else "no", "links": "yes" if with_links else "no"}
        rows.append(case | {key: figures[key] for key in ("bins", "near_complete", "right", "wrong")})
    print_table(rows)


if __name__ == "__main__":
    main()
