"""Community files: YAML whose keys are the fields of `Community`."""

import re
from dataclasses import Field, fields
from difflib import get_close_matches
from typing import Any

import yaml

from mglex_core.errors import InputError, StrPath
from mglex_core.io.text import open_text
from mglex_core.limits import MAX_BINS, check_limit
from mglex_core.metagenome.simulation.community import Community, SyntheticGroup

_MOST_CHARACTERS = 1_000_000
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
_EXAMPLE = "write one setting a line, such as `samples: 3`"


def read_community(path: StrPath) -> Community:
    with open_text(path) as handle:
        text = handle.read(_MOST_CHARACTERS + 1)
    check_limit(len(text), _MOST_CHARACTERS, "characters in a community file", path)
    try:
        # Nodes know their lines, and have not been through YAML's rules, under which 2e6 is no number.
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = f"this is not YAML ({getattr(error, 'problem', 'it cannot be parsed')})"
        raise InputError(problem, _EXAMPLE, path, mark.line + 1 if mark else None) from error
    if root is None:
        raise InputError("the file has no settings", f"{_EXAMPLE}, or leave the file out", path)
    community = Community(**_settings(root, Community, path))
    genomes = sum(group.count for group in community.synthetic) + community.strains
    check_limit(genomes, MAX_BINS, "genomes", path)
    return community


def _error(node: yaml.Node, problem: str, remedy: str, path: StrPath) -> InputError:
    return InputError(problem, remedy, path, node.start_mark.line + 1)


def _settings(node: yaml.Node, record: type[Community | SyntheticGroup], path: StrPath) -> dict[str, Any]:
    if not isinstance(node, yaml.MappingNode):
        raise _error(node, "expected keys with values", _EXAMPLE, path)
    known = {field.name: field for field in fields(record)}
    settings: dict[str, Any] = {}
    for key, value in node.value:
        written = key.value if isinstance(key, yaml.ScalarNode) else "?"
        name = written.casefold().replace("-", "_")
        if name not in known:
            close = get_close_matches(name, known, 1)
            remedy = f"write {close[0]!r} if you mean that" if close else f"use one of {', '.join(known)}"
            raise _error(key, f"there is no setting {written[:40]!r}", remedy, path)
        if name in settings:
            raise _error(key, f"{name} is set twice", "remove one", path)
        settings[name] = _groups(value, path) if name == "synthetic" else _value(value, known[name], path)
    return settings


def _groups(node: yaml.Node, path: StrPath) -> tuple[SyntheticGroup, ...]:
    groups: dict[str, SyntheticGroup] = {}
    for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        if not isinstance(item, yaml.MappingNode):
            remedy = "write it like `synthetic: {count: 10, size: 2000000}`"
            raise _error(item, "a group of synthetic genomes needs keys with values", remedy, path)
        group = SyntheticGroup(**_settings(item, SyntheticGroup, path))
        if group.name in groups:
            raise _error(item, f"two groups are named {group.name!r}", "give each its own name", path)
        groups[group.name] = group
    return tuple(groups.values())


def _value(node: yaml.Node, field: Field[Any], path: StrPath) -> bool | float | str:
    text = node.value.strip() if isinstance(node, yaml.ScalarNode) else ""
    if field.type is bool:
        value, expected = _FLAGS.get(text.casefold()), "true or false"
        if value is not None:
            return value
    elif "choices" in field.metadata:
        expected = f"one of {', '.join(field.metadata['choices'])}"
        if text.casefold() in field.metadata["choices"]:
            return text.casefold()
    elif field.type is str:
        expected = "letters, digits and underscores"
        if re.fullmatch(r"\w{1,100}", text, re.ASCII):
            return text
    else:
        low, high = field.metadata["range"]
        expected = f"a {'whole ' * (field.type is int)}number from {low} to {high}, with no commas"
        number = _number(text)
        if low <= number <= high and (field.type is float or number.is_integer()):
            return number if field.type is float else int(number)
    found = repr(text[:40]) if text else "not a single value"
    raise _error(node, f"{field.name} is {found}", f"it must be {expected}", path)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float("nan")
