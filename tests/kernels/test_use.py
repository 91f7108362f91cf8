"""Kernels in `solve`, in certificates and on the command line; a user's own; and bad input."""

import math
import pickle
from dataclasses import dataclass, fields

import numpy as np
import pytest
from kernels.test_values import kernels

import rkhs_ref as rk
from rkhs_ref.cli.choices import option_name
from rkhs_ref.cli.main import main
from rkhs_ref.core.kernels.catalogue import FAMILIES
from rkhs_ref.kernels import Pairs, R

X = np.array([0.0, 0.1, 0.1, 0.7, 1.3, 2.0, 2.9])
y = np.array([1.0, 0, 2, 1, 3, 2, 0])


@dataclass(frozen=True)
class Cauchy(rk.Kernel):
    scale: float

    def formula(self, pairs: Pairs[R]) -> R:
        return 1.0 / (1.0 + pairs.squared_distance(self.scale))


class Bridge(rk.Kernel):
    def __init__(self, factor):
        self.factor = factor

    def formula(self, pairs):
        s, t = pairs.coordinates(0)
        return (pairs.smaller(0) - s * t) * self.factor

    def check_domain(self, name, X):
        if not ((X >= 0) & (X <= 1)).all():
            raise rk.InputError(f"{name} must lie in [0, 1]")


@pytest.mark.parametrize("kernel", [*kernels(1, 1)], ids=repr)
def test_solve_save_and_verify(kernel, tmp_path):
    solution = rk.solve(rk.Problem(kernel, X, y, lam=0.01))
    assert "assumed" not in solution.claim
    assert solution.predict([0.5]) in solution.band([0.5])
    rk.save_certificate(solution, tmp_path / "fit.json")
    assert rk.load_certificate(tmp_path / "fit.json").problem.kernel == kernel
    assert rk.verify(tmp_path / "fit.json")
    assert hash(pickle.loads(pickle.dumps(kernel))) == hash(kernel)


def test_a_general_matern_solves_a_thousand_points_in_floats():
    rng = np.random.default_rng(0)
    points = rng.random((1000, 3))
    solution = rk.solve(rk.Problem(rk.Matern(0.8), points, points[:, 0] + rng.normal(size=1000)))
    assert solution.basis == "float"


@pytest.mark.parametrize(
    ("options", "printed"),
    [([option_name(family)], family.__name__) for family in FAMILIES]
    + [
        (["matern", "--nu", "inf", "--length-scale", "2"], "Matern(nu=inf, length_scale=2.0)"),
        (["wendland", "--q", "3", "--radius", "2"], "Wendland(q=3, radius=2.0)"),
        (["periodic", "--period", "2"], "Periodic(period=2.0, length_scale=1.0)"),
    ],
)
def test_the_command_fits_each_family(options, printed, tmp_path, capsys):
    np.savetxt(tmp_path / "t.csv", np.c_[X, y], delimiter=",", header="x,y", comments="")
    assert main(["fit", str(tmp_path / "t.csv"), "--target", "y", "--kernel", *options]) == 0
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize(("make", "name"), [(Bridge, "Bridge")])
def test_claims_about_an_own_kernel_state_the_assumption(make, name, tmp_path):
    own, path = make(2.0), tmp_path / "fit.json"
    problem = rk.Problem(rk.Rescaled(own, 3.0) ** 2 + rk.White(), X, y)
    solution = rk.solve(problem)
    rk.save_certificate(solution, path)
    verdict = rk.verify(path, kernels=[make(1.0), make(2.0)])
    assert verdict
    for claim in (solution.claim, verdict.claim, rk.check_solution(problem, solution.coef).claim):
        assert f"that {name} is positive semi-definite is assumed" in claim
    assert '"assumed": "this kernel is positive semi-definite"' in path.read_text()
    for supplied in ([], [make(1.0)]):
        with pytest.raises(rk.InputError, match="holds no code"):
            rk.verify(path, kernels=supplied)


def test_a_subclass_of_a_built_in_kernel_is_not_trusted():
    class Unchecked(rk.Polynomial):
        def __post_init__(self):
            pass

    assert "assumed" in rk.Problem(Unchecked(2, -1.0), X, y).qualified("")


def test_a_formula_that_leaves_the_arithmetic_is_refused():
    class Plain(rk.Kernel):
        def formula(self, pairs):
            return pairs.X @ pairs.Y.T

    for call in (Plain(), Plain().enclose):
        with pytest.raises(rk.InputError, match="must compute with"):
            call(X)


@pytest.mark.parametrize("bad", [-1.0, math.nan, -math.inf, "1", None, True, [1.0, 2.0], 1j])
def test_bad_parameters_are_named(bad):
    for family in FAMILIES:
        for field in fields(family):
            with pytest.raises(rk.InputError, match=f"{family.__name__}'s {field.name}"):
                family(**{field.name: bad})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rk.Matern(0), "must be positive"),
        (lambda: rk.Matern(1, math.inf), "must be finite"),
        (lambda: rk.Wendland(4), "from 0 to 3"),
        (lambda: rk.Polynomial(1.5), "whole number"),
        (lambda: rk.Gaussian() ** 0.5, "whole number"),
        (lambda: rk.Gaussian() ** -1, "whole number"),
        (lambda: (rk.Linear() ** 50 + rk.White()) ** 3, "from 0 to 2"),
        (lambda: -1 * rk.Gaussian(), "must not be negative"),
        (lambda: rk.Brownian()([1, -1]), r"X\[1, 0\] is -1.0"),
        (lambda: rk.Brownian()([[1, 1]]), "one column"),
        (lambda: (2 * rk.ChiSquared() ** 2)([1], [-1]), r"Y\[0, 0\]"),
        (lambda: rk.Rescaled(rk.Brownian(), 1e300)([-1e-300]), "must not be negative"),
        (lambda: rk.Rescaled(Bridge(1.0), 0.5)([0.9]), r"\(X/scales\) must lie"),
        (lambda: rk.Rescaled(rk.Gaussian(), [1, 0]), r"scales\[1\]"),
        (lambda: rk.Rescaled(rk.Gaussian(), []), "one number a feature"),
        (lambda: rk.Rescaled(rk.Gaussian(), [1, 2])([[1, 2, 3]]), "must have 2 columns"),
        (lambda: rk.Rescaled(rk.Precomputed(np.eye(2)), 2.0)([0]), "cannot be rescaled"),
        (lambda: rk.Rescaled("rbf", 1.0), "must be a Kernel"),
        (lambda: rk.Normalized(rk.Linear())([1e-300, 0]), r"X\[1\] is \[0.0\]"),
        (lambda: Cauchy(0.0)([1]), "must be positive"),
        (lambda: rk.Gaussian()([math.nan]), "must be finite"),
        (lambda: rk.Gaussian()([2**53 + 1]), "exactly a float64"),
        (lambda: rk.Gaussian()([[1, 2]], [[1]]), "shape"),
        (lambda: rk.Gaussian()([]), "at least one row"),
        (lambda: rk.Gaussian().enclose([1], basis="exact"), "'float' or 'ball'"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(rk.InputError, match=message):
        call()


def test_no_operation_can_leave_the_kernels():
    for operation in ("__sub__", "__neg__", "__truediv__"):
        assert not hasattr(rk.Gaussian(), operation)
