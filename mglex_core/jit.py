"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the interpreter lock while running.

    A job with no cache pays for the compilation. So kernels are plain loops over arrays of fixed types that
    the caller allocates: array expressions, sorting and dictionaries each take seconds to compile.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
