import pytest
import sympy
from numerical_rates import check

from rkhs_ref import InputError
from rkhs_ref.rates import tune


@pytest.mark.parametrize(
    ("bound", "assume", "keep", "rate"),
    [
        ("log(K)/x + x K n", "K >= 2", "K", "sqrt(K*n*log(K))"),
        ("n x + K log(2 + n x^2)/x", "K >= 2", "K", "sqrt(K*n*log(K))"),
        ("K x + n/sqrt(x)", "2 <= K <= n, 1 <= x <= n/K", "K", "(K*n**2)**(1/3)"),
        ("x^2 + 1/(n x) + 1/(n K x)^2", "", "K", "n**(-2/3) + 1/(K*n)"),
        ("x + log(2n/K)/(n x)", "K <= 1", "K", "sqrt(log(2*n/K)/n)"),
        ("x + sqrt(-log(K))/(n x)", "K < 1", "K", "(log(1/K)/n**2)**(1/4)"),
        ("1/(x n) + x", "x <= 1/K", "K", "K/n + 1/sqrt(n)"),
        ("exp(-K x n) + x/K", "", "K", "Min(1, log(K**2*n + 2)/(K**2*n))"),
        ("x + 1/(n x*(exp(K) - 1)^2)", "K <= 1", "K", "1/(K*sqrt(n))"),
        ("x + K/(n x)", "1 <= K <= n", (), "sqrt(K/n)"),
        ("x + K log(1/x)/n", "1 <= K <= n, x <= 1/2", (), "K*log(2 + n/K)/n"),
    ],
)
def test_the_rate_holds_however_the_quantity_grows(bound, assume, keep, rate):
    tuning = tune(bound, "x", assume, keep=keep)
    assert str(tuning.rate) == rate
    K = sympy.Symbol("K")
    on_K = [x for x in tuning.assumptions if x.has(K) and not x.has(*tuning.parameters)]
    for power in (-1.5, -0.75, -0.25, 0.25, 0.75, 1.5):
        if all(x.subs({K: 1e6**power, tuning.n: 1e6}) for x in on_K):
            check(tuning, {}, {"K": power})


def test_a_regime_compares_the_quantity_with_n():
    tuning = tune("h^2 + 1/(n h) + 1/(n eps h)^2", "h", keep="eps")
    assert {str(r.condition) for r in tuning.regimes} == {"eps >= n**(-1/3)", "eps <= n**(-1/3)"}


def test_a_constant_in_an_exponent_is_said_to_be_fixed():
    assert "held fixed" in str(tune("h^d + 1/(n h)", "h", "1 <= d <= n"))


@pytest.mark.parametrize("keep", ["h", "n", "q", 3])
def test_what_cannot_be_kept(keep):
    with pytest.raises(InputError, match="keep has"):
        tune("h + d/(n h)", "h", "d > 0", keep=keep)
