"""The only use of numba, and the cache of what it compiles. See `jit.py`.

numba's own cache looks only at a kernel's own file, so it runs old code after a change to a kernel or a
constant in another. It also stops the run if its folder is unwritable, full or damaged. Ours names each entry
by a digest of all that went into it, and treats every failure as a miss. It needs private names of numba,
which is why pyproject.toml caps the version.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.cgutils import unpack_tuple
from numba.core.compiler import CompileResult
from numba.core.extending import intrinsic
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from mglex_core.jit import Kernel

_CHECKSUM_SIZE = hashlib.sha256().digest_size
_FOLDER_VARIABLE = "NUMBA_CACHE_DIR"


def compile_kernel(kernel: Kernel) -> Any:
    compiled = numba.njit(**kernel.options)(kernel.py_func)
    compiled._cache = _Cache(kernel)
    return compiled


def instruction_type(write: Any) -> Any:
    """The type under which kernels call a function of `instructions.py`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, numba.types.Array)
            else context.cast(builder, value, kind, numba.int64)
            for kind, value in zip(signature.args[0], unpack_tuple(builder, values[0]), strict=True)
        ]
        return write(builder, *arguments)

    def declare(_: Any, *kinds: Any) -> Any:
        return numba.int64(numba.types.StarArgTuple.from_types(kinds)), generate

    instruction = intrinsic(declare)
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(instruction)


class _Cache(NullCache):  # type: ignore[misc]
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        for path in self._paths(signature, context):
            with suppress(OSError):
                stored = path.read_bytes()
                checksum, content = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
                if hashlib.sha256(content).digest() == checksum:
                    # Enough to run. numba's `context.refresh()` would import its compiler and SciPy: 0.18 s.
                    rtsys.initialize(context)
                    return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # it holds addresses of this process
            return
        content = dumps(result._reduce())
        for path in self._paths(signature, result.target_context):
            unfinished = path.with_suffix(f".{uuid4().hex}")
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    unfinished.write_bytes(hashlib.sha256(content).digest() + content)
                    unfinished.replace(path)
                finally:
                    unfinished.unlink(missing_ok=True)

    def _paths(self, signature: Any, context: Any) -> list[Path]:
        settings = sorted(
            item
            for item in os.environ.items()
            if item[0].startswith("NUMBA_") and item[0] != _FOLDER_VARIABLE
        )
        toolchain = [sys.version, numba.__version__, llvmlite.__version__, np.__version__, settings]
        parts = [toolchain, context.codegen().magic_tuple(), signature, self._kernel]
        digest = hashlib.sha256("\0".join(_describe(parts, set())).encode()).hexdigest()
        return [folder / f"{self._kernel.py_func.__name__}-{digest[:32]}.kernel" for folder in _folders()]


def _folders() -> list[Path]:
    """The package's folder serves all users and Galaxy's jobs; the user's serves if that one is read-only."""
    if chosen := os.environ.get(_FOLDER_VARIABLE):
        return [Path(chosen) / "mglex"]
    folders = [Path(__file__).parent / "__pycache__"]
    with suppress(RuntimeError):  # an account without a home
        folders.append(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mglex")
    return folders


def _describe(value: Any, seen: set[Kernel]) -> Iterator[str]:
    """All of a value that compiled code can depend on. Comments, paths and line numbers are left out."""
    yield type(value).__name__
    parts: list[Any] = []
    if isinstance(value, Kernel):
        function = value.py_func
        parts = [function.__module__, function.__qualname__]
        if value not in seen:
            seen.add(value)
            parts += [sorted(value.options.items()), function.__code__, function.__defaults__]
            parts += _outside_values(function)
    elif isinstance(value, CodeType):
        parts = [value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable]
    elif isinstance(value, np.ndarray):
        parts = [value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    elif isinstance(value, tuple | list):
        parts = [len(value), *getattr(value, "_fields", ()), *value]
    elif isinstance(value, frozenset):
        parts = sorted(value, key=repr)
    elif isinstance(value, numba.types.BaseTuple):
        parts = [getattr(value, "instance_class", None), value.types]
    elif isinstance(value, type | FunctionType | ModuleType):
        names = ("__module__", "__name__", "_fields", "_field_defaults")
        parts = [getattr(value, name, None) for name in names]
    else:
        yield repr(value)
    for part in parts:
        yield from _describe(part, seen)


def _outside_values(function: Any) -> list[Any]:
    """The kernels, constants and classes that a function names. numba compiles their values into it."""
    names = sorted(_names_in(function.__code__))
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    package = function.__module__.partition(".")[0]
    for owner in list(values):
        if isinstance(owner, type) or (isinstance(owner, ModuleType) and owner.__name__.startswith(package)):
            values += [vars(owner)[name] for name in names if name in vars(owner)]
    return values


def _names_in(code: CodeType) -> set[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(_names_in, inner))
