"""The constants in Coq's rates are those that the package returns, for all arguments."""

import re

import pytest
import sympy

from proofs.derivations.steps import K0, B, M, NotEstablishedError, ell, lam, n, require_equal
from rkhs_ref.rates import guarantee, lecture, theorems

# Between them these cover 0 < s ≤ 1.
SMOOTHNESS = [1 / (1 + sympy.Symbol("v", positive=True)), sympy.Integer(1)]
DELTAS = {"None": None, "(Some delta)": sympy.exp(-ell)}


def shipped(s):
    """Terms of Constants.v, each with the package's value."""
    formulas = {
        "squared_loss_approximation_error lam s B": lecture.squared_loss_approximation_error(
            lam, s, B
        ),
        "sharp_approximation_error lam s B": lecture.sharp_approximation_error(lam, s, B),
        "lecture_approximation_error lam s B M": lecture.approximation_error(lam, s, B, M),
    }
    for term, delta in DELTAS.items():
        formulas[f"uniform_error lam n K0 M {term}"] = theorems.uniform_error(lam, n, K0, M, delta)
        formulas[f"stability_error lam n K0 {term}"] = theorems.stability_error(lam, n, K0, delta)
        for route, levels in [("lecture", "M"), ("uniform", "M"), ("stability", "")]:
            found = guarantee(n, s, B, K0, M, delta, route)
            formulas[f"{route}_lam n s B K0 {levels} {term}"] = found.lam
            formulas[f"{route}_risk n s B K0 {levels} {term}"] = found.risk
    return formulas


@pytest.fixture(scope="module")
def unfolded(coq):
    """Each term as Coq prints it, with nothing left but arithmetic."""
    terms = list(shipped(SMOOTHNESS[0]))
    arithmetic = "Rplus Rminus Rmult Rdiv Ropp Rinv Rpower sqrt ln IZR"
    script = "Section Symbols. Variables lam n s B K0 M delta : R.\n" + "".join(
        f"Eval cbv -[{arithmetic}] in {term}.\n" for term in terms
    )
    result = coq.run(f"{script}End Symbols.", "Constants")
    assert result.returncode == 0, result.stdout
    printed = re.findall(r"= (.*?) : R", " ".join(result.stdout.split()))
    return dict(zip(terms, printed, strict=True))


def in_sympy(printed, s):
    names = {"lam": lam, "n": n, "s": s, "B": B, "K0": K0, "M": M, "ell": ell}
    text = printed.replace("^^", "**").replace("ln delta", "(-ell)")
    return sympy.parse_expr(re.sub(r"sqrt (\w+)", r"sqrt(\1)", text), names)


@pytest.mark.parametrize("s", SMOOTHNESS, ids=["s < 1", "s = 1"])
def test_coqs_constants_are_the_packages(unfolded, s):
    for term, value in shipped(s).items():
        require_equal(in_sympy(unfolded[term], s), value, term)


def test_the_comparison_notices_another_constant(unfolded):
    term, s = "stability_risk n s B K0  (Some delta)", SMOOTHNESS[0]
    with pytest.raises(NotEstablishedError):
        require_equal(in_sympy(unfolded[term].replace("(2 +", "(1 +"), s), shipped(s)[term], term)
