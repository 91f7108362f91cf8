import json
import pickle

import pytest
import sympy
from sympy import Rational, log, oo, sqrt

from rkhs_ref import InputError
from rkhs_ref.cli.main import main
from rkhs_ref.rates import (
    MissingAssumptionError,
    NoMinimumError,
    NotMonomialError,
    TooComplexError,
    tune,
)

a, b, d, h, lam, m, n, r, s = sympy.symbols("a b d h lam m n r s")
LECTURE = "lam^(s/2) + 1/sqrt(n*lam)"


def value(expr, **values):
    return float(expr.subs({x: values[x.name] for x in expr.free_symbols}))


def test_the_lecture():
    t = tune(LECTURE, ["lam"], ["s > 0", "s <= 1"])
    assert str(t.optimum["lam"]) == "n**(-1/(s + 1))"
    assert str(t.rate) == "n**(-s/(2*(s + 1)))"
    assert t.weights == {lam ** (s / 2): 1 / (s + 1), 1 / sqrt(n * lam): s / (s + 1)}
    assert set(t.balanced) == set(t.weights)
    assert t.ranges == {}
    assert value(t.exact_optimum["lam"], n=16, s=0.5) == pytest.approx(4 ** (-2 / 3))


@pytest.mark.parametrize(
    ("bound", "over", "assume", "optimum", "rate"),
    [
        (
            "h^2 + log(n)/(n h)",
            "h",
            "",
            [(log(n) / n) ** Rational(1, 3)],
            (log(n) / n) ** Rational(2, 3),
        ),
        ("h + log(log(n))/(n h)", "h", "", [sqrt(log(log(n)) / n)], sqrt(log(log(n)) / n)),
        ("h + log(3 n^2)/(n h)", "h", "", [sqrt(log(n) / n)], sqrt(log(n) / n)),
        ("h/log n + 1/h", "h", "", [sqrt(log(n))], 1 / sqrt(log(n))),
        (
            "(m/n)^(2/d) + 1/m",
            "m",
            "d >= 1, 1 <= m <= n",
            [n ** (2 / (d + 2))],
            n ** (-2 / (d + 2)),
        ),
        ("1/m + m/n^4", "m", "m <= n", [n], 1 / n),
        ("h + m + 1/(n h m)", "h, m", "", [n ** Rational(-1, 3)] * 2, n ** Rational(-1, 3)),
        ("(h + 1/(n h))^2", "h", "", [1 / sqrt(n)], 1 / n),
        ("h^s + h^-s/n", "h", "s != 0", [n ** (-1 / (2 * s))], 1 / sqrt(n)),
        ("h^(a - b) + h^b/(n h^a)", "h", "a > b", [n ** (-1 / (2 * (a - b)))], 1 / sqrt(n)),
        (
            "h^pi + 1/(n h^3)",
            "h",
            "",
            [n ** (-1 / (3 + sympy.pi))],
            n ** (-sympy.pi / (3 + sympy.pi)),
        ),
        ("h^min(r, 1) + h^2 + 1/n/h", "h", "r > 0", [n ** (-1 / (sympy.Min(1, r) + 1))], None),
    ],
)
def test_orders(bound, over, assume, optimum, rate):
    t = tune(bound, over, assume)
    at = {"n": 1e4, "d": 3, "s": -0.3, "a": 2, "b": 0.5, "r": 0.4}
    assert len(t.regimes) == 1
    for found, expected in zip([*t.optimum.values(), t.rate], [*optimum, rate], strict=True):
        assert expected is None or value(found, **at) == pytest.approx(value(expected, **at))


# 3.72, of which floats make 0.
HIDDEN = "10^44*log(1 + exp(-100))"


@pytest.mark.parametrize(
    ("exponent", "expected"),
    [
        (f"1 + {HIDDEN}", 2),
        (f"{HIDDEN} - 2", 1.720075976),
        (f"sqrt(({HIDDEN} - 2)^2)", 1.720075976),
        (f"log({HIDDEN} - 1)", 1.000659812),
        (f"min({HIDDEN}, 3/2)", 1.5),
        ("10^50*log(1 + 1e-50)", 1),
    ],
)
def test_numbers_that_floats_get_wrong(exponent, expected):
    rate = tune(f"lam^({exponent}) + lam^2 + 1/(n lam)", "lam").rate
    assert value(rate, n=8) == pytest.approx(8 ** (-expected / (expected + 1)))


def test_a_sign_that_floats_get_wrong():
    with pytest.raises(NotMonomialError, match="not positive"):
        tune(f"(1 - {HIDDEN}) lam + 1/(n lam)", "lam")
    with pytest.raises(InputError, match="too close to 0"):
        tune("(log(6) - log(2) - log(3)) lam + 1/(n lam)", "lam")


