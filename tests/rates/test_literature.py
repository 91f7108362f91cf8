"""Bounds as papers print them: against their known rates, and against numerical minimisation."""

from pathlib import Path

import pytest
import sympy
from numerical_rates import SIZES, check, signed_log

from rkhs_ref.rates import tune
from rkhs_ref.symbolic.names import Names
from rkhs_ref.symbolic.reading import Reader

LINES = Path(__file__).with_name("literature.txt").read_text().splitlines()
BOUNDS = [[part.strip() for part in line.split("|")] for line in LINES if line[0] != "#"]


@pytest.mark.parametrize(
    ("bound", "over", "assume", "n", "rate", "at"), BOUNDS, ids=lambda x: x[:30]
)
def test_bound(bound, over, assume, n, rate, at):
    tuning = tune(bound, over, assume, n=n)
    values = {name: sympy.Rational(value) for name, value in (x.split("=") for x in at.split())}
    expected = Reader(Names([]).exactly).expression(rate)
    found, expected = (x.subs(values) for x in (tuning.rate, expected))
    for size in SIZES:
        logs = {tuning.n: size}
        assert signed_log(found, logs)[1] == pytest.approx(signed_log(expected, logs)[1], abs=1e-3)
    check(tuning, values)
