"""Inputs whose literal reading is not what was meant must not get that reading's verdict."""

import pytest

import rkhs_ref as rk


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("exp(-d^3)", {}, "no points"),
        ("exp(-|s - t|^p)", {"assume": "p > 0"}, "no points"),
        ("exp(-(X - Y)^4)*dot", {}, "x and y for points"),
        ("exp(-|x_i - y_i|^3)*dot", {}, "for a coordinate"),
        ("exp(-r2^2 - r)", {}, "squared distance"),
        ("sum(i*x[i]*y[i])", {}, "i can stand only"),
        ("(x^T y + 1)^2", {"domain": "positive"}, "write dot"),
        (r"\exp(-(x - y)^T(x - y))", {}, "write dot|for a product"),
        ("exp(-γ*r^2)", {"assume": "gamma > 0"}, "speaks of gamma.*its γ"),
        (rk.Formula("1 - x[0]*y[0]", domain="sphere"), {"domain": (0, 1)}, "no other domain"),
    ],
)
def test_a_likely_slip_is_refused(formula, options, message):
    with pytest.raises(rk.InputError, match=message):
        rk.prove_kernel(formula, **options)


@pytest.mark.parametrize(
    ("formula", "assume", "status"),
    [
        ("2*c^2", (), "proved"),
        ("exp(-r/T)", "T > 0", "proved"),
        ("c^2*exp(-r)", "l > 0", "proved"),
        ("c*exp(-a*r)", "a > b, b > 0", "refuted"),
    ],
)
def test_what_only_resembles_a_slip_is_decided(formula, assume, status):
    assert rk.prove_kernel(formula, assume=assume).status == status


def test_a_proof_about_the_formula_says_nothing_of_other_values():
    class Negated(rk.Kernel):
        def formula(self, pairs):
            return pairs.dot()

        def evaluate(self, pairs):
            return -super().evaluate(pairs)

    assert "assumed" in "".join(Negated().caveats(2))
    assert rk.prove_kernel(Negated()).status == "undecided"


def test_the_search_survives_a_simplex_of_one_point():
    assert rk.prove_kernel("-x*y*(x - 1)*(y - 1)", domain="simplex").status != "refuted"


@pytest.mark.parametrize(
    ("formula", "point"), [("exp(-(x-z)^2)", "y"), ("min(x[0], t)", "y"), ("cos(u - y)", "x")]
)
def test_a_misnamed_point_is_not_refuted(formula, point):
    with pytest.raises(rk.InputError, match=f"call the other point {point}"):
        rk.prove_kernel(formula)


def test_too_many_assumptions():
    with pytest.raises(rk.InputError, match="over 64"):
        rk.prove_kernel("a*x*y", assume=["a>0"] * 5000)


@pytest.mark.parametrize("formula", ["matern(r, r)", "bessel(r, r)", "expint(2 + r, r)"])
def test_an_order_that_depends_on_the_points_is_not_searched(formula):
    assert "depends on the points" in rk.prove_kernel(formula).reason
