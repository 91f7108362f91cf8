"""Bounds minimised numerically at huge n, in logarithms, with none of `tune`'s reasoning."""

from functools import reduce

import numpy as np
import sympy

# Values of log n. Between them log log n grows by 9.2, so a wrong power of log n shows.
SIZES = (1e3, 1e7)
# How far the logarithm of a ratio may drift between them and still count as bounded.
DRIFT = 1.3


def signed_log(expr, logs):
    """The sign of `expr` and the logarithm of its size, given the logarithms of its symbols."""
    if expr.is_Symbol:
        return 1.0, logs[expr]
    if expr.is_number:
        return float(sympy.sign(expr)), float(sympy.log(abs(expr))) if expr != 0 else -np.inf
    if isinstance(expr, sympy.Piecewise):
        return signed_log(next(x for x, where in expr.args if met(where, logs)), logs)
    if expr.is_Pow and expr.exp.free_symbols:
        return signed_log(sympy.exp(expr.exp * sympy.log(expr.base), evaluate=False), logs)
    parts = [signed_log(part, logs) for part in expr.args]
    if expr.is_Mul:
        return reduce(lambda a, b: (a[0] * b[0], a[1] + b[1]), parts)
    if expr.is_Add and len(expr.args) == 2 and abs(expr.args[0]) == 1 and expr.has(sympy.exp):
        inside = -expr.args[0] * expr.args[1]
        if isinstance(inside, sympy.exp) and np.all((x := signed_log(inside.exp, logs))[1] < -20):
            # exp(x) − 1 is x where exp(x) rounds to 1.
            return -float(expr.args[0]) * x[0], x[1]
    if expr.is_Add:
        top = reduce(np.maximum, (size for _, size in parts))
        total = sum(sign * np.exp(np.where(size == top, 0, size - top)) for sign, size in parts)
        return np.sign(total), top + np.log(np.abs(total))
    if isinstance(expr, sympy.Max | sympy.Min):
        way = 1 if isinstance(expr, sympy.Max) else -1

        def extreme(a, b):
            first = np.where(a[0] == b[0], way * a[0] * (a[1] - b[1]) > 0, way * (a[0] - b[0]) > 0)
            return np.where(first, a[0], b[0]), np.where(first, a[1], b[1]) + 0 * (a[0] + b[0])

        return reduce(extreme, parts)
    sign, size = parts[0]
    if isinstance(expr, sympy.exp):
        return 1.0, sign * np.exp(size)
    if isinstance(expr, sympy.Abs):
        return 1.0, size
    if expr.is_Pow:
        sign = sign ** int(expr.exp) if expr.exp.is_Integer else np.where(sign > 0, 1, np.nan)
        return sign, size * parts[1][0] * np.exp(parts[1][1])
    sign, size = np.where(sign > 0, np.sign(size), np.nan), np.log(np.abs(size))
    if expr.args[0].as_coeff_Add()[0] == 1:
        # log(1 + x) is x where 1 + x rounds to 1.
        small = signed_log(expr.args[0] - 1, logs)
        return np.where(small[1] < -20, small[0], sign), np.where(small[1] < -20, small[1], size)
    return sign, size


def met(condition, logs):
    if not condition.is_Relational:
        return (
            condition.func(*(met(x, logs) for x in condition.args)) if condition.args else condition
        )
    if not condition.free_symbols:
        return bool(condition.func(*condition.args))
    return bool(condition.func(*(float(signed_log(side, logs)[1]) for side in condition.args)))


def excess(limit, logs):
    """log(small side/large side), which is at most 0 where the limit holds."""
    (sign, small), (other, large) = (signed_log(x, logs) for x in (limit.lts, limit.gts))
    return np.where(other > 0, np.where(sign > 0, small - large, -np.inf), np.inf)


