"""Inputs that break other binners, through `bin` and `refine`. Each reader's own tests have the details."""

import gzip
import os
import random
import re
import subprocess
import sys
from collections import Counter

import pysam
import pytest
import yaml

from mglex_core.io.fasta import read_fasta
from mglex_core.metagenome.formats.bins import read_bins
from mglex_core.metagenome.report import document

FILES = {"assignments.tsv", "biobox.binning", "bins", "contig2bin.tsv"}
FILES |= {"model.json", "report.pdf", "run.yml", "summary.tsv"}
GENOMES = 3


def table(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


class Job:
    """The example, for a test to change before it runs the tool. `refine` starts from the true bins."""

    def __init__(self, tool, example, write, mglex, refused, rows):
        self.tool, self._write, self._mglex, self._refused, self._rows = tool, write, mglex, refused, rows
        self.bases, self.samples = {}, ["sample1", "sample2", "sample3"]
        for batch in read_fasta(example / "contigs.fasta"):
            self.bases |= zip(batch.names, map(bytes.decode, batch.bases), strict=True)
        depths = rows(example / "coverage.tsv")
        self.depths = {row["contig"]: [row[sample] for sample in self.samples] for row in depths}
        self.truth = {row["contig"]: row["bin"] for row in rows(example / "truth.tsv")}
        self.output = write("input/empty", "").parents[1] / "output"

    def add(self, name, bases, depth=5):
        self.bases[name], self.depths[name] = bases, [depth] * len(self.samples)

    def rename(self, names):
        """Contigs that `names` lacks are dropped."""
        self.bases, self.depths, self.truth = (
            {new: part[old] for old, new in names.items()} for part in (self.bases, self.depths, self.truth)
        )

    def fasta(self):
        return "".join(f">{name}\n{bases}\n" for name, bases in self.bases.items())

    def depth_rows(self):
        rows = ([name, len(self.bases[name]), *depths] for name, depths in self.depths.items())
        return [["contig", "length", *self.samples], *rows]

    def command(self, *options, **files):
        """A file is its content, or None to leave the option out."""
        usual = {"contigs": self.fasta(), "coverage": table(self.depth_rows())}
        if self.tool == "refine":
            usual["bins"] = table(self.truth.items())
        if "--alignments" in options:
            del usual["coverage"]
        for number, (name, content) in enumerate((usual | files).items()):
            if content is not None and f"--{name}" not in options:
                options += f"--{name}", self._write(f"input/dataset_{number}.dat", content)
        if "--markers" not in options:
            options += ("--no-markers",)
        return [self.tool, *options, "--output", self.output]

    def run(self, *options, **files):
        """Each contig's row of the assignments. The notes stay in `notes`."""
        self.notes = self._mglex(*self.command(*options, **files))
        for name in ("summary.tsv", "model.json"):
            assert not re.search(r"\b(nan|inf|infinity)\b", (self.output / name).read_text(), re.I)
        return {row["contig"]: row for row in self._rows(self.output / "assignments.tsv")}

    def refusal(self, *options, **files):
        return self._refused(*self.command(*options, **files))

    def samples_used(self):
        return yaml.safe_load((self.output / "run.yml").read_text())["samples"]

    def recovered(self, found):
        """How many genomes have a bin that is 90% complete and 95% pure, by bases."""
        shared, genomes, bins = Counter(), Counter(), Counter()
        for name, genome in self.truth.items():
            row = found[name.split()[0]]
            for counter, key in (shared, (genome, row["bin"])), (genomes, genome), (bins, row["bin"]):
                counter[key] += int(row["length"])
        return sum(
            name != "unbinned" and size >= max(0.9 * genomes[genome], 0.95 * bins[name])
            for (genome, name), size in shared.items()
        )


@pytest.fixture(params=["bin", "refine"])
def drawing_job(request, example, write, mglex, refused, rows):
    return Job(request.param, example, write, mglex, refused, rows)


@pytest.fixture
def job(drawing_job, monkeypatch):
    """Without the report, which takes most of a run's time."""
    monkeypatch.setattr(document, "write_bin_report", lambda *arguments: None)
    return drawing_job


only_refine = pytest.mark.parametrize("drawing_job", ["refine"], indirect=True)


def test_order_descriptions_and_metabats_layout_change_nothing(job):
    expected = job.run()
    header = ["contigName", "contigLen", "totalAvgDepth"]
    header += [sample + end for sample in job.samples[::-1] for end in ("", "-var")]
    rows = [
        [f"{name} flag=1", length, 99, *(cell for depth in depths[::-1] for cell in (depth, 7))]
        for name, length, *depths in job.depth_rows()[:0:-1]
    ]
    contigs = re.sub(r"(>.*)", r"\1\tmulti=2.0 len=1", job.fasta())
    job.truth = {f"{name} a note": genome for name, genome in reversed(job.truth.items())}
    assert job.run(contigs=contigs, coverage=table([header, *rows])) == expected
    assert job.samples_used() == job.samples
    assert job.recovered(expected) == GENOMES


def test_tables_of_another_assembly_with_the_same_names(job):
    rows = job.depth_rows()
    name, length = rows[5][:2]
    genes = [["contig", "marker", "start", "end", "strand", "score"], [name, "m", 1, length + 1, "+", 99]]
    assert f"past the end of contig {name!r}" in job.refusal(markers=table(genes))
    for row in rows[5:]:
        row[1] += 1
    assert f"{name!r} has length {length + 1} here, but {length}" in job.refusal(coverage=table(rows))


def test_names_that_look_like_numbers_or_gaps_stay_text(job):
    names = ["NA", "nan", "1e5", "007", "7", "7.0", "null", "True", *map(str, range(10, len(job.bases) + 2))]
    job.rename(dict(zip(job.bases, names, strict=True)))
    found = job.run()
    assert list(found) == names
    assert job.recovered(found) == GENOMES
    binned = {name: row["bin"] for name, row in found.items() if row["bin"] != "unbinned"}
    for output in ("contig2bin.tsv", "biobox.binning", "bins"):
        bins = read_bins(job.output / output)
        assert dict(zip(bins.contigs, bins.bins, strict=True)) == binned


@only_refine
def test_a_contig_twice_in_a_bin_table(job):
    rows = list(job.truth.items())
    assert job.recovered(job.run(bins=table(rows + rows[:9]))) == GENOMES
    assert f"contig {rows[0][0]!r} is in both" in job.refusal(bins=table([*rows, (rows[0][0], "other")]))


def test_a_name_twice_in_the_fasta(job):
    name = next(iter(job.bases))
    assert f"the name {name!r} occurs twice" in job.refusal(contigs=f"{job.fasta()}>{name} again\nACGT\n")


def test_lower_case_and_ambiguous_bases_are_binned_and_written_back(job):
    for name, bases in job.bases.items():
        job.bases[name] = bases[:200].lower() + "RYkm" + "N" * 96 + bases[300:]
    assert job.recovered(job.run()) == GENOMES
    written = [batch for path in (job.output / "bins").iterdir() for batch in read_fasta(path)]
    assert all(batch.bases == [job.bases[name].encode() for name in batch.names] for batch in written)


def test_contigs_without_k_mers_or_below_the_cut_are_unbinned_with_the_reason(job):
    odd = {"gap": "N" * 5000, "tiny": "ACG", "none": "", "short": "ACGT" * 200}
    for name, bases in odd.items():
        job.add(name, bases)
    bins = table([*job.truth.items(), *((name, "genome_1") for name in odd)])
    found = job.run(**{"bins": bins} if job.tool == "refine" else {})
    assert {found[name]["bin"] for name in odd} == {"unbinned"}
    assert [found[name]["reason"] for name in odd] == ["no_kmers", *["too_short"] * 3]
    assert job.recovered(found) == GENOMES


def test_alignments_in_any_order_and_format_under_any_names(job, example, write, tmp_path):
    first, second, third = (str(example / f"{sample}.bam") for sample in job.samples)
    expected = job.run("--alignments", first, second, third)
    paths = [str(tmp_path / "input" / f"reads_{number}.dat") for number in range(3)]
    pysam.sort("-n", "-O", "bam", "-o", paths[0], first)
    reference = write("reference.fasta", job.fasta())
    pysam.view("-C", "-T", str(reference), "-o", paths[1], second, catch_stdout=False)
    with pysam.AlignmentFile(third) as source:
        header = source.header.to_dict()
        for line in header["SQ"]:
            line["SN"] += " flag=1"
        with pysam.AlignmentFile(paths[2], "wb", header=header) as target:
            for read in random.Random(0).sample(reads := list(source), len(reads)):
                target.write(read)
    names = ['"a" gut', "b's gut", "dataset_12.dat"]
    assert job.run("--alignments", *paths, "--names", *names) == expected
    assert job.samples_used() == names
    assert job.notes.count("reads are mapped; kept") == 3
    assert job.recovered(expected) == GENOMES
    assert "two samples are named 'sample1'" in job.refusal("--alignments", first, first)


def test_files_that_are_cut_short(job, example, write):
    bam = write("input/reads", (example / "sample1.bam").read_bytes()[:200_000])
    assert "cut short" in job.refusal("--alignments", bam)
    for name, content in ("contigs", job.fasta()), ("coverage", table(job.depth_rows())):
        assert "cut short" in job.refusal(**{name: gzip.compress(content.encode(), 1)[:-20]})


def test_a_sample_of_zeros_and_a_genome_that_a_sample_lacks(job):
    job.samples.append("blank")
    for name, depths in job.depths.items():
        depths.append(0)
        if job.truth[name] == "genome_1":
            depths[0] = 0
    assert job.recovered(job.run()) == GENOMES
    assert "sample 'blank' is zero throughout" in job.notes
    assert job.samples_used() == job.samples[:3]


def test_no_coverage_or_only_zeros(job, mglex, example, tmp_path):
    # Two of the genomes are relatives, which composition alone does not tell from parts of one.
    markers = "--markers", tmp_path / "markers"
    mglex("markers", "--contigs", example / "contigs.fasta", "--output", markers[1])
    expected = job.run(*markers, coverage=None)
    assert "by composition alone" in job.notes
    assert job.recovered(expected) == GENOMES
    job.depths = {name: [0, 0, 0] for name in job.depths}
    assert job.run(*markers) == expected


def test_a_taxonomy_with_gaps_and_one_name_in_many_places(job):
    def lineage(number, genome):
        return ["", "unclassified", f"Bacteria;{genome};Incertae;Incertae"][number % 3]

    rows = [(name, lineage(number, job.truth[name])) for number, name in enumerate(list(job.truth)[20:])]
    expected = job.run(taxonomy=table([("contig", "lineage"), *rows]))
    assert job.recovered(expected) == GENOMES
    assert (job.output / "summary.tsv").read_text().count(";Incertae;Incertae") == GENOMES
    assert job.run(taxonomy=table(row for row in rows if ";" in row[1])) == expected


@pytest.mark.parametrize("count", [0, 1, 10])
def test_too_few_contigs_for_a_bin_give_every_output(drawing_job, count):
    job = drawing_job
    job.rename({name: name for name in sorted(job.bases, key=lambda name: len(job.bases[name]))[99:][:count]})
    command = job.command()
    command.remove("--no-markers")
    job._mglex(*command)
    assert {path.name for path in job.output.iterdir()} >= FILES
    assert read_bins(job.output / "assignments.tsv").bins == ["unbinned"] * count


@pytest.mark.parametrize("alone", [False, True])
def test_a_whole_genome_in_one_contig_is_a_bin(job, alone):
    if alone:
        job.rename({})
    job.add("whole", "".join(random.Random(1).choices("ACGT", k=4_000_003)))
    found = job.run()
    assert [name for name, row in found.items() if row["bin"] == "bin_1"] == ["whole"]
    assert alone or job.recovered(found) == GENOMES


@only_refine
def test_a_given_bin_of_one_short_contig_swallows_nothing(job):
    name = min((len(bases), name) for name, bases in job.bases.items() if len(bases) >= 1000)[1]
    assert job.recovered(job.run(bins=table((job.truth | {name: "lone"}).items()))) == GENOMES


@only_refine
def test_bins_as_a_folder_of_fasta_files(job, write):
    expected = job.run()
    for number, genome in enumerate(sorted(set(job.truth.values()))):
        text = "".join(f">{name}\n{job.bases[name]}\n" for name in job.truth if job.truth[name] == genome)
        content = gzip.compress(text.encode(), 1) if number % 2 else text
        folder = write(f"input/bins/{genome}.fa{'.gz' * (number % 2)}", content).parent
    assert job.run("--bins", folder) == expected


@pytest.mark.parametrize("option", ["--contigs", "--coverage", "--alignments", "--taxonomy"])
def test_a_pipe_is_refused_with_the_cause(job, option):
    ends = os.pipe()  # as the shell's <(zcat contigs.gz)
    with open(ends[0]), open(ends[1], "w"):  # noqa: PTH123
        assert "a pipe or a device, which cannot be read twice" in job.refusal(option, f"/dev/fd/{ends[0]}")


def test_a_file_on_standard_input_is_read_whole_each_time(example, tmp_path):
    options = ["--contigs", "/dev/stdin", "--bins", example / "truth.tsv", "--output", tmp_path]
    with (example / "contigs.fasta").open() as contigs:
        subprocess.run([sys.executable, "-m", "mglex_core", "extract", *options], stdin=contigs, check=True)
    assert sorted(read_bins(tmp_path / "bins").contigs) == sorted(read_bins(example / "truth.tsv").contigs)
