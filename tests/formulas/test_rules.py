"""Rules applied at random: whatever the checker concludes must hold on a sample of points."""

import random
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from rkhs_ref.core.formulas.budget import Budget
from rkhs_ref.core.formulas.checker import Checker
from rkhs_ref.core.formulas.points import on_the_sphere
from rkhs_ref.core.formulas.reading import read, read_conditions
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import DOMAINS, REAL, Domain, Setting
from rkhs_ref.core.formulas.steps import RULES, Kind, RejectedError, Step
from rkhs_ref.core.formulas.terms import ZERO
from rkhs_ref.core.formulas.theorems import THEOREMS
from rkhs_ref.formats.formulas import text
from rkhs_ref.search.derivations.probe import Probe

CONSTANTS = "0 0 1 1 2 3 -1 1/2 1/2 3/2 5 c c/2 1/c dim"
OF_X = "x x x+1 1-x x^2 exp(x) exp(-x) 1/(1+x) cos(3*x) abs(x) sqrt(x) 1 x*y 1-x^2 min(x,1/2)"
OF_A_POINT = " norm_x x[0] x[0]-x[1] sum(x[i]) 1/(2+norm_x^2)"
BOXES = [REAL, DOMAINS["non-negative"], Domain(Fraction(0), Fraction(1))]
ASSUMED = tuple(read_conditions("0 < c <= 2"))
SETTINGS = [Setting(box, dimension, ASSUMED) for box in BOXES for dimension in (1, None)]
SETTINGS += [Setting(DOMAINS["sphere"], 3, ASSUMED)]
ATTEMPTS = 1200


def holds(claim, setting):
    term = on_the_sphere(claim.term) if setting.domain.surface else claim.term
    probe = Probe(setting, setting.dimension or 4, {"c": Fraction(2)})
    if claim.kind == Kind.KERNEL:
        return probe.may_be_kernel(term)
    return probe.may_be_kernel(-term, centred=True)


@pytest.mark.parametrize("setting", SETTINGS, ids=range(len(SETTINGS)))
@np.errstate(all="ignore")
def test_no_rule_concludes_anything_false(setting):
    choose, checker, budget = random.Random(0), Checker(), Budget()
    functions = OF_X if setting.dimension == 1 else OF_X + OF_A_POINT
    pools = [list(map(read, texts.split())) for texts in (CONSTANTS, functions)]
    scope, steps, used = Scope(setting, budget), [], set()
    # The few general rules are drawn more often than the many theorems.
    names = [*RULES, *(name for name in RULES if name not in THEOREMS)]
    for _ in range(ATTEMPTS):
        name, budget.left = choose.choice(names), 3000
        premises = choose.choices(steps, k=choose.choice([0, 1, 1, 1, 2])) if steps else []
        given = choose.choices(choose.choice(pools), k=choose.choice([0, 0, 1, 1, 2]))
        domain = choose.choice(BOXES) if RULES[name].moves_to else None
        step = Step(name, ZERO, tuple(premises), tuple(given), domain)
        with suppress(RejectedError):
            step = replace(step, term=checker.conclusion(step, scope)[2].term)
            claim = checker.line(step, scope).claim
            assert holds(claim, setting), f"{name}: {text(claim.term)}"
            used.add(name)
            if (
                claim.term.points
                and len(claim.term.key) < 60
                and all(claim.term != s.term for s in steps)
            ):
                steps.append(step)
    assert len(used) > 20