def height(bound, limits, logs):
    """log of the bound; infinite outside the limits and where it or a logarithm is not positive."""
    sign, size = signed_log(bound, logs)
    inside = (sign > 0) & ~np.isnan(size)
    for term in sympy.Add.make_args(bound):
        inside = inside & ((signed_log(term, logs)[0] >= 0) | (not term.has(sympy.log)))
    for limit in limits:
        inside = inside & (excess(limit, logs) <= 0)
    return np.where(inside, size, np.inf)


def least(function, count, reach, before=()):
    """The least value over `count` variables in ±reach, by grids that close in on each in turn."""
    if not count:
        return function(before)
    # The first grid has every scale. Each later one is 8 times as fine.
    shape = np.shape(before[-1]) if before else ()
    first = np.sinh(
        np.linspace(-1, 1, 2001 if count + len(before) == 1 else 41) * np.arcsinh(reach)
    )
    grid = np.broadcast_to(first, (*shape, len(first)))
    for _ in range(int(np.log(reach * 10) / np.log(8)) + 2):
        values = least(function, count - 1, reach, (*(x[..., None] for x in before), grid))
        values = np.broadcast_to(values, grid.shape)
        best = values.argmin(axis=-1)[..., None]
        low, high = (
            np.take_along_axis(grid, np.clip(best + i, 0, grid.shape[-1] - 1), -1) for i in (-1, 1)
        )
        middle, steps = np.take_along_axis(grid, best, -1), np.linspace(0, 1, 9)
        grid = np.concatenate(
            [low + (middle - low) * steps[:-1], middle + (high - middle) * steps], -1
        )
    return values.min(axis=-1)


@np.errstate(all="ignore")
def check(tuning, values, powers=None):
    """The tuning reaches the rate within the limits, and no point of the grids does better.

    `values` are the constants', and each kept quantity is n to its entry of `powers`.
    """

    def at(expr):
        numbers = {
            x: sympy.nsimplify(values[x.name]) for x in expr.free_symbols if x.name in values
        }
        if isinstance(expr, sympy.Piecewise):
            return sympy.Piecewise(
                *((at(x), c.subs(numbers)) for x, c in expr.args), evaluate=False
            )
        return expr.subs(numbers)

    defined = {x.lhs: x.rhs for x in tuning.assumptions if isinstance(x, sympy.Eq)}
    tuned, bound = tuning.parameters, at(tuning.bound.subs(defined))
    limits = [at(x) for x in tuning.assumptions if x.has(*tuned)]
    limits = [x for x in limits if x is not sympy.true]
    reached, lowest, over = [], [], []
    for size in SIZES:
        logs = {tuning.n: size} | {sympy.Symbol(x): p * size for x, p in (powers or {}).items()}
        rate = signed_log(at(tuning.rate), logs)[1]
        best = {
            x: signed_log(at(y), logs)[1]
            for x, y in zip(tuned, tuning.optimum.values(), strict=True)
        }
        # At the end of a limit a logarithm can be 0, which a constant factor mends.
        nearby = (
            logs | {x: y + shift if y == 0 else y for x, y in best.items()} for shift in (0, -1, 1)
        )
        sizes = (signed_log(bound, point)[1] for point in nearby)
        reached.append(next(x for x in sizes if np.isfinite(x)) - rate)
        over.append(max([0, *(excess(limit, logs | best) for limit in limits)]))
        if len(tuned) <= 2:

            def function(point, logs=logs):
                return height(bound, limits, logs | dict(zip(tuned, point, strict=True)))

            lowest.append(least(function, len(tuned), 100 * size) - rate)
    assert reached[1] - reached[0] < DRIFT, f"the tuning misses the rate by exp({reached})"
    assert over[1] - over[0] < DRIFT or np.isinf(over[0]), (
        f"the tuning breaks a limit by exp({over})"
    )
    assert not lowest or lowest[1] > min(lowest[0], reached[0]) - DRIFT, (
        f"exp({lowest}) of the rate"
    )
