"""Each refusal's hint is followed, and must lead to an answer."""

import re

import pytest

from rkhs_ref import InputError
from rkhs_ref.rates import tune

QUOTED = re.compile(
    r"(?:; assume|Assume|It has one where|powers, as in|which needs) (.*?)(?:, or drop.*)?$"
)


@pytest.mark.parametrize(
    ("bound", "assume", "options"),
    [
        ("C x + 1/(n x)", "", {}),
        ("x^a + x^-b/n", "", {}),
        ("x^-2 + x log(n/x)/n", "1 <= x <= n", {}),
        ("x^2 log(1/x) + 1/(n x)", "x <= 1", {}),
        ("x log(log(1/x)) + 1/(n x)", "x <= 1/2", {}),
        ("x + log(x)/(n x)", "", {}),
        ("x + 1/(n x) + log(n x^3)/n", "", {}),
        ("x + (log(n) + log(x))/(n x)", "", {}),
        ("1/x + x/(n - x)", "x <= n", {}),
        ("x + (1 - x)^2/(n x)", "", {}),
        ("(1 - m x)^n + x", "m > 0", {}),
        ("x + 1/(n x)", "1/n^a <= x <= 1/n", {}),
        ("log(K)/x + x K n", "", {"keep": "K"}),
        ("x^-2 + x log(e p/x)/n", "1 <= x <= p", {"keep": "p"}),
        ("exp(-m x n) + x/m", "x <= 1/L, m <= L", {"keep": "m L"}),
        ("x + N(x)/n", "b > 0", {"eigenvalues": "j^-b"}),
    ],
)
def test_a_quoted_assumption_suffices(bound, assume, options):
    with pytest.raises(InputError) as refusal:
        tune(bound, "x", assume, **options)
    assert tune(bound, "x", [assume, QUOTED.search(str(refusal.value))[1]], **options).regimes


@pytest.mark.parametrize(
    ("bound", "options", "hint", "changes"),
    [
        ("exp(-n x^2/(1 + x)) + x", {}, "min is accepted", {"bound": "exp(-n min(x^2, x)/2) + x"}),
        ("x^-x + x/n", {}, "constant in place of the log", {"bound": "exp(-x) + x/n"}),
        ("exp(-n x) + exp(-1/x)", {}, r"n\^-10", {"bound": "exp(-n x) + exp(-1/x) + n^-10"}),
        ("1/log(1/x) + log(1/x)/n + x", {}, "tune its logarithm", {"bound": "1/x + x/n + exp(-x)"}),
        ("1/log(1/x) + log(1/x)/n + x", {}, "between two", {"assume": "1/n <= x <= 1/2"}),
        ("exp(-x) + n^-2", {"assume": "x <= log(n)"}, "drop the limit", {"assume": ""}),
        ("x^d + 1/(n x)", {"assume": "d > 0", "keep": "d"}, "Do not keep d", {"keep": ()}),
        ("x + (n + log(x))/(n^2 x)", {}, "write abs", {"bound": "x + (n + abs(log(x)))/(n^2 x)"}),
        ("x + min(1, log(x)) log(x)/(n x)", {}, "each logarithm is positive", {"assume": "x >= 2"}),
        ("x + d/(n x)", {"assume": "exp(-n) <= d"}, "and keep d", {"assume": "", "keep": "d"}),
        ("x + d/x + exp(-n)", {"keep": "d"}, r"n\^-10 for", {"bound": "x + d/x + n^-10"}),
        ("x + N(x)/n", {}, "eigenvalues=", {"eigenvalues": "j^-2"}),
        ("x + C(x + 1)/(n x)", {"assume": "C > 0"}, r"write \*", {"bound": "x + C*(x + 1)/(n x)"}),
        ("x + 1/(n x) - x/sqrt(1 + x)", {}, "[dD]rop it", {"bound": "x + 1/(n x)"}),
        ("1/x + (1 + x)^n/n", {}, r"write exp\(n\*x\)", {"bound": "1/x + exp(n*x)/n"}),
        ("exp(-x) + exp(-x^2/log(n)) + x/n", {}, "only the one", {"bound": "exp(-x) + x/n"}),
    ],
)  # fmt: skip
def test_a_described_change_suffices(bound, options, hint, changes):
    arguments = {"bound": bound, "over": "x"} | options
    with pytest.raises(InputError, match=hint):
        tune(**arguments)
    assert tune(**arguments | changes).regimes
