import errno
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile

import pytest

from mglex_core.errors import InputError
from mglex_core.io.manifest import MANIFEST
from mglex_core.io.outputs import staged_outputs

# Stops in the middle of its output, and says so.
STALLING_RUN = """
import time
from mglex_core.api import _extract
from mglex_core.cli.main import main

def stall(folder, *arguments):
    (folder / "contig2bin.tsv").write_text("half")
    print(flush=True)
    time.sleep(60)

_extract.write_bins = stall
raise SystemExit(main())
"""


def contents(folder):
    """What a user sees: hidden files are left out."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path): (folder / path).read_text() for path in files if not str(path).startswith(".")}


def fill(folder, files, tool="extract", inputs=()):
    with staged_outputs(tool, inputs) as outputs:
        staged = outputs.folder(folder)
        (staged / "bins").mkdir()
        for name, content in files.items():
            (staged / name).write_text(content)


@pytest.fixture
def extract(write, tmp_path):
    contigs, bins = write("contigs", ">a\n" + "ACGT" * 5000), write("bins", "a\tA\n")
    return ["extract", "--contigs", str(contigs), "--bins", str(bins), "--output", str(tmp_path / "out")]


@pytest.mark.parametrize("error", [InputError("bad", "mend it"), KeyboardInterrupt(), MemoryError()])
def test_an_error_leaves_earlier_results_and_nothing_else(write, tmp_path, error):
    earlier = write("table", "earlier")
    with pytest.raises(type(error)), staged_outputs("tool", []) as outputs:
        outputs.file(earlier, "earlier").write_text("half")
        (outputs.folder(tmp_path / "new" / "folder") / "table").write_text("half")
        raise error
    assert list(tmp_path.iterdir()) == [earlier]
    assert earlier.read_text() == "earlier"


def test_a_used_folder_loses_our_old_bins_and_keeps_the_users_files(write, tmp_path):
    fill(tmp_path, {"bins/1.fasta": "old", "bins/2.fasta": "old", "table": "old"})
    write("notes.txt", "mine")
    write("bins/1.fasta.fai", "mine")
    fill(tmp_path, {"bins/1.fasta": "new"})
    expected = {"bins/1.fasta": "new", "notes.txt": "mine", "bins/1.fasta.fai": "mine"}
    assert contents(tmp_path) == expected


@pytest.mark.parametrize("name", ["table", "bins/1.fasta", "bins"])
def test_a_file_that_we_did_not_write_is_never_replaced(write, tmp_path, name):
    write(name, "mine")
    with pytest.raises(InputError, match="choose another folder"):
        fill(tmp_path, {"bins/1.fasta": "new", "table": "new"})
    assert contents(tmp_path) == {name: "mine"}


@pytest.mark.parametrize("manifest", ["{", "[1]", json.dumps({"../mine": "extract", "link/mine": "extract"})])
def test_a_damaged_manifest_deletes_nothing(write, tmp_path, manifest):
    mine = write("mine", "mine")
    write(f"out/{MANIFEST}", manifest)
    (tmp_path / "out/link").symlink_to(tmp_path)
    fill(tmp_path / "out", {"table": "new"})
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_output_that_is_an_input(refused, write, tmp_path, link):
    output = contigs = write("contigs", ">a\nACGT\n")
    if link:
        link(contigs, output := tmp_path / "link")
    assert "also an input" in refused("composition", "--contigs", contigs, "--output", output)
    assert contigs.read_text() == ">a\nACGT\n"


@pytest.mark.parametrize("name", ["sample1.bam", "contigs.fasta", "coverage.tsv", "truth.tsv"])
def test_a_file_of_another_kind_is_not_replaced(refused, example, write, name):
    mine = write("mine", (example / name).read_bytes())
    assert "another kind" in refused(
        "composition", "--contigs", write("contigs", ">a\nAC\n"), "--output", mine
    )
    assert mine.read_bytes() == (example / name).read_bytes()


@pytest.mark.parametrize("name", ["counts.tsv", "counts.tsv.gz"])
def test_an_empty_file_and_an_earlier_result_are_replaced(mglex, write, name):
    output, contigs = write(name, ""), write("contigs", ">a\nAC\n")
    for kmer in (3, 4):
        before = output.read_bytes()
        mglex("composition", "--contigs", contigs, "--output", output, "--kmer", kmer)
        assert output.read_bytes() != before


@pytest.mark.parametrize("edit", ["old and more", "odd"])
def test_an_edited_file_is_refused_before_the_work(write, tmp_path, edit):
    fill(tmp_path, {"bins/1.fasta": "old"})
    write("bins/1.fasta", edit)
    with staged_outputs("extract", []) as outputs, pytest.raises(InputError, match=r"1\.fasta: .* edited"):
        outputs.folder(tmp_path)


def test_a_file_that_is_edited_during_the_work_survives(write, tmp_path):
    fill(tmp_path, {"table": "old"})
    with pytest.raises(InputError, match="edited"), staged_outputs("extract", []) as outputs:
        (outputs.folder(tmp_path) / "table").write_text("new")
        write("table", "curated")
    assert contents(tmp_path) == {"table": "curated"}


def test_a_folder_of_the_first_release_is_replaced_unless_a_file_is_newer_than_its_list(write, tmp_path):
    table, manifest = write("table", "old"), write(MANIFEST, '{"table": "extract"}')
    os.utime(manifest, (1000, 1000))
    with pytest.raises(InputError, match="edited"):
        fill(tmp_path, {"table": "new"})
    os.utime(table, (999, 999))
    fill(tmp_path, {"table": "new"})
    assert contents(tmp_path) == {"table": "new"}


def test_a_folder_holds_one_tools_result(tmp_path):
    fill(tmp_path, {"table": "old", "bins/1.fasta": ">old"}, tool="bin")
    with staged_outputs("extract", []) as outputs:
        with pytest.raises(InputError, match="holds a result of `mglex bin`"):
            outputs.folder(tmp_path)
        for name in ("table", "bins/1.fasta"):
            with pytest.raises(InputError, match="part of a result of `mglex bin`"):
                outputs.file(tmp_path / name, "")


@pytest.mark.parametrize("name", ["summary.tsv", "bins/mine.fasta", "bins"])
def test_a_users_file_in_the_way_is_refused_before_any_input_is_read(refused, write, name):
    mine = write(f"out/{name}", "mine")
    contigs = write("contigs", "not FASTA")
    assert f"{mine}: " in refused("bin", "--contigs", contigs, "--output", contigs.with_name("out"))


def test_old_bins_that_are_the_input_are_not_deleted(tmp_path):
    fill(tmp_path, {"bins/1.fasta": "old"})
    with pytest.raises(InputError, match="also an input"):
        fill(tmp_path, {"bins/2.fasta": "new"}, inputs=[tmp_path / "bins"])
    assert contents(tmp_path) == {"bins/1.fasta": "old"}


def test_outputs_of_the_wrong_kind_or_the_same_name(write, tmp_path):
    with staged_outputs("tool", []) as outputs:
        outputs.file(tmp_path / "table").touch()
        with pytest.raises(InputError, match="two outputs"):
            outputs.file(tmp_path / "other/../table")
        with pytest.raises(InputError, match="is a folder"):
            outputs.file(tmp_path)
        with pytest.raises(InputError, match="is a file"):
            outputs.folder(write("file", ""))


def test_an_output_has_the_usual_permissions_and_follows_a_link(write, tmp_path):
    usual, target = write("usual", ""), write("target", "old")
    (tmp_path / "link").symlink_to(target)
    with staged_outputs("tool", []) as outputs:
        outputs.file(tmp_path / "link", "old").write_text("new")
    assert (target.read_text(), target.stat().st_mode) == ("new", usual.stat().st_mode)


def test_an_unwritable_folder(refused, extract, monkeypatch):
    def deny(*arguments, **options):  # permissions would not stop a test that runs as root
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(tempfile, "mkdtemp", deny)
    assert "out: cannot write here (Permission denied)" in refused(*extract)


def test_an_unwritable_subfolder_is_noticed_before_any_file_is_replaced(tmp_path, monkeypatch):
    old = {"a": "old", "bins/1.fasta": "old"}
    fill(tmp_path, old)
    monkeypatch.setattr(os, "access", lambda path, mode: path.name != "bins")
    with pytest.raises(InputError, match="cannot write here"):
        fill(tmp_path, dict.fromkeys(old, "new"))
    assert contents(tmp_path) == old


@pytest.mark.parametrize("tool", ["extract", "summarize"])  # the second fails in its report
def test_a_full_disk(extract, tmp_path, tool):
    fill(tmp_path / "out", {"bins/A.fasta": "old"}, tool)
    before = sorted(tmp_path.rglob("*"))
    run = subprocess.run(
        [sys.executable, "-B", "-m", "mglex_core", tool, *extract[1:], "--quiet"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1
    assert run.stderr.count("\n") == 1 and "free some space" in run.stderr
    assert sorted(tmp_path.rglob("*")) == before
    assert contents(tmp_path / "out") == {"bins/A.fasta": "old"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_harms_no_earlier_result(mglex, extract, tmp_path, number):
    mglex(*extract)
    before, earlier = sorted(tmp_path.rglob("*")), contents(tmp_path / "out")
    with subprocess.Popen(
        [sys.executable, "-c", STALLING_RUN, *extract],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as run:
        run.stdout.readline()
        run.send_signal(number)
        notes = run.stderr.read()
    assert contents(tmp_path / "out") == earlier
    if number != signal.SIGKILL:
        assert (run.returncode, notes) == (130, "mglex extract: error: interrupted; nothing was written\n")
        assert sorted(tmp_path.rglob("*")) == before
    mglex(*extract)
    assert contents(tmp_path / "out") == earlier
