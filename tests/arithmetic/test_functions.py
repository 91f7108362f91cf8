"""Each real function against mpmath, on every basis that has it."""

import mpmath
import numpy as np
import pytest
from flint import arb

from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.flint_arrays import Balls, Rationals
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.functions import BY_NAME, POWER, UndefinedError
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.arithmetic.reals import NotRationalError
from rkhs_ref.core.arithmetic.rounding import ELEMENTARY_ULPS

FUNCTIONS = BY_NAME | {"power": POWER}
PARAMETERS = {
    "power": [0.7],
    "matern": [0.8],
    "expint": [2.0],
    "betainc": [0.5, 2.5],
    "bessel": [1],
}
DEFINITIONS = {
    "power": lambda t, p: t**p,
    "iszero": lambda t: int(t == 0),
    "matern": lambda t, nu: (
        2
        * (nu * t * t / 2) ** (nu / 2)
        * mpmath.besselk(nu, (2 * nu) ** 0.5 * t)
        / mpmath.gamma(nu)
    ),
    "expint": lambda t, order: mpmath.expint(order, t),
    "betainc": lambda t, a, b: mpmath.betainc(a, b, 0, t, regularized=True),
    "bessel": lambda t, nu: mpmath.gamma(nu + 1) * (2 / t) ** nu * mpmath.besselj(nu, t),
}


def arguments(function, count):
    rng = np.random.default_rng(0)
    sizes = 10 ** rng.uniform(-12, 1.5, count)
    values = np.concatenate([sizes, -sizes, 1 + sizes, 1 - sizes])
    return values[
        (function.low < values) & (values < function.high) & (values > 0 if function.even else True)
    ]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_enclosures_hold_the_value_at_every_point_of_an_uncertain_argument(name):
    function, parameters = FUNCTIONS[name], PARAMETERS.get(name, [])
    definition = DEFINITIONS.get(name) or getattr(mpmath, name)
    t = arguments(function, 12)
    with mpmath.workdps(40), precision(128), np.errstate(all="ignore"):
        exact = np.array([definition(*map(mpmath.mpf, (each, *parameters))) for each in t])
        plain = Floats.of(t).apply(function, *map(Floats.of, parameters)).values
        assert np.allclose(plain, exact.astype(float), rtol=1e-11, atol=1e-15)
        for argument in (Bounded.of(t), Balls.of(t), Bounded(t * (1 + 1e-5), np.abs(t) * 2e-5)):
            others = [argument.of(float(each)) for each in parameters]
            lower, upper = argument.apply(function, *others).interval()
            assert ((lower <= exact) & (exact <= upper)).all()
        width = Balls.of(t).apply(function, *map(Balls.of, parameters)).interval().width
        assert (width <= 1e-15 * np.abs(plain) + 1e-300).all()


@pytest.mark.parametrize("name", [name for name, each in FUNCTIONS.items() if each.elementary])
def test_numpy_is_as_accurate_as_assumed(name):
    function, parameters = FUNCTIONS[name], PARAMETERS.get(name, [])
    t = arguments(function, 500)
    values = function.in_floats(t, *parameters)
    with precision(128):
        exact = [function.in_arb(*map(arb, (each, *parameters))) for each in t.tolist()]
        errors = [
            float(abs(ball - value)) for ball, value in zip(exact, values.tolist(), strict=True)
        ]
    assert (errors <= ELEMENTARY_ULPS * np.spacing(np.abs(values))).all()


@pytest.mark.parametrize(("name", "end", "value"), [("acos", 1.0, 0.0), ("power", 0.0, 0.0)])
def test_a_rounding_past_the_end_of_the_domain_loses_nothing(name, end, value):
    with precision(128), np.errstate(all="ignore"):
        for argument in (Bounded(np.array(end), np.array(1e-16)), Balls(arb(end, 1e-16))):
            others = map(argument.of, PARAMETERS.get(name, []))
            interval = argument.apply(FUNCTIONS[name], *others).interval()
            assert value in interval
            assert interval.width < 1e-7


@pytest.mark.parametrize(("name", "t"), [("sqrt", -1e-300), ("log", 0.0), ("asin", 1.5)])
def test_an_argument_outside_the_domain_has_no_enclosure(name, t):
    with np.errstate(all="ignore"):
        assert not np.isfinite(Bounded.of(t).apply(BY_NAME[name]).interval().width)
    with pytest.raises(UndefinedError, match=name):
        Balls.of(t).apply(BY_NAME[name])
    with pytest.raises(NotRationalError):
        Rationals.of(t).apply(BY_NAME[name])
