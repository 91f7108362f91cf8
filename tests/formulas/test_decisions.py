"""Formulas whose answer is known from theory (model-labelled), and what the verdicts carry."""

import json
import re
from pathlib import Path

import mpmath
import numpy as np
import pytest

import rkhs_ref as rk
from rkhs_ref.cli.main import main
from rkhs_ref.core.errors import TooComplexError

CASES = list(map(json.loads, (Path(__file__).parent / "formulas.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["formula"])
def test_each_formula_is_decided_rightly(case):
    options = {key: case[key] for key in ("dims", "domain", "assume") if key in case}
    right = "proved" if case["psd"] else "refuted"
    allowed = {right, "undecided"} if case.get("hard") else {right}
    assert rk.prove_kernel(case["formula"], **options).status in allowed


def test_a_derivation_names_each_rule_in_text_and_in_latex():
    derivation = rk.prove_kernel("c*exp(-r^p)", assume=["0 < p <= 2", "c > 0"]).derivation
    assert re.findall(r"\[(\w+)", str(derivation)) == ["distance", "root", "Schoenberg", "multiple"]
    assert "0 < p/2 <= 1" in str(derivation)
    latex = derivation.latex()
    assert latex.count(r"\item") == 4
    assert r"$\|x - y\|^{2}$ is a squared distance" in latex
    assert latex.isascii()


def test_a_witness_is_short_and_holds_in_mpmath():
    witness = rk.prove_kernel("exp(-abs(x - y)^p)", assume="0 < p <= 3").witness
    p, points = witness.parameters["p"], witness.points[:, 0]
    assert 2 < p <= 3
    assert len(points) <= 4
    pairs = list(zip(points, witness.weights, strict=True))
    power = mpmath.mpf(p.numerator) / p.denominator
    assert sum(a * b * mpmath.exp(-(abs(x - y) ** power)) for x, a in pairs for y, b in pairs) < 0


@pytest.mark.parametrize(
    ("formula", "where"),
    [("max(1 - r, 0)^2", "dim <= 3"), ("exp(-r^p)", "p > 0, p <= 2"), ("(dot + c)^2", "c >= 0")],
)
def test_a_refutation_says_where_the_formula_is_proved(formula, where):
    verdict = rk.prove_kernel(formula)
    assert verdict.status == "refuted"
    assert verdict.narrower
    assert verdict.narrower.claim.endswith(f"where {where}")


def test_an_undecided_verdict_names_the_part():
    verdict = rk.prove_kernel("dot + 2*(sqrt(1 + r^2) - r)")
    assert verdict.status == "undecided"
    assert "sqrt(1 + r^2) - r could not be shown" in verdict.reason


def test_an_asymmetric_formula_is_refuted_by_a_pair():
    verdict = rk.prove_kernel("x*y^2")
    (x,), (y,) = verdict.witness.points
    assert "not symmetric" in verdict.reason
    assert x * y**2 != y * x**2


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("1/(x + y)", "non-negative"),
        ("sin(x - y)/(x - y)", "real"),
        ("x*y/(x*y)", "real"),
        ("sqrt(x)^2*sqrt(y)^2", "real"),
        ("1 + 0*log(x*y)", "non-negative"),
        ("exp(log(x*y))", "real"),
        ("1/(1 - x*y)", (-1, 1)),
        ("asin(x*y)", (-2, 2)),
        ("dot/(norm_x*norm_y)", "real"),
    ],
)
def test_an_undefined_formula_is_refused_even_if_the_gap_is_removable(formula, domain):
    with pytest.raises(rk.InputError, match="undefined with x and y at"):
        rk.prove_kernel(formula, domain=domain)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("(x - 0.37)/(x - 0.37)*(y - 0.37)/(y - 0.37)", {}),
        ("1/(1 - x*y/0.37^2)", {"domain": (-0.37, 0.37)}),
        ("tan(x*y)", {"domain": (0, 1.2534)}),
        ("exp(-r^p)", {"assume": "0 <= p <= 2"}),
        ("exp(-r^2/l^2)", {"assume": "l >= 0"}),
        ("exp(-r^2.000000001)", {}),
        ("max(1 - r, 0)^1.999999", {"dims": 3}),
        ("min(x, y) - 1.000000001*x*y", {"domain": (0, 1)}),
        ("exp(-r^2) - 1e-40", {}),
        ("1 - 1e-30*x^50*y^50", {}),
    ],
)
def test_what_fails_where_no_sample_looks_is_not_proved(formula, options):
    try:
        assert not rk.prove_kernel(formula, **options)
    except rk.InputError as error:
        assert "undefined" in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("__import__('os')",), "no meaning"),
        (("x1*y1",), r"x\[0\] for a coordinate"),
        (("foo(x)",), "none of the functions"),
        (("min(x)",), "must be 2"),
        (("sum(x*y)",), r"x\[i\]"),
        ((3,), "must be text"),
        (("x*y", 2), "points on the line"),
        (("x[2]*y[2]", 2), "needs 3"),
        (("dot", None, (1, 0)), "must rise"),
        (("dot", None, "reals"), "must be one of"),
        (("c*dot", None, "real", ["c > 1", "c < 0"]), "cannot all hold"),
        (("dot", None, "real", ["x > 0"]), "about the points"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(rk.InputError, match=message):
        rk.prove_kernel(*arguments)


@pytest.mark.parametrize("formula", ["x*y+" * 300 + "1", "10^10^10*x*y", "(" * 99 + "x" + ")" * 99])
def test_a_formula_past_the_limits_is_refused(formula):
    with pytest.raises(TooComplexError):
        rk.prove_kernel(formula)


def test_the_command(capsys):
    assert main(["prove-kernel", "exp(-r^p)", "--assume", "0 < p <= 2", "--latex"]) == 0
    assert capsys.readouterr().out.startswith(r"\begin{enumerate}")
    assert main(["prove-kernel", "min(x, y)", "--domain=-1,1", "--json"]) == 1
    witness = json.loads(capsys.readouterr().out)["witness"]
    X, v = np.array(witness["points"]), np.array(witness["weights"])
    assert v @ np.minimum(X, X.T) @ v < 0
    assert main(["prove-kernel", "sqrt(1 + r^2) - r", "--dims", "2"]) == 3
    assert main(["prove-kernel", "log(x*y)"]) == 2
