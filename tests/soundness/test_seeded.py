"""The first seeds of the long run in benchmarks/soundness.py."""

import pytest
from soundness.examples import EXAMPLES, run, solved_problem


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.__name__)
def test_nothing_false_is_said(example):
    assert "undecided" not in {run(example, seed) for seed in range(400)}


def test_ordinary_problems_are_certified_and_no_bound_is_false():
    outcomes = {run(solved_problem, seed) for seed in range(80)}
    assert {each for each in outcomes if each.startswith("fair λ:")} == {"fair λ: certified"}
