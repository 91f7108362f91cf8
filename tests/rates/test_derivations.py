import pytest
import sympy

from proofs.derivations import approximation, steps, tunings
from rkhs_ref.rates import lecture

s = sympy.Symbol("s")


@pytest.mark.parametrize("derive", approximation.DERIVATIONS)
def test_approximation_errors(derive):
    assert derive().is_positive


@pytest.mark.parametrize("delta", [None, tunings.DELTA])
@pytest.mark.parametrize(
    ("route", "expected"),
    [
        (tunings.lecture_route, (-1 / (1 + s), -s / (2 * (1 + s)))),
        (tunings.uniform_route, (-(2 - s) / (2 + s), -s / (2 + s))),
        (tunings.stability_route, (s / 2 - 1, -s / 2)),
    ],
)
def test_tunings(route, expected, delta):
    assert [sympy.cancel(a - b) for a, b in zip(route(delta), expected, strict=True)] == [0, 0]


@pytest.mark.parametrize("name", ["best_lam", "best_bound", "lam_order", "rate"])
def test_a_wrong_formula_is_caught(name, monkeypatch):
    right = getattr(lecture, name)
    monkeypatch.setattr(lecture, name, lambda *arguments: right(*arguments) * (1 + steps.s))
    with pytest.raises(steps.NotEstablishedError, match=name):
        tunings.lecture_route(None)


def test_a_sum_with_no_minimum_is_caught():
    with pytest.raises(steps.NotEstablishedError):
        steps.minimise(steps.lam**2, steps.lam, steps.lam)
