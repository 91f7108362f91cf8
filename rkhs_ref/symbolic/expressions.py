"""Building sympy expressions from untrusted parts, within limits that keep sympy quick."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import starmap
from typing import TypeAlias

import sympy

from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.syntax.parser import MAX_DEPTH, UnknownFunctionError
from rkhs_ref.core.syntax.tokens import MAX_DIGITS
from rkhs_ref.symbolic.numbers import Numeral, enclosure, guarded, sign

Expr: TypeAlias = sympy.Expr

MAX_NODES = 1000
MAX_EXPONENT = 1000
_LARGEST = 10**MAX_DIGITS
# As far as sympy's own powers look for factors.
_TRIAL_DIVISORS = 2**15
# See `_prime_power`.
_LARGEST_OPEN_ROOT = 6
# A float is within rounding of a fraction this short by chance once in 10¹⁰.
_LARGEST_GUESSED_DENOMINATOR = 1000


def text(expr: Expr) -> str:
    """For messages: short, however long the expression is."""
    full = str(expr)
    return full if len(full) <= 120 else f"{full[:117]}..."


def decimal(value: float) -> Expr:
    """The fraction that was meant: 1/10 for 0.1, and 1/3 for the float that Python makes of 1/3."""
    short = Fraction(value).limit_denominator(_LARGEST_GUESSED_DENOMINATOR)
    exact = short if float(short) == value else Fraction(repr(value))
    return sympy.Rational(exact.numerator, exact.denominator)


def checked(expr: Expr) -> Expr:
    """`expr`, unless it is undefined, not real, or holds a number too large to work with."""
    for node in sympy.preorder_traversal(expr):
        if node.is_Rational and max(abs(node.p), node.q) > _LARGEST:
            raise TooComplexError(f"a number has over {MAX_DIGITS} digits")
        if node in (sympy.zoo, sympy.nan, sympy.oo, -sympy.oo, sympy.I):
            raise InputError("a part of it is infinite, undefined or not real")
        if node.is_Pow or isinstance(node, sympy.exp):
            require_small_exponent(node.exp)
    return guarded(expr)


def require_small_exponent(exponent: Expr) -> None:
    if exponent.is_number:
        if abs(exponent if exponent.is_Rational else enclosure(exponent)[0]) > MAX_EXPONENT:
            raise TooComplexError(f"an exponent holds a number over {MAX_EXPONENT}")
    else:
        for part in exponent.args:
            require_small_exponent(part)


def prime_powers(number: Expr) -> dict[int, int]:
    """Of a positive rational. A large cofactor counts as a prime."""
    found = sympy.factorrat(number, limit=_TRIAL_DIVISORS, use_rho=False, use_pm1=False)
    return {int(prime): int(count) for prime, count in found.items()}


def power(base: Expr, exponent: Expr) -> Expr:
    require_small_exponent(exponent)
    if exponent.is_Integer:
        return checked(sympy.Pow(base, exponent))
    if base.is_number and sign(base) < 0:
        raise InputError(f"the base {text(base)} of a fractional power must be positive")
    numbers, rest = [], []
    for factor in sympy.Mul.make_args(base):
        number, inner = factor.as_base_exp()
        if number.is_Rational and number != 0:
            numbers += [(p, k * inner * exponent) for p, k in prime_powers(abs(number)).items()]
            rest.append(sympy.sign(number) ** inner)
        else:
            rest.append(factor)
    return checked(sympy.Mul(*starmap(_prime_power, numbers), sympy.Mul(*rest) ** exponent))


def _prime_power(prime: int, exponent: Expr) -> Expr:
    """sympy writes 12^(p/q) with an integer of about q digits under the root, so q stays small."""
    require_small_exponent(exponent)
    hidden = exponent.is_Rational and exponent.q > _LARGEST_OPEN_ROOT
    return sympy.Pow(Numeral(sympy.Integer(prime)) if hidden else prime, exponent)


def _exp(argument: Expr) -> Expr:
    require_small_exponent(argument)
    # sympy would turn exp(c·log x) into a power that `power` has not seen.
    powers, rest = [], []
    for term in sympy.Add.make_args(argument):
        logs = [x for x in sympy.Mul.make_args(term) if isinstance(x, sympy.log)]
        if len(logs) == 1 and (term / logs[0]).is_number:
            powers.append(power(logs[0].args[0], term / logs[0]))
        else:
            rest.append(term)
    exponent = sympy.Add(*rest)
    return sympy.Mul(*powers, sympy.exp(exponent, evaluate=not exponent.has(sympy.log)))


def _log(argument: Expr) -> Expr:
    if argument.is_number and sign(argument) <= 0:
        raise InputError(f"log({text(argument)}) needs a positive argument")
    return guarded(sympy.log(argument))


_UNARY: dict[str, Callable[[Expr], Expr]] = {
    "sqrt": lambda x: power(x, sympy.Rational(1, 2)),
    "cbrt": lambda x: power(x, sympy.Rational(1, 3)),
    "log": _log,
    "ln": _log,
    "log2": lambda x: _log(x) / sympy.log(2),
    "log10": lambda x: _log(x) / sympy.log(10),
    "exp": _exp,
    "abs": lambda x: sympy.Abs(x, evaluate=x.is_Rational),
}
_EXTREMES = {"min": sympy.Min, "max": sympy.Max}
FUNCTIONS = (*_UNARY, *_EXTREMES)


def call(name: str, arguments: list[Expr]) -> Expr:
    if name in _EXTREMES:
        return checked(_EXTREMES[name](*arguments, evaluate=all(x.is_Rational for x in arguments)))
    if len(arguments) != 1:
        raise InputError(f"{name} takes one argument, not {len(arguments)}")
    return checked(_UNARY[name](arguments[0]))


def require_small(expr: Expr) -> None:
    """Walks without recursion, and stops early, so any tree is refused quickly."""
    stack, seen = [(expr, 0)], 0
    while stack:
        node, depth = stack.pop()
        seen += 1
        if depth > MAX_DEPTH or seen > MAX_NODES:
            raise TooComplexError(f"it has over {MAX_NODES} parts or {MAX_DEPTH} levels")
        stack += [(argument, depth + 1) for argument in node.args]


def rebuilt(expr: Expr, replacing: Mapping[Expr, Expr] | None = None) -> Expr:
    """A caller's expression, under the same limits as text and with floats as fractions."""
    if replacing and expr in replacing:
        return replacing[expr]
    if expr.is_Float:
        if expr and not 1 / _LARGEST < abs(expr) < _LARGEST:
            raise TooComplexError(f"a number has over {MAX_DIGITS} digits")
        return checked(decimal(float(expr)))
    if not isinstance(expr, sympy.Expr) or not expr.is_commutative:
        raise InputError(f"{text(expr)} is not a real expression")
    if isinstance(expr, sympy.UnevaluatedExpr):
        return rebuilt(expr.args[0])
    if not expr.args:
        return checked(expr)
    parts = [rebuilt(argument, replacing) for argument in expr.args]
    if expr.is_Pow:
        return power(*parts)
    if expr.is_Add or expr.is_Mul:
        return checked(expr.func(*parts))
    if expr.func in (sympy.log, sympy.exp, sympy.Abs, sympy.Min, sympy.Max):
        return call(expr.func.__name__.lower(), parts)
    raise UnknownFunctionError(f"{text(expr)} uses none of the functions {', '.join(FUNCTIONS)}")
