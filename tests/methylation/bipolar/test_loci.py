"""Loci: how segments join, and the figures from all reads."""

import numpy as np
import pytest


def table_of(stretches, seed=0, depth=30, missing=0.0):
    """Each stretch is its first site, its number of sites, and its levels in two kinds of read."""
    rng, lines = np.random.default_rng(seed), ["read\tchrom\tsites\tcalls\n"]
    sites = np.concatenate([first + 10 * np.arange(count) for first, count, _ in stretches])
    levels = np.concatenate([np.tile(pair, (count, 1)) for _, count, pair in stretches])
    for read in range(depth):
        kept = rng.random(len(sites)) >= missing
        calls = (rng.random(len(sites)) < levels[:, int(read % 3 == 0)]).astype(int)
        lines.append(f"r{read}\tchr1\t{','.join(map(str, sites[kept]))}\t{''.join(map(str, calls[kept]))}\n")
    return "".join(lines)


@pytest.fixture
def loci(mglex, rows, tmp_path):
    def run(*arguments):
        run.notes = mglex("bipolar", *arguments, "--output", tmp_path / "out")
        return rows(tmp_path / "out/loci.tsv")

    return run


@pytest.mark.parametrize(("middle", "count"), [((0.3, 0.8), 1), ((1, 1), 2)])
def test_runs_join_unless_one_group_lies_between(loci, write, middle, count):
    stretches = [(0, 10, (0, 1)), (100, 20, middle), (300, 10, (0, 1))]
    assert len(loci("--calls", write("calls", table_of(stretches)))) == count


def test_reads_with_many_gaps_give_one_locus_and_its_share(loci, write):
    (locus,) = loci("--calls", write("calls", table_of([(0, 40, (0.05, 0.9))], depth=21, missing=0.4)))
    assert (locus["reads"], locus["hypo_reads"], locus["hyper_reads"]) == ("21", "14", "7")
    assert float(locus["hyper_share"]) == pytest.approx(1 / 3, abs=0.01)
    assert float(locus["p_value"]) < 1e-6


def test_what_is_not_tested_is_told(loci, refused, write, tmp_path):
    calls = write("calls", table_of([(0, 20, (0, 1))], depth=9))
    assert loci("--calls", calls) == []
    assert "warning: 20 of 20 windows could not be tested: 20 have fewer than 10 reads" in loci.notes
    assert "use the same names" in refused(
        "bipolar", "--calls", calls, "--regions", "1:1-99", "--output", tmp_path / "no"
    )


def test_variants_stand_in_for_haplotypes(loci, mglex, example, rows, write, tmp_path):
    source = "--alignments", example / "methylation.bam", "--variants", example / "methylation-variants.vcf"
    mglex("calls", *source, "--output", tmp_path / "phased")
    calls = write("calls", (tmp_path / "phased").read_text().replace("haplotype", "unused", 1))
    assert float(loci("--calls", calls)[0]["haplotype_association"]) > 0.9
    follows = [
        row["haplotype_association"] for row in rows(tmp_path / "out/segments.tsv") if row["bipolar"] == "1"
    ]
    assert np.median([float(value) for value in follows if value]) > 0.9
    mglex(
        "dpm",
        "--calls",
        calls,
        "--regions",
        "chr1:1,001-1,200",
        "--output",
        tmp_path / "dpm",
        "--pictures",
        0,
    )
    assert float(rows(tmp_path / "dpm/regions.tsv")[0]["haplotype_association"]) > 0.9


def test_snrpn_is_allele_specific(loci, public_data):
    folder = public_data / "methylation/snappymeth"
    files = "--reference", folder / "ref.derived.fa.gz", "--variants", folder / "PrEC.SNRPN.vcf.gz"
    found = loci("--alignments", folder / "PrEC.SNRPN.bam", *files)
    assert len(found) <= 2
    assert min(float(row["haplotype_association"]) for row in found) > 0.8


@pytest.mark.parametrize("platform", ["hifi", "ont"])
def test_spliced_long_reads(loci, public_data, platform):
    path = public_data / f"methylation/fibertools/spliced.{platform}.15x.conf0.8.calls.tsv.gz"
    chroms = {row["chrom"] for row in loci("--calls", path)}
    assert len(chroms) >= 36
    assert all(chrom.startswith("mix") for chrom in chroms)
