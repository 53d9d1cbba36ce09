"""The one way that hot loops are compiled."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, cast


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the interpreter lock while running.

    A job with no cache pays for the compilation. So kernels are plain loops over arrays of fixed types that
    the caller allocates: array expressions, sorting and dictionaries each take seconds to compile.
    """
    return cast(Function, Kernel(function))


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that makes and returns no array, and so need not count references to those it is given.

    That counting takes two thirds of the time of a loop that hands arrays to other kernels.
    """
    return cast(Function, Kernel(function, _nrt=False, forceinline=True))


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A lean kernel whose sums may be taken in any order, so that they use vector instructions."""
    return cast(Function, Kernel(function, _nrt=False, forceinline=True, fastmath=True))


class Kernel:
    """Imports numba only when it is called, which spares other runs a quarter of a second."""

    def __init__(self, function: Callable[..., Any], **options: object) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self.options = {"nogil": True, "error_model": "numpy", **options}

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.compiled(*arguments, **keywords)

    @cached_property
    def compiled(self) -> Any:
        from mglex_core.compiler import compile_kernel

        return compile_kernel(self)

    @property
    def _numba_type_(self) -> Any:
        """What numba asks for when one kernel calls another."""
        return self.compiled._numba_type_
