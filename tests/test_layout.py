"""Imports point one way, and the two jobs know nothing of each other."""

import ast
from collections import Counter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "mglex_core"
MODULES = sorted(PACKAGE.rglob("*.py"))
# A part imports itself and lower levels. The modules at the top of the package are level 0.
LEVELS = {"io": 1, "metagenome": 2, "methylation": 2, "api": 3, "cli": 4, "__main__": 5}


def imported_parts(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        yield from (name.split(".")[1] for name in names if name.startswith("mglex_core."))


def forbidden_imports(part, source):
    level = LEVELS.get(part, 0)
    return {other for other in imported_parts(source) if other != part and LEVELS.get(other, -1) >= level}


def test_imports_point_one_way():
    faults = {
        str(path): forbidden_imports(path.relative_to(PACKAGE).parts[0].removesuffix(".py"), path.read_text())
        for path in MODULES
    }
    assert not {path: parts for path, parts in faults.items() if parts}


@pytest.mark.parametrize(
    ("part", "source"),
    [
        ("metagenome", "from mglex_core.methylation.calling import calls"),
        ("io", "def late():\n    import mglex_core.metagenome.bins"),
        ("errors", "from mglex_core import io"),
    ],
)
def test_a_wrong_import_is_noticed(part, source):
    assert forbidden_imports(part, source)


def test_no_folder_has_over_25_modules():
    assert max(Counter(path.parent for path in MODULES).values()) <= 25
