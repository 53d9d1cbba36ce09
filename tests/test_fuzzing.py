import random

import pytest
from fuzzing import TARGETS, run_case


@pytest.mark.parametrize("target", TARGETS)
def test_damaged_files_give_a_result_or_a_message(tmp_path, monkeypatch, target):
    monkeypatch.chdir(tmp_path)
    cases, rng = TARGETS[target](), random.Random(0)
    assert {run_case(cases, rng) for _ in range(80)} == {"read", "refused"}
