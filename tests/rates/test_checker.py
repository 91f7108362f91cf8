"""The two parts that every tuning trusts: the proofs of signs, and the balance's checker."""

import math
from dataclasses import replace

import pytest
from flint import fmpq, fmpq_mpoly_ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from rkhs_ref.core.signs.decide import possible
from rkhs_ref.core.signs.facts import RELATIONS, Fact, sign
from rkhs_ref.core.signs.ratio import scaled
from rkhs_ref.rates.tuning.bound import read_bound
from rkhs_ref.rates.tuning.program import unproved
from rkhs_ref.rates.tuning.search import search

RING = fmpq_mpoly_ctx.get(("x", 3), "lex")
x, y, z = RING.gens()
degrees = st.tuples(st.integers(0, 2), st.integers(0, 2), st.integers(0, 1))
polynomials = st.dictionaries(degrees, st.integers(-3, 3), min_size=1, max_size=3).map(
    RING.from_dict
)
pieces = st.sampled_from([x, y, z, x - y, y + z]) | polynomials


@settings(max_examples=5 * settings().max_examples)
@given(st.tuples(*[st.integers(-4, 4).map(lambda k: fmpq(k, 2))] * 3), st.data())
def test_conditions_with_a_solution_are_never_ruled_out(point, data):
    facts = []
    for factors in data.draw(st.lists(st.lists(pieces, min_size=1, max_size=2), max_size=5)):
        # Each factor is zero or nearly so at the point, which leaves little room around it.
        offsets = st.sampled_from([0, 0, fmpq(1, 64), fmpq(-1, 64), 1])
        poly = math.prod(p - p(*point) + data.draw(offsets) for p in factors)
        true = [signs for signs in RELATIONS.values() if sign(poly(*point)) in signs]
        facts.append(Fact(poly, data.draw(st.sampled_from(true))))
    assert possible(facts)


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ([(x - y, ">"), (y - z, ">="), (z - x, ">=")], False),
        ([(x - y, ">="), (y - z, ">="), (z - x, ">=")], True),
        ([(x**2 + y**2 - 1, "<"), (x * y - fmpq(1, 2), ">=")], False),
        ([(x**2 + y**2 - 1, "<="), (x * y - fmpq(1, 2), ">=")], True),
        ([(x**2 - x + 1, "<=")], False),
        ([(x**2 - 2, "=="), (x - fmpq(3, 2), ">")], False),
        ([(x**2 - 2, "=="), (x - fmpq(7, 5), ">")], True),
        ([((x**2 - 2) ** 2 + (y**2 - 3) ** 2, "<=")], True),
        ([(x**2 + y**2 - 1, "=="), (x + y - 2, ">")], False),
        ([(x * y - 1, "=="), (x, "==")], False),
        ([(x * y - z, "=="), (x, "=="), (y - 5, ">")], True),
        ([(x - y**2, ">"), (x - 4 * y + 3, "<")], True),
    ],
)
def test_decisions(conditions, expected):
    assert possible([Fact(p, RELATIONS[mark]) for p, mark in conditions]) is expected


def solved(bound, assume):
    read = read_bound(bound, "lam", assume, "n")
    return read.program, search(read.program, read.constants.region), read.constants.region


def test_the_checker_rejects_each_kind_of_wrong_certificate():
    program, right, region = solved("lam^s + lam^2 + 1/(n lam)", "0 < s < 1")
    assert unproved(program, right, region) is None
    two, number = program.number(2), program.number
    half = two.inverse()
    equal = tuple(half if weight else weight for weight in right.weights)
    with_log = (right.optimum[0][0], number(1), number(0))
    for wrong, words in [
        ({"rate": scaled(two, right.rate)}, "order of the rate"),
        ({"rate": scaled(half, right.rate)}, "order of the rate"),
        ({"weights": scaled(two, right.weights)}, "sum to 1"),
        ({"weights": scaled(-two, right.weights)}, "positive"),
        ({"weights": equal}, "cancel"),
        ({"optimum": (scaled(two, right.optimum[0]),)}, "ceiling"),
        ({"optimum": (with_log,)}, "ceiling"),
    ]:
        assert words in unproved(program, replace(right, **wrong), region)


@pytest.mark.parametrize("wider", ["0 < s < 3", "0 <= s < 1", "s < 1"])
def test_a_certificate_fails_outside_its_regime(wider):
    bound = "lam^s + lam^2 + 1/(n lam)"
    program, balance, _ = solved(bound, "0 < s < 1")
    assert unproved(program, balance, read_bound(bound, "lam", wider, "n").constants.region)
