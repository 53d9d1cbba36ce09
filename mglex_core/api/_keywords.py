"""Tools that share many options declare them once, as the fields of a dataclass."""

import inspect
from collections.abc import Callable
from functools import WRAPPER_ASSIGNMENTS, update_wrapper


def keywords_of[**Keywords, Options](
    options: Callable[Keywords, Options],
) -> Callable[[Callable[[Options], None]], Callable[Keywords, None]]:
    """Callers, `help` and type checkers see the fields as keywords; the tool gets them as one record."""

    def decorate(tool: Callable[[Options], None]) -> Callable[Keywords, None]:
        def run(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> None:
            tool(options(*arguments, **keywords))

        update_wrapper(run, tool, [name for name in WRAPPER_ASSIGNMENTS if name != "__annotate__"])
        returns = inspect.signature(tool).return_annotation
        vars(run)["__signature__"] = inspect.signature(options).replace(return_annotation=returns)
        return run

    return decorate
