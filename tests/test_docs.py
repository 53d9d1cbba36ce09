"""The docs' commands and programs run, and their links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from mglex_core.cli.parser import TOOLS, make_tool_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNERS = {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    ("page", "language"),
    [
        (str(page.relative_to(ROOT)), language)
        for page in PAGES
        for language in RUNNERS
        if blocks(page, language)
    ],
)
def test_the_examples_run(page, language, example, tmp_path):
    (tmp_path / "test-data").symlink_to(example)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [*RUNNERS[language], "\n".join(blocks(ROOT / page, language))]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    if page.endswith("tutorial-python.md"):
        assert [path.name for path in tmp_path.iterdir()] == ["test-data"]


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("tool", TOOLS)
def test_every_option_is_documented(tool):
    shares_options_with = {"refine": "bin", "bipolar": "calls"}
    text = "".join(
        (ROOT / f"docs/tools/{name}.md").read_text() for name in {tool, shares_options_with.get(tool, tool)}
    )
    options = set(re.findall(r"--[a-z-]+", make_tool_parser(tool).format_usage())) - {"--threads", "--quiet"}
    assert [option for option in options if option not in text] == []
