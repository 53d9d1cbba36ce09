"""The one way that hot loops are compiled."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the interpreter lock while running.

    A job with no cache pays for the compilation. So kernels are plain loops over arrays of fixed types that
    the caller allocates: array expressions, sorting and dictionaries each take seconds to compile.
    """
    return _compile(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that makes and returns no array, and so need not count references to those it is given.

    That counting takes two thirds of the time of a loop that hands arrays to other kernels.
    """
    return _compile(function, _nrt=False, forceinline=True)


def late_kernel(function: Function) -> Function:
    """A kernel that no other kernel calls, in a module that many runs import without needing it."""
    compiled = cache(lambda: kernel(function))
    return cast(Function, lambda *arguments: compiled()(*arguments))


def _compile(function: Function, **options: bool) -> Function:
    from mglex_core.compiler import compile_function

    return compile_function(function, **options)
