"""Messages in the words of their reader.

Every message is written once, for the command line: it names files by their paths, options as `--name`, and
other tools as `mglex TOOL --name` in backticks. Galaxy and Python know those things by other names. Text in
quotes, as `repr` gives it, is the user's own and stays; so do other programs' commands in backticks.
"""

import re
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property

_OPTION = r"(?<![\w/.-])--[a-z][a-z0-9]*(?:-[a-z0-9]+)*"
_COMMAND = r"`mglex (?P<tool>[a-z]+)(?P<options>(?: --[a-z0-9-]+)*)`"
_VERBATIM = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)(?!\w)"""


@dataclass(frozen=True)
class Wording:
    option: Callable[[str], str]  # the name of an option of the running tool, from `--name`
    command: Callable[[str, list[str]], str]  # that of a tool with some of its options
    files: Mapping[str, str] = field(default_factory=dict)  # by path

    def __call__(self, message: str) -> str:
        return self._pattern.sub(self._name, message)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        # Longest first, since a folder's path begins those of its files.
        paths = "|".join(map(re.escape, sorted(self.files, key=len, reverse=True))) or "(?!)"
        return re.compile(rf"(?<![\w/])(?P<file>{paths})(?!\w)|{_COMMAND}|(?P<option>{_OPTION})|{_VERBATIM}")

    def _name(self, match: re.Match[str]) -> str:
        if match["file"]:
            return self.files[match["file"]]
        if match["tool"]:
            return self.command(match["tool"], match["options"].split())
        return self.option(match["option"]) if match["option"] else match[0]


# For the messages and paths that go into output files. Unset, they stay as written.
output_wording: ContextVar[Wording | None] = ContextVar("output_wording", default=None)
