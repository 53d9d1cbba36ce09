"""A cache of compiled code that is stale, unwritable, full or damaged changes no result and stops no run."""

import os
import resource
import subprocess
import sys

import pytest

FILES = {
    "steps/__init__.py": "",
    "steps/scale.py": "FACTOR = 2\n",
    "steps/inner.py": """
from typing import NamedTuple
import numpy as np
from mglex_core.jit import lean_kernel
from steps import scale
TABLE = np.array([0, 100])
class Pair(NamedTuple):
    first: int; second: int
@lean_kernel
def inner(x):
    return x * scale.FACTOR + TABLE[1] + 1
""",
    "outer.py": """
from mglex_core.jit import kernel
from steps.inner import Pair, inner
@kernel
def outer(pair):
    return inner(pair.first)
print(outer(Pair(10, 20)), "loaded" if outer.compiled.stats.cache_hits else "compiled")
""",
}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "steps").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def run(project, cache="cache", **options):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(project / cache)}
    command = [sys.executable, "-B", "outer.py"]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, **options)
    assert done.stderr == ""
    return done.stdout.strip()


def test_a_kernel_is_compiled_again_only_if_what_it_uses_changes(project):
    assert run(project) == "121 compiled"
    for name, old, new, expected in [
        ("steps/inner.py", "@lean_kernel", "UNUSED = 5  # moves the lines\n@lean_kernel", "121 loaded"),
        ("steps/inner.py", "] + 1", "] + 2", "122 compiled"),
        ("steps/inner.py", "100", "200", "222 compiled"),
        ("steps/scale.py", "2", "3", "232 compiled"),
        ("steps/inner.py", "first: int; second: int", "second: int; first: int", "262 compiled"),
    ]:
        (project / name).write_text((project / name).read_text().replace(old, new))
        assert run(project) == expected


def test_a_damaged_cache_is_replaced(project):
    run(project)
    cut, altered = sorted((project / "cache").rglob("*.kernel"))
    cut.write_bytes(cut.read_bytes()[:100])
    content = bytearray(altered.read_bytes())
    content[len(content) // 4] ^= 1
    altered.write_bytes(content)
    assert [run(project), run(project)] == ["121 compiled", "121 loaded"]


def test_an_unwritable_cache_is_done_without(project):
    assert run(project, cache="outer.py/below-a-file") == "121 compiled"


def test_a_full_cache_is_done_without(project):
    assert (
        run(project, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))) == "121 compiled"
    )
    assert not list((project / "cache/mglex").iterdir())
