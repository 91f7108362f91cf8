"""Numbers such as log(1 + exp(-100)), enclosed in Arb.

sympy's floats can give 0 or the wrong sign for these, and sympy rewrites by the signs it finds.
"""

import math
from functools import reduce

import sympy
from flint import arb, fmpq

from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.errors import InputError

# More than the 60 digits that a number may be written with.
_ACCURATE_BITS = 256
# Enough for exp(-1000), the smallest that may be written, to show beside 1 several times over.
_WORKING_BITS = (512, 8192)
# A number is hidden from sympy if floats lose half of its bits.
_FLOAT_BITS = 53


class Numeral(sympy.UnevaluatedExpr):  # type: ignore[misc]
    """A number that sympy leaves alone. Its sign and its digits come from Arb."""

    is_real = True

    def _eval_is_positive(self) -> bool:
        return sign(self) > 0

    def _eval_is_negative(self) -> bool:
        return sign(self) < 0

    def _eval_evalf(self, bits: int) -> sympy.Expr:
        middle = _accurate_ball(self, bits).mid().fmpq()
        return sympy.Float(sympy.Rational(int(middle.p), int(middle.q)), precision=bits)


def guarded(expr: sympy.Expr) -> sympy.Expr:
    """`expr`, as a `Numeral` if it is a number that floats cannot be trusted with."""
    if expr.is_Rational or not expr.is_number or isinstance(expr, Numeral):
        return expr
    with precision(_FLOAT_BITS):
        if _ball(expr).rel_accuracy_bits() > _FLOAT_BITS // 2:
            return expr
    return Numeral(expr) if sign(expr) else sympy.Integer(0)


def enclosure(number: sympy.Expr) -> tuple[fmpq, fmpq]:
    """Close bounds, of one sign."""
    ball = _accurate_ball(number, _ACCURATE_BITS)
    middle, radius = ball.mid().fmpq(), ball.rad().fmpq()
    return middle - radius, middle + radius


def sign(number: sympy.Expr) -> int:
    value = number.p if number.is_Rational else _accurate_ball(number, _ACCURATE_BITS)
    return int(value > 0) - int(value < 0)


def _accurate_ball(number: sympy.Expr, bits: int) -> arb:
    for working in _WORKING_BITS:
        with precision(working + bits):
            ball = _ball(number)
        if ball.rel_accuracy_bits() >= bits:
            return ball
    raise InputError(f"{str(number)[:120]} is too close to 0 for its sign to be known")


def _ball(number: sympy.Expr) -> arb:
    if number.is_Rational:
        return arb(fmpq(int(number.p), int(number.q)))
    if number in (sympy.pi, sympy.E):
        return arb.pi() if number is sympy.pi else arb.const_e()
    parts = [_ball(part) for part in number.args]
    match number:
        case Numeral():
            return parts[0]
        case sympy.Add():
            return sum(parts, arb(0))
        case sympy.Mul():
            return math.prod(parts, start=arb(1))
        case sympy.Pow():
            return parts[0] ** parts[1]
        case sympy.exp():
            return parts[0].exp()
        case sympy.log():
            return parts[0].log()
        case sympy.Abs():
            return abs(parts[0])
        case sympy.Min() | sympy.Max():
            return reduce(arb.min if isinstance(number, sympy.Min) else arb.max, parts)
    raise InputError(f"{str(number)[:120]} is not a number that can be enclosed")
