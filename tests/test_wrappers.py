"""The Galaxy wrappers must not drift from the command. Their templates are filled in without a Galaxy."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from Cheetah.Template import Template
from galaxy.util import xml_macros

from mglex_core import __version__
from mglex_core.cli.parser import TOOLS, make_tool_parser

ROOT = Path(__file__).resolve().parents[1]
PYPI_NAMES = {"matplotlib-base": "matplotlib", "python-isal": "isal"}
ASKED_BY_CHECK_FORM = {"truth", "fasta"}
ON_IN_GALAXY = {"require_evidence"}  # where a warning on a green dataset goes unread
AWKWARD_NAME = "-it's a/b $(touch x) é"


class Dataset(str):
    name = "cleaned by Galaxy"
    element_identifier = AWKWARD_NAME
    ext = "bam"
    metadata = SimpleNamespace(bam_index="/data/index")


class Collection(list):
    name = AWKWARD_NAME


class Pair:
    element_identifier = AWKWARD_NAME
    forward, reverse = Dataset("/data/forward"), Dataset("/data/reverse")


class TableEntry(str):
    @property
    def fields(self):
        return SimpleNamespace(path=self)


class Form:
    """One way to fill in a form: with as little as possible, or with every field changed."""

    def __init__(self, wrapper, branches, changed):
        self._branches, self._changed = branches, changed
        self.fields = []
        values = self._group(wrapper.find("inputs"))
        job = {"__tool_directory__": "tools", "job_inputs": "JOB_INPUTS"}
        command = str(Template(wrapper.findtext("command"), [values, job]))
        self.words = shlex.split(command.replace("${GALAXY_SLOTS:-1}", "7"))
        tool, *arguments = self.words[self.words.index("JOB_INPUTS") + 1 :]
        self.arguments = arguments[: [*arguments, "&&"].index("&&")]
        self.parser = make_tool_parser(tool)
        self.options = vars(self.parser.parse_args(self.arguments))

    def _group(self, parent):
        values = {}
        for child in parent:
            name = name_of(child)
            if child.tag == "conditional":
                switch = child.find("param")
                choice = self._branches.get(child, default_of(switch))
                values[name] = {switch.get("name"): choice} | self._group(
                    child.find(f"when[@value='{choice}']")
                )
            elif child.tag == "section":
                values[name] = self._group(child)
            elif child.tag == "repeat":
                values[name] = [self._group(child)]
            else:
                values[name] = self._value(child, f"/data/{name}")
                self.fields.append((child, values[name]))
        return values

    def _value(self, field, path):
        kind = field.get("type")
        if kind.startswith("data"):
            is_optional = field.get("optional") == "true" and name_of(field) not in ASKED_BY_CHECK_FORM
            if is_optional and not self._changed:
                return None
            if "paired" in field.get("collection_type", ""):
                return Pair() if field.get("collection_type") == "paired" else Collection([Pair()])
            is_list = kind == "data_collection" or field.get("multiple") == "true"
            return Collection([Dataset(path)]) if is_list else Dataset(path)
        if field.find("options") is not None:
            return TableEntry(path)
        if kind == "boolean":
            is_on = (field.get("checked") == "true" and name_of(field) not in ON_IN_GALAXY) != self._changed
            return field.get("truevalue" if is_on else "falsevalue", is_on)
        if not self._changed:
            return default_of(field)
        if kind == "select":
            return next(option.get("value") for option in field if option.get("value") != default_of(field))
        return "other" if kind == "text" else str(len(self.fields) + 101)


def name_of(field):
    return field.get("name") or field.get("argument").lstrip("-").replace("-", "_")


def default_of(field):
    selected = field.find("option[@selected='true']")
    return (field if selected is None else selected).get("value", "")


def load(tool):
    return xml_macros.load(str(ROOT / "tools" / f"mglex_{tool}.xml")).getroot()


def forms(tool, changed):
    """One form for each branch of each conditional."""
    wrapper = load(tool)
    parents = {child: parent for parent in wrapper.iter() for child in parent}
    yield Form(wrapper, {}, changed)
    for node in wrapper.find("inputs").iter("when"):
        branches = {}
        while node in parents:
            if node.tag == "when":
                branches[parents[node]] = node.get("value")
            node = parents[node]
        yield Form(wrapper, branches, changed)


def settings(form):
    """Each field that stands for an option, with its value and that option."""
    for field, value in form.fields:
        if field.get("argument"):
            yield field, value, form.parser._option_string_actions[field.get("argument")]


def test_every_tool_has_a_wrapper():
    assert {path.stem for path in ROOT.glob("tools/mglex_*.xml")} == {f"mglex_{tool}" for tool in TOOLS}


@pytest.mark.parametrize("tool", TOOLS)
def test_the_form_reaches_every_option(tool):
    used = {
        word.partition("=")[0]
        for changed in (False, True)
        for form in forms(tool, changed)
        for word in form.arguments
    }
    offered = set(make_tool_parser(tool)._option_string_actions) - {"-h", "--help", "--quiet", "--no-report"}
    assert {word for word in used if word.startswith("--")} == offered


@pytest.mark.parametrize("tool", TOOLS)
def test_defaults_and_choices_are_the_commands(tool):
    for form in forms(tool, changed=False):
        for field, value, option in settings(form):
            if option.choices:
                assert {choice.get("value") for choice in field.iter("option")} == set(option.choices)
            needs_an_answer = option.required or isinstance(value, Dataset | Collection | TableEntry)
            if not needs_an_answer:
                assert form.options[option.dest] == option.default, option.dest


@pytest.mark.parametrize("tool", TOOLS)
def test_each_field_sets_its_own_option(tool):
    for form in forms(tool, changed=True):
        assert form.options["threads"] == 7
        for field, value, option in settings(form):
            parsed = form.options[option.dest]
            assert parsed != option.default, option.dest
            if field.get("type").startswith("data"):
                assert f"/data/{option.dest}" in form.words
            elif field.get("type") != "boolean":
                assert (option.type or str)(value) in (parsed if isinstance(parsed, list) else [parsed])


@pytest.mark.parametrize("tool", TOOLS)
def test_a_name_stays_one_word(tool):
    for form in forms(tool, changed=True):
        for word in form.words:
            assert "$(touch" not in word or word.replace("%2F", "/").endswith(AWKWARD_NAME)
        assert set(form.options.get("names") or ()) <= {AWKWARD_NAME}


def test_a_job_runs_from_a_read_only_folder_with_a_new_home(tmp_path):
    tools, home = tmp_path / "tools", tmp_path / "home"
    shutil.copytree(ROOT / "mglex_core", tools / "mglex_core", ignore=lambda *_: ["__pycache__"])
    for module in tools.rglob("__init__.py"):  # a file in the cache's place stops even root
        module.with_name("__pycache__").touch()
    home.mkdir()
    command = [sys.executable, "-B", "-s", "-m", "mglex_core", "composition", "--output", "counts.tsv"]
    command += ["--contigs", ROOT / "test-data" / "contigs.fasta"]
    subprocess.run(command, cwd=home, env={"HOME": home, "PYTHONPATH": tools}, check=True)
    assert (home / "counts.tsv").read_text().startswith("contig\tlength\tAAAAA")
    assert list(home.rglob("*.kernel"))


def test_versions_are_the_lower_bounds_of_the_package():
    wrapper = load("bin")
    declared = {
        PYPI_NAMES.get(requirement.text, requirement.text): requirement.get("version")
        for requirement in wrapper.iter("requirement")
    }
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    bounds = dict(re.match(r"([\w-]+)>=([\d.]+)", line.lower()).groups() for line in project["dependencies"])
    python = {"python": project["requires-python"].removeprefix(">=")}
    assert declared == bounds | python
    assert wrapper.get("version").startswith(f"{__version__}+galaxy")


def full_state(parent, state, connected, prefix=""):
    """A step's state with each unconnected field at its default. Branches, switches and repeats are kept."""
    full = {}
    for child in parent:
        name, inner = name_of(child), f"{prefix}{name_of(child)}|"
        given = state.get(name, {})
        if child.tag == "conditional":
            source = given.get("source", default_of(child.find("param")))
            branch = child.find(f"when[@value='{source}']")
            full[name] = {"source": source} | full_state(branch, given, connected, inner)
        elif child.tag == "section":
            full[name] = full_state(child, given, connected, inner)
        elif child.tag == "repeat":
            full[name] = given or []
        elif child.get("type") == "boolean":
            full[name] = state.get(name, child.get("checked") == "true")
        elif child.get("display") == "checkboxes" and given:
            full[name] = [choice for choice in given if child.find(f"option[@value='{choice}']") is not None]
        elif prefix + name not in connected:
            convert = {"integer": int, "float": float}.get(child.get("type"), str)
            full[name] = convert(default_of(child)) if default_of(child) else None
    return full


