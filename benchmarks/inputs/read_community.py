"""A community with close relatives as reads of three kinds, with their alignments. Made on first use.

It needs art_illumina, pbsim, minimap2 and samtools.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from measure import DATA, SCRATCH, community
from xopen import xopen

from mglex_core.io.fasta import read_fasta, write_fasta

FOLDER = SCRATCH / "read-community"
# Their contigs are MEGAHIT's, from the community `assembled`.
ASSEMBLED = """Bifidobacterium_longum_suis_UCD399 Blochmannia_pennsylvanicus_BPEN Blochmannia_vafer_BVAF
Caldicellulosiruptor_kristjanssonii_454_draft Corynebacterium_diphtheriae_NCTC11397
Corynebacterium_glutamicum_ATCC_13032 Corynebacterium_pseudotuberculosis_CIP_52_97 Glaesserella_parasuis_D74
Limosilactobacillus_reuteri_MM2_3 Methanobacterium_sp_MB1 Streptococcus_mitis_NCTC_12261
Streptococcus_mutans_UA159 Streptococcus_suis_SRD478""".split()  # noqa: SIM905
# Two strains of one species and the sister species of S. mitis, cut at random.
CUT = ["Streptococcus_pyogenes_M1_GAS", "Streptococcus_pyogenes_MGAS315", "Streptococcus_pneumoniae_SMRU824"]
# These have reads and no contigs.
UNASSEMBLED = ["Bifidobacterium_longum_longum_SC596", "Streptococcus_parasanguinis_ASM286084v1"]
GENOMES = ASSEMBLED + CUT + UNASSEMBLED
SHORT = ["short1", "short2", "short3"]
# pbsim's accuracy, its spread, and the ratio of substitutions, insertions and deletions; minimap2's preset
LONG = {"hifi": (0.995, 0.005, "20:40:40", "map-hifi"), "noisy": (0.95, 0.02, "40:25:35", "map-ont")}
MEAN_DEPTH = 7.5


def genome(name):
    return [
        bases.upper() for batch in read_fasta(DATA / "genomes" / f"{name}.fna.gz") for bases in batch.bases
    ]


def cut(names, mean_length):
    random = np.random.default_rng(mean_length)
    for name in names:
        for bases in genome(name):
            start = 0
            while start + 1000 <= len(bases):
                end = start + 1000 + int(random.exponential(mean_length))
                yield name, bases[start:end]
                start = end


def megahit_contigs():
    contigs, _, truth = community("assembled")
    source = dict(line.split("\t")[:2] for line in truth.read_text().splitlines())
    for batch in read_fasta(contigs):
        for name, bases in zip(batch.names, batch.bases, strict=True):
            if source[name] in ASSEMBLED:
                yield source[name], bases


def assembly(sample):
    """The contigs that go with a sample, and their truth."""
    kind = "long" if sample in LONG else "short"
    contigs, truth = FOLDER / f"{kind}.fasta", FOLDER / f"{kind}-truth.tsv"
    if not truth.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        pieces = (
            [*cut(ASSEMBLED + CUT, 80_000)] if kind == "long" else [*megahit_contigs(), *cut(CUT, 15_000)]
        )
        write_fasta(contigs, ((f"c{number}", bases) for number, (_, bases) in enumerate(pieces)))
        rows = (f"c{number}\t{name}\t{len(bases)}\n" for number, (name, bases) in enumerate(pieces))
        truth.write_text("contig\tbin\tlength\n" + "".join(rows))
    return contigs, truth


def simulator(sample, depth, seed):
    if sample in LONG:
        accuracy, spread, ratio, _ = LONG[sample]
        return (
            f"pbsim --prefix reads --depth {depth} --seed {seed} --length-mean 9000 --length-sd 5000 "
            f"--accuracy-mean {accuracy} --accuracy-sd {spread} --difference-ratio {ratio} "
            "--model_qc /usr/share/pbsim/models/model_qc_clr genome.fasta"
        )
    return f"art_illumina -ss HS25 -i genome.fasta -p -l 150 -f {depth} -m 400 -s 50 -rs {seed} -na -o reads"


def reads(sample):
    """The sample's one or two FASTQ files. The reads are shuffled, as a sequencer gives them."""
    made = ["reads_0001.fastq"] if sample in LONG else ["reads1.fq", "reads2.fq"]
    paths = [FOLDER / f"{sample}_{mate + 1}.fq.gz" for mate in range(len(made))]
    if paths[-1].exists():
        return paths
    FOLDER.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng([*SHORT, *LONG].index(sample))
    depths = random.lognormal(0, 0.8, len(GENOMES))
    records = [[] for _ in made]
    with tempfile.TemporaryDirectory(dir=FOLDER) as temporary:
        folder = Path(temporary)
        for name, depth in zip(GENOMES, depths / depths.mean() * MEAN_DEPTH, strict=True):
            write_fasta(folder / "genome.fasta", [("genome", b"".join(genome(name)))])
            command = simulator(sample, depth, random.integers(1 << 30))
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
            for file, found in zip(made, records, strict=True):
                lines = (folder / file).read_bytes().splitlines()
                found += [b"%b\n+\n%b\n" % pair for pair in zip(lines[1::4], lines[3::4], strict=True)]
        order = random.permutation(len(records[0])).tolist()
        for mate, (path, found) in enumerate(zip(paths, records, strict=True), 1):
            with xopen(folder / path.name, "wb", compresslevel=4, threads=0) as file:
                file.writelines(
                    b"@%b.%d %d:N:0:1\n%b" % (sample.encode(), number, mate, found[place])
                    for number, place in enumerate(order)
                )
            (folder / path.name).rename(path)
    return paths


def align_command(contigs, files, preset, bam):
    script = 'minimap2 -t 1 -ax "$1" "${@:3}" | samtools sort -m 1G -o "$2"'
    return ["bash", "-eo", "pipefail", "-c", script, "-", preset, bam, contigs, *files]


def alignments(sample):
    bam, unfinished = FOLDER / f"{sample}.bam", FOLDER / f"{sample}-unfinished.bam"
    if not bam.exists():
        preset = LONG[sample][3] if sample in LONG else "sr"
        subprocess.run(align_command(assembly(sample)[0], reads(sample), preset, unfinished), check=True)
        unfinished.rename(bam)
    return bam


if __name__ == "__main__":
    for name in [SHORT[0], *LONG, *SHORT[1:]]:
        alignments(name)
