"""Running under `ulimit -v`, which counts the addresses that libraries reserve, used or not."""

import ctypes
import os
import platform
import resource

from mglex_core.errors import InputError

# With less, the libraries fail while they load or start their threads, each in its own words.
_TO_START, _FOR_A_THREAD = 900 << 20, 100 << 20
_M_ARENA_MAX = -8  # of glibc's malloc.h


def fit_address_limit(threads: int) -> None:
    """Call this before polars is imported."""
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    if limit == resource.RLIM_INFINITY:
        return
    if limit < (needed := _TO_START + threads * _FOR_A_THREAD):
        problem = (
            f"out of memory: `ulimit -v` allows {limit >> 20:,} MB, and it takes {needed >> 20:,} MB to start"
        )
        raise InputError(problem, "raise the limit" + ", or give fewer --threads" * (threads > 1))
    # Together these halve what a small run reserves: glibc takes 64 MB for each thread that allocates.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "background_thread:false,retain:false")
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