def test_regimes_join_in_a_min():
    t = tune("lam^r + lam + 1/(n lam)", "lam", "r > 0")
    assert {regime.condition: regime.rate for regime in t.regimes} == {
        r <= 1: n ** (-r / (r + 1)),
        r >= 1: 1 / sqrt(n),
    }
    assert t.rate.has(sympy.Min)
    assert [value(t.rate, n=64, r=x) for x in (0.5, 1, 7)] == pytest.approx([1 / 4, 1 / 8, 1 / 8])
    assert (t.weights, t.balanced, t.ranges) == (None, None, None)


def test_regimes_print_as_in_a_paper():
    t = tune("lam^(2r) + lam^(-g)/n", "lam", "r > 0, 0 < g <= 1, lam >= 1/n")
    assert str(t.optimum["lam"]) == "n**(-1/Max(1, g + 2*r))"
    assert str(t.rate) == "n**(-2*r/Max(1, g + 2*r))"


@pytest.mark.parametrize("size", [{}, {"n": "C"}])
def test_a_budget_is_what_grows(size):
    t = tune("1/N + 1/D", "N, D", "6*N*D <= C", **size)
    assert str(t.rate) == "1/sqrt(C)"
    assert "n=" not in str(t)


def test_an_exponential_gets_its_constant():
    t = tune("exp(-a*h*n) + h", "h", "a > 0")
    assert t.optimum["h"] == log(n) / (a * n)
    assert "The constant matters" in str(t)
    assert (t.ranges, t.exact_optimum) == (None, None)
    # The limit in the way is met with its own constant.
    t = tune("exp(-h*m) + m/n", "h, m", "h <= 1/b, b > 0")
    assert dict(t.optimum) == {"h": 1 / b, "m": b * log(n)}


@pytest.mark.parametrize(
    "bound", ["h + 1/((n + 1) h)", "sqrt(h^2 + 1/(n h)^2)", "h - h/n + 1/(n h)"]
)
def test_no_constant_is_claimed_once_a_part_is_dropped(bound):
    t = tune(bound, "h")
    assert (t.rate, t.exact_optimum, t.exact_value) == (1 / sqrt(n), None, None)


def test_a_logarithm_decides_the_boundary():
    t = tune("lam + 1/(n lam) + log(n)/n^a", "lam", "a > 0")
    assert {regime.condition for regime in t.regimes} == {a > Rational(1, 2), a <= Rational(1, 2)}
    assert t.rate.subs(a, Rational(1, 2)) == log(n) / sqrt(n)


def test_ranges():
    t = tune("lam + 1/(n^2 lam) + 1/sqrt(n)", "lam", "n >= 2, lam > 0")
    assert t.ranges["lam"] == (n ** Rational(-3, 2), 1 / sqrt(n))
    assert (t.optimum["lam"], t.exact_value) == (1 / n, 2 / n + 1 / sqrt(n))
    assert "range" in str(t)

    t = tune("lam + 1/(n lam) + 1/m", ["lam", "m"])
    assert t.ranges == {"m": (sqrt(n), oo)}
    assert t.exact_value is None
    assert "no exact minimum" in str(t)

    assert tune("h m + 1/(n h m)", "h m").ranges == {"h": (0, oo), "m": (0, oo)}
    assert tune("h + 1/(n h) + m + 1/(n m)", "h m").ranges == {}


@pytest.mark.parametrize(
    ("bound", "over"),
    [
        ("a h^2 + b/(n h) + 1/n", "h"),
        ("(1 - 2^-a) h + (exp(b) - 1)/(n h)", "h"),
        ("h^3 + a h/n + b/(n h)", "h"),
        ("h^s + a/(n h) + log(n)/(n^2 h)", "h"),
        ("a h^s + 0.37 m^2 + b/(n h m^s)", "h m"),
        ("h + a/(n h) + 2^0.123 m + b/m^s", "h m"),
        ("h^0.1234567 sqrt(log(1/s)) + (1 + a)/(n h^0.7654321)", "h"),
    ],
)
def test_exact_minimisers_are_stationary(bound, over):
    t = tune(bound, over, "a, b > 0, 0 < s < 1")
    at = {"a": 1.5, "b": 0.2, "s": 0.6, "n": 30}
    at |= {name: value(best, **at) for name, best in t.exact_optimum.items()}
    assert value(t.bound, **at) == pytest.approx(value(t.exact_value, **at))
    assert value(t.regimes[0].lower_bound, **at) <= value(t.exact_value, **at) * (1 + 1e-12)
    for x in t.parameters:
        step = {x.name: at[x.name] * (1 + 1e-6)}
        assert value(t.bound, **at | step) == pytest.approx(value(t.bound, **at), rel=1e-11)


def test_no_closed_form_is_claimed_where_a_limit_binds():
    assert tune("1/m + m/n^4", "m", "m <= n").exact_optimum is None


def test_the_callers_symbols_come_back():
    x, size, smooth = sympy.symbols("x N s", positive=True)
    t = tune(x ** (smooth / 2) + 1 / sqrt(size * x), x, [smooth > 0, "s <= 1"], n=size)
    assert t.optimum[x] == t.optimum["x"] == size ** (-1 / (smooth + 1))
    assert t.rate.free_symbols == {size, smooth}
    assert pickle.loads(pickle.dumps(t)).rate == t.rate
    assert tune(lam ** (1 / 3) + 0.1 / (n * lam), lam).rate == n ** Rational(-1, 4)


