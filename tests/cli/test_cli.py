import inspect
import os
import pty
import re
import shlex
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from matplotlib.backends.backend_pdf import PdfPages

from mglex_core import __version__, api, limits
from mglex_core.cli.main import main
from mglex_core.cli.parser import TOOLS, make_tool_parser

COMMAND = [sys.executable, "-m", "mglex_core"]


@pytest.fixture
def composition(write, tmp_path):
    return [
        "composition",
        "--contigs",
        str(write("contigs", ">a\nACGT\n")),
        "--output",
        str(tmp_path / "out"),
    ]


@pytest.mark.parametrize("tool", TOOLS)
def test_options_match_the_function_and_the_example_parses(tool):
    parser, function = make_tool_parser(tool), getattr(api, tool)
    example = parser.format_help().split("example:")[1].replace("\\\n", " ").strip().splitlines()[0]
    _, name, *arguments = shlex.split(example)
    assert name == tool
    assert set(vars(parser.parse_args(arguments))) == {"quiet", *inspect.signature(function).parameters}
    assert function.__doc__


@pytest.mark.parametrize(
    ("arguments", "expected"), [([], "bipolar"), (["--version"], f"mglex {__version__}")]
)
def test_help_and_version(capfd, arguments, expected):
    with pytest.raises(SystemExit, match="0"):
        main(arguments)
    assert expected in capfd.readouterr().out


def test_the_docs_state_every_limit():
    table = (Path(__file__).parents[2] / "docs/formats.md").read_text().partition("## Limits")[2]
    figures = [f"{value:,}" for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert sorted(re.findall(r"\| ([\d,]+) \|", table)) == sorted(figures)


def test_exit_status(composition):
    assert main(composition) == 0
    assert main([*composition[:2], "absent", *composition[3:]]) == 1
    assert main([*composition, "--threads", "0"]) == 2
    assert main(["frobnicate"]) == 2


def test_bad_usage_is_one_line(refused, composition):
    assert "required: --output" in refused(*composition[:3])
    assert "unrecognized arguments: --km" in refused(*composition, "--km", 4)
    assert "invalid int value" in refused(*composition, "--threads", "many")


def test_a_bad_input_is_one_line(refused, composition, tmp_path):
    del composition[1:3]
    assert r"a\nb\x1b: no such file" in refused(*composition, "--contigs", "a\nb\x1b")
    assert f"{tmp_path}: this is a folder" in refused(*composition, "--contigs", tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert "cannot be read twice" in refused(*composition, "--contigs", tmp_path / "pipe")


def test_quiet_hides_notes(mglex, write, tmp_path):
    arguments = ["taxonomy", "--annotations", write("table", "a\tBacteria\n"), "--output", tmp_path / "out"]
    assert mglex(*arguments).startswith("mglex taxonomy: ")
    assert mglex(*arguments, "--quiet") == ""


def test_a_repeated_option_drops_no_value(refused, composition):
    assert "--contigs takes one value, but is given both" in refused(*composition, "--contigs", "other")
    assert "given both 5 and 4" in refused(*composition, "--kmer", 5, "--kmer", 4)
    assert main([*composition, "--kmer", "4", "--kmer", "4"]) == 0
    arguments = ["--output", "out", "--alignments", "a", "b", "--alignments", "c"]
    assert make_tool_parser("coverage").parse_args(arguments).alignments == ["a", "b", "c"]


def test_a_warning_is_marked_survives_quiet_and_reaches_the_outputs(mglex, example, tmp_path, monkeypatch):
    pages = []
    save = PdfPages.savefig
    monkeypatch.setattr(
        PdfPages, "savefig", lambda *given, **named: (pages.append(given[1]), save(*given, **named))
    )
    options = ["--contigs", example / "contigs.fasta", "--no-markers", "--output", tmp_path, "--quiet"]
    (line,) = mglex("bin", *options).splitlines()
    assert line.startswith("mglex bin: warning: no coverage is given")
    warning = line.removeprefix("mglex bin: warning: ")
    assert yaml.safe_load((tmp_path / "run.yml").read_text())["warnings"] == [warning]
    assert f"Warning: {warning}" in [text.get_text().replace("\n", " ") for text in pages[0].texts]


def test_a_log_gets_no_progress_and_a_pipe_can_take_the_output(composition):
    run = subprocess.run([*COMMAND, *composition[:-1], "/dev/stdout"], capture_output=True, check=True)
    assert run.stderr == b""
    assert run.stdout.startswith(b"contig\tlength\tAAAAA\t")


def test_a_terminal_gets_progress(composition):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([*COMMAND, *composition], stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", 0) as handle:  # Linux ends a terminal with an error
        while piece := handle.read(1000):
            shown += piece
    assert b"Counting k-mers" in shown


def test_bin_without_a_report_does_not_load_matplotlib(example, tmp_path):
    program = "import sys, mglex_core.cli.main as m; sys.exit(m.main() or 'matplotlib' in sys.modules)"
    options = ["--contigs", example / "contigs.fasta", "--no-markers", "--no-report", "--output", tmp_path]
    subprocess.run([sys.executable, "-c", program, "bin", *options], check=True)
    assert (tmp_path / "summary.tsv").exists()
    assert not (tmp_path / "report.pdf").exists()
