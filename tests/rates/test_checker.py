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
from rkhs_ref.rates.tuning.arguments import validated
from rkhs_ref.rates.tuning.bound import read_bound
from rkhs_ref.rates.tuning.proof import unproved
from rkhs_ref.rates.tuning.proposal import propose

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


def solved(bound, assume="", over="lam"):
    read = read_bound(validated(bound, over, assume, "n", (), None))
    return read.programs, propose(read.programs, read.constants.region), read.constants.region


def with_floor(proof, case=0, **changes):
    floors = list(proof.floors)
    floors[case] = replace(floors[case], **changes)
    return replace(proof, floors=tuple(floors))


def test_the_checker_rejects_each_kind_of_wrong_proof():
    programs, right, region = solved("lam^s + lam^2 + 1/(n lam)", "0 < s < 1")
    assert unproved(programs, right, region) is None
    number, weights = programs[0].number, right.floors[0].weights[()]
    two, half = number(2), number(2).inverse()
    with_log = (right.optimum[0][0], number(1), number(0))
    for wrong, words in [
        (replace(right, rate=scaled(two, right.rate)), "ceiling"),
        (replace(right, rate=scaled(half, right.rate)), "order of the rate"),
        (with_floor(right, weights={(): scaled(two, weights)}), "sum to 1"),
        (with_floor(right, weights={(): scaled(-two, weights)}), "positive"),
        (with_floor(right, weights={(): tuple(half if w else w for w in weights)}), "cancel"),
        (with_floor(right, weights={(): scaled(number(0), weights)}), "conflict"),
        (replace(right, optimum=(scaled(two, right.optimum[0]),)), "ceiling"),
        (replace(right, optimum=(with_log,)), "ceiling"),
    ]:
        assert words in unproved(programs, wrong, region)


def test_the_checker_rejects_a_wrong_treatment_of_a_logarithm():
    programs, right, region = solved("lam + log(1/lam)^2/n", "lam <= 1/2")
    assert unproved(programs, right, region) is None
    program, floor = programs[0], right.floors[0]
    # Freezing the logarithm is not enough where its argument may shrink.
    frozen = dict.fromkeys(floor.weights, floor.weights[1,])
    for wrong, words in [
        (with_floor(right, weights=frozen), "cannot lower the product"),
        (with_floor(right, pivots=(program.unit(None),)), "order given"),
        (with_floor(right, pivots=(program.unit(1),)), "order given"),
        (replace(right, optimum=(right.optimum[0], program.unit(None))), "order given"),
        (replace(right, optimum=(right.optimum[0], program.unit(2))), "order given"),
    ]:
        assert words in unproved(programs, wrong, region)


def test_the_checker_wants_the_rate_in_every_case():
    programs, right, region = solved("lam + min(r, 1/lam)/n", "r >= 1")
    other = 1 - right.case
    # The other case's own best tuning, which is right for that case alone.
    local = propose([programs[other]], region)
    wrong = replace(with_floor(right, other, weights=local.floors[0].weights), case=other)
    wrong = replace(wrong, optimum=local.optimum, rate=local.rate)
    assert "order of the rate" in unproved(programs, wrong, region)


@pytest.mark.parametrize("wider", ["0 < s < 3", "0 <= s < 1", "s < 1"])
def test_a_proof_fails_outside_its_regime(wider):
    bound = "lam^s + lam^2 + 1/(n lam)"
    programs, proof, _ = solved(bound, "0 < s < 1")
    assert unproved(programs, proof, solved(bound, "0 < s < 1")[2]) is None
    region = read_bound(validated(bound, "lam", wider, "n", (), None)).constants.region
    assert unproved(programs, proof, region)