@pytest.mark.parametrize(
    ("bound", "assume", "error", "words"),
    [
        ("lam + lam^2/n", "", NoMinimumError, "lam → 0"),
        ("1/(n lam) + 1/n", "", NoMinimumError, "below 1/n"),
        ("lam^s + 1/(n lam)", "s < 0", NoMinimumError, "lam → oo"),
        ("lam^s + 1/(n lam)", "", MissingAssumptionError, "one where s > 0"),
        ("lam^s + 1/(n lam)", "s >= 0", MissingAssumptionError, r"Eq\(s, 0\)"),
        ("lam^a + lam^-b/n", "", MissingAssumptionError, "one where a > 0, b > 0"),
        ("C lam + 1/(n lam)", "", MissingAssumptionError, "assume C > 0"),
        ("C^2 lam + 1/(n lam)", "", MissingAssumptionError, "must be positive"),
        ("log(1/d) lam + 1/(n lam)", "d > 0", MissingAssumptionError, "must be positive"),
        ("sqrt(a lam) + 1/(n lam)", "", MissingAssumptionError, "assume a > 0"),
        ("lam + lam^(-1/b)/n", "b >= 0", MissingAssumptionError, "b != 0"),
        ("lam - 1/(n lam)", "", NotMonomialError, "not positive"),
        ("lam + sin(lam)", "", NotMonomialError, "sin"),
        ("lam + 1/(n lam)", "s > 1, s^2 < s", InputError, "contradictory"),
        ("lam + 1/(n lam)", "n < 100", InputError, "no room"),
        ("lam + 1/(n lam)", "lam >= n, lam <= 1", InputError, "no room"),
        ("lam + 1/(n lam)", "lam < 0", InputError, "positive monomials"),
        ("h + 1/(n h)", "", InputError, "does not depend on it"),
        ("(lam + 1/lam + 1/n)^99", "", TooComplexError, "terms"),
    ],
)
def test_refusals(bound, assume, error, words):
    with pytest.raises(error, match=words):
        tune(bound, "lam", assume)


@pytest.mark.parametrize(
    "arguments",
    [
        (None, "lam"),
        (lam + 1 / lam, []),
        (lam + 1 / lam, [lam, "lam"]),
        (lam + 1 / lam, lam**2),
        (lam + n / lam, n),
        (lam + 1 / lam, sympy.Symbol("lam", positive=True)),
        (lam + 1 / lam, lam, [3]),
        (lam + 1 / lam, lam, sympy.Or(s > 0, s < -1)),
        (lam + sympy.I / lam, lam),
        (sympy.Matrix([lam]), lam),
    ],
)
def test_bad_arguments(arguments):
    with pytest.raises(InputError):
        tune(*arguments)


@pytest.mark.parametrize(
    ("bound", "rate"),
    [
        ("lam + log(lam) log(2 lam)/(n lam)", log(n) / sqrt(n)),
        ("lam + (1 + log(lam))*(2 + log(lam))/(n lam)", log(n) / sqrt(n)),
        ("lam + log(lam)/(log(2 lam) n lam)", 1 / sqrt(n)),
        ("lam + 1/(lam*(n + log(lam)))", 1 / sqrt(n)),
        ("lam + exp(max(log(lam), log(1/lam)))/n", 1 / sqrt(n)),
    ],
)
def test_a_negative_logarithm_counts_where_its_term_is_positive(bound, rate):
    assert str(tune(bound, "lam").rate) == str(rate)


@pytest.mark.parametrize(
    "limits", ["h == 1/n, h == 2/n", "h <= 1, h >= 2", "h < 1, h >= 1", "2 K <= h <= K"]
)
def test_limits_whose_constants_conflict(limits):
    with pytest.raises(InputError, match="no room"):
        tune("h + K/(n h)", "h", limits, keep="K")


def test_latex():
    t = tune(LECTURE, "lam", "0 < s <= 1")
    assert r"\lambda \asymp n^{- \frac{1}{s + 1}}" in t.latex()
    assert t._repr_latex_() == f"$${t.latex()}$$"
    assert tune("λ^β + 1/(nλ) + 1/m + 1/n^β", "λ m", "β > 0").latex().isascii()


def test_command(capsys):
    words = ["rate", LECTURE, "--over", "lam", "--assume", "0 < s <= 1"]
    assert main([*words, "--json", "--latex"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["optimum"] == {"lam": "n**(-1/(s + 1))"}
    assert result["regimes"][0]["weights"]["lam**(s/2)"] == "1/(s + 1)"
    assert main([*words, "--latex"]) == 0
    assert capsys.readouterr().out.strip() == result["latex"]
    assert main(words[:4]) == 2
    assert "an assumption is missing" in capsys.readouterr().err
