"""Tools that share many options declare them once, as the fields of a dataclass."""

import inspect
from collections.abc import Callable
from functools import WRAPPER_ASSIGNMENTS, update_wrapper
from typing import ParamSpec, TypeVar

Keywords = ParamSpec("Keywords")
Options = TypeVar("Options")
Result = TypeVar("Result")


def keywords_of(
    options: Callable[Keywords, Options],
) -> Callable[[Callable[[Options], Result]], Callable[Keywords, Result]]:
    """Callers, `help` and type checkers see the fields as keywords; the tool gets them as one record."""

    def decorate(tool: Callable[[Options], Result]) -> Callable[Keywords, Result]:
        def run(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Result:
            return tool(options(*arguments, **keywords))

        update_wrapper(run, tool, [name for name in WRAPPER_ASSIGNMENTS if name != "__annotations__"])
        returns = inspect.signature(tool).return_annotation
        vars(run)["__signature__"] = inspect.signature(options).replace(return_annotation=returns)
        return run

    return decorate
