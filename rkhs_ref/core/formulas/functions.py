"""The functions that a formula may use, and all that the checker knows of each.

The texts speak of the arguments a, b and c, and of the value f. Every function but `iszero` is
continuous where it is defined. The tests compare each entry with Arb.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Definition:
    arity: int = 1
    # Where it is defined, if not everywhere.
    needs: str = ""
    # The same function in terms of others.
    means: str = ""
    # Its derivative, if it has one argument.
    slope: str = ""
    # 1 if it is even in its last argument, and −1 if it is odd.
    parity: Literal[-1, 0, 1] = 0
    # Its values at some values of its last argument.
    values: tuple[tuple[int, str], ...] = ()
    # What always holds.
    bounds: str = ""
    # An expression that always has the sign of f.
    sign: str = ""
    # Conditions, each with what follows from it.
    laws: tuple[tuple[str, str], ...] = ()


_ONE_AT_ZERO = ((0, "1"),)
FUNCTIONS = {
    "exp": Definition(slope="exp(a)"),
    "log": Definition(needs="a > 0", slope="1/a", sign="a - 1", bounds="f <= a - 1"),
    "abs": Definition(slope="a/abs(a)"),
    "min": Definition(2, means="(a + b - abs(a - b))/2"),
    "max": Definition(2, means="(a + b + abs(a - b))/2"),
    "sin": Definition(
        slope="cos(a)",
        bounds="-1 <= f <= 1",
        laws=(("0 <= a <= pi", "0 <= f <= a"), ("0 < a < pi", "f > 0")),
    ),
    "cos": Definition(
        slope="-sin(a)",
        bounds="-1 <= f <= 1",
        laws=(("-pi/2 <= a <= pi/2", "f >= 0"), ("-pi/2 < a < pi/2", "f > 0")),
    ),
    "tan": Definition(needs="cos(a) != 0", means="sin(a)/cos(a)"),
    "sinh": Definition(means="(exp(a) - exp(-a))/2"),
    "cosh": Definition(means="(exp(a) + exp(-a))/2"),
    "tanh": Definition(means="1 - 2/(1 + exp(2*a))"),
    "asin": Definition(
        needs="-1 <= a <= 1",
        slope="1/sqrt(1 - a^2)",
        parity=-1,
        values=((1, "pi/2"),),
        bounds="-pi/2 <= f <= pi/2",
        sign="a",
    ),
    "acos": Definition(needs="-1 <= a <= 1", means="pi/2 - asin(a)"),
    "atan": Definition(
        slope="1/(1 + a^2)", parity=-1, values=((1, "pi/4"),), bounds="-pi/2 < f < pi/2", sign="a"
    ),
    "asinh": Definition(slope="1/sqrt(1 + a^2)", parity=-1, sign="a"),
    "acosh": Definition(needs="a >= 1", slope="1/sqrt(a^2 - 1)", values=((1, "0"),), sign="a - 1"),
    "atanh": Definition(needs="-1 < a < 1", means="(log(1 + a) - log(1 - a))/2"),
    "erf": Definition(slope="2*exp(-a^2)/sqrt(pi)", parity=-1, bounds="-1 < f < 1", sign="a"),
    "erfc": Definition(means="1 - erf(a)"),
    # sin(a)/a, and 1 at 0.
    "sinc": Definition(parity=1, values=_ONE_AT_ZERO, bounds="-1 <= f <= 1"),
    # 1 at 0, and 0 elsewhere.
    "iszero": Definition(parity=1, values=_ONE_AT_ZERO, bounds="0 <= f <= 1, f^2 == f"),
    # 2·(z/2)^a·K_a(z)/Γ(a) with z = √(2a)·|b|, and 1 at 0.
    "matern": Definition(2, needs="a > 0", parity=1, values=_ONE_AT_ZERO, bounds="0 < f <= 1"),
    # Γ(a + 1)·(2/b)^a·J_a(b), and 1 at 0.
    "bessel": Definition(2, needs="a > -1", parity=1, values=_ONE_AT_ZERO),
    # ∫₁^∞ exp(−bs)/s^a ds.
    "expint": Definition(2, needs="a > 1, b >= 0", values=((0, "1/(a - 1)"),), bounds="f > 0"),
    # The regularised incomplete beta function I_c(a, b).
    "betainc": Definition(
        3, needs="a > 0, b > 0, 0 <= c <= 1", values=((0, "0"), (1, "1")), bounds="0 <= f <= 1"
    ),
    # Over the coordinates, for which x and y stand inside.
    "sum": Definition(values=((0, "0"),), laws=(("a >= 0", "f >= 0"), ("a > 0", "f > 0"))),
    "prod": Definition(values=((1, "1"),), laws=(("a >= 0", "f >= 0"), ("a > 0", "f > 0"))),
}

# Other spellings, which are read as these texts.
ALIASES = {
    "sqrt": "a^(1/2)",
    "ln": "log(a)",
    "log1p": "log(1 + a)",
    "log2": "log(a)/log(2)",
    "log10": "log(a)/log(10)",
    "expm1": "exp(a) - 1",
    "sec": "1/cos(a)",
    "sech": "1/cosh(a)",
    "relu": "max(a, 0)",
    "pow": "a^b",
    "minimum": "min(a, b)",
    "maximum": "max(a, b)",
} | {f"arc{name}": f"a{name}(a)" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}

# The Matérn function at half-integer orders (DLMF 10.49.12), with c = √(2a)·|b|.
MATERN_CLOSED_FORMS = {
    0.5: "exp(-c)",
    1.5: "(1 + c)*exp(-c)",
    2.5: "(1 + c + c^2/3)*exp(-c)",
    3.5: "(1 + c + 2*c^2/5 + c^3/15)*exp(-c)",
    4.5: "(1 + c + 3*c^2/7 + 2*c^3/21 + c^4/105)*exp(-c)",
}
