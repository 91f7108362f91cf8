"""The routines of the core that are written out, and the operands that each is run on."""

from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import patch

from proofs.tracing.calls import CALLS, constructing
from proofs.tracing.library import NAMES, elementary
from proofs.tracing.terms import Whole, applied, constant, literal, variable
from proofs.tracing.writing import definition
from rkhs_ref.core.arithmetic import (
    bounded,
    centred,
    floats,
    function_bounds,
    quick,
    rounding,
    shared_bound,
)
from rkhs_ref.core.arithmetic.bounded import Bounded, _row_norms
from rkhs_ref.core.arithmetic.quick import Quick
from rkhs_ref.core.arithmetic.rounding import cover, gamma, split
from rkhs_ref.core.arithmetic.shared_bound import SharedBound
from rkhs_ref.core.certify.psd import factor

MODULES = (rounding, bounded, floats, function_bounds, quick, shared_bound, centred, factor)
# These keep their names in the routines too.
CONSTANTS = {
    "UNIT": rounding.UNIT,
    "TINY": rounding.TINY,
    "ELEMENTARY_ULPS": rounding.ELEMENTARY_ULPS,
    "ELEMENTARY_ERROR": rounding.ELEMENTARY_ERROR,
    "SCALING_ERROR": factor.SCALING_ERROR,
}
# The models of loops, which are written by hand, use these.
PARAMETERS = {
    "CLOSE": literal(centred._CLOSE),
    "DEPTH": f"{centred._DEPTH}%Z",
    "MAX_SCALE_EXPONENT": f"{factor._MAX_SCALE_EXPONENT}%Z",
}
HEADER = """\
(** The core's float routines, as they ran on symbolic operands. Do not edit: this file is written
    by [python -m proofs.tracing], and a test compares it with the code. *)

From RKHS Require Export Library.
"""

# An operand's axes: a list that is summed over, or None for one generic row or column.
VECTOR, ROW, COLUMN = ("I",), (None, "I"), ("I", None)
LIST = "{T} (I : list T)"
ONE, TWO = "(x : midrad)", "(x y : midrad)"
ONE_ARRAY, TWO_ARRAYS = f"{LIST} (x : T -> midrad)", f"{LIST} (x y : T -> midrad)"
POINTS = f"{LIST} (x y : T -> R)"
SCALED_POINTS = f"{LIST} power (x y : T -> R) shift weight"

# The methods as they are before `code` replaces them by calls.
_rounded, _between = Bounded.rounded, Bounded.between
_size, _exponent_error = SharedBound.size.fget, SharedBound.exponent_error


def ball(name, axes=(), kind=Bounded):
    return kind(*(applied(part, variable(name, axes)) for part in ("mid", "rad")))


def tile(name):
    result = Quick.__new__(Quick)
    result.mid = applied("entry", variable(name, (None,)))
    result.shared = SharedBound(*(applied(part, variable(name)) for part in SharedBound._fields))
    return result


def row_of_tile():
    result = tile("x")
    result.mid = variable("row", ROW)
    return result


def points():
    return variable("x", ROW), variable("y", ROW)


def numbers(names):
    return map(variable, names.split())


def function_of(shape):
    """One of NumPy's functions, f, with no parameter. One more ulp allows for sinc's division."""
    return SimpleNamespace(
        elementary=True,
        shape=shape,
        low=variable("start"),
        high=variable("stop"),
        in_floats=elementary("f {old}", "(ELEMENTARY_ULPS + 1)"),
    )


def float_bounds(shape):
    x = ball("x")
    return function_bounds.float_bounds(function_of(shape), [(x.mid, x.radius)])


