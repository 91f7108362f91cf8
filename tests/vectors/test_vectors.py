"""The written vectors, read as another language would read them and checked independently."""

import itertools
import json
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy
from kernels import formulas
from posterior.exact_posterior import holds, in_mpmath, mmd_in_mpmath

import rkhs_ref as rk
from rkhs_ref.cli.main import main
from rkhs_ref.core.kernels.catalogue import COMBINATIONS, FAMILIES
from rkhs_ref.core.losses import LOSSES
from rkhs_ref.formats.exact_json import decode, decode_problem
from rkhs_ref.testing.vectors.document import VERSION

SECTIONS = ("kernel_values", "psd", "inner_products", "problems", "posteriors", "mmd")
SAVED = Path(__file__).parents[1] / "files"
floats = np.vectorize(float.fromhex, otypes=[float])


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "vectors.json"
    assert main(["vectors", "--out", str(path)]) == 0
    return path.read_text(encoding="ascii")


@pytest.fixture(scope="module")
def vectors(text):
    return json.loads(text)


def ends(interval):
    return floats(interval["lower"]), floats(interval["upper"])


def assert_tightly_inside(true, lower, upper):
    slack = abs(true) * 2.0**-180
    assert float(lower) - slack <= true <= float(upper) + slack
    assert upper - lower <= 5e-16 * abs(true) + 1e-300


def test_header_ids_and_coverage(vectors, text):
    assert (vectors["format"], vectors["version"]) == ("rkhs-ref vectors", 1)
    cases = [case for section in SECTIONS for case in vectors[section]]
    assert len({case["id"] for case in cases}) == len(cases)
    assert all(case["note"] for case in cases)
    for kind in (*FAMILIES, *COMBINATIONS, *LOSSES):
        assert f'"type": "{kind.__name__}"' in text


@mpmath.workprec(formulas.BITS)
def test_kernel_values(vectors):
    for case in vectors["kernel_values"]:
        X, (lower, upper) = floats(case["X"]), ends(case["K"])
        true = formulas.matrix(decode("kernel", case["kernel"]), X, X)
        for i, j in np.ndindex(lower.shape):
            assert_tightly_inside(true[i][j], lower[i, j], upper[i, j])


def test_psd_answers_and_witnesses(vectors):
    for case in vectors["psd"]:
        K = sympy.Matrix([[Fraction(x) for x in row] for row in floats(case["matrix"])])
        subsets = [s for n in range(K.rows) for s in itertools.combinations(range(K.rows), n + 1)]
        assert case["psd"] is (K == K.T and all(K.extract(s, s).det() >= 0 for s in subsets))
        if case["psd"]:
            assert case["witness"] is None
        elif pair := case["witness"].get("pair"):
            assert K[pair[0], pair[1]] != K[pair[1], pair[0]]
        else:
            v = sympy.Matrix([int(entry) for entry in case["witness"]["vector"]])
            assert v.dot(K * v) < 0


@mpmath.workprec(formulas.BITS)
def test_inner_products(vectors):
    def inner(kernel, f, g):
        K = formulas.matrix(kernel, floats(f["X"]), floats(g["X"]))
        return mpmath.fdot(floats(f["coef"]), [mpmath.fdot(row, floats(g["coef"])) for row in K])

    for case in vectors["inner_products"]:
        kernel, f = decode("kernel", case["kernel"]), case["f"]
        assert_tightly_inside(inner(kernel, f, case["g"]), *ends(case["inner"]))
        assert_tightly_inside(mpmath.sqrt(inner(kernel, f, f)), *ends(case["norm_f"]))


