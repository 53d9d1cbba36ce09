"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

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


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads compiled code without first importing the whole compiler and SciPy, as numba would."""

    def load_overload(self, sig: object, target_context: object) -> object:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def _compile(function: Function, **options: bool) -> Function:
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    if hasattr(FunctionCache, "_load_overload"):  # private, so a later numba may go without the short cut
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)
