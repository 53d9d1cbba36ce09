"""The labels that the forms give to options, read from the wrappers themselves."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import Element, parse

# Wrappers fill these in from the datasets' names, which the user edits with that icon.
_WITHOUT_FIELD = dict.fromkeys(("--names", "--binning-names"), "the pencil icon")


class Fields:
    def __init__(self, wrappers: Path, tool: str) -> None:
        self._wrappers, self._tool = wrappers, tool

    def option(self, option: str) -> str:
        return self._label(self._tool, option)

    def command(self, tool: str, options: list[str]) -> str:
        if options == ["--help"]:
            return f"the help of MGLEX {tool}"
        return " with ".join([f"MGLEX {tool}", *(self._label(tool, option) for option in options)])

    def _label(self, tool: str, option: str) -> str:
        if option in _WITHOUT_FIELD:
            return _WITHOUT_FIELD[option]
        # A remedy may lie in an earlier tool's form.
        forms = [self._labels.get(tool, {}), *self._labels.values()]
        label = next((form[option] for form in forms if option in form), option[2:].replace("-", " "))
        return f'"{label}"'

    @cached_property
    def _labels(self) -> dict[str, dict[str, str]]:
        """By tool and option. Where several fields stand for one option, the first names it."""
        shared = [
            macro for path in self._wrappers.glob("macros*.xml") for macro in parse(path).iterfind("xml")
        ]
        labels = {}
        for path in sorted(self._wrappers.glob("mglex_*.xml")):
            wrapper = parse(path).getroot()
            macros = {macro.attrib["name"]: macro for macro in [*shared, *wrapper.iterfind("macros/xml")]}
            found = [pair for inputs in wrapper.iterfind("inputs") for pair in _fields(inputs, macros, {})]
            labels[path.stem.removeprefix("mglex_")] = dict(reversed(found))
        return labels


def _fields(parent: Element, macros: dict[str, Element], tokens: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The option and label of each field, in the macros that `parent` expands too."""
    for child in parent:
        values = {
            name: re.sub(r"@(\w+)@", lambda token: tokens.get(token[1].lower(), token[0]), value)
            for name, value in child.items()
        }
        if child.tag == "param" and "argument" in values and "label" in values:
            yield values["argument"], values["label"]
        elif child.tag == "expand":
            macro = macros[values["macro"]]
            defaults = {name.removeprefix("token_"): value for name, value in macro.items()}
            yield from _fields(macro, macros, tokens | defaults | values)
        yield from _fields(child, macros, tokens)
