"""The checker must accept nothing false, whatever proposes it."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.ladder import BALL
from rkhs_ref.core.formulas import theorems
from rkhs_ref.core.formulas.calculus import derivative
from rkhs_ref.core.formulas.checker import check_derivation
from rkhs_ref.core.formulas.evaluation import values_at
from rkhs_ref.core.formulas.functions import FUNCTIONS
from rkhs_ref.core.formulas.reading import arguments, meaning, read, read_conditions
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import DOMAINS, REAL, Domain, Setting
from rkhs_ref.core.formulas.steps import RejectedError, Step
from rkhs_ref.core.formulas.terms import T, X, call, number
from rkhs_ref.core.formulas.witness import Counterexample, check_witness
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.formats.formulas import text
from rkhs_ref.search.derivations import refute
from rkhs_ref.search.derivations.derive import BRIEF, derive
from rkhs_ref.search.derivations.probe import Probe

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
fixed = settings(derandomize=True, database=None, deadline=None)
UNIT = Domain(Fraction(0), Fraction(1))
domains = st.sampled_from([REAL, DOMAINS["non-negative"], DOMAINS["positive"], UNIT])
LEAVES = ["x*y", "min(x, y)", "max(x, y)", "abs(x - y)", "(x - y)^2", "x + y", "x - y", "1", "1/2"]
UNARY = ["exp(a)", "exp(-a)", "1/(1 + a)", "1/(2 - a)", "cos(a)", "sin(a)", "log(1 + a)", "-a"]
UNARY += ["sqrt(a)", "a^2", "a^1.5", "abs(a)", "tanh(a)", "cosh(a)", "asin(a/2)", "max(1 - a, 0)"]
UNARY += ["(1 + a)*exp(-a)", "2^a", "atan(a)", "a^-1"]
BINARY = ["a + b", "a*b", "a - b", "a/(1 + b^2)", "min(a, b)", "a^b"]
formulas = st.recursive(
    st.sampled_from(LEAVES).map(read),
    lambda parts: (
        st.builds(lambda f, a: read(f, a=a), st.sampled_from(UNARY), parts)
        | st.builds(lambda f, a, b: read(f, a=a, b=b), st.sampled_from(BINARY), parts, parts)
    ),
    max_leaves=4,
)


def enclosure(term, points):
    points = np.reshape(np.asarray(points, dtype=float), (len(points), -1))
    with BALL.active() as reals:
        pairs = Pairs(reals, points, points)
        return values_at(term, pairs).broadcast(pairs.shape).interval()


def at(term):
    lower, upper = enclosure(term, [0.0])
    return lower.item(), upper.item()


def survives(term, setting, tries=3):
    found = islice(refute.witnesses(term, setting, None), tries)
    return not any(check_witness(term, setting, each) for each in found)


@settings(fixed, max_examples=120)
@given(formulas, domains)
def test_whatever_is_proved_survives_the_search_for_a_witness(term, domain):
    setting = Setting(domain, 1)
    with pytest.MonkeyPatch.context() as patch, suppress(RejectedError):
        # Without its probe the search proposes false steps too, and only the checker is left.
        patch.setattr(Probe, "may_be_kernel", lambda *_, **__: True)
        if last := derive(term, setting, BRIEF // 8).last:
            check_derivation(term, setting, last)
            assert survives(term, setting)
            assert not any(check_witness(term, setting, w) for w in refute.gaps(term, setting))


@settings(fixed, max_examples=150)
@given(formulas, domains)
def test_the_form_the_signs_and_the_text_of_a_defined_term_are_right(term, domain):
    scope, points = Scope(Setting(domain, 1)), np.array([[-1.25], [0], [0.25], [0.75], [1], [3]])
    points = points[domain.contains(points)]
    if scope.undefined_part(term) is None:
        lower, upper = enclosure(term, points)
        for other in (scope.form(term).term, read(text(term))):
            other_lower, other_upper = enclosure(other, points)
            assert ((lower <= other_upper) & (other_lower <= upper)).all()
        seen = {1: (lower > 0).any(), -1: (upper < 0).any(), 0: ((lower == 0) & (upper == 0)).any()}
        assert {sign for sign in seen if seen[sign]} <= scope.signs(term)


PROVED = [
    ("exp(-abs(x - y)^1.5)*(1 + x*y)^2", REAL),
    ("abs(x)^1.4 + abs(y)^1.4 - abs(x - y)^1.4", REAL),
    ("min(x, y) - x*y", UNIT),
    ("asin(x*y/2)", UNIT),
    ("(1 - abs(x - y))*exp(-abs(x - y))", REAL),
    ("max(1 - sqrt(abs(x - y)), 0)", REAL),
    ("min(x^2, y^2) + abs(x + y) - abs(x - y)", REAL),
]


def changed(step, change, choose):
    """The derivation with one step changed."""
    if step.premises and choose.random() < 0.7:
        premises = list(step.premises)
        index = choose.randrange(len(premises))
        premises[index] = changed(premises[index], change, choose)
        return replace(step, premises=tuple(premises))
    return change(step)


@settings(fixed, max_examples=100)
@given(st.sampled_from(PROVED), st.integers(0, 3), st.randoms(use_true_random=False))
def test_a_tampered_derivation_is_rejected(case, kind, choose):
    term, setting = read(case[0]), Setting(case[1], 1)
    if case not in derivations:
        derivations[case] = derive(term, setting).last
        assert check_derivation(term, setting, derivations[case]).holds

    def change(step):
        if kind == 1:
            return replace(step, rule="inner product")
        if kind == 2 and step.given:
            return replace(step, given=(*step.given[:-1], step.given[-1] * Fraction(9, 8) + 2))
        if kind == 3 and step.premises:
            return replace(step, premises=step.premises[1:])
        return replace(step, term=step.term - read("1e-30"))

    with pytest.raises(RejectedError):
        check_derivation(term, setting, changed(derivations[case], change, choose))


derivations = {}


def step(rule, term, *premises, given=(), domain=None):
    return Step(rule, read(term), premises, tuple(map(read, given)), domain)


XY, GAP = step("feature", "x*y", given=["x"]), step("difference", "(x - y)^2", given=["x"])
LEAST = step("Markov", "min(x, y)", given=["x", "1"])
SQUARED = step("distance", "r^2")
ROOT = step("root", "sqrt(x + y)", step("separate", "x + y", given=["x"]), given=["1/2"])
NON_NEGATIVE = DOMAINS["non-negative"]
FALSE_STEPS = [
    step("constant", "-1", given=["-1"]),
    step("constant", "x^2", given=["x^2"]),
    step("feature", "(x - y)*(y - x)", given=["x - y"]),
    step("feature", "1/(x*y)", given=["1/x"]),
    step("multiple", "-x*y", XY, given=["-1"]),
    step("power", "abs(x*y)^0.5", XY, given=["0.5"]),
    step("sum", "x*y + (x - y)^2", XY, GAP),
    step("product", "(x - y)^4", GAP, GAP),
    step("Schoenberg", "exp(-x*y)", XY),
    step("Schoenberg", "exp(-abs(x - y)^3)", step("root", "abs(x - y)^3", GAP, given=["1.5"])),
    step("exponential series", "exp((x - y)^2)", GAP, given=["0"]),
    step("binomial series", "1/(1 - x*y)", XY, given=["0", "1"]),
    step("inverse power", "1/(x - y)^2", GAP, given=["1"]),
    step("cosine", "cos(r)", SQUARED),
    step("Askey", "max(1 - r, 0)^9", SQUARED, given=["9"]),
    step("cosine", "cos(sqrt(abs(x - y)))", step("root", "abs(x - y)", GAP, given=["1/2"])),
    step("triangle wave", "1 - abs(x - y)", GAP),
    step("Pólya", "exp(-abs(x - y)^3)", GAP, given=["exp(-x^3)"]),
    step("Pólya", "max(1 - (x - y)^2, 0)", GAP, given=["1 - x^2", "1"]),
    step("Pólya", "min(1, 2 - min(abs(x - y), 2))", GAP, given=["min(1, 2 - x)", "2"]),
    step("Pólya", "exp(-r)", SQUARED, given=["exp(-x)"]),
    step("Bochner", "(1 - r)*exp(-r)", SQUARED, given=["1", "1", "0", "1", "-1", "1", "1"]),
    LEAST,
    step("Markov", "min(x, y)^2", given=["x^2", "1"]),
    step("integrated Brownian motion", "min(x, y)", given=["0"]),
    step("warp", "min(x, y)", LEAST, given=["x"], domain=NON_NEGATIVE),
    step(
        "warp",
        "max(1 - r, 0)",
        step("Askey", "max(1 - r, 0)", SQUARED, given=["1"]),
        given=["x"],
        domain=REAL,
    ),
    step("anchor", "sqrt(abs(x)) + sqrt(abs(y)) - sqrt(abs(x + y))", ROOT, domain=NON_NEGATIVE),
    step(
        "odd part", "2*y*(x + 1)", step("feature", "(x + 1)*(y + 1)", given=["x + 1"]), domain=REAL
    ),
    step(
        "even part", "2*(x + 1)", step("feature", "(x + 1)*(y + 1)", given=["x + 1"]), domain=REAL
    ),
    step(
        "Gneiting",
        "exp(-r^2/(1 + x^2 + y^2))/sqrt(1 + x^2 + y^2)",
        SQUARED,
        step("separate", "1 + x^2 + y^2", given=["1/2 + x^2"]),
        given=["1"],
    ),
    step("anchored root", "(x^2 + y^2)^2 - (x - y)^4", GAP, given=["2"], domain=REAL),
    step("coordinate sum", "sum(x[i]*y[i]) + 1", XY),
    step("no such rule", "1"),
    GAP,
]


@pytest.mark.parametrize("false", FALSE_STEPS, ids=lambda each: each.rule)
def test_each_side_condition_is_checked(false):
    with pytest.raises(RejectedError):
        check_derivation(false.term, Setting(), false)


def test_a_case_of_one_coordinate_does_not_reach_into_a_sum():
    scope = Scope(Setting()).given(*read_conditions("x >= y"))
    assert scope.equal(read("abs(x - y)"), read("x - y"))
    assert not scope.equal(read("sum(abs(x[i] - y[i]))"), read("sum(x[i] - y[i])"))
    assert scope.signs(read("sum(x[i] - y[i])")) == {-1, 0, 1}


@pytest.mark.parametrize(
    ("points", "weights", "c"),
    [([1, 2], [1, -1], 1), ([-1], [1], 1), ([0], [1], -1), ([[1, 1]], [1], 1), ([1, 2], None, 1)],
)
def test_a_false_witness_is_rejected(points, weights, c):
    setting = Setting(NON_NEGATIVE, 1, tuple(read_conditions("c > 0")))
    X = np.reshape(np.array(points, dtype=float), (len(points), -1))
    witness = Counterexample(X, weights and np.array(weights, dtype=float), {"c": Fraction(c)})
    assert check_witness(read("min(x, y) + c/2"), setting, witness) is None


@pytest.mark.parametrize("name", theorems.SERIES)
def test_a_series_has_no_negative_coefficient(name):
    f = read(theorems.SERIES[name].formula, p=read("0.3"), t=X)
    with BALL.active() as reals:
        values = values_at(f, Pairs(reals, np.arange(16.0)[:, None] / 32))
        for _ in range(15):
            assert values.interval().upper.min() >= 0
            values = values[1:] - values[:-1]


@pytest.mark.parametrize("name", theorems.COMPLETELY_MONOTONE | theorems.BERNSTEIN)
def test_the_differences_of_a_function_alternate_as_claimed(name):
    p = read("1.5" if name == "exponential integral" else "0.7")
    f, start = read(theorems.THEOREMS[name].formula, p=p, t=X), 1 if name == "acosh" else 0
    for spacing in (2.0**-6, 0.5):
        with BALL.active() as reals:
            values = values_at(f, Pairs(reals, start + np.arange(1.0, 13)[:, None] * spacing))
            values = values[1:] - values[:-1] if name in theorems.BERNSTEIN else values
            for _ in range(10):
                assert values.interval().upper.min() >= 0
                values = values[:-1] - values[1:]


# The highest dimension in which each is claimed at these constants.
EDGES = {"Askey": (3, 2), "Wendland 1": (3, 4), "Wendland 2": (3, 6), "Wendland 3": (3, 8)}
EDGES |= {"circular": (2,), "spherical": (3,), "pentaspherical": (5,), "hyperspherical": (2, 1.5)}
EDGES |= {"cubic": (3,), "cosine": (1,), "sinc": (3,), "Bessel": (2, 0), "damped cosine": (2, 1)}
EDGES |= {"damped oscillator": (1, 2, 0.5), "triangle wave": (1,)}
EDGES |= {"Bernoulli 2": (1,), "Bernoulli 4": (1,)}


@pytest.mark.parametrize("name", theorems.RADIAL)
def test_a_radial_theorem_holds_at_the_edge_of_its_conditions(name):
    (dimension, *constants), theorem = EDGES[name], theorems.RADIAL[name]
    values = dict(zip("pq", map(number, constants), strict=False))
    for d, holds in ((dimension, True), (dimension + 1, False)):
        conditions = read_conditions(theorem.conditions, dim=number(d), **values)
        assert all(map(Scope(Setting()).holds, conditions)) == holds
    ends = [bound.right.value for bound in read_conditions(theorem.range)]
    setting = Setting(Domain(Fraction(0), *ends) if ends else REAL, dimension)
    assert survives(read(theorem.formula, t=read("r"), **values), setting)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name not in ("sum", "prod")])
def test_what_the_checker_knows_of_a_function_is_true(name):
    def holds(text, exactly=False):
        """With `exactly`, whether the conditions are sure to hold; else whether they may."""
        for condition in read_conditions(text, **names):
            lower, upper = at(condition.difference)
            signs = {
                s for s, seen in ((-1, lower < 0), (0, lower <= 0 <= upper), (1, upper > 0)) if seen
            }
            if not (signs <= condition.signs if exactly else signs & condition.signs):
                return False
        return True

    definition = FUNCTIONS[name]
    others = [read("2.5"), read("0.75")][: definition.arity - 1]
    for last in map(number, (-3, -1, -0.5, 0, 0.25, 1, 1.5, 4)):
        names = arguments(term := call(name, *others, last))
        if not holds(definition.needs, exactly=True):
            continue
        assert holds(definition.bounds)
        assert all(holds(then) for premise, then in definition.laws if holds(premise, exactly=True))
        assert not definition.sign or holds(f"f*({definition.sign}) >= 0")
        equals = [
            meaning(term),
            *(read(f, **names) for a, f in definition.values if a == last.value),
        ]
        equals += [call(name, *others, -last) * definition.parity] if definition.parity else []
        for names["b"] in filter(None, equals):
            assert holds("f == b")
        if definition.slope and last.value in (0.25, 1.5):
            quotient = (call(name, last + read("1e-12")) - term) * 10**12
            assert abs(at(quotient - derivative(call(name, T), T).replace({T: last}))[0]) < 1e-10


@pytest.mark.parametrize("order", [0.5, 1.5, 2.5, 3.5, 4.5])
def test_the_closed_forms_of_matern(order):
    X = [0, 0.3, 2]
    assert np.allclose(rk.Formula("matern(nu, r)", nu=order)(X), rk.Matern(order)(X), rtol=1e-13)