@pytest.mark.parametrize("path", sorted(ROOT.glob("workflows/*.gxwf.yml")), ids=lambda path: path.name)
def test_workflows_use_the_current_wrappers(path):
    for step in yaml.safe_load(path.read_text())["steps"].values():
        if step["tool_id"].startswith("__"):  # one of Galaxy's operations on collections
            continue
        wrapper = load(step["tool_id"].removeprefix("mglex_"))
        assert step["tool_version"] == wrapper.get("version")
        # Galaxy warns of a step that leaves a field out, and its API refuses to run it.
        assert step["state"] == full_state(wrapper.find("inputs"), step["state"], step["in"])


def test_collections_are_in_the_order_of_their_numbers(tmp_path):
    (tmp_path / "bins").mkdir()
    grades = {"bin_10": "high", "bin_2": "medium", "bin_1": "low", "bin_11": "high"}
    for name in grades:
        (tmp_path / "bins" / f"{name}.fasta").write_text(name)
    (tmp_path / "summary").write_text("bin\tgrade\n" + "".join(f"{n}\t{g}\n" for n, g in grades.items()))
    command = [sys.executable, ROOT / "tools" / "order_files.py", "bins", "fasta", "summary", "high,medium"]
    subprocess.run(command, cwd=tmp_path, check=True)
    every, good = ([path.read_text() for path in sorted(tmp_path.glob(f"{n}/*"))] for n in ("all", "good"))
    assert every == ["bin_1", "bin_2", "bin_10", "bin_11"]
    assert good == every[1:]
