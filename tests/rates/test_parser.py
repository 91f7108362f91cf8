import contextlib

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from rkhs_ref import InputError
from rkhs_ref.rates import TooComplexError, tune
from rkhs_ref.symbolic.names import Names
from rkhs_ref.symbolic.reading import Reader

n, s, x = sympy.symbols("n s x")
MANY = settings(max_examples=4 * settings().max_examples)


def reader():
    return Reader(Names([]).exactly)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^2^3", x**8),
        ("-x**2", -(x**2)),
        ("x^-s/n", x**-s / n),
        ("0.1x + 2.5e-1", x / 10 + sympy.Rational(1, 4)),
        ("2(1 + s) · x² − n⁻¹", 2 * x**2 * (1 + s) - 1 / n),
        ("log n / n", sympy.log(n) / n),
        ("1/√n", 1 / sympy.sqrt(n)),
        (r"\sqrt{x^{2s}}", sympy.sqrt(x ** (2 * s))),
        ("nλ", n * sympy.Symbol("λ")),
        ("N*S*E*I*beta*gamma*lambda", sympy.prod(sympy.symbols("N S E I beta gamma lambda"))),
    ],
)
def test_expressions(text, expected):
    assert reader().expression(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 < s ≤ 1", ["0 < s", "s <= 1"]),
        ("s in (0, 1]", ["s > 0", "s <= 1"]),
        ("a, b > 0 and c = 0.5", ["b > 0", "a > 0", "c == 1/2"]),
    ],
)
def test_comparisons(text, expected):
    assert list(map(str, reader().relations(text))) == expected


@pytest.mark.parametrize("name", ["λ", "lambda", "lam"])
def test_lambda_has_three_spellings(name):
    tuning = tune("λ + 1/(n*lambda)", name)
    assert tuning.optimum["λ"] == tuning.optimum["lam"] == 1 / sympy.sqrt(n)


@pytest.mark.parametrize("text", ["1/2n", "s/2(1 + s)", "n^2s", "n^-1/2", "log n^2"])
def test_two_readings_are_refused(text):
    with pytest.raises(InputError, match="two readings"):
        reader().expression(text)


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "(((9^999)^999)^999)^999",
        "(2x)^(10^50)",
        "exp(exp(exp(exp(9))))",
        "1e999999999",
        "9" * 900,
        "(" * 400 + "x" + ")" * 400,
        "-" * 900 + "x",
        "x^" * 400 + "x",
        "√" * 900 + "x",
        "x+" * 10**6 + "x",
    ],
    ids=lambda text: text[:20],
)
def test_huge_input_is_refused(text):
    with pytest.raises(TooComplexError):
        tune(text, "x")


def test_a_deep_sympy_expression_is_refused():
    expr = x
    for _ in range(5000):
        expr = sympy.Add(expr, x, evaluate=False)
    with pytest.raises(TooComplexError):
        tune(expr, x)


def test_long_decimals_in_exponents_build_no_huge_integer():
    assert tune("6^0.9999999999 * 2^0.9999999999 * x + 1/(n x)", "x").rate == 1 / sympy.sqrt(n)


def test_text_is_never_run(tmp_path):
    marker = tmp_path / "ran"
    code = f"open({str(marker)!r}, 'w')"
    for arguments in [(code, "x"), ("x + 1/x", code), ("x + 1/x", "x", code)]:
        with pytest.raises(InputError):
            tune(*arguments)
    with pytest.raises(InputError):
        tune("x + 1/x", "x", n=code)
    assert not marker.exists()


WORDS = "x n s a λ pi 0 1 2 9 0.5 0.999999 1e30 1e-30 log exp min abs in"
MARKS = "+ - * / ^ ( ) , < <= = [ ] ² √"
soup = st.lists(st.sampled_from(f"{WORDS} {MARKS}".split()), max_size=12).map(" ".join)
formulas = st.recursive(
    st.sampled_from(
        [
            "x",
            "x",
            "n",
            "n",
            "s",
            "a",
            "pi",
            "0",
            "1",
            "2",
            "12",
            "999",
            "0.5",
            "0.999999",
            "1e-30",
            "-1",
        ]
    ),
    lambda inner: st.one_of(
        st.builds("({}){}({})".format, inner, st.sampled_from("++-**//^^"), inner),
        st.builds("{}({})".format, st.sampled_from(["sqrt", "log", "exp", "abs"]), inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
    ),
    max_leaves=7,
)
templates = st.sampled_from(["{}", "x + 1/(n x) + {}", "x^({}) + 1/(n x)", "({}) x + 1/(n x^2)"])
bounds = st.builds(str.format, templates, formulas)
comparisons = st.builds(
    "{} {} {}".format, formulas, st.sampled_from(["<", ">=", "=", "!="]), formulas
)


@MANY
@given(st.text() | soup | bounds)
def test_any_bound_gives_a_result_or_an_input_error(text):
    with contextlib.suppress(InputError):
        tuning = tune(text, "x", "0 < s < 1, a > 1")
        assert str(tuning.rate) in str(tuning)
        assert r"\asymp" in tuning.latex()


@MANY
@given(st.text() | soup | comparisons)
def test_any_assumption_gives_a_result_or_an_input_error(text):
    with contextlib.suppress(InputError):
        tuning = tune("x^s + a/(n x)", "x", ["s, a > 0", text])
        assert str(tuning.rate) in str(tuning)
        assert r"\asymp" in tuning.latex()