# The source, its name in Coq, its parameters there, and how it is run.
ROUTINES = [
    ("gamma", "gamma", "(k : Z)", lambda: gamma(Whole("k"))),
    ("cover", "cover", "bound (k : Z)", lambda: cover(variable("bound"), Whole("k"))),
    (
        "split",
        "split_parts",
        f"{LIST} (x : T -> R) bits",
        lambda: split(variable("x", VECTOR), Whole("bits")),
    ),
    (
        "Bounded.rounded",
        "rounded",
        "value inherited",
        lambda: _rounded(*numbers("value inherited")),
    ),
    ("Bounded.between", "between", "lower upper", lambda: _between(*numbers("lower upper"))),
    ("Bounded.interval", "ends", ONE, lambda: ball("x").interval()),
    ("Bounded.__neg__", "bounded_neg", ONE, lambda: -ball("x")),
    ("Bounded.abs", "bounded_abs", ONE, lambda: ball("x").abs()),
    ("Bounded.__add__", "bounded_add", TWO, lambda: ball("x") + ball("y")),
    ("Bounded.__mul__", "bounded_mul", TWO, lambda: ball("x") * ball("y")),
    ("Bounded.__truediv__", "bounded_div", TWO, lambda: ball("x") / ball("y")),
    ("Bounded.maximum", "bounded_max", TWO, lambda: ball("x").maximum(ball("y"))),
    ("Bounded.give_or_take", "bounded_widened", TWO, lambda: ball("x").give_or_take(ball("y"))),
    ("Bounded.sqrt", "bounded_sqrt", ONE, lambda: ball("x").sqrt()),
    ("Bounded.exp", "bounded_exp", ONE, lambda: ball("x").exp()),
    ("Bounded.log1p", "bounded_log1p", ONE, lambda: ball("x").log1p()),
    ("Bounded.sin_pi", "bounded_sin_pi", ONE, lambda: ball("x").sin_pi()),
    ("float_bounds", "monotone_bounds", f"f start stop {ONE}", lambda: float_bounds("monotone")),
    ("float_bounds", "slope_bounds", f"f {ONE}", lambda: float_bounds("slope at most 1")),
    ("Bounded.sum", "bounded_total", ONE_ARRAY, lambda: ball("x", VECTOR).sum()),
    ("Bounded.sum", "bounded_sum", ONE_ARRAY, lambda: ball("x", ROW).sum(axis=1)),
    (
        "Bounded.group_sums",
        "bounded_group_sum",
        "{T} (I members : list T) (x : T -> midrad)",
        lambda: ball("x", ("members",)).group_sums(variable("group", VECTOR)),
    ),
    ("Bounded.dot_products", "bounded_dot", POINTS, lambda: Bounded.dot_products(*points())),
    (
        "Bounded.matvec",
        "bounded_matvec",
        TWO_ARRAYS,
        lambda: ball("x", ROW).matvec(ball("y", VECTOR)),
    ),
    ("_row_norms", "row_norm", f"{LIST} (x : T -> R)", lambda: _row_norms(variable("x", ROW))),
    (
        "Bounded.matmul",
        "bounded_matmul",
        TWO_ARRAYS,
        lambda: ball("x", ROW).matmul(ball("y", COLUMN)),
    ),
    (
        "Bounded.square_sums",
        "bounded_square_sum",
        TWO_ARRAYS,
        lambda: ball("x", COLUMN).square_sums(ball("y", VECTOR)),
    ),
    (
        "Bounded.distances",
        "bounded_distance",
        SCALED_POINTS,
        lambda: Bounded.distances(*points(), None, None),
    ),
    ("SharedBound.size", "tile_size", "(x : shared)", lambda: _size(tile("x").shared)),
    (
        "SharedBound.exponent_error",
        "exponent_error",
        "(x : shared)",
        lambda: _exponent_error(tile("x").shared),
    ),
    ("Quick.radius", "quick_radius", "(x : shared)", lambda: tile("x").radius),
    ("Quick.__neg__", "quick_neg", "(x : shared)", lambda: _shared(-tile("x"))),
    ("Quick.__add__", "quick_add", "(x y : shared)", lambda: _shared(tile("x") + tile("y"))),
    ("Quick.__mul__", "quick_mul", "(x y : shared)", lambda: _shared(tile("x") * tile("y"))),
    ("Quick.sqrt", "quick_sqrt", "(x : shared)", lambda: _shared(tile("x").sqrt())),
    ("Quick.log1p", "quick_log1p", "(x : shared)", lambda: _shared(tile("x").log1p())),
    ("Quick.exp", "quick_exp", "(x : shared)", lambda: _shared(tile("x").exp())),
    ("Quick.dot_products", "quick_dot", POINTS, lambda: _shared(Quick.dot_products(*points()))),
    (
        "Quick.distances",
        "quick_distance",
        SCALED_POINTS,
        lambda: _shared(Quick.distances(*points(), None, None)),
    ),
    (
        "Quick.matvec",
        "quick_matvec",
        f"{LIST} (x : shared) (row : T -> R) (y : T -> midrad)",
        lambda: row_of_tile().matvec(ball("y", VECTOR)),
    ),
    (
        "Quick.matvec",
        "unshared_matvec",
        TWO_ARRAYS,
        lambda: ball("x", ROW, Quick).matvec(ball("y", VECTOR)),
    ),
    (
        "centred._error_bounds",
        "centred_bounds",
        "(d parts : Z) norms least",
        lambda: centred._error_bounds(Whole("d"), Whole("parts"), *numbers("norms least")),
    ),
    (
        "dominance_bound",
        "dominance_bound",
        "residual_sums product_sums (n : Z)",
        lambda: factor.dominance_bound(*numbers("residual_sums product_sums"), Whole("n")),
    ),
]


def _shared(result):
    """A branch that shares no bound is `Bounded`'s own operation, which has its own definition."""
    return result if result.shared else None


def _written(result):
    """Coq's constructor for a result, and its fields."""
    if getattr(result, "shared", None):
        return "Shared", (result.mid, *result.shared)
    if isinstance(result, Bounded):
        return "Bounded", (result.mid, result.radius)
    return "", result if isinstance(result, tuple) else (result,)


def _of_tile(name):
    """For a method of the `SharedBound` of an operand, whose `low` is the term "low x"."""
    return lambda shared: applied(name, variable(str(shared.low).removeprefix("low ")))


def code():
    """The text of Code.v."""
    named = {name: constant(name) for name in CONSTANTS}
    methods = [
        (Bounded, "rounded", constructing("rounded")),
        (Bounded, "between", constructing("between")),
        (SharedBound, "size", property(_of_tile("tile_size"))),
        (SharedBound, "exponent_error", _of_tile("exponent_error")),
    ]
    with ExitStack() as stack:
        for module in MODULES:
            stack.enter_context(patch.dict(vars(module), NAMES | named | CALLS))
        for method in methods:
            stack.enter_context(patch.object(*method))
        definitions = [definition(*routine, _written) for routine in ROUTINES]
    values = {name: literal(value) for name, value in CONSTANTS.items()} | PARAMETERS
    constants = "".join(f"Definition {name} := {value}.\n" for name, value in values.items())
    opening = "Section Code.\nContext {model : rounding}.\n"
    return "\n".join([HEADER, constants, opening, *definitions, "End Code.\n"])
