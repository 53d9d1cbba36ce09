"""What every tool does before and after its work."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from mglex_core.errors import StrPath, check_range
from mglex_core.io.outputs import Outputs, staged_outputs
from mglex_core.progress import keeping_warnings

MAX_THREADS = 1024


@contextmanager
def tool_run(tool: str, inputs: Iterable[StrPath | None], threads: int) -> Iterator[Outputs]:
    check_range("--threads", threads, 1, MAX_THREADS)
    # BLAS sums in an order that depends on its threads, so it gets one and we divide the work ourselves.
    with staged_outputs(tool, inputs) as outputs, threadpool_limits(1), keeping_warnings():
        yield outputs
