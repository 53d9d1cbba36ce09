"""The only use of numba, whose import takes a quarter of a second. See `jit.py`."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads compiled code without first importing the whole compiler and SciPy, as numba would."""

    def load_overload(self, sig: object, target_context: object) -> object:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def compile_function(function: Function, **options: bool) -> Function:
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    if hasattr(FunctionCache, "_load_overload"):  # private, so a later numba may go without the short cut
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)
