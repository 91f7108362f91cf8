"""A formula k(x, y) at other points than x and y."""

from rkhs_ref.core.formulas.terms import (
    DOT,
    HALF,
    NORM_X,
    NORM_Y,
    ONE,
    ZERO,
    R,
    Term,
    X,
    Y,
    add,
    call,
    index_of,
    is_coordinate,
    points_of,
    symbol,
)


def swapped(k: Term) -> Term:
    """k(y, x)."""
    return k.replace({c: _twin(c) for c in _coordinates(k)} | {NORM_X: NORM_Y, NORM_Y: NORM_X})


def diagonal(k: Term) -> Term:
    """k(x, x)."""
    new = {c: _twin(c) for c in _coordinates(k, "y")}
    return k.replace(new | {NORM_Y: NORM_X, DOT: NORM_X**2, R: ZERO})


def reflected(k: Term) -> Term:
    """k(x, −y)."""
    distance = (NORM_X**2 * 2 + NORM_Y**2 * 2 - R**2) ** HALF
    return k.replace({c: -c for c in _coordinates(k, "y")} | {DOT: -DOT, R: distance})


def at_origin(k: Term) -> Term:
    """k(x, 0)."""
    return k.replace(dict.fromkeys([*_coordinates(k, "y"), NORM_Y, DOT], ZERO) | {R: NORM_X})


def on_the_line(k: Term) -> Term:
    """k in one dimension, written in x and y alone."""
    if k.head in ("sum", "prod"):
        return on_the_line(k.args[0])
    if k.head != "symbol":
        return k.rebuilt(on_the_line)
    if index_of(k.key) == 0:
        return symbol(k.key[0])
    sizes = {R: X - Y, NORM_X: X, NORM_Y: Y}
    return call("abs", sizes[k]) if k in sizes else {"dot": X * Y, "dim": ONE}.get(k.key, k)


def in_coordinates(k: Term, dimension: int) -> Term:
    """k in a known dimension, with r, dot and the norms written out."""
    pairs = [(symbol(f"x[{i}]"), symbol(f"y[{i}]")) for i in range(dimension)]
    norm = add(x**2 for x, _ in pairs) ** HALF
    distance = add((x - y) ** 2 for x, y in pairs) ** HALF
    return k.replace(
        {NORM_X: norm, NORM_Y: swapped(norm), R: distance, DOT: add(x * y for x, y in pairs)}
    )


def is_on_the_line(k: Term) -> bool:
    """Whether k is a function of the two numbers x and y, which means the same in any dimension."""
    others = {name for name in k.symbols if points_of(name) or name == "dim"} - {"x", "y"}
    return not others and not k.uses("sum", "prod")


def on_the_sphere(k: Term) -> Term:
    """k(x/‖x‖, y/‖y‖)."""
    cosine, norms = DOT / (NORM_X * NORM_Y), {"x": NORM_X, "y": NORM_Y}
    new = {c: c / norms[c.key[0]] for c in _coordinates(k)}
    return k.replace(new | {NORM_X: ONE, NORM_Y: ONE, DOT: cosine, R: (2 - cosine * 2) ** HALF})


def _coordinates(k: Term, points: str = "xy") -> list[Term]:
    return [symbol(name) for name in k.symbols if is_coordinate(name) and name[0] in points]


def _twin(coordinate: Term) -> Term:
    return symbol({"x": "y", "y": "x"}[coordinate.key[0]] + coordinate.key[1:])
