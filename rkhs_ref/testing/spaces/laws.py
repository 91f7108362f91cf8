"""The laws of an RKHS, for f = Σ aᵢ·k(Xᵢ, ·), g = Σ bⱼ·k(Yⱼ, ·) and h = Σ cₗ·k(Zₗ, ·)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray


class Terms(NamedTuple):
    points: FloatArray
    coef: FloatArray


@dataclass(frozen=True)
class Space:
    """Someone else's operations, by the names of check_inner_product's arguments."""

    make: Callable[..., Any]
    inner: Callable[..., Any]
    evaluate: Callable[..., Any]
    norm: Any
    add: Any
    scale: Any
    # Python that binds `evaluate`, if the caller gave none.
    setup: tuple[str, ...] = ()

    def of(self, terms: Terms) -> Any:
        return self.make(terms.points.copy(), terms.coef.copy())


@dataclass(frozen=True)
class Law:
    message: str
    # How many of f, g and h it involves.
    functions: int
    # Two numbers that must agree, from the space and the terms of each function.
    sides: Callable[..., tuple[Any, Any]]
    # The same two in Python.
    sources: tuple[str, str]
    # The terms on the two sides of an inner product whose rounding bounds the law's.
    pairing: Callable[..., tuple[Terms, Terms]]
    # The argument without which it is skipped.
    needs: str = "inner"


def _combined(F: Terms, G: Terms) -> Terms:
    """2f − 3g."""
    return Terms(np.vstack([F.points, G.points]), np.hstack([2 * F.coef, -3 * G.coef]))


def _linearity(space: Space, F: Terms, G: Terms, H: Terms) -> tuple[Any, Any]:
    f, g, h = map(space.of, (F, G, H))
    return space.inner(space.of(_combined(F, G)), h), 2 * space.inner(f, h) - 3 * space.inner(g, h)


def _representation(space: Space, F: Terms, G: Terms) -> tuple[Any, Any]:
    X, a = F
    split = Terms(np.vstack([X[::-1], X, X]), np.hstack([a[::-1] / 4, 3 * a / 4, 0 * a]))
    return space.inner(space.of(split), space.of(G)), space.inner(space.of(F), space.of(G))


def _positivity(space: Space, F: Terms) -> tuple[Any, Any]:
    f = space.of(F)
    return space.inner(f, f), abs(space.inner(f, f))


def _last_point(G: Terms) -> Terms:
    return Terms(G.points[-1:], np.ones_like(G.coef[-1:]))


def _reproducing(space: Space, F: Terms, G: Terms) -> tuple[Any, Any]:
    f = space.of(F)
    return space.inner(f, space.of(_last_point(G))), np.ravel(space.evaluate(f, G.points))[-1]


def _expansion(space: Space, F: Terms, G: Terms) -> tuple[Any, Any]:
    def value(terms: Terms) -> Any:
        return np.ravel(space.evaluate(space.of(terms), G.points[-1:]))[0]

    one = np.ones_like(F.coef[:1])
    return value(F), sum(t * value(Terms(x[None], one)) for x, t in zip(*F, strict=True))


def _norm(space: Space, F: Terms) -> tuple[Any, Any]:
    f = space.of(F)
    return space.norm(f) * abs(space.norm(f)), space.inner(f, f)


def _addition(space: Space, F: Terms, G: Terms, H: Terms) -> tuple[Any, Any]:
    f, g, h = map(space.of, (F, G, H))
    return space.inner(space.add(f, g), h), space.inner(f, h) + space.inner(g, h)


def _scaling(space: Space, F: Terms, G: Terms) -> tuple[Any, Any]:
    f, g = space.of(F), space.of(G)
    return space.inner(space.scale(-1.5, f), g), -1.5 * space.inner(f, g)


LAWS = {
    "symmetry": Law(
        "⟨f, g⟩ differs from ⟨g, f⟩",
        2,
        lambda s, F, G: (s.inner(s.of(F), s.of(G)), s.inner(s.of(G), s.of(F))),
        ("inner(f, g)", "inner(g, f)"),
        lambda F, G: (F, G),
    ),
    "linearity": Law(
        "⟨2f − 3g, h⟩ differs from 2⟨f, h⟩ − 3⟨g, h⟩",
        3,
        _linearity,
        (
            "inner(make(np.vstack([X, Y]), np.hstack([2 * a, -3 * b])), h)",
            "2 * inner(f, h) - 3 * inner(g, h)",
        ),
        lambda F, G, H: (_combined(F, G), H),
    ),
    "representation": Law(
        "⟨f, g⟩ changes when f's terms are split, reordered and padded with zeros",
        2,
        _representation,
        (
            "inner(make(np.vstack([X[::-1], X, X]), np.r_[a[::-1] / 4, 3 * a / 4, 0 * a]), g)",
            "inner(f, g)",
        ),
        lambda F, G: (F, G),
    ),
    "positivity": Law(
        "⟨f, f⟩ is negative", 1, _positivity, ("inner(f, f)", "abs(inner(f, f))"), lambda F: (F, F)
    ),
    "reproducing": Law(
        "⟨f, k(y, ·)⟩ differs from f(y)",
        2,
        _reproducing,
        ("inner(f, make(Y[-1:], np.ones_like(b[-1:])))", "np.ravel(evaluate(f, Y))[-1]"),
        lambda F, G: (F, _last_point(G)),
    ),
    "expansion": Law(
        "f(y) differs from Σ aᵢ·k(xᵢ, y)",
        2,
        _expansion,
        (
            "evaluate(f, Y[-1:])",
            "sum(t * evaluate(make(x[None], a[:1] ** 0), Y[-1:])[0] for x, t in zip(X, a))",
        ),
        lambda F, G: (F, _last_point(G)),
    ),
    "norm": Law(
        "‖f‖ is not the root of ⟨f, f⟩",
        1,
        _norm,
        ("norm(f) * abs(norm(f))", "inner(f, f)"),
        lambda F: (F, F),
        needs="norm",
    ),
    "addition": Law(
        "⟨f + g, h⟩ differs from ⟨f, h⟩ + ⟨g, h⟩",
        3,
        _addition,
        ("inner(add(f, g), h)", "inner(f, h) + inner(g, h)"),
        lambda F, G, H: (_combined(F, G), H),
        needs="add",
    ),
    "scaling": Law(
        "⟨−1.5·f, g⟩ differs from −1.5·⟨f, g⟩",
        2,
        _scaling,
        ("inner(scale(-1.5, f), g)", "-1.5 * inner(f, g)"),
        lambda F, G: (F, G),
        needs="scale",
    ),
}
