import pytest

from mglex_core.wording import Wording

WORDING = Wording(
    option=lambda option: f"<{option[2:]}>",
    command=lambda tool, options: f"<{tool}{len(options)}>",
    files={"/d/1.dat": "reads", "/d/bins": "binning", "/d/bins/it's --a": "bin a"},
)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("/d/1.dat, line 3: see --min-length.", "reads, line 3: see <min-length>."),
        ("/d/bins/it's --a is in /d/bins; give --bins", "bin a is in binning; give <bins>"),
        ("/d/1.data and /x/d/1.dat", "/d/1.data and /x/d/1.dat"),
        ("run `mglex classify --all-bins` or `mglex bin`", "run <classify1> or <bin0>"),
        ("contig '--a' or \"it's --b\" needs --c", "contig '--a' or \"it's --b\" needs <c>"),
        ("the bins' names need --names, as a bin's do", "the bins' names need <names>, as a bin's do"),
        ("run CoverM with `--methods mean`", "run CoverM with `--methods mean`"),
    ],
)
def test_only_our_own_names_change(message, expected):
    assert WORDING(message) == expected
