"""Names reach the output as text, and run nothing."""

from urllib.parse import unquote

from client import EXAMPLE


def awkward_names(trace):
    """Most differ only in marks that the usual cleaning would make alike."""
    commands = [f"$(touch {trace})", f"'; touch {trace}; '", f"`touch {trace}`"]
    return ["a b", "a_b", "a/b", "a'b", 'a"b', "aéb", "aèb", "-a", "../a", *commands]


def test_sample_names(history, tmp_path):
    names = awkward_names(tmp_path / "ran")
    (tmp_path / "reads.sam").write_text("@SQ\tSN:c\tLN:8\nr\t0\tc\t1\t60\t4M\t*\t0\t0\tACGT\t*\n")
    reads = history.upload(tmp_path / "reads.sam", "sam", names[-2])
    samples = history.collect(names[-1], dict.fromkeys(names, reads))
    history.wait()

    for alignments, expected in ((samples, names), (reads, [names[-2]])):
        table = history.run("coverage", {"depth|source": "several", "depth|alignments": alignments})[
            "coverage"
        ]
        (row,) = history.rows(table)
        assert list(row)[2 : 2 + len(expected)] == expected
        assert {float(row[name]) for name in expected} == {0.5}
        assert history.galaxy.datasets.show_dataset(table)["metadata_column_names"] == list(row)
    assert not (tmp_path / "ran").exists()


def test_names_of_bins_and_binnings(history, tmp_path):
    names = ["a/b", "a_b", "../é", f"'$(touch {tmp_path}/ran)'"]
    bins = {}
    for number, name in enumerate(names):
        (tmp_path / "bin.fasta").write_text(f">c{number}\nACGT\n")
        bins[name] = history.upload(tmp_path / "bin.fasta", "fasta")
    (tmp_path / "truth.tsv").write_text(
        "contig\tbin\tlength\n" + "".join(f"c{n}\tg{n}\t4\n" for n in range(len(names)))
    )
    truth = history.upload(tmp_path / "truth.tsv", "tabular")
    binning = history.collect(names[-1], bins)
    history.wait()

    outputs = history.run(
        "evaluate", {"truth": truth, "collections_0|fasta": binning, "advanced|per_bin": True}
    )
    rows = sorted(history.rows(outputs["per_bin"]), key=lambda row: row["genome"])
    assert [unquote(row["bin"]) for row in rows] == names
    assert {row["prediction"] for row in rows} == {names[-1]}
    assert not (tmp_path / "ran").exists()


def test_names_pass_through_binning_and_its_report(history, tmp_path, assert_is_a_genome):
    names = [f"$(touch {tmp_path}/ran) $\\x{{", "día 'a/b'", 'día "a_b"']
    files = sorted(EXAMPLE.glob("sample*.bam"))
    samples = {name: history.upload(path, "bam") for name, path in zip(names, files, strict=True)}
    evidence = {
        "contigs": history.upload(EXAMPLE / "contigs.fasta", "fasta"),
        "depth|alignments": history.collect("samples", samples),
    }
    history.wait()
    binned = history.run("bin", evidence)
    refined = history.run(
        "refine", evidence | {"collections_0|fasta": {"src": "hdca", "id": binned["bin_files"]}}
    )

    for outputs in (binned, refined):
        assert list(history.rows(outputs["summary"])[0])[-3:] == [f"depth_{name}" for name in names]
        assert_is_a_genome(history.text(history.elements(outputs["bin_files"])["bin_3"]))
    assert not (tmp_path / "ran").exists()
