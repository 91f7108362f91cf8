"""Whether polynomial conditions have a real solution, by z3's exact procedure (nlsat)."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import z3
from flint import fmpq

from rkhs_ref.core.signs.facts import ANY, Fact, Point

# z3 counts work in steps, not seconds, so that every machine gives the same answer. The
# questions that bounds from papers raise take a few thousand.
_STEPS_PER_QUESTION = 200_000
# Its arithmetic on huge algebraic numbers is not counted, so a clock stands behind the count.
_MILLISECONDS_PER_QUESTION = 10_000
_COMPARISONS = {-1: "<", 0: "=", 1: ">"}
# A context of z3 serves one thread.
_local = threading.local()


class Answer(NamedTuple):
    # None if the work ran out.
    solvable: bool | None
    # A solution, if one with rational coordinates was found.
    point: Point | None
    steps: int


def possible(facts: Sequence[Fact]) -> bool:
    """False only with a proof that the facts cannot all hold."""
    return decide(facts).solvable is not False


def decide(facts: Sequence[Fact]) -> Answer:
    if not hasattr(_local, "context"):
        _local.context = z3.Context()
    solver = z3.Tactic("qfnra-nlsat", _local.context).solver()
    solver.set(rlimit=_STEPS_PER_QUESTION, timeout=_MILLISECONDS_PER_QUESTION)
    count = facts[0].poly.context().nvars() if facts else 0
    # One string is many times faster than z3's Python objects. It holds numbers and no user's text.
    declarations = "".join(f"(declare-const x{index} Real)" for index in range(count))
    solver.from_string(declarations + "".join(_assertion(f) for f in facts if f.signs != ANY))
    before = _steps(solver)
    outcome = solver.check()
    steps = (_steps(solver) - before) % 2**32
    if outcome == z3.unknown:
        # Freeing a solver that was cut off can crash z3 5.5, so it and its context are never freed.
        z3.Z3_solver_inc_ref(_local.context.ref(), solver.solver)
        _local.context.owner = False
    if outcome != z3.sat:
        return Answer(False if outcome == z3.unsat else None, None, steps)
    model, point = solver.model(), [fmpq(0)] * count
    for variable in model.decls():
        value = model[variable]
        if not z3.is_rational_value(value):
            return Answer(True, None, steps)
        point[int(variable.name()[1:])] = fmpq(value.as_string())
    return Answer(True, point, steps)


def _steps(solver: z3.Solver) -> int:
    """The context's running count, which wraps around at 2³²."""
    return int(dict(iter(solver.statistics())).get("rlimit count", 0))


def _assertion(fact: Fact) -> str:
    """In SMT-LIB: the polynomial has one of the signs."""
    terms = []
    for degrees, number in zip(fact.poly.monoms(), fact.poly.coeffs(), strict=True):
        powers = "".join(f" x{index}" * int(degree) for index, degree in enumerate(degrees))
        terms.append(f"(* (/ {abs(number.p)} {number.q}) {'(- 1)' if number < 0 else 1}{powers})")
    options = "".join(f"({_COMPARISONS[sign]} p 0)" for sign in sorted(fact.signs))
    return f"(assert (let ((p (+ 0.0 0.0 {' '.join(terms)}))) (or false {options})))"