def test_problems_against_a_general_convex_solver(vectors):
    import cvxpy as cp

    for case in vectors["problems"]:
        problem, (lower, upper) = decode_problem("problem", case["problem"]), ends(case["minimum"])
        assert rk.check_solution(problem, floats(case["coef"]), floats(case["intercept"]), 1e-8)
        assert upper - lower <= 1e-8 * upper
        values, axes = np.linalg.eigh(problem.kernel(problem.X))
        features = axes * np.sqrt(np.where(values > 1e-14 * values.max(), values, 0))
        # In these units the numbers are near 1, as the solver's tolerances expect.
        unit = np.abs(problem.y).max() if problem.loss == rk.Absolute() else 1.0
        w, b = cp.Variable(len(values)), cp.Variable() if problem.intercept else cp.Constant(0)
        r = problem.y / unit - features @ w - b
        loss = {
            rk.Absolute(): cp.abs(r),
            rk.Pinball(0.25): cp.maximum(0.25 * r, -0.75 * r),
            rk.EpsilonInsensitive(0.5): cp.pos(cp.abs(r) - 0.5),
            rk.Huber(0.5): cp.huber(r, 0.5) / 2,
            rk.Squared(): cp.square(r),
            rk.Hinge(): cp.pos(cp.multiply(problem.y, r)),
        }[problem.loss]
        shares = problem.weights / problem.weights.sum()
        objective = cp.Minimize(shares @ loss + problem.lam * unit * cp.sum_squares(w))
        minimum = cp.Problem(objective).solve(cp.CLARABEL, tol_gap_abs=1e-13, tol_gap_rel=1e-11)
        assert minimum * unit == pytest.approx(lower, 1e-6, 0), case["id"]
        predicted = unit * (features @ w.value + b.value)
        low, high = (end[: len(values)] for end in ends(case["predictions"]))
        assert (low - 1e-4 * unit <= predicted).all(), case["id"]
        assert (predicted <= high + 1e-4 * unit).all(), case["id"]
        assert (high - low).max() < 1e-3 * unit or case["id"] == "problems/tie", case["id"]


def test_posteriors(vectors):
    for case in vectors["posteriors"]:
        X, y, noise, Z = (floats(case[key]) for key in ("X", "y", "noise", "Z"))
        kernel = decode("kernel", case["kernel"])
        mean, covariance, likelihood = in_mpmath(kernel, X, y, noise, case["trend"], Z)
        keys = "mean", "variance", "covariance", "log_likelihood"
        for key, true in zip(
            keys, (mean, covariance.diagonal(), covariance, likelihood), strict=True
        ):
            lower, upper = ends(case[key])
            assert holds((lower, upper), true, 1e-50), case["id"]
            assert np.max(upper - lower) <= 1e-14 * np.abs(upper).max(), case["id"]


def test_mmd(vectors):
    for case, key in itertools.product(vectors["mmd"], ("biased", "unbiased")):
        samples = decode("kernel", case["kernel"]), floats(case["X"]), floats(case["Y"])
        lower, upper = ends(case[key])
        assert holds((lower, upper), mmd_in_mpmath(*samples, key == "unbiased"), 1e-50), case["id"]
        assert upper - lower <= 1e-15 * abs(upper) + 1e-30, case["id"]


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_saved_file_of_each_version_opens_whole(version, vectors):
    """Every key is still read, every ID still names its inputs, and old and new bounds meet."""
    saved = json.loads((SAVED / f"vectors-{version}.json").read_text(encoding="ascii"))
    assert (saved["format"], saved["version"]) == (vectors["format"], version)
    assert saved.keys() <= vectors.keys()
    current = {case["id"]: case for section in SECTIONS for case in vectors[section]}
    for case in (case for section in SECTIONS for case in saved.get(section, [])):
        now = current[case["id"]]
        assert case.keys() <= now.keys()
        for key in case.keys() - {"note", "witness", "coef", "intercept"}:
            if isinstance(case[key], dict) and "lower" in case[key]:
                (lower, upper), (new_lower, new_upper) = ends(case[key]), ends(now[key])
                assert np.all((lower <= new_upper) & (new_lower <= upper)), (case["id"], key)
            else:
                assert case[key] == now[key], (case["id"], key)
        if "kernel" in case:
            assert isinstance(decode("kernel", case["kernel"]), rk.Kernel)
        if "problem" in case:
            problem = decode_problem("problem", case["problem"])
            assert rk.check_solution(problem, floats(case["coef"]), floats(case["intercept"]), 1e-8)


def test_printing_gives_the_same_text_and_decimals_the_same_floats(text, vectors, capsys):
    assert main(["vectors"]) == 0
    assert capsys.readouterr().out == text
    assert main(["vectors", "--numbers", "decimal", "--json"]) == 0
    decimal = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    for ours, theirs in zip(vectors["kernel_values"], decimal["kernel_values"], strict=True):
        assert floats(ours["X"]).tolist() == theirs["X"]
        assert floats(ours["K"]["upper"]).tolist() == theirs["K"]["upper"]


def test_a_missing_folder_is_reported(tmp_path, capsys):
    assert main(["vectors", "--out", str(tmp_path / "no" / "vectors.json")]) == 2
    assert "does not exist" in capsys.readouterr().err
