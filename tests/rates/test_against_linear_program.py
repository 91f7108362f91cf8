"""Random bounds, against SciPy's linear programs at sample values of their constants."""

import itertools

import numpy as np
import pytest
import sympy
from hypothesis import Phase, given, reject, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from rkhs_ref.rates import MissingAssumptionError, NoMinimumError, TooComplexError, tune

n, a, b = sympy.symbols("n a b")
TUNED = sympy.symbols("x y z")
HALF = sympy.Rational(1, 2)
ASSUME = ["0 < a <= 1", "b >= 1"]
VALUES = [
    {a: sympy.Rational(p), b: sympy.Rational(q)}
    for p, q in [("1", "1"), ("1/2", "2"), ("1/7", "9/8")]
]
NUMBERS = [sympy.Rational(p, 2) for p in (0, 1, 2, 3, 4, 6)]
SYMBOLIC = [*NUMBERS, a, b, 1 - a, a * b, 1 / b, a - HALF, a / (1 + a), b - 1]


@st.composite
def bounds(draw, sizes, most_tuned, most_terms):
    """Rows of exponents: those of the tuned parameters, of n, and of log n."""
    k = draw(st.integers(1, most_tuned))
    size = st.sampled_from(sizes)
    signed = st.builds(lambda x, sign: x * sign, size, st.sampled_from([-1, 1]))
    nonzero = size.filter(lambda x: x != 0)
    # A bias term for each parameter and one variance term, so that most bounds have a minimum.
    rows = [[draw(nonzero) if i == j else 0 for j in range(k)] + [0, 0] for i in range(k)]
    rows.append([*(-draw(size) for _ in range(k)), -draw(size), 0])
    logs = st.sampled_from([0, 0, 0, 1, -1, HALF])
    extra = st.tuples(*[signed] * k, size.map(lambda x: -x), logs)
    return k, sympy.Matrix(rows + draw(st.lists(extra, max_size=most_terms - k - 1)))


def best_order(exponents, orders):
    """The exponents of n and log n in the rate, from the dual program; None if it is unbounded."""
    balance = np.vstack([exponents.T, np.ones(len(orders))])
    target = [0] * exponents.shape[1] + [1]
    first = linprog(-orders[:, 0], A_eq=balance, b_eq=target)
    if first.status == 2:
        return None
    second = linprog(-orders[:, 1], A_eq=[*balance, orders[:, 0]], b_eq=[*target, -first.fun])
    return np.array([-first.fun, -second.fun])


def has_trade_off(exponents):
    tuned = exponents[exponents.any(axis=1)]
    return len(tuned) and best_order(tuned, np.zeros((len(tuned), 2))) is not None


def order(expr, values):
    """The exponents of n and of log n, read off at n = 2^(10^6) and with 1 or 2 for log n."""
    expr = expr.subs(values)
    if expr in (0, sympy.oo):
        return np.array([np.inf if expr else -np.inf, 0])
    huge = sympy.Float(2, 40) ** 10**6
    at_one, at_two = (expr.xreplace({sympy.log(n): sympy.Float(c, 40), n: huge}) for c in (1, 2))
    logs = (sympy.log(at_one) / 10**6, sympy.log(at_two / at_one))
    return np.array([float(x / sympy.log(2)) for x in logs])


def check(k, rows, assume, samples):
    bases = [*TUNED[:k], n, sympy.log(n)]
    bound = sum(sympy.prod(map(sympy.Pow, bases, row)) for row in rows.tolist())
    tables = [np.array(rows.subs(values), dtype=float) for values in samples]
    try:
        tuning = tune(bound, TUNED[:k], assume)
    except TooComplexError:
        # A refusal is no wrong answer, but only symbolic exponents can excuse it.
        assert rows.free_symbols
        reject()
    except NoMinimumError:
        assert not any(has_trade_off(table[:, :k]) for table in tables)
        return
    except MissingAssumptionError:
        grid = itertools.product([HALF**3, HALF, 3 * HALF**2, 1], [1, 3 * HALF, 2, 9])
        tables = (np.array(rows.subs({a: p, b: q}), dtype=float) for p, q in grid)
        assert not all(has_trade_off(table[:, :k]) for table in tables)
        return
    for values, table in zip(samples, tables, strict=True):
        exponents, orders = table[:, :k], table[:, k:]
        expected = best_order(exponents, orders)
        regimes = [regime for regime in tuning.regimes if regime.condition.subs(values)]
        assert regimes
        for answer in (tuning, *regimes):
            assert order(answer.rate, values) == pytest.approx(expected, abs=1e-6)
            optimum = np.array([order(answer.optimum[x], values) for x in TUNED[:k]])
            reached = max(map(tuple, np.round(exponents @ optimum + orders, 9)))
            assert reached == pytest.approx(expected, abs=1e-6)
        for regime, j in itertools.product(regimes, range(k)):
            ends = regime.ranges.get(TUNED[j], [regime.optimum[TUNED[j]]] * 2)
            for end, side in zip(ends, (1, -1), strict=True):
                room = expected[0] - orders[:, 0] + 1e-10
                extreme = linprog(side * np.eye(k)[j], exponents, room, bounds=(None, None))
                limit = side * extreme.fun if extreme.status == 0 else -side * np.inf
                assert order(end, values)[0] == pytest.approx(limit, abs=1e-6)
        if tuning.exact_optimum is not None:
            at = values | {n: 50}
            point = {x: tuning.exact_optimum[x].subs(at).evalf(30) for x in TUNED[:k]}
            terms = [sympy.prod(map(sympy.Pow, bases, row)).subs(at) for row in rows.tolist()]
            sizes = np.array([term.subs(point) for term in terms], dtype=float)
            assert float(tuning.exact_value.subs(at)) == pytest.approx(sizes.sum())
            # The bound is convex in the logarithms, so a stationary point is a global minimum.
            assert sizes @ exponents == pytest.approx(0, abs=1e-9 * sizes.sum())


@given(bounds(NUMBERS, most_tuned=3, most_terms=7))
def test_numeric_exponents(drawn):
    check(*drawn, assume=[], samples=[{}])


# Shrinking would take minutes, and the cases are small already.
@settings(phases=[Phase.generate], max_examples=settings().max_examples * 2 // 3)
@given(bounds(SYMBOLIC, most_tuned=2, most_terms=5))
def test_symbolic_exponents(drawn):
    check(*drawn, assume=ASSUME, samples=VALUES)
