"""The argument parsers. A tool's defaults, and which options it needs, come from its function in `api`."""

import inspect
from argparse import Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from importlib import import_module
from typing import Any, NoReturn

from mglex_core import __version__, api
from mglex_core.errors import UsageError

TOOL_GROUPS = {
    "Recover genomes": {
        "bin": "sort contigs into genome bins",
        "refine": "improve and combine the bins of any programs",
        "extract": "write each bin as a FASTA file",
        "summarize": "describe bins in a table and a report",
    },
    "Gather evidence": {
        "composition": "count the k-mers of contigs",
        "coverage": "measure the read depth of contigs, or join depth tables",
        "taxonomy": "turn a classifier's output into weighted lineages",
        "markers": "find single-copy marker genes",
    },
    "Use the model": {
        "train": "fit a model to known bins",
        "classify": "score contigs against a model's bins",
        "posterior": "turn scores into probabilities and assignments",
        "enrich": "keep the contigs that could belong to chosen bins",
        "compare": "measure how alike a model's bins are",
    },
    "Test a method": {
        "evaluate": "score binnings against the truth",
        "simulate": "make a community with known genomes",
    },
    "Cluster reads": {
        "calls": "list each read's methylation calls or alleles",
        "dpm": "cluster reads by their binary patterns",
        "bipolar": "find loci with both methylated and unmethylated reads",
        "tag": "put the clusters of reads into a BAM file for IGV",
    },
}
TOOLS = [tool for group in TOOL_GROUPS.values() for tool in group]


class _Store(Action):
    """No value is dropped unseen: a repeated list option grows, and any other is refused."""

    is_given = False

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option: Any = None) -> None:
        earlier = getattr(namespace, self.dest)
        if self.is_given and isinstance(values, list):
            values = earlier + values
        elif self.is_given and values != earlier:
            raise UsageError(f"{option} takes one value, but is given both {earlier!r} and {values!r}")
        self.is_given = True
        setattr(namespace, self.dest, values)


class _Parser(ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str, usage: str | None = None) -> None:
        # An abbreviation that works today would break when an option is added.
        super().__init__(
            prog, usage, description, epilog, formatter_class=RawDescriptionHelpFormatter, allow_abbrev=False
        )
        self.register("action", None, _Store)

    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


def make_suite_parser() -> ArgumentParser:
    groups = [
        "\n".join([f"{title}:", *(f"  {tool:13}{summary}" for tool, summary in tools.items())])
        for title, tools in TOOL_GROUPS.items()
    ]
    parser = _Parser(
        "mglex",
        "\n\n".join(["Genome bins from metagenomes, and read clustering for bipolar methylation.", *groups]),
        "example:\n  mglex bin --contigs contigs.fasta --alignments *.bam --output result",
        usage="mglex TOOL [options]",
    )
    parser.add_argument("tool", choices=TOOLS, metavar="TOOL", help="`mglex TOOL --help` lists its options")
    parser.add_argument("--version", action="version", version=f"mglex {__version__}")
    return parser


def make_tool_parser(tool: str) -> ArgumentParser:
    command = import_module(f"mglex_core.cli.tools.{tool}")
    parser = _Parser(f"mglex {tool}", command.DESCRIPTION, f"example:\n  {command.EXAMPLE}")
    command.add_options(parser)
    parser.add_argument("--threads", type=int, metavar="N", help="the most threads to use")
    parameters = inspect.signature(api._file_tool(tool)).parameters
    for action in parser._actions[1:]:
        default = parameters[action.dest].default
        if default is inspect.Parameter.empty:
            action.required = True
        else:
            action.default = default
            if isinstance(default, str | int | float) and not isinstance(default, bool):
                action.help = f"{action.help} (default: {default})"
    parser.add_argument("--quiet", action="store_true", help="print only warnings and errors")
    return parser
