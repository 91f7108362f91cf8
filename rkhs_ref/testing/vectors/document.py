"""The vectors as one JSON document. Every expected value is computed, and proved, here."""

import json
from typing import Any, Literal, TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import BALL
from rkhs_ref.core.certify.gap import certify_gap
from rkhs_ref.core.certify.mmd import squared_mmd
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.observations import Observations
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats.exact_json import encode
from rkhs_ref.oracle.function import Function
from rkhs_ref.oracle.posterior import MIN_RTOL, Posterior
from rkhs_ref.oracle.psd.check import check_psd
from rkhs_ref.oracle.solution import NotConvergedError, Solution
from rkhs_ref.oracle.solver import solve
from rkhs_ref.testing.vectors import cases, process_cases
from rkhs_ref.version import __version__

FORMAT = "rkhs-ref vectors"
VERSION = 1

Numbers: TypeAlias = Literal["hex", "decimal"]
Fields: TypeAlias = dict[str, Any]


def document(numbers: Numbers = "hex") -> Fields:
    sections: dict[str, tuple[Any, Any]] = {
        "kernel_values": (cases.KERNEL_VALUES, _kernel_values),
        "psd": (cases.PSD, _psd),
        "inner_products": (cases.INNER_PRODUCTS, _inner_product),
        "problems": (cases.PROBLEMS, _solved),
        "posteriors": (process_cases.POSTERIORS, _posterior),
        "mmd": (process_cases.MMD, _mmd),
    }
    result: Fields = {"format": FORMAT, "version": VERSION, "numbers": numbers}
    result["generator"] = f"rkhs-ref {__version__}"
    for section, (table, answer) in sections.items():
        result[section] = [
            {"id": f"{section}/{name}", "note": note, **_written(answer(*given), numbers)}
            for name, (note, *given) in table.items()
        ]
    return result


def as_text(vectors: Fields) -> str:
    """One case a line, so that two files can be compared with diff."""

    def lines(value: Any) -> str:
        if not isinstance(value, list):
            return json.dumps(value)
        return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"

    members = (f' "{key}": {lines(value)}' for key, value in vectors.items())
    return "{\n" + ",\n".join(members) + "\n}"


def _kernel_values(kernel: Kernel, points: Any) -> Fields:
    X = kernel.points("X", points)
    return {"kernel": encode(kernel), "X": encode(X), "K": _ends(kernel.enclose(X, basis="ball"))}


def _psd(rows: Any) -> Fields:
    matrix = np.array(rows, dtype=np.float64)
    verdict = check_psd(matrix, rtol=0)
    assert verdict.status != "undecided", "the exact tier decides every matrix this small"
    witness: Fields | None = None
    if isinstance(verdict.witness, tuple):
        witness = {"pair": list(map(int, verdict.witness))}
    elif verdict.witness is not None:
        witness = {"vector": [str(int(entry)) for entry in verdict.witness]}
    return {"matrix": encode(matrix), "psd": bool(verdict), "witness": witness}


def _inner_product(f: Function, g: Function) -> Fields:
    return {
        "kernel": encode(f.kernel),
        "f": {"X": encode(f.X), "coef": encode(f.coef)},
        "g": {"X": encode(g.X), "coef": encode(g.coef)},
        "inner": _ends(f.enclose_inner(g, basis="ball")),
        "norm_f": _ends(f.enclose_norm(basis="ball")),
    }


def _solved(problem: Problem) -> Fields:
    try:
        found = solve(problem, rtol=0.0, atol=0.0)
    except NotConvergedError as error:
        found = error.solution
    certified = certify_gap(problem, found.coef, found.intercept, BALL)
    assert certified is not None, "Arb does not overflow"
    # A vector holds floats, so its bounds are about those.
    rounded = Function(problem.kernel, problem.X, found.coef)
    solution = Solution(problem, rounded, found.intercept, 0.0, 0.0, certified)
    Z = np.vstack([problem.X, problem.X[-1] + 0.375])
    return {
        "problem": encode(problem),
        "minimum": _ends(solution.objective),
        "Z": encode(Z),
        "predictions": _ends(solution.band(Z)),
        "coef": encode(solution.coef),
        "intercept": encode(solution.intercept),
    }


def _posterior(data: Observations, points: Any) -> Fields:
    Z, found = data.kernel.points("Z", points), Posterior(data, MIN_RTOL)
    return {
        **{name: encode(getattr(data, name)) for name in ("kernel", "X", "y", "noise", "trend")},
        "Z": encode(Z),
        **{name: _ends(getattr(found, name)(Z)) for name in ("mean", "variance", "covariance")},
        "log_likelihood": _ends(found.log_likelihood),
    }


def _mmd(kernel: Kernel, *samples: Any) -> Fields:
    X, Y = (kernel.points("X", sample) for sample in samples)
    fields = {"kernel": encode(kernel), "X": encode(X), "Y": encode(Y)}
    for name, unbiased in [("biased", False), ("unbiased", True)]:
        found = squared_mmd(BALL, kernel, X, Y, unbiased)
        fields[name] = _ends(found.interval())
    return fields


def _ends(interval: Interval[Any]) -> Fields:
    return {"lower": encode(interval.lower), "upper": encode(interval.upper)}


def _written(value: Any, numbers: Numbers) -> Any:
    """JSON has no infinite number, so that stays text."""
    if isinstance(value, dict):
        return {key: _written(item, numbers) for key, item in value.items()}
    if isinstance(value, list):
        return [_written(item, numbers) for item in value]
    finite_float = isinstance(value, str) and value.startswith(("0x", "-0x"))
    return float.fromhex(value) if finite_float and numbers == "decimal" else value
