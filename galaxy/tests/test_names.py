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

    as_written = [f"'{name}" if name.startswith("-") else name for name in names]  # lest it be a formula
    for alignments, expected in ((samples, as_written), (reads, [names[-2]])):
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
        depths = [column for column in history.rows(outputs["summary"])[0] if column.startswith("depth_")]
        assert depths == [f"depth_{name}" for name in names]
        assert_is_a_genome(history.text(history.elements(outputs["bin_files"])["bin_3"]))
    assert not (tmp_path / "ran").exists()


def test_equal_names_are_numbered_and_samples_keep_theirs_in_a_join(history, tmp_path):
    (tmp_path / "reads.sam").write_text("@SQ\tSN:c\tLN:8\nr\t0\tc\t1\t60\t4M\t*\t0\t0\tACGT\t*\n")
    (tmp_path / "depth.tsv").write_text("contig\tlength\tday 9\nc\t8\t2.5\n")
    reads = [history.upload(tmp_path / "reads.sam", "sam", "mapped") for _ in range(2)]
    genomes = [history.upload(EXAMPLE / f"genome_{n}.fasta.gz", "fasta.gz", "genome") for n in (1, 2)]
    binnings = [history.upload(EXAMPLE / "truth.tsv", "tabular", "result") for _ in range(2)]
    table = history.upload(tmp_path / "depth.tsv", "tabular", "MGLEX coverage on dataset 2: depth")
    history.wait()
    depth = history.start("coverage", {"depth|source": "several", "depth|alignments": {"values": reads}})
    tables = [{"src": "hda", "id": depth["coverage"]}, table]
    joined = history.start("coverage", {"depth|source": "tables", "depth|tables": {"values": tables}})
    simulated = history.start("simulate", {"genomes": {"values": genomes}})
    scores = history.run("evaluate", {"truth": binnings[0], "prediction": {"values": binnings}})

    assert list(history.rows(joined["coverage"])[0])[2:5] == ["mapped (1)", "mapped (2)", "day 9"]
    assert {row["genome"] for row in history.rows(simulated["abundance"])} == {"3_genome", "4_genome"}
    assert [row["prediction"] for row in history.rows(scores["scores"])] == ["result (5)", "result (6)"]
